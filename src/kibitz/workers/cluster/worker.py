"""A worker's side. What it keeps between tasks only saves time: any other could take over."""

from __future__ import annotations

import io
import os
import pickle
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from kibitz.errors import KibitzError
from kibitz.workers import path_map
from kibitz.workers.executor import BatchWorker, Broadcast, WorkerFactory
from kibitz.workers.file_bundle import FileBundle

_KEPT = 4  # workers, and broadcasts


class TaskRequest(NamedTuple):
    """Some batches, as one Ray task."""

    executor: str  # its key
    bundle: Broadcast[FileBundle]
    make_worker: WorkerFactory
    batches: Sequence[Any]


class TaskReply(NamedTuple):
    results: list[Any]  # as far as the first batch that failed
    failure: str | None
    seconds: float  # for the quickest batch, since the first may have had to compile


_workers: dict[str, BatchWorker] = {}  # by executor; the most lately used comes last
_broadcasts: dict[str, Broadcast[Any]] = {}  # likewise, by key
_unpacked: tuple[str, path_map.PathMap] | None = None  # with the bundle's key


class _RequestUnpickler(pickle.Unpickler):
    def __init__(self, request: bytes, broadcasts: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(request))
        self._sent = broadcasts

    def persistent_load(self, pid: Any) -> Broadcast[Any]:
        key, index = pid
        broadcast = _broadcasts.pop(key, None) or Broadcast(pickle.loads(self._sent[index]), key)
        _broadcasts[key] = broadcast
        if len(_broadcasts) > _KEPT:
            del _broadcasts[next(iter(_broadcasts))]
        return broadcast


def serve(pickled: bytes, broadcasts: Sequence[Any]) -> bytes:
    results, failure, times = [], None, []
    try:
        request: TaskRequest = _RequestUnpickler(pickled, broadcasts).load()
        _unpack_files(request)
        worker = _worker(request)
        for batch in request.batches:
            began = time.perf_counter()
            results.append(worker.play(batch))
            times.append(time.perf_counter() - began)
    except Exception as error:
        kind = "" if isinstance(error, KibitzError) else f"{type(error).__name__}: "
        failure = path_map.with_driver_paths(f"{kind}{error}")
    return pickle.dumps(TaskReply(results, failure, min(times, default=0)), pickle.HIGHEST_PROTOCOL)


def _unpack_files(request: TaskRequest) -> None:
    global _unpacked
    if _unpacked is None or _unpacked[0] != request.bundle.key or not _unpacked[1].root.is_dir():
        _unpacked = request.bundle.key, request.bundle.value.unpack(request.executor)
        path_map.activate(_unpacked[1])
    os.utime(_unpacked[1].root)  # so that it is not cleared up, however long the run


def _worker(request: TaskRequest) -> BatchWorker:
    worker = _workers.pop(request.executor, None) or request.make_worker(request.batches[0])
    _workers[request.executor] = worker
    if len(_workers) > _KEPT:
        _workers.pop(next(iter(_workers))).close()
    return worker
