"""`search`: the best line for one seat, and how much of that is proven."""

from __future__ import annotations

import enum
import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli import completion, lab_options, options
from kibitz.cli.options import option, say
from kibitz.errors import KibitzError

if TYPE_CHECKING:
    from kibitz.lab.solver.solution import Solution
    from kibitz.runtime.game import Game


class Measure(enum.StrEnum):
    result = "result"
    score = "score"


def search(
    game: options.GameName,
    seat: Annotated[
        str | None, option("--for SEAT", "Whose line; by default, the seat to move.")
    ] = None,
    by: Annotated[
        Measure | None, typer.Option(help="What the seat plays for; by default, the result.")
    ] = None,
    bots: Annotated[
        str | None,
        option(
            "--bots SPEC",
            "Who plays the seats not named; by default, perfection.",
            completion.seats,
        ),
    ] = None,
    seats: options.Seats = None,
    allies: Annotated[
        list[str] | None, option("--ally SEAT", "A seat on the same side. May be repeated.")
    ] = None,
    position: Annotated[
        str | None, option("--position TEXT", "Start a board game from here, FEN-style.")
    ] = None,
    moves: Annotated[
        str | None, option("--moves TEXT", 'Play these first, as in "b2; a1".')
    ] = None,
    seconds: Annotated[float | None, option("--seconds S", "About how long to search.")] = None,
    nodes: Annotated[
        int | None, option("--nodes N", "The most positions to search.", min=1)
    ] = None,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    out: Annotated[Path | None, option("--out FILE", "Record the line.")] = None,
    csv: Annotated[Path | None, option("--csv FILE", "Write it as a table.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the best line for one seat: proven optimal, or best-found with its bounds."""
    from kibitz.lab import csv_files
    from kibitz.lab.solver.budget import Budget
    from kibitz.lab.solver.puzzle import Puzzle
    from kibitz.lab.solver.solution import solve

    if seconds is not None and not 0 < seconds < math.inf:
        raise KibitzError(f"--seconds should be more than 0, not {seconds:g}")
    csv_files.must_be_new_and_apart(out, csv)
    loaded = options.load_game(game, players, settings)
    if position is not None:
        loaded.start(0, position=position)  # a mistake in it is bad input, not one in play
    with lab_options.working(workers) as pool:
        puzzle = Puzzle.of(
            loaded,
            seat=_seat(loaded, seat) if seat else None,
            seed=seed,
            by=by,
            stated=options.seat_specs(seats, loaded),
            bots=bots,
            allies=[_seat(loaded, name) for name in allies or ()],
            position=position,
            moves=moves or "",
        )
        budget = Budget(nodes or math.inf, seconds or math.inf) if seconds or nodes else None
        solution = solve(pool, loaded, puzzle, budget)
    if out:
        solution.record(out)
    if csv:
        csv_files.write_csv(csv, *solution.csv_table())
    if as_json:
        options.print_json(solution.to_json())
    else:
        _show(solution)
        for path in filter(None, (out, csv)):
            say(f"Wrote {path}")


def _seat(game: Game, name: str) -> int:
    return next(iter(options.seat_specs([f"{name}=any"], game)))


def _show(solution: Solution) -> None:
    from kibitz.seats import text_table

    game, puzzle, found, source = solution.game, solution.puzzle, solution.found, solution.source
    others = [f"p{n + 1} {spec}" for n, spec in enumerate(source.bots) if spec != "search"]
    side = " with ".join(f"p{n + 1}" for n in (puzzle.seat, *sorted(puzzle.allies)))
    against = f", against {', '.join(others)}" * bool(others)
    say(f"{game.title}: the best line for {side} by {puzzle.measure}{against}.\n")
    lab_options.table(
        [f"{number}.", str(seat), str(move)] for number, seat, move in solution.rows()
    )
    if found.moves and (end := found.moves[-1].after).over:
        scores = ", ".join(f"p{seat} {score}" for seat, score in enumerate(end.scores, 1))
        result = text_table.result(end.returns, cut_off=end.cut_off)
        say(f"  Game over: {result}." + f" Scores: {scores}." * game.has_scores)
    say(f"\n{solution.verdict}: {solution.worth()}")
    more = "" if found.is_proven else "; --seconds gives it longer"
    say(f"Searched {found.nodes:,} positions, of a budget of {found.budget:,}{more}.")
    say("\n".join([*solution.notes(), *source.lines()]))
