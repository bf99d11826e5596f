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

from kibitz.arena.paired_games import DealPlayer
from kibitz.arena.worker_files import provide
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game, Source
from kibitz.seats import Seat
from kibitz.workers.cluster import Cluster
from kibitz.workers.executor import Executor, ThreadPool, growing_batches
from kibitz.workers.loading import reload_game
from kibitz.workers.process_pool import ProcessPool

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]  # what is being done, how much so far, and out of what

KEPT_GAMES = 8  # that each worker keeps loaded


class LoadedGame:
    """A game and its seats, which one worker keeps from batch to batch."""

    def __init__(self, game: Game) -> None:
        self.game, self.player = game, DealPlayer(game)
        self.abandoned = threading.Event()  # Ctrl-C cannot reach a thread, so a long job looks here

    def seats(self, specs: Sequence[str]) -> list[Seat]:
        if any(spec.strip() == "human" for spec in specs):
            raise KibitzError('the lab is for programs; a person sits down with "play"')
        return self.player.seats(specs)

    def close(self) -> None:
        self.player.close()


@dataclass(frozen=True)
class PoolTask(Generic[Result]):
    source: Source
    digest: str | None  # of the rules as they were first loaded, if they have been
    job: Callable[[LoadedGame, range], Result]  # it is pickled, and so is its result
    deals: range

    @staticmethod
    def of(
        game: Game, job: Callable[[LoadedGame, range], Result], deals: range
    ) -> PoolTask[Result]:
        return PoolTask(game.source, game.digest, job, deals)


class _GameCache:
    def __init__(self) -> None:
        self._kept: dict[str, LoadedGame] = {}  # the most lately used comes last

    def at(self, source: Source, digest: str | None, game: Game | None = None) -> LoadedGame:
        key = repr(source)
        loaded = self._kept.pop(key, None)
        if loaded and digest not in (None, loaded.game.digest):
            loaded.close()
            loaded = None
        if loaded is None:
            loaded = LoadedGame(game or reload_game(source, digest))
        self._kept[key] = loaded
        if len(self._kept) > KEPT_GAMES:
            self._kept.pop(next(iter(self._kept))).close()
        return loaded

    def __iter__(self) -> Iterator[LoadedGame]:
        return iter(self._kept.values())

    def play(self, batch: PoolTask[Any]) -> Any:
        return batch.job(self.at(batch.source, batch.digest), batch.deals)

    def close(self) -> None:
        for loaded in self:
            loaded.abandoned.set()
            loaded.close()


def _make_worker(first: PoolTask[Any]) -> _GameCache:
    """Make a helper's worker. It loads the game before it takes a batch, so that nobody waits."""
    cache = _GameCache()
    if first.digest:
        cache.at(first.source, first.digest)
    return cache


def batches(deals: int | range, size: int) -> Iterator[range]:
    whole = range(deals) if isinstance(deals, int) else deals
    return (whole[first : first + size] for first in range(0, len(whole), size))


class LabPool:
    """Runs the lab's jobs. It keeps its helpers and their games, so open one for a command."""

    def __init__(
        self,
        workers: int | None = None,
        progress: Progress | None = None,
        cluster: Cluster | None = None,
    ) -> None:
        self._cache, self.cluster, self.workers_asked = _GameCache(), cluster, workers
        self._processes = ProcessPool(self._cache, _make_worker, None if cluster else workers)
        self._threads = ThreadPool(operator.call, self._processes.workers)
        self._executor: Executor = (
            cluster.executor(self._cache, _make_worker, workers) if cluster else self._processes
        )
        self.workers = self._executor.workers
        self.progress: Progress = progress or (lambda *_: None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in (self._executor, self._processes, self._cache, self._threads):
            each.close()

    def load(self, game: Game) -> LoadedGame:
        """Keep a game in this process. Ask it for a job's seats before the job is run.

        That refuses a bad spec before any work starts, and tells a cluster what to send.
        """
        return self._cache.at(game.source, game.digest, game)

    def run(
        self,
        game: Game,
        job: Callable[[LoadedGame, range], Result],
        deals: int,
        *,
        batch: int = 32,
        label: str = "Playing",
        native: bool = False,
    ) -> Iterator[Result]:
        """Run a job over numbered deals, and yield its result for each batch, in order.

        A batch should take a tenth of a second or more. A `native` job lets go of the
        interpreter's lock and uses no seat, so here it runs on threads, which start at once.
        """
        paired = self.run_each([(game, job)], deals, batch=batch, label=label, native=native)
        return (results[0] for results in paired)

    def run_each(
        self,
        jobs: Sequence[tuple[Game, Callable[[LoadedGame, range], Result]]],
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
        work = [(self.load(game), job) for game, job in jobs]
        sent, awaited = itertools.tee(growing_batches(deals, first_batch or batch, batch))
        steps = ((loaded, job, each) for each in sent for loaded, job in work)
        if native and not self.cluster:
            results = self._threads.share(functools.partial(job, b, r) for b, job, r in steps)
        else:
            results = self.share(PoolTask.of(loaded.game, job, each) for loaded, job, each in steps)
        self.progress(label, 0, deals)
        while found := list(itertools.islice(results, len(work))):
            self.progress(label, next(awaited).stop, deals)
            yield found

    def share(self, tasks: Iterable[PoolTask[Result]]) -> Iterator[Result]:
        """Run any mixture of games and jobs. The caller reports the progress."""
        for loaded in self._cache:
            provide(self._executor, loaded.game, loaded.player.specs)
        return self._executor.share(tasks)

    def map(
        self,
        game: Game,
        work: Callable[[Game, Item], Result],
        items: Sequence[Item],
        *,
        batch: int,
        label: str,
        here: bool = False,
    ) -> Iterator[Result]:
        """Yield `work` of each item, in order. `here` is for work on this machine's own files."""
        self.load(game)
        parts = list(batches(len(items), batch))
        jobs = (functools.partial(_on_each, work, items[r.start : r.stop]) for r in parts)
        tasks = (PoolTask.of(game, job, part) for job, part in zip(jobs, parts, strict=True))
        self.progress(label, 0, len(items))
        for part, found in zip(
            parts, (self._processes if here else self).share(tasks), strict=True
        ):
            self.progress(label, part.stop, len(items))
            yield from found


def _on_each(
    work: Callable[[Game, Item], Result], items: Sequence[Item], loaded: LoadedGame, _: range
) -> list[Result]:
    return [work(loaded.game, item) for item in items]
