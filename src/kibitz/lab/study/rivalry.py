"""Whether the seats play against each other, and so how two bots are compared."""

from __future__ import annotations

import functools

from kibitz.arena.paired_games import Seating
from kibitz.runtime.game import Game

_GAMES = 100


@functools.lru_cache(maxsize=4)
def has_rivals(game: Game) -> bool:
    """Whether seats compete, unlike in a solo game or one that the table wins together."""
    if Seating.of(game, 2).apart:
        return False
    if not game.has_own_results:
        return True
    ever_decided = False
    for seed in range(_GAMES):
        returns = set(game.start(seed).playout(seed))
        if len(returns) > 1:
            return True
        ever_decided |= returns != {0}
    return not ever_decided


def seating(game: Game) -> Seating:
    """Seat two bots. Without rivals, each plays the deal by itself and the better result wins."""
    if has_rivals(game):
        return Seating.of(game, 2)
    return Seating(((0,) * game.players, (1,) * game.players), apart=True)
