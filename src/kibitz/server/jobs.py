"""The jobs that use a worker process's game, and what the process keeps between them."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from kibitz.errors import KibitzError
from kibitz.runtime.game import Source
from kibitz.server.hosted_game import HostedGame, unplayable
from kibitz.server.refusals import Json, refusal_for

Result = TypeVar("Result")

_A_SHORT_LOAD = 2.0  # seconds
_A_STRETCH = 0.5  # seconds of replay in one job, so that a time limit is not on a whole game


class _WorkerState(threading.local):
    """A worker's game and tables. All can be made again, so it may be ended at any time."""

    game: HostedGame
    replicas: dict[int, Any]  # of tables and uploads


_state = _WorkerState()


def load(copy: Source, original: Path, agents: Sequence[Path], nicer: int) -> None:
    """Loads the worker's game. A long compile goes on at a priority that is `nicer` steps lower."""
    with ThreadPoolExecutor(1) as thread:  # since a thread cannot regain its priority
        number = thread.submit(threading.get_native_id).result()
        made = thread.submit(HostedGame, copy, original, agents)
        if not wait([made], _A_SHORT_LOAD).done and sys.platform == "linux":
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, number, os.nice(0) + nicer)
    try:
        _state.game, _state.replicas = made.result(), {}
    except KibitzError as error:
        raise unplayable("no longer load", error, copy.path, original) from None
    gc.freeze()  # a full collection would walk the whole compiled game, for a fifth of a second


def on_game(work: Callable[[HostedGame], Result]) -> Result:
    return work(_state.game)


@dataclass(frozen=True)
class JobReply:
    taken: int | None = None  # entries that were replayed; None if the table could not be begun
    is_done: bool = False
    result: Any = None  # or a refusal


@dataclass(frozen=True)
class TableJob:
    """Brings the process's replica of a table up to date, and then does some work on it."""

    table: int
    begin: Callable[[HostedGame], object] | None  # if the process does not have it yet
    entries: Sequence[Json]  # that it has not seen
    work: Callable[[Any], object]
    forgotten: Sequence[int]

    def __call__(self) -> JobReply:
        for table in self.forgotten:
            _state.replicas.pop(table, None)
        taken, until = None, time.monotonic() + _A_STRETCH
        try:
            if self.begin:
                _state.replicas[self.table] = self.begin(_state.game)
            held, taken = _state.replicas[self.table], 0
            for entry in self.entries:
                held.take(entry)
                taken += 1
                if time.monotonic() > until:
                    return JobReply(taken)
            return JobReply(taken, True, self.work(held))
        except Exception as error:
            return JobReply(taken, True, refusal_for(error))
