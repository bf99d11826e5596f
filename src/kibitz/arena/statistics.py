"""Intervals and Bradley-Terry ratings. The sample is always a whole deal, never a game."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kibitz.arena.series import Floats

Interval = tuple[float, float]

ELO = 400 / math.log(10)

_REPLICATES = 2000
_PRIOR = 0.5  # deals won, and as many lost, that are imagined: Jeffreys' prior


def _resampled(
    points: Floats, prior: float, generator: np.random.Generator, weight: float = 1
) -> Floats:
    """Reweight the deals at random, as [won or lost, replicate]. Column 0 is as they are.

    This is the Bayesian bootstrap. The imagined deals keep a sweep's interval from being a point.
    """
    values, counts = np.unique(points, return_counts=True)
    values, sizes = np.append(values, [0, 1]), np.append(counts * weight, [prior, prior])
    weights = np.vstack([sizes, generator.gamma(sizes, size=(_REPLICATES, len(sizes)))])
    return np.stack([weights @ values, weights @ (1 - values)])


def _middle(replicates: Floats, estimate: float) -> Interval:
    low, high = np.quantile(replicates, [0.025, 0.975])
    return min(float(low), estimate), max(float(high), estimate)


def interval_of_share(shares: Floats, weight: float = 1) -> Interval:
    """The 95% interval for the mean of one number from 0 to 1 for each deal.

    Each deal is as much evidence as `weight` deals, which is under 1 where some are copies.
    """
    if shares.mean() < 0.499:  # so that two rivals' intervals mirror each other exactly
        low, high = interval_of_share(1 - shares, weight)
        return 1 - high, 1 - low
    won, lost = _resampled(shares, _PRIOR, np.random.default_rng(0), weight)
    return _middle(won / (won + lost), float(shares.mean()))


class Pairing(NamedTuple):
    one: str
    other: str
    points: Floats  # [deal] the share of `one`, playing against `rivals` copies of `other`
    rivals: int = 1


class RatingEstimate(NamedTuple):
    rating: float
    interval: Interval


def fit(pairings: Sequence[Pairing], fixed: Mapping[str, float]) -> dict[str, RatingEstimate]:
    """Rates those that are not fixed. A share p is a gap of 400 log10(rivals p / (1 - p))."""
    names = dict.fromkeys(name for pairing in pairings for name in pairing[:2])
    free = [str(name) for name in names if name not in fixed]
    signs = np.array([[(n == p.one) - (n == p.other) for n in free] for p in pairings], float)
    offsets = np.array(
        [(fixed.get(p.one, 0) - fixed.get(p.other, 0)) / ELO - math.log(p.rivals) for p in pairings]
    )
    # One prior for each rating, however many pairings it has, or lopsided ones would drag it.
    prior, generator = _PRIOR * len(free) / len(pairings), np.random.default_rng(0)
    won, lost = np.stack([_resampled(p.points, prior, generator) for p in pairings], axis=-1)
    ratings = _most_likely(signs, offsets, won, lost) * ELO
    return {
        name: RatingEstimate(float(each[0]), _middle(each, float(each[0])))
        for name, each in zip(free, ratings.T, strict=True)
    }


def _most_likely(signs: Floats, offsets: Floats, won: Floats, lost: Floats) -> Floats:
    """Maximise every replicate's likelihood by Newton's method. `signs` is [pairing, rating]."""
    strengths = np.zeros((len(won), signs.shape[1]))
    for done in range(100):
        chance = 0.5 + 0.5 * np.tanh((strengths @ signs.T + offsets) / 2)
        slope = (won - (won + lost) * chance) @ signs
        weights = (won + lost) * chance * (1 - chance) + 1e-9
        curve = (signs.T * weights[:, None, :]) @ signs
        step = np.linalg.solve(curve, slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        # Far from the top a full step overshoots, so steps are capped, and the cap shrinks.
        strengths += step / np.maximum(1, longest / (2 * 0.97**done))
        if longest.max() < 1e-4:
            break
    return strengths
