"""Estimates, each with its interval. The sample is always a whole deal."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

LEVEL = 0.95


class Estimate(NamedTuple):
    """A value and its interval. The ends are infinite where the sample is too small to say."""

    value: float
    low: float
    high: float

    def excludes(self, value: float) -> bool:
        return not self.low <= value <= self.high

    def within(self, least: float, most: float) -> Estimate:
        """Cut the interval to what is possible."""
        return Estimate(self.value, max(self.low, least), min(self.high, most))

    def interval(self) -> list[float | None]:
        return [end if math.isfinite(end) else None for end in (self.low, self.high)]

    def to_json(self) -> dict[str, Any]:
        return {"value": self.value, "interval": self.interval()}

    def percent(self, *, signed: bool = False) -> str:
        return Estimate(*(100 * each for each in self)).plain(signed=signed, unit="%", least=1)

    def plain(self, *, signed: bool = False, unit: str = "", least: int = 0) -> str:
        """Format it with the decimals that its interval's width justifies, or `least`."""
        width, form = self.high - self.low, "+" * signed + ","
        if not 0 < width < math.inf:
            note = "no interval" if width else "every time"
            return f"{round(self.value, 3) + 0.0:{form}.12g}{unit} ({note})"
        digits = min(4, max(least, 1 - math.floor(math.log10(width))))
        value, low, high = (f"{round(each, digits) + 0.0:{form}.{digits}f}{unit}" for each in self)
        return f"{value} ({low} to {high})"


def share(count: float, total: float, level: float = LEVEL) -> Estimate:
    """Estimate a share by Wilson's interval, which holds up near 0 and 1 and in small samples."""
    if total <= 0:
        return Estimate(0.0, 0.0, 1.0)
    value, z = float(count / total), float(special.ndtri((1 + level) / 2))
    pull = z * z / total
    middle = (value + pull / 2) / (1 + pull)
    margin = z * math.sqrt(max(0, value * (1 - value)) / total + pull / total / 4) / (1 + pull)
    low, high = min(middle - margin, value), max(middle + margin, value)
    return Estimate(value, low if count > 0 else 0.0, high if count < total else 1.0)


def around(value: float, error: float, count: float, level: float = LEVEL) -> Estimate:
    """Student's interval, from a standard error that `count` samples gave."""
    margin = error * float(special.stdtrit(count - 1, (1 + level) / 2)) if count > 1 else math.inf
    return Estimate(value, value - margin, value + margin)


@dataclass(frozen=True)
class Moments:
    """All that a mean's interval needs. Those of two batches may be added."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0  # the sum of the squared distances from the mean

    @staticmethod
    def of(values: ArrayLike) -> Moments:
        sample = np.asarray(values, np.float64)
        if not sample.size:
            return Moments()
        middle = sample.flat[0] + (sample - sample.flat[0]).mean()  # exact if they are all equal
        return Moments(sample.size, float(middle), float(np.square(sample - middle).sum()))

    def __add__(self, other: Moments) -> Moments:
        if not (self.count and other.count):
            return self if self.count else other
        count, gap = self.count + other.count, other.mean - self.mean
        squares = self.squares + other.squares + gap * gap * self.count * other.count / count
        return Moments(count, self.mean + gap * other.count / count, squares)

    @property
    def deviation(self) -> float:
        return math.sqrt(self.squares / max(self.count - 1, 1))

    def estimate(self, level: float = LEVEL) -> Estimate:
        return around(self.mean, self.deviation / math.sqrt(self.count or 1), self.count, level)


def bounded(sample: Moments, least: float, most: float, level: float = LEVEL) -> Estimate:
    """A mean between known limits, such as a share of wins or the change in one.

    A deal is imagined at each limit, so that a sample that never varied is not taken as certain.
    """
    wider = (sample + Moments.of([least, most])).estimate(level)
    found = Estimate(sample.mean, min(wider.low, sample.mean), max(wider.high, sample.mean))
    return found.within(least, most)


def mean(values: ArrayLike, level: float = LEVEL) -> Estimate:
    """Estimate the mean of one number for each deal. For paired deals, give it the differences."""
    return Moments.of(values).estimate(level)
