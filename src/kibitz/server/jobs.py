"""What a worker process keeps between jobs, and a job for one of its tables."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kibitz.server.refusals import Json, refusal_for

if TYPE_CHECKING:
    from kibitz.server.loaded_game import LoadedGame

_A_STRETCH = 0.5  # seconds of replay in one job, so that a time limit is not on a whole game


@dataclass
class WorkerState:
    """All of it can be made again from the database, so a process may be ended at any time."""

    loaded: LoadedGame = field(init=False)
    held: dict[int, Any] = field(default_factory=dict)  # replicas of tables, and uploads


def in_folder(folder: str, memory: WorkerState) -> None:
    os.chdir(folder)


@dataclass(frozen=True)
class JobReply:
    taken: int | None = None  # entries that were replayed; None if the table could not be begun
    is_done: bool = False
    result: Any = None  # or a refusal


@dataclass(frozen=True)
class TableJob:
    """Brings the process's replica of a table up to date, and then does some work on it."""

    table: int
    begin: Callable[[LoadedGame], object] | None  # if the process does not have it yet
    entries: Sequence[Json]  # that it has not seen
    work: Callable[[Any], object]
    forgotten: Sequence[int]

    def __call__(self, memory: WorkerState) -> JobReply:
        for table in self.forgotten:
            memory.held.pop(table, None)
        taken, until = None, time.monotonic() + _A_STRETCH
        try:
            if self.begin:
                memory.held[self.table] = self.begin(memory.loaded)
            held, taken = memory.held[self.table], 0
            for entry in self.entries:
                held.take(entry)
                taken += 1
                if time.monotonic() > until:
                    return JobReply(taken)
            return JobReply(taken, True, self.work(held))
        except Exception as error:
            return JobReply(taken, True, refusal_for(error))
