"""`check`, for either kind of game."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.engine.game import Game
from kibitz.engine.guests.game import GuestGame
from kibitz.playtest import checking, guest_checking
from kibitz.playtest.checking import Effort, Report


def check(games: Sequence[Game], seed: int = 0, effort: Effort | None = None) -> Report:
    """`games` are one game at several player counts."""
    if modules := [game for game in games if isinstance(game, GuestGame)]:
        return guest_checking.check(modules, seed, effort or Effort())
    return checking.check(games, seed, effort or Effort())
