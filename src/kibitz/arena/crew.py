"""Sharing batches between this process and helper processes.

Helpers join in when they are ready, so a short match never waits for one. A batch that a helper
fails is played again here, which raises its error where the caller can see it.
"""

from __future__ import annotations

import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import Any, Self

from kibitz.arena.dealing import Batch, Deal, Dealer, Outcome
from kibitz.engine.game import Game
from kibitz.errors import KibitzError

_PATIENCE = 0.25  # seconds of work before helpers are worth starting

_Job = tuple[Batch, Future[list[Deal] | None]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def counted(number: object, what: str) -> int:
    if isinstance(number, bool) or not isinstance(number, int) or number < 1:
        raise KibitzError(f"the number of {what} should be 1 or more, not {number!r}")
    return number


class Crew:
    def __init__(self, game: Game, workers: int | None = None) -> None:
        self.game, self.dealer = game, Dealer(game)
        self._workers = cores() if workers is None else counted(workers, "workers")
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._threads: list[threading.Thread] = []
        self._processes: list[subprocess.Popen[str]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closing.set()
        for process in self._processes:
            process.terminate()
        for _thread in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()
        self.dealer.close()

    def play(self, batches: Sequence[Batch]) -> Iterator[list[Deal]]:
        """Each batch's deals, in the order of the batches."""
        jobs: list[_Job] = [(batch, Future()) for batch in batches]
        for job in jobs:
            self._jobs.put(job)
        while len(self._threads) < min(self._workers, len(jobs)) - 1:
            helping = threading.Thread(target=self._help, args=[batches[0].specs], daemon=True)
            self._threads.append(helping)
            helping.start()
        for batch, future in jobs:
            while not future.done() and (taken := self._take()):
                taken[1].set_result(self.dealer.play(taken[0]))
            yield future.result() or self.dealer.play(batch)

    def _take(self) -> _Job | None:
        try:
            return self._jobs.get_nowait()
        except queue.Empty:
            return None

    def _help(self, specs: Sequence[str]) -> None:
        self._closing.wait(_PATIENCE)
        source = self.game._source
        described = [str(source.path), source.players, dict(source.overrides)]
        with contextlib.suppress(OSError):
            with self._lock:
                if self._closing.is_set():
                    return
                self._processes.append(process := _start_helper())
            with process:
                working = _ask(process, [described, self.game._facts.digest, specs])
                while working and (job := self._jobs.get()):
                    working = _ask(process, job[0])
                    job[1].set_result([[Outcome(*o) for o in deal] for deal in working or ()])


def _start_helper() -> subprocess.Popen[str]:
    """Not `multiprocessing`: it forks, which hangs PyTorch, or runs the user's script again."""
    one_thread = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "kibitz.arena.helper"],
        env={**os.environ, **one_thread, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


def _ask(process: subprocess.Popen[str], request: object) -> Any:
    """The helper's reply, or None if it has died."""
    assert process.stdin is not None and process.stdout is not None
    try:
        print(json.dumps(request), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())
    except (OSError, ValueError):
        return None
