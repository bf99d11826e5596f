"""Those who play one game's batches of deals: this process and its helpers, or a cluster."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Self

from kibitz.arena import lodging
from kibitz.arena.cluster import Cluster
from kibitz.arena.dealing import Batch, Deal, Dealer
from kibitz.arena.hands import Hands
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game, Source
from kibitz.runtime.loading import build


def rebuilt(source: Source, digest: str | None) -> Game:
    """The game that another process loaded, unless its file has been edited since."""
    game = build(replace(source, path=lodging.path_here(source.path)))
    if digest not in (None, game.digest):
        raise KibitzError(f"{source.path} was edited while its games were being played")
    return game


class Crew:
    def __init__(
        self, game: Game, workers: int | None = None, cluster: Cluster | None = None
    ) -> None:
        self.game, self.dealer = game, Dealer(game)
        hire = functools.partial(_dealer, game.source, game.digest)
        self._executor = (cluster.executor if cluster else Hands)(self.dealer, hire, workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.close()
        self.dealer.close()

    def play(self, specs: Iterable[str], batches: Iterable[Batch]) -> Iterator[list[Deal]]:
        """Each batch's deals, in the order of the batches, which seat these specs."""
        self._executor.provide(self.game, specs)
        return self._executor.share(batches)


def _dealer(source: Source, digest: str, batch: Batch) -> Dealer:
    dealer = Dealer(rebuilt(source, digest))
    dealer.seats(batch.specs)
    return dealer
