"""Sharing batches between this process and helper processes.

Helpers join in when they are ready, so a short match never waits for one. A batch that a helper
fails is played again here, which raises its error where the caller can see it.
"""

from __future__ import annotations

import collections
import contextlib
import functools
import itertools
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any

from kibitz.cores import ONE_THREAD
from kibitz.errors import KibitzError
from kibitz.workers.executor import BatchWorker, Executor, WorkerFactory, local_workers

_PATIENCE = 0.25  # seconds of work before helpers are worth starting
_AHEAD = 32  # batches handed out, for each worker, beyond the one that is waited for
_GRACE = 2.0  # seconds for a helper to close its seats

_Reply = tuple[Any] | None  # None if the helper failed
_Job = tuple[Any, Future[_Reply]]


class ProcessPool(Executor):
    """Shares batches between this process and helpers. Batches and results are pickled."""

    def __init__(self, own: BatchWorker, make_worker: WorkerFactory, workers: int | None) -> None:
        self._own, self._make_worker, self.workers = own, make_worker, local_workers(workers)
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._closing, self._lock = threading.Event(), threading.Lock()
        self._threads: list[threading.Thread] = []
        self._processes: list[subprocess.Popen[bytes]] = []

    def close(self) -> None:
        with self._lock:
            self._closing.set()
        for process in self._processes:
            process.terminate()
        for _thread in self._threads:
            self._jobs.put(None)
        deadline = time.monotonic() + _GRACE
        for thread in self._threads:
            thread.join(max(0, deadline - time.monotonic()))
        for process in self._processes:
            process.kill()  # native code heeds nothing less
        for thread in self._threads:
            thread.join()

    def share(self, batches: Iterable[Any]) -> Iterator[Any]:
        coming, waiting = iter(batches), collections.deque[_Job]()
        try:
            while True:
                for batch in itertools.islice(coming, _AHEAD * self.workers - len(waiting)):
                    waiting.append((batch, Future()))
                    self._jobs.put(waiting[-1])
                if not waiting:
                    return
                while len(self._threads) < min(self.workers, len(waiting)) - 1:
                    factory = functools.partial(self._make_worker, waiting[0][0])
                    helping = threading.Thread(target=self._help, args=[factory], daemon=True)
                    self._threads.append(helping)
                    helping.start()
                try:
                    result = self._result(*waiting[0])
                except KeyboardInterrupt:
                    yield from _finished(waiting)  # by helpers, while this process was busy
                    raise
                waiting.popleft()
                yield result
        finally:
            for _, future in waiting:
                future.cancel()

    def _result(self, batch: Any, future: Future[_Reply]) -> Any:
        while not future.done() and (taken := self._take()):
            if taken[1].set_running_or_notify_cancel():
                try:
                    taken[1].set_result((self._own.play(taken[0]),))
                except KibitzError as error:  # raised in its turn, however many workers there are
                    taken[1].set_exception(error)
        reply = future.result()
        return self._own.play(batch) if reply is None else reply[0]

    def _take(self) -> _Job | None:
        try:
            return self._jobs.get_nowait()
        except queue.Empty:
            return None

    def _help(self, make_worker: Callable[[], BatchWorker]) -> None:
        self._closing.wait(_PATIENCE)
        with contextlib.suppress(OSError):
            with self._lock:
                if self._closing.is_set():
                    return
                self._processes.append(process := _start_helper())
            with process:
                reply = _ask(process, make_worker)
                while reply and (job := self._jobs.get()):
                    if job[1].set_running_or_notify_cancel():
                        job[1].set_result(reply := _ask(process, job[0]))


def _finished(jobs: Iterable[_Job]) -> Iterator[Any]:
    """Yield results up to the first that is missing. Going past it would favour short games."""
    for _, future in jobs:
        if not future.done() or future.exception() or (reply := future.result()) is None:
            return
        yield reply[0]


def _start_helper() -> subprocess.Popen[bytes]:
    """Start a helper. `multiprocessing` would fork, hanging PyTorch, or rerun the user's script."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "kibitz.workers.helper_process", str(os.getpid())],
        env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(sys.path)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _ask(process: subprocess.Popen[bytes], request: object) -> _Reply:
    assert process.stdin is not None and process.stdout is not None
    try:
        process.stdin.write(pickle.dumps(request))
        process.stdin.flush()
        return (pickle.load(process.stdout),)
    except Exception:  # it has died, and a reply cut short can raise anything
        return None
