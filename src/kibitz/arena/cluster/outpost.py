"""A worker's side. What it keeps between errands only saves time: any other could take over."""

from __future__ import annotations

import io
import os
import pickle
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from kibitz.arena import lodging
from kibitz.arena.cluster.parcels import Parcel
from kibitz.arena.executor import Common, Hire, Worker
from kibitz.errors import KibitzError

_KEPT = 4  # workers, and common values


class Errand(NamedTuple):
    """Some batches, as one Ray task."""

    executor: str  # its key
    parcel: Common[Parcel]
    hire: Hire
    batches: Sequence[Any]


class Reply(NamedTuple):
    results: list[Any]  # as far as the first batch that failed
    failure: str | None
    seconds: float  # for the quickest batch, since the first may have had to compile


_workers: dict[str, Worker] = {}  # by executor; the most lately used comes last
_commons: dict[str, Common[Any]] = {}  # likewise, by key
_unpacked: tuple[str, lodging.Lodging] | None = None  # with the parcel's key


class _Reader(pickle.Unpickler):
    def __init__(self, errand: bytes, commons: Sequence[Any]) -> None:
        super().__init__(io.BytesIO(errand))
        self._sent = commons

    def persistent_load(self, pid: Any) -> Common[Any]:
        key, index = pid
        common = _commons.pop(key, None) or Common(pickle.loads(self._sent[index]), key)
        _commons[key] = common
        if len(_commons) > _KEPT:
            del _commons[next(iter(_commons))]
        return common


def serve(pickled: bytes, commons: Sequence[Any]) -> bytes:
    results, failure, times = [], None, []
    try:
        errand: Errand = _Reader(pickled, commons).load()
        _settle(errand)
        worker = _worker(errand)
        for batch in errand.batches:
            began = time.perf_counter()
            results.append(worker.play(batch))
            times.append(time.perf_counter() - began)
    except Exception as error:
        kind = "" if isinstance(error, KibitzError) else f"{type(error).__name__}: "
        failure = lodging.as_at_home(f"{kind}{error}")
    return pickle.dumps(Reply(results, failure, min(times, default=0)), pickle.HIGHEST_PROTOCOL)


def _settle(errand: Errand) -> None:
    global _unpacked
    if _unpacked is None or _unpacked[0] != errand.parcel.key or not _unpacked[1].root.is_dir():
        _unpacked = errand.parcel.key, errand.parcel.value.unpack(errand.executor)
        lodging.move_into(_unpacked[1])
    os.utime(_unpacked[1].root)  # so that it is not cleared up, however long the run


def _worker(errand: Errand) -> Worker:
    worker = _workers.pop(errand.executor, None) or errand.hire(errand.batches[0])
    _workers[errand.executor] = worker
    if len(_workers) > _KEPT:
        _workers.pop(next(iter(_workers))).close()
    return worker
