"""Pools of worker processes, which grow so that no job waits long behind a slow one."""

from __future__ import annotations

import asyncio
import functools
import os
import time
import weakref
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kibitz.server.jobs import Result
from kibitz.server.processes import STOPPED, WorkerProcess
from kibitz.server.refusals import Refusal

NO_TABLE = 0
BACKGROUND = 12  # the niceness of compiling, and of a slow table
_MOST_PROCESSES = 48  # past this, starting one ends the one that has been idle longest
_SLOW = 1.0  # seconds of one job, after which a table gets a process to itself
_A_SHORT_WAIT = 0.05  # seconds that a job waits for the process that has its table, if one is free
_MOST_SLOW = 16  # tables of one pool that have a process to themselves
_UNUSED, _IDLE = 60, 300  # seconds that an idle process is kept: without tables, and with them
_AFTER_A_FAILURE = 10  # seconds before a pool tries again to grow


@dataclass(frozen=True)
class PoolPolicy:
    grow_after: float  # seconds that every process must have been on one job, before another starts
    most: int  # processes, apart from those that slow tables have to themselves
    size: int = 1  # processes that it starts as soon as there is work for them
    niceness: int = 0
    # A table has one job at a time, and its process stays for as long as the table is open.
    keeps_tables: bool = False


class QueueKey(NamedTuple):
    """Names a queue, whose jobs run in order. Queues take turns, the urgent ones first."""

    table: int = NO_TABLE
    name: str = ""
    urgent: bool = False


@dataclass(eq=False)
class PooledWorker:
    process: WorkerProcess
    key: QueueKey | None = None  # that it is working for
    task: asyncio.Task[None] | None = None
    since: float = field(default_factory=time.monotonic)  # when it last fell idle
    owner: int | None = None  # the slow table that has it to itself
    known: dict[int, int] = field(default_factory=dict)  # by table, how much of its journal
    forgotten: list[int] = field(default_factory=list)  # tables that it has yet to drop


_Waiting = tuple[Callable[[PooledWorker], Awaitable[Any]], asyncio.Future[Any]]


def _are_stalled(workers: Iterable[PooledWorker], seconds: float) -> bool:
    return all(each.process.has_taken(seconds) for each in workers)


class PoolGroup:
    """All of a server's pools, so that their processes can be bounded and ended together."""

    def __init__(self) -> None:
        self.workers: dict[PooledWorker, JobPool] = {}
        self.members: weakref.WeakSet[JobPool] = weakref.WeakSet()
        self.is_closed = False

    def make_room(self) -> None:
        idle = sorted((each for each in self.workers if not each.key), key=lambda w: w.since)
        for worker in idle[: max(0, len(self.workers) + 1 - _MOST_PROCESSES)]:
            self.workers[worker].remove(worker)

    def end_idle(self) -> None:
        for worker, pool in list(self.workers.items()):
            is_kept = worker.key or (worker.known and pool.policy.keeps_tables)
            seconds = _IDLE if worker.known else _UNUSED
            if not is_kept and time.monotonic() - worker.since > seconds:
                pool.remove(worker)

    def close(self) -> None:
        self.is_closed = True
        for pool in list(self.members):
            pool.close()


class JobPool:
    def __init__(
        self,
        pools: PoolGroup,
        name: str,
        policy: PoolPolicy,
        prepare: Callable[[WorkerProcess], Awaitable[object]] | None = None,
    ) -> None:
        """`prepare` readies each new process."""
        self._pools, self._name, self.policy, self._prepare = pools, name, policy, prepare
        self._workers: list[PooledWorker] = []
        self._waiting: dict[QueueKey, deque[_Waiting]] = {}
        self._growing: asyncio.Task[None] | None = None
        self._may_grow_at = 0.0
        self._timer: asyncio.TimerHandle | None = None
        pools.members.add(self)

    async def run(self, key: QueueKey, work: Callable[[PooledWorker], Awaitable[Result]]) -> Result:
        """Queues work for a process. Once begun it runs to its end, even if its client has left."""
        if self._pools.is_closed:
            raise Refusal("not_now", STOPPED)
        outcome: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(key, deque()).append((work, outcome))
        self._dispatch()
        return await outcome

    async def call(self, job: Callable[[], Result], seconds: float, name: str = "") -> Result:
        """Runs a job that is for no table."""
        key = QueueKey(NO_TABLE, name, urgent=True)
        return await self.run(key, lambda worker: worker.process.call(job, seconds))

    def forget(self, table: int) -> None:
        for worker in list(self._workers):
            if worker.owner == table:  # a priority cannot be raised again
                self.remove(worker)
            elif worker.known.pop(table, None) is not None:
                worker.forgotten.append(table)

    def remove(self, worker: PooledWorker) -> None:
        worker.process.stop()
        if self._pools.workers.pop(worker, None):
            self._workers.remove(worker)

    def close(self) -> None:
        self._fail(Refusal("not_now", STOPPED))
        if self._growing:
            self._growing.cancel()
        for worker in list(self._workers):
            self.remove(worker)

    def _dispatch(self) -> None:
        for ended in [each for each in self._workers if not each.process.alive]:
            self.remove(ended)
        is_blocked = False
        for key in sorted(self._waiting, key=lambda each: not each.urgent):
            queue = self._waiting[key]
            while queue and queue[0][1].done():
                queue.popleft()
            if queue and not self._is_served(key):
                if worker := self._choose(key.table):
                    worker.key = key
                    worker.task = asyncio.create_task(self._serve(worker, key, *queue.popleft()))
                    self._waiting[key] = self._waiting.pop(key)
                else:
                    is_blocked = True
            if not queue:
                del self._waiting[key]
        if is_blocked and self._should_grow():
            self._growing = asyncio.create_task(self._grow())
        elif is_blocked and not self._timer:
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(_A_SHORT_WAIT, self._look_again)

    def _look_again(self) -> None:
        self._timer = None
        self._dispatch()

    def _is_served(self, key: QueueKey) -> bool:
        served = [each.key for each in self._workers if each.key]
        if self.policy.keeps_tables:
            return any(each.table == key.table for each in served)
        return key in served

    def _choose(self, table: int) -> PooledWorker | None:
        """The idle process that has least to replay, unless a better one will soon be free."""
        allowed = [each for each in self._workers if each.owner == table]
        allowed = allowed or [each for each in self._workers if each.owner is None]
        if not allowed and len(self._workers) > _MOST_SLOW:
            allowed = self._workers
        idle, homes = [w for w in allowed if not w.key], [w for w in allowed if table in w.known]
        if idle and homes and self.policy.size == 1 and not _are_stalled(homes, _A_SHORT_WAIT):
            idle = [each for each in homes if not each.key]
        return max(idle, key=lambda w: (w.known.get(table, -1), len(w.known)), default=None)

    def _should_grow(self) -> bool:
        shared, policy = [each for each in self._workers if each.owner is None], self.policy
        if self._growing or len(shared) >= policy.most or len(self._workers) > _MOST_SLOW:
            return False
        if shared and time.monotonic() < self._may_grow_at:
            return False
        return len(shared) < policy.size or _are_stalled(shared, policy.grow_after)

    async def _grow(self) -> None:
        self._pools.make_room()
        process = None
        try:
            process = await WorkerProcess.start(self._name)
            process.lower_priority(self.policy.niceness)
            await process.call(functools.partial(os.chdir, os.getcwd()), _IDLE)
            if self._prepare:
                await self._prepare(process)
            self._workers.append(worker := PooledWorker(process))
            self._pools.workers[worker], process = self, None
        except Exception as error:
            self._may_grow_at = time.monotonic() + _AFTER_A_FAILURE
            if all(each.owner for each in self._workers):
                self._fail(error)
        finally:
            self._growing = None
            if process:
                process.stop()
        self._dispatch()

    def _fail(self, error: Exception) -> None:
        waiting, self._waiting = self._waiting, {}
        for _, outcome in (each for queue in waiting.values() for each in queue):
            if not outcome.done():
                outcome.set_exception(error)

    async def _serve(
        self,
        worker: PooledWorker,
        key: QueueKey,
        work: Callable[[PooledWorker], Awaitable[Any]],
        outcome: asyncio.Future[Any],
    ) -> None:
        watch = asyncio.create_task(self._set_apart_if_slow(worker, key.table))
        try:
            result = await work(worker)
            if not outcome.done():
                outcome.set_result(result)
        except Exception as error:
            if not outcome.done():
                outcome.set_exception(error)
        finally:
            watch.cancel()
            outcome.cancel()
            worker.key, worker.task, worker.since = None, None, time.monotonic()
        self._dispatch()

    async def _set_apart_if_slow(self, worker: PooledWorker, table: int) -> None:
        """Leaves the process to a table whose job runs long. The other tables move out."""
        if self.policy.keeps_tables and table != NO_TABLE and worker.owner is None:
            looks = 0  # several, since a server that is itself held up has yet to read the reply
            while (looks := looks + 1) < 5 or not worker.process.has_taken(_SLOW):
                await asyncio.sleep(_SLOW / 5)
            worker.owner = table
            worker.process.lower_priority(BACKGROUND)
