"""`play`: one game, at the terminal or between bots."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from kibitz.cli import completion, options
from kibitz.cli.options import argument, option, say, tell
from kibitz.errors import KibitzError
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.playtest.live_games import LiveGame
    from kibitz.playtest.runner import Played


def play(
    game: Annotated[
        str | None, argument("GAME", "A name on the shelf, or a game's file.", completion.games)
    ] = None,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.OptionalSeed = None,
    seats: options.Seats = None,
    position: Annotated[
        str | None, option("--position TEXT", "Start a board game from here, FEN-style.")
    ] = None,
    out: options.Out = None,
    resume: Annotated[
        Path | None, option("--resume FILE", "Go on with an unfinished record.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play one game; by default, you against a bot."""
    from kibitz.playtest import live_games, runner

    if resume:
        fixed = {"players": players, "set": settings, "seed": seed, "position": position}
        for name, value in {**fixed, "out": None if out == resume else out}.items():
            if value is not None and value != []:
                raise KibitzError(f"--{name} does not go with --resume: the record settles that")
        opening = _resumed(resume, game, seats)
    elif game is None:
        raise KibitzError('name a game to play; "kibitz games" lists them')
    else:
        loaded = options.load_game(game, players, settings)
        specs = runner.fill_seats(loaded, options.seat_specs(seats, loaded))
        if position is not None:
            loaded.start(0, position=position)  # a mistake in it is bad input, not one in play
        opening = live_games.begin(loaded, specs, seed=seed, position=position, out=out)
    with options.in_play(), opening as sitting:
        _run(sitting, quiet=as_json)
    if as_json:
        options.print_json(options.about(sitting.runner.state.game) | sitting.to_json())


def _resumed(
    path: Path, game: str | None, seats: list[str] | None
) -> AbstractContextManager[LiveGame]:
    from kibitz.playtest import live_games, record, replay

    unfinished = record.read_record(path)
    loaded = replay.ReplayerCache(game).replayer(unfinished).game
    if unfinished.torn_line:
        tell(f"Line {unfinished.torn_line}, the last, is truncated; going on from the one before.")
    return live_games.resume(loaded, unfinished, options.seat_specs(seats, loaded))


def _run(sitting: LiveGame, *, quiet: bool) -> None:
    from kibitz.seats.outside import PlayerLeft

    people = sitting.specs.count("human")
    if not quiet:
        say(", ".join(f"p{seat} is {spec}" for seat, spec in enumerate(sitting.specs, 1)))
    try:
        # People are told of each move by their own seats, which know what they may see.
        sitting.runner.run(None if people or quiet else _announce)
    except (KibitzError, KeyboardInterrupt) as stop:
        moves = sitting.runner.state.move_count
        tell(f"\nStopped after {many(moves, 'move')}.")
        if sitting.path:
            tell(f"To go on: {sitting.resume_command()}")
        if isinstance(stop, PlayerLeft):
            return
        raise
    if not quiet:
        _conclude(
            sitting, shown=people == 1 or (people > 1 and not sitting.runner.state.game.has_secrets)
        )


def _announce(played: Played) -> None:
    say(f"{played.after.move_count:>4}. {played.seat}: {played.after.last_move}")
    for note in played.notes:
        say(f"        note: {' '.join(note.split())}")


def _conclude(sitting: LiveGame, *, shown: bool) -> None:
    from kibitz.seats import text_table

    state = sitting.runner.state
    if not shown:
        say("\n".join(["", *text_table.draw(state.view(None)), ""]))
    for number in sitting.runner.resigned:
        say(f"p{number + 1} resigns.")
    result = text_table.result(sitting.runner.returns, cut_off=state.cut_off)
    say(f"Game over after {state.move_count} moves: {result}.")
    if state.game.has_scores:
        say("Scores: " + ", ".join(f"p{n} {score}" for n, score in enumerate(state.scores, 1)))
    for seat, tries in enumerate(sitting.illegal_tries, 1):
        if tries:
            say(f"Illegal tries by p{seat}: {tries}")
    say(f"Seed {sitting.seed}" + (f"; recorded in {sitting.path}" if sitting.path else ""))
