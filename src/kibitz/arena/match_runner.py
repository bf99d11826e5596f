"""Those who play one game's batches of deals: this process and its helpers, or a cluster."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from typing import Self

from kibitz.arena.paired_games import Deal, DealBatch, DealPlayer
from kibitz.arena.worker_files import provide
from kibitz.runtime.game import Game, Source
from kibitz.workers.cluster import Cluster
from kibitz.workers.loading import reload_game
from kibitz.workers.process_pool import ProcessPool


class MatchRunner:
    def __init__(
        self, game: Game, workers: int | None = None, cluster: Cluster | None = None
    ) -> None:
        self.game, self.player = game, DealPlayer(game)
        make_worker = functools.partial(_make_player, game.source, game.digest)
        self._executor = (cluster.executor if cluster else ProcessPool)(
            self.player, make_worker, workers
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.close()
        self.player.close()

    def play(self, specs: Iterable[str], batches: Iterable[DealBatch]) -> Iterator[list[Deal]]:
        """Play batches that seat these specs, and yield each one's deals in order."""
        provide(self._executor, self.game, specs)
        return self._executor.share(batches)


def _make_player(source: Source, digest: str, batch: DealBatch) -> DealPlayer:
    player = DealPlayer(reload_game(source, digest))
    player.seats(batch.specs)
    return player
