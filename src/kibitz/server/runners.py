"""The processes that run one edition of a game, and sending them a table's jobs."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import itertools
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from kibitz.cores import cores
from kibitz.runtime.game import Source
from kibitz.seats.personalities import Personality
from kibitz.server import editions, thinking
from kibitz.server.editions import About, Edition
from kibitz.server.jobs import TableJob
from kibitz.server.pools import BACKGROUND, Lane, Policy, Pool, Pools, Worker
from kibitz.server.processes import Result
from kibitz.server.refusals import Json, Refusal
from kibitz.server.settings import Settings

_THINKERS = max(1, min(4, cores() - 1))
# Even moves give way to the server's own process, which every table needs.
_PLAY = Policy(patience=0.25, most=2, niceness=4, keeps_tables=True)
_BOTS = Policy(patience=3, most=_THINKERS + 2, size=_THINKERS, niceness=10)
_STUDIES = Policy(patience=1, most=4, niceness=8)

_numbers = itertools.count(1)


class Runner:
    """Each sort of work has its own pool, so that none queues ahead of a move."""

    def __init__(self, pools: Pools, settings: Settings, copy: Source, original: Path) -> None:
        self.limits, name = settings.limits, original.name
        agents = [each.resolve() for each in settings.agents]
        self._load = functools.partial(editions.load, copy, original, agents)
        self.play = self._pool(pools, name, _PLAY)  # moves and frames
        self.bots = self._pool(pools, f"a bot of {name}", _BOTS)
        # Panels, records, reviews, odds, and saying why a move is refused.
        self.studies = self._pool(pools, name, _STUDIES)
        self._about: About | None = None
        self._levels: asyncio.Task[list[Personality]] | None = None

    def _pool(self, pools: Pools, name: str, policy: Policy) -> Pool:
        load = functools.partial(self._load, BACKGROUND - policy.niceness)
        return Pool(pools, name, policy, lambda process: process.call(load, self.limits.loading))

    async def about(self) -> About:
        if self._about is None:
            self._about = await self.play.call(editions.about, self.limits.loading)
        return self._about

    async def levels(self) -> list[Personality]:
        """The usual bots, weakest first. Sizing their searches takes whole games, so it is kept."""
        if self._levels is None:
            self._levels = asyncio.create_task(self._find_levels())
        return await asyncio.shield(self._levels)

    async def _find_levels(self) -> list[Personality]:
        try:
            return await self.bots.call(thinking.levels, self.limits.loading)
        except Refusal as refusal:
            if refusal.code != "rules":  # it may go better next time
                self._levels = None
            return []


class Runners:
    """Tables with the same rules, players and numbers share one."""

    def __init__(self, pools: Pools, settings: Settings, snapshots: Path) -> None:
        self._pools, self._settings, self._snapshots = pools, settings, snapshots
        # One lives for as long as it has a table or a process.
        self._alive: weakref.WeakValueDictionary[object, Runner] = weakref.WeakValueDictionary()

    def get(
        self, snapshot: str, original: Path, players: int | None, numbers: Mapping[str, str]
    ) -> Runner:
        key = snapshot, original, players, tuple(sorted(numbers.items()))
        if (runner := self._alive.get(key)) is None:
            copy = Source(self._snapshots / snapshot, players, dict(numbers), stored=True)
            runner = self._alive[key] = Runner(self._pools, self._settings, copy, original)
        return runner


class Replicated:
    """A table or an upload, of which each process that works on it makes its own replica."""

    def __init__(
        self, runner: Runner, begin: Callable[[Edition], object], journal: list[Json]
    ) -> None:
        self.runner, self._begin, self.journal = runner, begin, journal
        self.number = next(_numbers)
        weakref.finalize(self, _forget, asyncio.get_running_loop(), runner, self.number)

    async def play(self, work: Callable[[Any], Result], by: str = "") -> Result:
        """For what a person is waiting on, which goes ahead of drawing frames."""
        seconds, lane = self.runner.limits.rules, Lane(self.number, by, urgent=True)
        return await self.runner.play.run(lane, lambda worker: self.call(worker, work, seconds))

    async def study(self, work: Callable[[Any], Result], by: str) -> Result:
        seconds, lane = self.runner.limits.loading, Lane(self.number, by)
        return await self.runner.studies.run(lane, lambda worker: self.call(worker, work, seconds))

    async def call(self, worker: Worker, work: Callable[[Any], Result], seconds: float) -> Result:
        while True:
            known = worker.known.get(self.number)
            forgotten, worker.forgotten = worker.forgotten, []
            begin, entries = self._begin if known is None else None, self.journal[known:]
            job = TableJob(self.number, begin, entries, work, forgotten)
            reply = await worker.process.call(job, seconds)
            if reply.taken is not None:
                worker.known[self.number] = (known or 0) + reply.taken
            if isinstance(reply.result, Refusal):
                raise reply.result
            if reply.is_done:
                result: Result = reply.result
                return result


def _forget(loop: asyncio.AbstractEventLoop, runner: Runner, table: int) -> None:
    with contextlib.suppress(RuntimeError):  # the server has stopped
        for pool in (runner.play, runner.bots, runner.studies):
            loop.call_soon_threadsafe(pool.forget, table)
