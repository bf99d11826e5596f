"""Playing two versions on the same deals, so that the luck of the deal cancels in the change."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from kibitz.lab import estimates, figures
from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.pool import LabPool
from kibitz.lab.results import ACTION, OPTIONS, PROBES, BatchResults, Floats
from kibitz.lab.sim import Trial
from kibitz.lab.tally import Tally
from kibitz.runtime.game import Game
from kibitz.workers.interrupts import keep_partial_result


@dataclass(frozen=True)
class Shift:
    before: Estimate
    after: Estimate
    change: Estimate
    is_clear: bool  # even allowing for how many figures were compared


@dataclass(frozen=True)
class Comparison:
    tallies: tuple[Tally, Tally]
    shifts: dict[str, Shift]

    @property
    def games(self) -> int:
        """The number of games played of each version."""
        return self.tallies[0].games


@dataclass(frozen=True)
class _Totals:
    """Running totals over the deals that both versions have finished."""

    before: Tally = field(default_factory=Tally)
    after: Tally = field(default_factory=Tally)
    gaps: Tally = field(default_factory=Tally)
    products: Floats = field(default_factory=lambda: np.zeros((4, 4)))  # of the branching's parts

    def plus(self, one: BatchResults, other: BatchResults) -> _Totals:
        parts = np.array([each.row(name) for each in (one, other) for name in (OPTIONS, PROBES)])
        return _Totals(
            self.before + Tally.of(one),
            self.after + Tally.of(other),
            self.gaps + Tally.of(_differences(one, other)),
            self.products + np.einsum("ig,jg->ij", parts, parts),
        )


def compare(pool: LabPool, old: Game, new: Game, trial: Trial) -> Comparison:
    """Play both versions. Ctrl-C raises `Interrupted`, with the comparison of the first deals."""
    for game in (old, new):
        pool.load(game).seats(trial.specs)
    totals = _Totals()
    with keep_partial_result(
        lambda: _comparison(old, new, trial, totals) if totals.gaps.games else None
    ):
        for one, other in trial.run(pool, [(old, trial), (new, trial)]):
            totals = totals.plus(one, other)
        return _comparison(old, new, trial, totals)


def _comparison(old: Game, new: Game, trial: Trial, totals: _Totals) -> Comparison:
    before, after = trial.weighed(old, totals.before), trial.weighed(new, totals.after)
    gaps = replace(totals.gaps, different=max(before.sample_size, after.sample_size))
    products = totals.products * (gaps.games / gaps.sample_size)

    def change(name: str, level: float) -> Estimate:
        if name != "branching":
            return figures.change(gaps, name, level)
        # Each deal's pull on the difference of two ratios, to first order. The pulls add up to 0.
        first, second = (figures.branching(tally)[0] for tally in (before, after))
        seen = np.repeat([max(1, tally.total(PROBES)) for tally in (before, after)], 2)
        weights = np.array([-1, first, 1, -second]) / seen
        error = float(np.sqrt(max(0, weights @ products @ weights)))
        return estimates.around(second - first, error, gaps.sample_size, level)

    actions = figures.actions_in(before, after)
    names = [name for name in figures.names(old, actions) if name in figures.names(new, actions)]
    strict = 1 - (1 - LEVEL) / len(names)  # Bonferroni

    def shift(name: str) -> Shift:
        first, second = figures.estimate(before, name), figures.estimate(after, name)
        found = change(name, LEVEL)
        if first.low == first.high and second.low == second.high:  # such as a set number of moves
            found = Estimate(found.value, found.value, found.value)
        return Shift(first, second, found, change(name, strict).excludes(0))

    return Comparison((before, after), {name: shift(name) for name in names})


def _differences(one: BatchResults, other: BatchResults) -> BatchResults:
    rows = {name: other.row(name) - one.row(name) for name in (*one.names, *other.names)}
    for name in [name for name in rows if name.startswith(ACTION)]:
        used = np.sign(other.row(name)) - np.sign(one.row(name))
        rows[f"used.{name.removeprefix(ACTION)}"] = used
    return BatchResults(tuple(rows), np.array(list(rows.values())))
