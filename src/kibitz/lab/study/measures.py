"""Estimates that can be had at any level, so that a detector may ask for a stricter one."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL, Estimate

Measure = Callable[[float], Estimate]  # from a two-sided level


def share(hits: ArrayLike) -> Measure:
    """Measure the mean of one number from 0 to 1 for each game."""
    sample = np.asarray(hits, np.float64)
    count, total = float(sample.sum()), sample.size

    def at(level: float) -> Estimate:
        if level <= LEVEL or not total:
            return estimates.share(count, total, level)
        # Far out in the tails Wilson's interval is too bold, so this is Clopper and Pearson's.
        tail, rest = (1 - level) / 2, total - count
        low = special.betaincinv(count, rest + 1, tail) if count > 0 else 0.0
        high = special.betaincinv(count + 1, rest, 1 - tail) if rest > 0 else 1.0
        return Estimate(count / total, float(low), float(high))

    return at


def paired_share(points: ArrayLike) -> Measure:
    """Measure a share from each deal's mean over its seatings, which varies less than a game."""
    return functools.partial(estimates.bounded, estimates.Moments.of(points), 0, 1)


def ratio(tops: ArrayLike, bottoms: ArrayLike) -> tuple[float, float]:
    """The ratio of two sums over games, and its standard error.

    What happens within one game is not independent, so the error is taken between games.
    """
    top, bottom = np.asarray(tops, np.float64), np.asarray(bottoms, np.float64)
    total, games = float(bottom.sum()), np.count_nonzero(bottom)
    value = float(top.sum()) / total if total else 0.0
    if games < 2:
        return value, math.inf
    return value, math.sqrt(np.square(top - value * bottom).sum() * games / (games - 1)) / total
