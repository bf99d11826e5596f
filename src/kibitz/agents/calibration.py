"""Calibration: a monotone map from a network's expected returns to what came of them in play."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.state_batch import Reals

STAGES = (0.0, 0.4, 0.8, 1.2)  # of a typical game's length; between them a map is interpolated
IDENTITY = np.tile([0.0, 0.0, 1.0], (len(STAGES), 1))  # the map that changes next to nothing

_SUREST = 0.985  # a return is held within this, so that its log odds are finite


@dataclass(frozen=True)
class Calibration:
    """The maps of one agent at one player count, with what its games showed about results."""

    maps: Mapping[str, Reals]  # for each sort of opinion, coefficients by [stage, term]
    typical_moves: float
    groups: Sequence[int]  # by seat; those in one group have one result
    total: float | None  # what the seats' chances add up to, where that is fixed

    def terms(self, returns: Reals, move_counts: NDArray[np.integer]) -> Reals:
        """What a map's coefficients multiply to give log odds, by [position, seat, stage, term]."""
        together = np.equal.outer(self.groups, self.groups)
        values = returns @ (together / together.sum(0))
        if self.total is not None:
            values += 2 * self.total / len(self.groups) - 1 - values.mean(1, keepdims=True)
        log_odds = 2 * np.arctanh(values.clip(-_SUREST, _SUREST))
        terms = np.stack([np.ones_like(values), values.clip(-1.25, 1.25), log_odds], -1)
        progress = move_counts / self.typical_moves
        stages = np.stack([np.interp(progress, STAGES, one) for one in np.eye(len(STAGES))], -1)
        return np.asarray(stages[:, None, :, None] * terms[:, :, None, :])

    def chances(self, opinion: str, returns: Reals, move_counts: NDArray[np.integer]) -> Reals:
        """Each seat's chance, by [position, seat]."""
        log_odds = np.tensordot(self.terms(returns, move_counts), self.maps.get(opinion, IDENTITY))
        # Newton's method finds the one shift of all the log odds that gives the total.
        for _ in range(0 if self.total is None else 12):
            chances = _sigmoid(log_odds)
            slope = (chances * (1 - chances)).sum(1) + 1e-9
            log_odds += ((self.total - chances.sum(1)) / slope).clip(-1, 1)[:, None]
        return _sigmoid(log_odds)


def _sigmoid(log_odds: Reals) -> Reals:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
