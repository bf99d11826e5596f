"""The latest searched positions of one thread's games, to be drawn uniformly."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.inference import Floats
from kibitz.learn.symmetries import Symmetry
from kibitz.search.guided import Findings

_REACH = 16  # steps back that a new value is carried; lambda has all but vanished by then
_NEWEST_SHARE = 0.3  # of all positions so far: early ones go stale while the ring is still filling


@dataclass(frozen=True)
class Examples:
    features: Floats  # [position, feature]
    policies: Floats  # [position, answer]; negative where it is illegal
    values: Floats  # [position, seat], counted from the actor


class Replay:
    """A ring by [step, game]. A position can be learned from before its game has ended."""

    def __init__(
        self, steps: int, games: int, *, features: int, answers: int, players: int
    ) -> None:
        self._steps, self._games, self._written = max(steps, _REACH), games, 0
        grid = (self._steps, games)
        self._features = np.zeros((*grid, features), np.float32)
        self._policies = np.zeros((*grid, answers), np.float32)
        self._seats = np.zeros(grid, np.int8)
        self._ended = np.zeros((*grid, 1), np.bool_)
        self._searched, self._returns, self._targets = np.zeros((3, *grid, players), np.float32)

    def add(
        self, found: Findings, seats: NDArray[np.int32], ended: NDArray[np.bool_], returns: Floats
    ) -> None:
        """One position of every game. `returns` count only where the answer ended the game."""
        step = self._written % self._steps
        self._features[step], self._policies[step] = found.features, found.policies
        self._seats[step], self._searched[step] = seats, found.values
        self._ended[step, :, 0], self._returns[step] = ended, returns
        self._written += 1

    def judge(self, trace: float) -> None:
        """Lambda-returns over the search's values. Nothing is hidden, so any seat's will serve."""
        later = self._searched[(self._written - 1) % self._steps]
        for written in reversed(range(max(0, self._written - _REACH), self._written)):
            step = written % self._steps
            later = np.where(self._ended[step], self._returns[step], later)
            self._targets[step] = (1 - trace) * self._searched[step] + trace * later
            later = self._targets[step]

    def draw(
        self, count: int, symmetries: Sequence[Symmetry], generator: np.random.Generator
    ) -> Examples:
        """Each symmetry turns an equal part of them."""
        kept = min(self._written, self._steps, _REACH + int(_NEWEST_SHARE * self._written))
        steps = (self._written - 1 - generator.integers(kept, size=count)) % self._steps
        rows = steps, generator.integers(self._games, size=count)
        features, policies = self._features[rows], self._policies[rows]
        for index, symmetry in enumerate(symmetries[1:], 1):
            part = slice(index, None, len(symmetries))
            features[part] = features[part][:, symmetry.features]
            policies[part] = policies[part][:, symmetry.answers]
        players = self._targets.shape[2]
        seats = (self._seats[rows][:, None] + np.arange(players)) % players
        return Examples(features, policies, np.take_along_axis(self._targets[rows], seats, 1))
