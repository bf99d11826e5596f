"""Playing every point of a sweep on the same deals, and picking the one that meets a goal."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kibitz.arena import lodging
from kibitz.engine.game import Game
from kibitz.errors import RulesError
from kibitz.lab import figures
from kibitz.lab.estimates import Estimate
from kibitz.lab.pool import Bench, Pool, Task, batches
from kibitz.lab.provenance import Provenance
from kibitz.lab.sim import Trial
from kibitz.lab.sweep.goals import Goal
from kibitz.lab.sweep.plan import Plan, Point
from kibitz.lab.tally import Tally


@dataclass(frozen=True)
class Row:
    point: Point
    source: Provenance  # the `sim` that gives this row alone
    tally: Tally
    failure: str | None  # a rule that failed in play, which leaves the row without figures


@dataclass(frozen=True)
class Choice:
    goal: Goal
    best: Row
    close: list[Row]  # those that these games cannot rule out
    again: Row  # on new deals: the best of several is likely to have been lucky

    def estimate(self, row: Row) -> Estimate:
        return figures.estimate(row.tally, self.goal.figure)


def _tally_or_failure(trial: Trial, bench: Bench, deals: range) -> Tally | str:
    try:
        return trial.tally(bench, deals)
    except RulesError as error:  # a finding about this value; the others are still wanted
        return lodging.as_at_home(str(error))


def _unplayed(base: Game, point: Point, trial: Trial) -> Row:
    words = trial.words()
    source = Provenance.of("sim", base, trial.seed, trial.specs, *words, changes=point.values)
    return Row(point, replace(source, fingerprint=point.fingerprint), Tally(), None)


def sweep(pool: Pool, plan: Plan, trial: Trial) -> list[Row]:
    pool.bench(plan.base).seats(trial.specs)
    return _play(pool, plan.base, plan.points, trial, "Sweeping")


def _play(pool: Pool, base: Game, points: Sequence[Point], trial: Trial, label: str) -> list[Row]:
    first, *rest = batches(trial.games, trial.batch * (24 if trial.native else 4))
    # The first batches come first, so that each worker compiles different rules.
    order = [(index, first) for index in range(len(points))]
    order += [(index, deals) for index in range(len(points)) for deals in rest]
    job = functools.partial(_tally_or_failure, trial)
    tasks = (Task(points[index].source, points[index].digest, job, deals) for index, deals in order)
    rows = [_unplayed(base, point, trial) for point in points]
    done, total = 0, trial.games * len(points)
    pool.progress(label, done, total)
    for (index, deals), more in zip(order, pool.share(tasks), strict=True):
        row = rows[index]
        if isinstance(more, str):
            rows[index] = replace(row, tally=Tally(), failure=row.failure or more)
        elif not row.failure:
            rows[index] = replace(row, tally=row.tally + more)
        done += len(deals)
        pool.progress(label, done, total)
    return rows


def choose(pool: Pool, plan: Plan, rows: Sequence[Row], trial: Trial, goal: Goal) -> Choice | None:
    if not (sound := [row for row in rows if not row.failure]):
        return None
    best, close = goal.closest([figures.estimate(row.tally, goal.figure) for row in sound])
    fresh = replace(trial, seed=(trial.seed + 1) % 2**64)
    [again] = _play(pool, plan.base, [sound[best].point], fresh, "Checking the best on new deals")
    return Choice(goal, sound[best], [sound[index] for index in close], again)
