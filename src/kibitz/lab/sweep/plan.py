"""Every version of the rules that a sweep will play, checked before any is played."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kibitz.errors import KibitzError
from kibitz.lab.sweep.ranges import MOST_POINTS, SweepAxis
from kibitz.language.reader import read_rules
from kibitz.runtime.game import Game, Source
from kibitz.runtime.loading import build, rules_of


@dataclass(frozen=True)
class SweepPoint:
    values: dict[str, str]
    source: Source
    digest: str
    fingerprint: str

    def __str__(self) -> str:
        return _label(self.values)


@dataclass(frozen=True)
class SweepPlan:
    base: Game  # the rules before the sweep's own changes
    axes: tuple[SweepAxis, ...]
    points: tuple[SweepPoint, ...]  # the last axis changes fastest

    @property
    def unchanged(self) -> SweepPoint | None:
        """The point that is the rules as they stand."""
        same = [point for point in self.points if point.fingerprint == self.base.fingerprint]
        return same[0] if len(same) == 1 else None


def plan(base: Game, axes: Sequence[SweepAxis]) -> SweepPlan:
    _check_axes(base, axes)
    path, names, points = base.source.path, [axis.name for axis in axes], list[SweepPoint]()
    document = read_rules(path) if base.has_rules else None
    for chosen in itertools.product(*(axis.values for axis in axes)):
        values = dict(zip(names, chosen, strict=True))
        source = replace(base.source, overrides={**base.source.overrides, **values})
        is_corner = all(values[axis.name] in (axis.values[0], axis.values[-1]) for axis in axes)
        # Lowering is slow, and the limits that only it knows are broken at the ends, or by a
        # fraction where a whole number is needed. It also finds the fixes in a fingerprint.
        has_first_fraction = "." in "".join(chosen) and "." not in "".join(map(_joined, points))
        with _naming(values):
            if document is None or is_corner or has_first_fraction or base.fixes:
                game = build(source)
                points.append(SweepPoint(values, source, game.digest, game.fingerprint))
            else:
                rules = rules_of(document, source)
                points.append(SweepPoint(values, source, rules.digest, rules.fingerprint))
    for axis in axes:
        others = [name for name in names if name != axis.name]
        settled = {
            (*(point.values[name] for name in others), point.fingerprint) for point in points
        }
        if len(settled) * len(axis.values) == len(points):
            raise KibitzError(f"no rule reads {axis.name}, so every value would play alike")
    return SweepPlan(base, tuple(axes), tuple(points))


def _check_axes(base: Game, axes: Sequence[SweepAxis]) -> None:
    if not 1 <= len(axes) <= 2:
        raise KibitzError(f"a sweep varies one or two numbers, not {len(axes)}")
    if (count := math.prod(len(axis.values) for axis in axes)) > MOST_POINTS:
        raise KibitzError(f"that makes {count:,} versions of the rules; the most is {MOST_POINTS}")
    taken = [name.casefold() for name in base.source.overrides]
    for axis in axes:
        if axis.name.casefold() in taken:
            raise KibitzError(f"{axis.name} is given twice; sweep it once, and do not --set it too")
        taken.append(axis.name.casefold())
        if ", " in (table := base.numbers.get(axis.name, "")) and axis.numbers:
            raise KibitzError(
                f"{axis.name} is a table; put each one to try in brackets, as in [{table}],[...]"
            )


def _joined(point: SweepPoint) -> str:
    return "".join(point.values.values())


def _label(values: dict[str, str]) -> str:
    return " and ".join(f"{name}={value}" for name, value in values.items())


@contextlib.contextmanager
def _naming(values: dict[str, str]) -> Iterator[None]:
    try:
        yield
    except KibitzError as error:
        raise KibitzError(f"cannot sweep to {_label(values)}: {error}") from None
