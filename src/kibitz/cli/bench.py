"""`bench`: speed on this machine."""

from __future__ import annotations

import dataclasses
import platform
from typing import Annotated, Any

from kibitz.cli import completion, lab_options, options, projects
from kibitz.cli.options import argument, option, say, tell
from kibitz.errors import KibitzError

_LONGEST = 3600  # seconds


def bench(
    games: Annotated[
        list[str] | None,
        argument("[GAME...]", "By default, the project's or the shelf.", completion.games),
    ] = None,
    seconds: Annotated[float, option("--seconds S", "For each game, once it is compiled.")] = 1.5,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure random games and search on this machine."""
    from kibitz.compiler.machine import cpu
    from kibitz.cores import cores
    from kibitz.lab.bench import measure
    from kibitz.runtime import shelf

    if not 0 < seconds <= _LONGEST:
        raise KibitzError(f"--seconds should be above 0 and at most {_LONGEST:,}, not {seconds:g}")
    names = games or list(filter(None, [projects.game_here()])) or shelf.games()
    loaded, threads = [options.load_game(n, players, settings) for n in names], workers or cores()
    speeds = []
    with options.in_play():
        for game in loaded:
            tell(f"Measuring {game.title}")
            speeds.append(measure(game, seconds, threads, seed))
    machine = {"cpu": cpu()[1], "cores": cores(), "python": platform.python_version()}
    if as_json:
        found: list[dict[str, Any]] = [
            options.about(game) | dataclasses.asdict(speed)
            for game, speed in zip(loaded, speeds, strict=True)
        ]
        options.print_json({"machine": machine, "games": found})
        return
    about = "{cpu}, {cores} cores, Python {python}.".format(**machine)
    say(f"{about} Rates are a second, on one thread.")
    rows = [["game", "random games", "moves", "moves a game", "simulations", f"{threads} threads"]]
    for game, speed in zip(loaded, speeds, strict=True):
        figures = (speed.games, speed.moves, speed.mean_moves, speed.simulations)
        rows.append([game.name, *map(_rounded, figures), f"{speed.speed_up:.1f} times"])
    lab_options.table(rows)


def _rounded(figure: float | None) -> str:
    return "-" if figure is None else f"{float(f'{figure:.3g}'):,.10g}"
