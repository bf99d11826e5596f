"""How long a game takes, estimated from its shape and not by the clock, so as to be repeatable."""

from __future__ import annotations

from kibitz.engine.game import Game

# Seconds on one core. Over the shelf, the estimates are mostly within a factor of three.
_PYTHON_A_MOVE = 2e-4
_STRATEGY_A_MOVE = 6e-4
_TREE_A_SIMULATION = 1e-6


class Pace:
    def __init__(self, game: Game) -> None:
        sample = game.playouts(32)
        self._moves, self._answers = sample.mean_moves, sample.mean_answers
        self._players = game.players
        playout = self._answers / 2 * game._native.seconds_an_answer
        self._simulation = _TREE_A_SIMULATION + playout

    def seconds(self, one: str, other: str) -> float:
        """For a game of `one` against copies of `other`."""
        seats = max(2, self._players)
        return (self._alone(one) + (seats - 1) * self._alone(other)) / seats

    def _alone(self, spec: str) -> float:
        kind, _, argument = spec.partition(":")
        if kind == "mcts":
            return self._moves * _PYTHON_A_MOVE + self._answers * int(argument) * self._simulation
        return self._moves * (_PYTHON_A_MOVE + _STRATEGY_A_MOVE * (kind != "random")) + 1e-4
