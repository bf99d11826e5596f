"""Playing every point of a sweep on the same deals, and picking the one that meets a goal."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from kibitz.errors import RulesError
from kibitz.lab import figures
from kibitz.lab.estimates import Estimate
from kibitz.lab.pool import KEPT_GAMES, LabPool, LoadedGame, PoolTask, batches
from kibitz.lab.provenance import Provenance
from kibitz.lab.sim import Trial
from kibitz.lab.sweep.goals import Goal
from kibitz.lab.sweep.plan import SweepPlan, SweepPoint
from kibitz.lab.tally import Tally
from kibitz.runtime.game import Game
from kibitz.workers import path_map
from kibitz.workers.executor import growing_batches
from kibitz.workers.interrupts import keep_partial_result

_FIRST_ROUND, _FIRST_NATIVE_ROUND = 4, 16_384  # deals, where each round loads every version anew
_ROUND_GROWTH = 4


@dataclass(frozen=True)
class SweepRow:
    point: SweepPoint
    source: Provenance  # the `sim` that gives this row alone
    tally: Tally  # empty if a rule failed, or the sweep was interrupted before this point
    failure: str | None  # a rule that failed in play, which leaves the row without figures


@dataclass(frozen=True)
class BestPoint:
    goal: Goal
    best: SweepRow
    close: list[SweepRow]  # those that these games cannot rule out
    again: SweepRow | None = None  # on new deals: the best of several is likely to have been lucky

    def estimate(self, row: SweepRow) -> Estimate:
        return figures.estimate(row.tally, self.goal.figure)


def _tally_or_failure(trial: Trial, loaded: LoadedGame, deals: range) -> Tally | str:
    try:
        return trial.tally(loaded, deals)
    except RulesError as error:  # a finding about this value; the others are still wanted
        return path_map.with_driver_paths(str(error))


def _source(base: Game, point: SweepPoint, trial: Trial) -> Provenance:
    words = trial.words()
    source = Provenance.of("sim", base, trial.seed, trial.specs, *words, changes=point.values)
    return replace(source, fingerprint=point.fingerprint)


def sweep(pool: LabPool, plan: SweepPlan, trial: Trial) -> list[SweepRow]:
    """Play every point. Ctrl-C raises `Interrupted`, with the rows of the last whole round."""
    pool.load(plan.base).seats(trial.specs)
    return _play(pool, plan.base, plan.points, trial, "Sweeping")


def _rounds(trial: Trial, points: int) -> Iterator[list[range]]:
    """The batches of each round. Every point is given one round before any is given the next."""
    largest = trial.batch * (24 if trial.native else 4)
    if points <= KEPT_GAMES:
        smallest = trial.first_batch * (4 if trial.native else 1)
        yield from ([deals] for deals in growing_batches(trial.games, smallest, largest))
        return
    # Too many for a worker to keep loaded, so there are few rounds.
    done = min(_FIRST_NATIVE_ROUND if trial.native else _FIRST_ROUND, trial.games)
    yield [range(done)]  # one batch, so that each worker compiles different rules
    while deals := range(done, min(done * _ROUND_GROWTH, trial.games)):
        yield list(batches(deals, largest))
        done = deals.stop


def _play(
    pool: LabPool, base: Game, points: Sequence[SweepPoint], trial: Trial, label: str
) -> list[SweepRow]:
    sent, awaited = itertools.tee(
        (index, deals, index == len(points) - 1 and deals == round_[-1])
        for round_ in _rounds(trial, len(points))
        for index in range(len(points))
        for deals in round_
    )
    job = functools.partial(_tally_or_failure, trial)
    tasks = (PoolTask(points[n].source, points[n].digest, job, deals) for n, deals, _ in sent)
    tallies, failures = [Tally()] * len(points), dict[int, str]()
    settled = tallies  # as the last whole round left them; in the first, as they stand

    def rows() -> list[SweepRow]:
        played = replace(trial, games=max(tally.games for tally in settled) or trial.games)
        sound = [Tally() if n in failures else tally for n, tally in enumerate(settled)]
        return [
            SweepRow(
                point, _source(base, point, played), trial.weighed(base, sound[n]), failures.get(n)
            )
            for n, point in enumerate(points)
        ]

    done, total = 0, trial.games * len(points)
    with keep_partial_result(lambda: rows() if done else None):
        pool.progress(label, done, total)
        for more, (index, deals, ends_round) in zip(pool.share(tasks), awaited, strict=True):
            if isinstance(more, str):
                failures.setdefault(index, more)
            elif index not in failures:
                tallies[index] += more
            if ends_round:
                settled = tallies.copy()
            done += len(deals)
            pool.progress(label, done, total)
        return rows()


def choose(rows: Sequence[SweepRow], goal: Goal) -> BestPoint | None:
    if not (sound := [row for row in rows if row.tally.games]):
        return None
    best, close = goal.closest([figures.estimate(row.tally, goal.figure) for row in sound])
    return BestPoint(goal, sound[best], [sound[index] for index in close])


def play_again(pool: LabPool, plan: SweepPlan, point: SweepPoint, trial: Trial) -> list[SweepRow]:
    """Sweep this one point again, on new deals."""
    fresh = replace(trial, seed=(trial.seed + 1) % 2**64)
    return _play(pool, plan.base, [point], fresh, "Checking the best on new deals")
