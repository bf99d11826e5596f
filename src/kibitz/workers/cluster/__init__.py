"""Sharing batches out over a Ray cluster. Ray is imported only when one is joined."""

from __future__ import annotations

from typing import Protocol

from kibitz.workers.executor import BatchWorker, Executor, WorkerFactory


class Cluster(Protocol):
    """A cluster that this process has joined, by `connection.joined`."""

    address: str

    def size(self) -> str:
        """Describe its size for a sentence: "16 cores on 2 nodes"."""

    def executor(
        self, own: BatchWorker, make_worker: WorkerFactory, workers: int | None
    ) -> Executor:
        """Make an executor, by default on every core. `own` retries a batch that fails there."""
