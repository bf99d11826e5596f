"""How long a game takes, estimated from its shape and not by the clock, so as to be repeatable."""

from __future__ import annotations

from functools import cached_property
from random import Random
from statistics import fmean

from kibitz.runtime.game import Game
from kibitz.seats import strategy

# Seconds on one core. Over the shelf, the estimates are mostly within a factor of three.
_PYTHON_A_MOVE = 2e-4
_STRATEGY_A_MOVE = 6e-4
_TREE_A_SIMULATION = 1e-6
_STRATEGY_A_TRY = 1e-5  # of one move in one world
_LONG_LIST = 500  # moves, on average; `_STRATEGY_A_MOVE` is for shorter lists
_GAMES, _POSITIONS = 4, 8  # in which moves are counted; the positions are for each game


class CostModel:
    def __init__(self, game: Game) -> None:
        sample = game.playouts(32)
        self._moves, self._answers = sample.mean_moves, sample.mean_answers
        self._game, self._players = game, game.players
        playout = self._answers / 2 * game.entry_points.seconds_an_answer
        self._simulation = _TREE_A_SIMULATION + playout

    def seconds(self, one: str, other: str) -> float:
        """Estimate the seconds for one game of `one` against copies of `other`."""
        seats = max(2, self._players)
        return (self._alone(one) + (seats - 1) * self._alone(other)) / seats

    def _alone(self, spec: str) -> float:
        kind, _, argument = spec.partition(":")
        if kind == "mcts":
            return self._moves * _PYTHON_A_MOVE + self._answers * int(argument) * self._simulation
        if kind == "policy" and argument in self._game.strategies and self._tried > _LONG_LIST:
            return self._moves * self._tried * strategy.worlds(self._game) * _STRATEGY_A_TRY
        return self._moves * (_PYTHON_A_MOVE + _STRATEGY_A_MOVE * (kind != "random")) + 1e-4

    @cached_property
    def _tried(self) -> float:
        """How many moves a strategy tries before it plays one, on average."""
        counts = []
        for seed in range(_GAMES):
            state, chooser, states = self._game.start(seed), Random(seed), []
            while not state.over:
                states += [state] * (not state.mid_move)
                state = state.answer(chooser.choice(state.answers()))
            for state in chooser.sample(states, min(len(states), _POSITIONS)):
                counts.append(state.count_moves(strategy.MOST_MOVES))
        return fmean(counts or [0])
