"""Which files a worker on another machine needs, to load a game and its seats."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable
from pathlib import Path

from kibitz import shell, user_code
from kibitz.agents import shipped
from kibitz.agents.files import DESCRIPTION, WEIGHTS, read_description
from kibitz.agents.finishing import FINISHING
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.seats import PROGRAMS, agent, engine
from kibitz.workers.executor import Executor
from kibitz.workers.file_bundle import FileBundle


def provide(executor: Executor, game: Game, specs: Iterable[str] = ()) -> None:
    """Let later batches load this game and these seats, each of which has been made here."""
    executor.provide(game.source.path, lambda bundle: bundle.add_with_its_files(game.source.path))
    for spec in specs:
        key = game.source.path, game.players, spec
        executor.provide(key, functools.partial(_add_seat, spec, game))


def _add_seat(spec: str, game: Game, bundle: FileBundle) -> None:
    kind, _, argument = spec.strip().partition(":")
    if kind == "agent" and (written := agent.path_and_options(argument)[0]) != "shelf":
        path = bundle.name(spec, written)
        _add_agent(path.parent if path.name in (DESCRIPTION, WEIGHTS) else path, bundle)
    elif kind in ("agent", "bot"):
        with contextlib.suppress(KibitzError):  # a bot can do without
            if folder := shipped.nearest(game):
                _add_agent(folder, bundle)
    elif kind == "policy" and argument not in (*game.strategies, "first"):
        written = argument.rpartition(":")[0]
        beside = game.source.path.parent / "policies.py"
        bundle.add_with_its_files(bundle.name(spec, written) if written else beside)
    elif kind in PROGRAMS:  # what has a whole path, or is found on the PATH, is taken as installed
        command = argument if kind == "cmd" else engine.command_and_options(argument)[0]
        bundle.add(word for word in map(Path, shell.split(command)) if not word.is_absolute())


def _add_agent(folder: Path, bundle: FileBundle) -> None:
    bundle.add(folder / name for name in (DESCRIPTION, WEIGHTS, FINISHING, shipped.ORIGIN))
    bundle.trusted.update(filter(user_code.is_trusted, read_description(folder).code.values()))
