"""Sharing batches out over a Ray cluster. Ray is imported only when one is joined."""

from __future__ import annotations

from typing import Protocol

from kibitz.workers.executor import BatchWorker, Executor, WorkerFactory


class Cluster(Protocol):
    """`connection.joined` gives one."""

    address: str

    def size(self) -> str:
        """For a sentence: "16 cores on 2 nodes"."""

    def executor(
        self, own: BatchWorker, make_worker: WorkerFactory, workers: int | None
    ) -> Executor:
        """`own` plays a batch again if it fails there. By default every core is used."""
