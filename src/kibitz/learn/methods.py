"""Which learner suits a game, and why."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz.engine.game import Game
from kibitz.engine.guests.game import GuestGame

_SIMULATIONS_IN_PLAY = 400


@dataclass(frozen=True)
class Choice:
    learner: str
    why: str


def from_the_rules(game: Game, opponent: str | None = None) -> Choice:
    if opponent is not None:
        return Choice("ppo", "it can learn against a fixed opponent")
    if game.has_secrets:
        return Choice("ppo", "some things are hidden, and it learns from each seat's own view")
    if isinstance(game, GuestGame):
        return Choice("ppo", "a game written in Python is too slow to search in training")
    return Choice("alphazero", "nothing is hidden, so it can learn by looking ahead")


def simulations_in_play(game: Game) -> int:
    """For an opponent that is strong and still answers a person at once."""
    return 0 if game.has_secrets or isinstance(game, GuestGame) else _SIMULATIONS_IN_PLAY
