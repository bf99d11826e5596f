"""`search`: the best line for one seat, and how much of that is proven."""

from __future__ import annotations

import contextlib
import enum
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz.cli import completion, lab_options, options
from kibitz.cli.options import say
from kibitz.errors import IllegalMove, KibitzError

if TYPE_CHECKING:
    from kibitz.lab.provenance import Provenance
    from kibitz.lab.solver.best_line import BestLine
    from kibitz.lab.solver.puzzle import Puzzle
    from kibitz.runtime.game import Game
    from kibitz.runtime.positions import State

_RESULTS = {1.0: "win", 0.0: "draw", -1.0: "loss"}


class Measure(enum.StrEnum):
    result = "result"
    score = "score"


def search(
    game: options.GameName,
    seat: Annotated[
        str | None,
        typer.Option("--for", metavar="SEAT", help="Whose line; by default, the seat to move."),
    ] = None,
    by: Annotated[
        Measure | None, typer.Option(help="What the seat plays for; by default, the result.")
    ] = None,
    bots: Annotated[
        str | None,
        typer.Option(
            metavar="SPEC",
            autocompletion=completion.seats,
            help="Who plays the seats not named; by default, perfection.",
        ),
    ] = None,
    seats: options.Seats = None,
    allies: Annotated[
        list[str] | None,
        typer.Option("--ally", metavar="SEAT", help="A seat on the same side. May be repeated."),
    ] = None,
    position: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Start a board game from here, FEN-style.")
    ] = None,
    moves: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Play these first, as in "b2; a1".')
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="About how long to search.")
    ] = None,
    nodes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most positions to search.")
    ] = None,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Record the line.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as a table.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the best line for one seat: proven optimal, or best-found with its bounds."""
    from kibitz.lab import csv_files
    from kibitz.lab.provenance import Provenance
    from kibitz.lab.solver.best_line import best_line
    from kibitz.lab.solver.budget import Budget

    if seconds is not None and not 0 < seconds < math.inf:
        raise KibitzError(f"--seconds should be more than 0, not {seconds:g}")
    csv_files.must_be_new(out, csv)
    if out and csv and out.resolve() == csv.resolve():
        raise KibitzError(f"--out and --csv both name {out}")
    loaded = options.load_game(game, players, settings)
    by = _measure(loaded, by)
    if position is not None:
        loaded.start(0, position=position)  # a mistake in it is bad input, not one in play
    with lab_options.working(workers) as pool:
        start = loaded.start(seed, position=position)
        puzzle = _puzzle(start, seed, position, moves, seat, by, allies or (), seats, bots)
        is_stated = seconds or nodes
        budget = Budget(nodes or math.inf, seconds or math.inf)
        found = best_line(
            pool, loaded, puzzle, budget if is_stated else Budget.usual(loaded, puzzle)
        )

    words = ["--for", f"p{puzzle.seat + 1}", "--by", by.value]
    words += [w for n, spec in puzzle.stated.items() for w in ("--seat", f"p{n + 1}={spec}")]
    words += [w for n in sorted(puzzle.allies) for w in ("--ally", f"p{n + 1}")]
    words += [
        *(["--position", position] if position else []),
        *(["--moves", moves] if moves else []),
    ]
    sitting = _sitting(loaded, puzzle)
    source = Provenance.of("search", loaded, seed, sitting, *words, "--nodes", str(found.budget))
    rows = [
        [m.after.move_count, f"p{(m.before.seat or 0) + 1}", m.after.last_move] for m in found.moves
    ]
    if out:
        _record(out, start, puzzle, found, sitting)
    if csv:
        cells = [_verdict(found), *lab_options.source_cells(source)]
        header = ["number", "seat", "move", "verdict", *lab_options.SOURCE_COLUMNS]
        csv_files.write_csv(csv, header, ([*row, *cells] for row in rows))
    if as_json:
        options.print_json(source.to_json() | _summary(loaded, puzzle, found))
    else:
        _show(loaded, puzzle, found, rows, source)
        for path in filter(None, (out, csv)):
            say(f"Wrote {path}")


def _measure(game: Game, asked: Measure | None) -> Measure:
    from kibitz.lab.figures import has_results

    if asked is Measure.score and not game.has_scores:
        raise KibitzError(f"{game.title} has no score; search it by result")
    if asked is Measure.result and not has_results(game):
        raise KibitzError(f"{game.title} for one has only a score; search it by score")
    return asked or (Measure.result if has_results(game) else Measure.score)


def _seat(game: Game, name: str) -> int:
    return next(iter(options.seat_specs([f"{name}=any"], game)))


def _puzzle(
    start: State,
    seed: int,
    position: str | None,
    moves: str | None,
    named: str | None,
    by: Measure,
    allies: Sequence[str],
    seats: Sequence[str] | None,
    bots: str | None,
) -> Puzzle:
    from kibitz.lab.solver.puzzle import Puzzle

    game, (state, played) = start.game, _played(start, moves or "")
    if state.seat is None:
        raise KibitzError("there is nothing to search: the game is already over")
    stated, friends = options.seat_specs(seats, game), {_seat(game, name) for name in allies}
    free = [n % game.players for n in range(state.seat, state.seat + game.players)]
    seat = _seat(game, named) if named else next((n for n in free if n not in stated), state.seat)
    if clash := sorted(stated.keys() & {seat, *friends}):
        raise KibitzError(f"the search plays p{clash[0] + 1}, so --seat cannot give it to a bot")
    if bots is not None:
        stated = {n: stated.get(n, bots) for n in range(game.players) if n not in {seat, *friends}}
    stated = {n: spec for n, spec in sorted(stated.items()) if spec.strip() != "perfect"}
    is_by_score = by is Measure.score
    return Puzzle(seat, seed, is_by_score, stated, frozenset(friends - {seat}), position, played)


def _played(state: State, moves: str) -> tuple[State, tuple[int, ...]]:
    """Moves are divided by semicolons, or by spaces if each is a single word."""
    from kibitz.lab.solver.puzzle import after

    texts = [text.strip() for text in moves.split(";") if text.strip()]
    if len(texts) == 1 and not state.over:
        words = re.split(r"[\s,]+", texts[0])
        with contextlib.suppress(IllegalMove):
            texts = words if state.play(words[0]) else texts
    played: tuple[int, ...] = ()
    for number, text in enumerate(texts, 1):
        try:
            state.play(text)
        except IllegalMove as refusal:
            raise KibitzError(f"move {number} of --moves: {refusal}") from None
        answers = state.read_move(text).answers
        state, played = after(state, answers), played + answers
    return state, played


def _sitting(game: Game, puzzle: Puzzle) -> list[str]:
    return [
        "search" if puzzle.is_ours(seat) else puzzle.stated.get(seat, "perfect")
        for seat in range(game.players)
    ]


def _record(path: Path, state: State, puzzle: Puzzle, found: BestLine, seats: list[str]) -> None:
    from kibitz.playtest.record import Writer

    writer = Writer.create(path, state, puzzle.seed, seats, position=puzzle.position)
    with contextlib.closing(writer):
        mover, answers = state.seat or 0, []
        for answer in (*puzzle.played, *(each for move in found.moves for each in move.answers)):
            state = state.answer(answer)
            answers.append(answer)
            if not state.mid_move:
                writer.move(state, f"p{mover + 1}", answers, 0)
                mover, answers = state.seat or 0, []
        if state.over:
            writer.end(state)


def _verdict(found: BestLine) -> str:
    return "proven optimal" if found.is_proven else "best-found"


def _bounds(game: Game, puzzle: Puzzle, found: BestLine) -> list[float | None]:
    ends = sorted(puzzle.sign(game) * end + 0.0 for end in (found.low, found.high))
    return [end if math.isfinite(end) else None for end in ends]


def _is_plain_result(game: Game, puzzle: Puzzle) -> bool:
    return not (puzzle.by_score or game.has_stakes)


def _notes(game: Game, puzzle: Puzzle, found: BestLine) -> list[str]:
    notes, perfect = [], puzzle.perfect(game)
    if game.has_chance:
        notes.append(
            f"It saw the deal: every shuffle and roll of seed {puzzle.seed}, hidden or yet to "
            "come. A player could not, so this is hindsight and not advice."
        )
    if game.has_secrets and perfect:
        is_sealed = game.has_rules and game.schema.has_sealed_choices
        sealed = ", and sealed choices are made in the open, in seat order" * is_sealed
        notes.append(f"Perfect seats see every secret too{sealed}.")
    elif game.has_secrets and not game.has_chance:
        notes.append("It saw the other seats' secrets, which a player could not.")
    if len(perfect) > 1 or (perfect and puzzle.by_score):
        what = "spoil the score of" if puzzle.by_score else "beat"
        notes.append(
            f"Perfect seats play only to {what} p{puzzle.seat + 1}, whatever it costs them."
        )
    if puzzle.stated:
        notes.append(f"It holds only for the replies that these bots give with seed {puzzle.seed}.")
    if found.guesser:
        notes.append(
            f"No line is proven to gain anything; this is how {found.guesser} would begin."
        )
    elif found.moves and not found.moves[-1].after.over:
        notes.append("The line stops short of the end of the game, where the budget ran out.")
    if found.moves and found.moves[-1].after.cut_off:
        notes.append("The line ends at the move cap, which counts as a draw.")
    return notes


def _summary(game: Game, puzzle: Puzzle, found: BestLine) -> dict[str, Any]:
    bounds, end = _bounds(game, puzzle, found), found.moves[-1].after if found.moves else None
    is_named = found.is_proven and _is_plain_result(game, puzzle)
    return {
        **{"seat": f"p{puzzle.seat + 1}", "by": "score" if puzzle.by_score else "result"},
        **{"verdict": _verdict(found), "proven": found.is_proven, "bounds": bounds},
        "value": bounds[0] if found.is_proven else None,
        "result": _RESULTS[found.low] if is_named else None,
        "line": [move.after.last_move for move in found.moves],
        "end": {"returns": end.returns, "scores": end.scores} if end and end.over else None,
        **{"guessed_by": found.guesser, "saw_deal": game.has_chance},
        **{"budget": found.budget, "nodes": found.nodes, "notes": _notes(game, puzzle, found)},
    }


def _worth(game: Game, puzzle: Puzzle, found: BestLine) -> str:
    low, high = _bounds(game, puzzle, found)
    if _is_plain_result(game, puzzle):
        least, most = (f"a {_RESULTS[end]}" for end in (found.low, found.high))
        return least if found.is_proven else f"from {least} at worst to {most} at best"
    what = "score" if puzzle.by_score else "return"
    if found.is_proven:
        return f"a {what} of {low:.10g}"
    ends = [
        f"{word} {end:.10g}"
        for word, end in (("at least", low), ("at most", high))
        if end is not None
    ]
    if not ends:
        return f"no bound on the {what} was proven"
    return f"a {what} of {' and '.join(ends)}" + ", with no other bound proven" * (len(ends) == 1)


def _show(
    game: Game,
    puzzle: Puzzle,
    found: BestLine,
    rows: Sequence[Sequence[object]],
    source: Provenance,
) -> None:
    from kibitz.seats import text_table

    others = [f"p{n + 1} {spec}" for n, spec in enumerate(source.bots) if spec != "search"]
    side = " with ".join(f"p{n + 1}" for n in (puzzle.seat, *sorted(puzzle.allies)))
    against = f", against {', '.join(others)}" * bool(others)
    measure = "score" if puzzle.by_score else "result"
    say(f"{game.title}: the best line for {side} by {measure}{against}.\n")
    lab_options.table([f"{number}.", str(seat), str(move)] for number, seat, move in rows)
    if found.moves and (end := found.moves[-1].after).over:
        scores = ", ".join(f"p{seat} {score}" for seat, score in enumerate(end.scores, 1))
        result = text_table.result(end.returns, cut_off=end.cut_off)
        say(f"  Game over: {result}." + f" Scores: {scores}." * game.has_scores)
    say(f"\n{_verdict(found)}: {_worth(game, puzzle, found)}")
    more = "" if found.is_proven else "; --seconds gives it longer"
    say(f"Searched {found.nodes:,} positions, of a budget of {found.budget:,}{more}.")
    say("\n".join([*_notes(game, puzzle, found), *source.lines()]))
