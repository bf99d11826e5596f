"""Running a job over numbered deals on all cores, or on a cluster.

Batches depend only on what was asked for, and their results come back in order, so nothing
depends on the number of workers. Only a few are held at once, so memory does not grow with games.
"""

from __future__ import annotations

import functools
import itertools
import operator
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from kibitz.arena.cluster import Cluster
from kibitz.arena.crew import rebuilt
from kibitz.arena.dealing import Dealer
from kibitz.arena.executor import Executor, Threads, growing_batches
from kibitz.arena.hands import Hands
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game, Source
from kibitz.seats import Seat

Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # what is being done, how much so far, and out of what

KEPT_GAMES = 8  # that each worker keeps loaded


class Bench:
    """A game and its seats, which one worker keeps from batch to batch."""

    def __init__(self, game: Game) -> None:
        self.game, self.dealer = game, Dealer(game)
        self.abandoned = threading.Event()  # Ctrl-C cannot reach a thread, so a long job looks here

    def seats(self, specs: Sequence[str]) -> list[Seat]:
        if any(spec.strip() == "human" for spec in specs):
            raise KibitzError('the lab is for programs; a person sits down with "play"')
        return self.dealer.seats(specs)

    def close(self) -> None:
        self.dealer.close()


@dataclass(frozen=True)
class Task(Generic[Result]):
    source: Source
    digest: str | None  # of the rules as they were first loaded, if they have been
    job: Callable[[Bench, range], Result]  # it is pickled, and so is its result
    deals: range

    @staticmethod
    def of(game: Game, job: Callable[[Bench, range], Result], deals: range) -> Task[Result]:
        return Task(game.source, game.digest, job, deals)


class _Benches:
    def __init__(self) -> None:
        self._kept: dict[str, Bench] = {}  # the most lately used comes last

    def at(self, source: Source, digest: str | None, loaded: Game | None = None) -> Bench:
        key = repr(source)
        bench = self._kept.pop(key, None)
        if bench and digest not in (None, bench.game.digest):
            bench.close()
            bench = None
        if bench is None:
            bench = Bench(loaded or rebuilt(source, digest))
        self._kept[key] = bench
        if len(self._kept) > KEPT_GAMES:
            self._kept.pop(next(iter(self._kept))).close()
        return bench

    def __iter__(self) -> Iterator[Bench]:
        return iter(self._kept.values())

    def play(self, batch: Task[Any]) -> Any:
        return batch.job(self.at(batch.source, batch.digest), batch.deals)

    def close(self) -> None:
        for bench in self:
            bench.abandoned.set()
            bench.close()


def _hired(first: Task[Any]) -> _Benches:
    """A helper loads the game before it takes a batch, so that nobody waits while it does."""
    benches = _Benches()
    if first.digest:
        benches.at(first.source, first.digest)
    return benches


def batches(deals: int | range, size: int) -> Iterator[range]:
    whole = range(deals) if isinstance(deals, int) else deals
    return (whole[first : first + size] for first in range(0, len(whole), size))


class Pool:
    """It keeps its helper processes and their games, so open one for a whole command."""

    def __init__(
        self,
        workers: int | None = None,
        progress: Progress | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        self._benches, self.cluster, self.workers_asked = _Benches(), cluster, workers
        self._hands = Hands(self._benches, _hired, None if cluster else workers)
        self._threads = Threads(operator.call, self._hands.workers)
        self._executor: Executor = (
            cluster.executor(self._benches, _hired, workers) if cluster else self._hands
        )
        self.workers = self._executor.workers
        self.progress: Progress = progress or (lambda *_: None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in (self._executor, self._hands, self._benches, self._threads):
            each.close()

    def bench(self, game: Game) -> Bench:
        """This process's own. Ask it for a job's seats before the job is run.

        That refuses a bad spec before any work starts, and tells a cluster what to send.
        """
        return self._benches.at(game.source, game.digest, game)

    def run(
        self,
        game: Game,
        job: Callable[[Bench, range], Result],
        deals: int,
        *,
        batch: int = 32,
        label: str = "Playing",
        native: bool = False,
    ) -> Iterator[Result]:
        """The job's result for each batch of deals, in order.

        A batch should take a tenth of a second or more. A `native` job lets go of the
        interpreter's lock and uses no seat, so here it runs on threads, which start at once.
        """
        paired = self.run_each([(game, job)], deals, batch=batch, label=label, native=native)
        return (results[0] for results in paired)

    def run_each(
        self,
        jobs: Sequence[tuple[Game, Callable[[Bench, range], Result]]],
        deals: int,
        *,
        batch: int = 32,
        first_batch: int | None = None,
        label: str = "Playing",
        native: bool = False,
    ) -> Iterator[list[Result]]:
        """As `run`, for several games on the same deals: all their results for each batch.

        Given a `first_batch`, batches grow from that size to `batch`.
        """
        work = [(self.bench(game), job) for game, job in jobs]
        sent, awaited = itertools.tee(growing_batches(deals, first_batch or batch, batch))
        steps = ((bench, job, each) for each in sent for bench, job in work)
        if native and not self.cluster:
            results = self._threads.share(functools.partial(job, b, r) for b, job, r in steps)
        else:
            results = self.share(Task.of(bench.game, job, each) for bench, job, each in steps)
        self.progress(label, 0, deals)
        while found := list(itertools.islice(results, len(work))):
            self.progress(label, next(awaited).stop, deals)
            yield found

    def share(self, tasks: Iterable[Task[Result]]) -> Iterator[Result]:
        """For any mixture of games and jobs. The caller reports the progress."""
        for bench in self._benches:
            self._executor.provide(bench.game, bench.dealer.specs)
        return self._executor.share(tasks)

    def share_here(self, tasks: Iterable[Task[Result]]) -> Iterator[Result]:
        """For jobs that read this machine's own files."""
        return self._hands.share(tasks)
