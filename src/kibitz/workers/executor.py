"""What threads, helper processes and a cluster all are: something that shares out batches.

A batch decides its own result, so it does not matter who plays it, or how many times it is tried.
"""

from __future__ import annotations

import collections
import secrets
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from kibitz.cores import cores
from kibitz.errors import KibitzError
from kibitz.workers.file_bundle import FileBundle

Value = TypeVar("Value")

_AHEAD = 8  # batches handed out for each thread
_GROWTH = 8  # a growing batch is this many times smaller than all before it together


class BatchWorker(Protocol):
    def play(self, batch: Any, /) -> Any: ...

    def close(self) -> None: ...


# Makes a worker in another process, given a batch. It is pickled.
WorkerFactory = Callable[[Any], BatchWorker]


class Executor(Protocol):
    workers: int

    def provide(self, key: Hashable, add_files: Callable[[FileBundle], None]) -> None:
        """Send more files to the workers, once for each key."""
        return  # threads and helper processes share this disk

    def share(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Play the batches, and yield their results in order. An error is raised in its turn."""

    def close(self) -> None:
        """Ends all work."""


@dataclass(frozen=True)
class Broadcast(Generic[Value]):
    """Something large that many batches hold. A cluster sends it to each machine only once."""

    value: Value
    key: str = field(default_factory=secrets.token_hex)


def checked_count(number: object, what: str) -> int:
    if isinstance(number, bool) or not isinstance(number, int) or number < 1:
        raise KibitzError(f"the number of {what} should be 1 or more, not {number!r}")
    return number


def local_workers(workers: int | None) -> int:
    return cores() if workers is None else checked_count(workers, "workers")


def growing_batches(deals: int, smallest: int, largest: int) -> Iterator[range]:
    """Split the deals into batches that begin small and grow.

    Results then come early however slow the games are, and the batches that an interrupt finds
    under way are a small part of the work.
    """
    first = 0
    while first < deals:
        size = min(max(first // _GROWTH, smallest), largest)
        yield range(first, min(first + size, deals))
        first += size


class ThreadPool(Executor):
    """Shares batches between threads, for work that lets go of the interpreter's lock."""

    def __init__(self, play: Callable[[Any], Any], workers: int | None) -> None:
        self._play, self.workers = play, local_workers(workers)
        self._pool = ThreadPoolExecutor(self.workers)

    def share(self, batches: Iterable[Any]) -> Iterator[Any]:
        waiting = collections.deque[Future[Any]]()
        try:
            for batch in batches:
                waiting.append(self._pool.submit(self._play, batch))
                if len(waiting) > _AHEAD * self.workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            for future in waiting:
                future.cancel()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
