"""`check`, for either kind of game."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.runtime.checks import checking, python_games
from kibitz.runtime.checks.checking import Effort, Report
from kibitz.runtime.compiled.game import as_compiled
from kibitz.runtime.game import Game
from kibitz.runtime.python.game import PythonGame


def check(games: Sequence[Game], seed: int = 0, effort: Effort | None = None) -> Report:
    """Check one game, of either kind, at several player counts."""
    if modules := [game for game in games if isinstance(game, PythonGame)]:
        return python_games.check(modules, seed, effort or Effort())
    return checking.check(list(map(as_compiled, games)), seed, effort or Effort())
