"""The worker processes of one game, player count and set of numbers, and sending them jobs."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from kibitz.cores import cores
from kibitz.runtime.game import Source
from kibitz.seats.personalities import Personality, personalities
from kibitz.server.bot_seats import own_agents
from kibitz.server.hosted_game import GameInfo, HostedGame, info
from kibitz.server.jobs import Result, TableJob, load, on_game
from kibitz.server.pools import BACKGROUND, JobPool, PooledWorker, PoolGroup, PoolPolicy, QueueKey
from kibitz.server.refusals import Json, Refusal
from kibitz.server.settings import ServerSettings

_BOT_CORES = max(1, min(4, cores() - 1))
# Even moves give way to the server's own process, which every table needs.
_PLAY = PoolPolicy(grow_after=0.25, most=2, niceness=4, keeps_tables=True)
_BOTS = PoolPolicy(grow_after=3, most=_BOT_CORES + 2, size=_BOT_CORES, niceness=10)
_ANALYSIS = PoolPolicy(grow_after=1, most=4, niceness=8)
_JUDGING = PoolPolicy(grow_after=10, most=2, niceness=BACKGROUND)

_numbers = itertools.count(1)


class GameWorkers:
    """Pools that have the game loaded, so that no other work queues ahead of a move."""

    def __init__(
        self, pools: PoolGroup, settings: ServerSettings, copy: Source, original: Path
    ) -> None:
        self.limits, name = settings.limits, original.name
        self.players = copy.players or 0
        agents = [each.resolve() for each in settings.agents]
        self._load = partial(load, copy, original, agents)
        self.play = self._pool(pools, name, _PLAY)  # moves and frames
        self.bots = self._pool(pools, f"a bot of {name}", _BOTS)
        # Panels, records, reviews, odds, and saying why a move is refused.
        self.analysis = self._pool(pools, name, _ANALYSIS)
        self.judging = self._pool(pools, name, _JUDGING)  # the searches of a review
        self._info: GameInfo | None = None
        self._levels: asyncio.Task[list[Personality]] | None = None

    def _pool(self, pools: PoolGroup, name: str, policy: PoolPolicy) -> JobPool:
        job = partial(self._load, BACKGROUND - policy.niceness)
        return JobPool(pools, name, policy, lambda process: process.call(job, self.limits.loading))

    async def info(self) -> GameInfo:
        if self._info is None:
            self._info = await self.play.call(partial(on_game, info), self.limits.loading)
        return self._info

    async def refuse_mistakes(self) -> None:
        """Refuse rules that load only because a stored table's mistakes are let pass."""
        if mistake := (await self.info()).mistake:
            raise mistake.with_traceback(None)

    async def own_agents(self) -> dict[Personality, Path]:
        return await self.play.call(partial(on_game, _own_agents), self.limits.rules)

    async def levels(self) -> list[Personality]:
        """The usual bots, weakest first. They are found once, since sizing them plays games."""
        if self._levels is None:
            self._levels = asyncio.create_task(self._find_levels())
        return await asyncio.shield(self._levels)

    async def _find_levels(self) -> list[Personality]:
        try:
            return await self.bots.call(partial(on_game, _levels), self.limits.loading)
        except Refusal as refusal:
            if refusal.code != "rules":  # it may go better next time
                self._levels = None
            return []


class ReplicaSet:
    """A table or an upload, of which each process that works on it makes its own replica."""

    def __init__(
        self, workers: GameWorkers, begin: Callable[[HostedGame], object], journal: list[Json]
    ) -> None:
        self.workers, self._begin, self.journal = workers, begin, journal
        self.number = next(_numbers)
        weakref.finalize(self, _forget, asyncio.get_running_loop(), workers, self.number)

    async def play(self, work: Callable[[Any], Result], by: str = "") -> Result:
        """Runs a job that a person is waiting on, ahead of drawing frames."""
        seconds, key = self.workers.limits.rules, QueueKey(self.number, by, urgent=True)
        return await self.workers.play.run(key, lambda worker: self.call(worker, work, seconds))

    async def analyse(self, work: Callable[[Any], Result], by: str) -> Result:
        seconds, key = self.workers.limits.loading, QueueKey(self.number, by)
        return await self.workers.analysis.run(key, lambda worker: self.call(worker, work, seconds))

    async def judge(self, work: Callable[[Any], Result]) -> Result:
        seconds, key = self.workers.limits.loading, QueueKey(self.number)
        return await self.workers.judging.run(key, lambda worker: self.call(worker, work, seconds))

    async def call(
        self, worker: PooledWorker, work: Callable[[Any], Result], seconds: float
    ) -> Result:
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


def _levels(loaded: HostedGame) -> list[Personality]:
    return personalities(loaded.game)


def _own_agents(loaded: HostedGame) -> dict[Personality, Path]:
    return own_agents(loaded.game, loaded.agents)


def _forget(loop: asyncio.AbstractEventLoop, workers: GameWorkers, table: int) -> None:
    with contextlib.suppress(RuntimeError):  # the server has stopped
        for pool in (workers.play, workers.bots, workers.analysis, workers.judging):
            loop.call_soon_threadsafe(pool.forget, table)
