"""A belief model: which of the worlds that fit a view are likely, given how the game has gone.

Samples are as common as chance would make them. The model estimates the log of how much more
common a world is in the agent's own play: a small network reads the view, and gives a weight to
each of the world's features. The odds are importance weights, with which samples are resampled.
"""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import Floats, Tensors
from kibitz.agents.refitting import standardised
from kibitz.agents.state_batch import StateBatch
from kibitz.errors import RulesError
from kibitz.runtime.game import Game
from kibitz.runtime.series import Series

Features = NDArray[np.int32]


class BeliefEncoder:
    """Writes the features of a seat's view, and those of a world that fits it."""

    def __init__(self, game: Game) -> None:
        self.game, self.views = game, make_encoder("rules", game)
        # What rivals know of hidden pieces is rebuilt in a sample, so their features would give
        # the true world away. Where the pieces lie does not.
        has_pieces = game.has_rules and game.schema.hides_pieces
        self._pieces = _HiddenPieces(game) if has_pieces else None

    @cached_property
    def digest(self) -> str:
        """It changes with any feature's name or place."""
        names = self.views.features, self._pieces.names if self._pieces else ()
        return hashlib.sha256(json.dumps(names).encode()).hexdigest()

    def worlds(self, blocks: Sequence[bytes], observers: NDArray[np.intp]) -> Features:
        """Where the hidden pieces are; or in a game with other secrets, each rival's features."""
        if self._pieces:
            return self._pieces.encode(blocks, observers)
        players = self.game.players
        rivals = [((observers + n) % players).tolist() for n in range(1, players)]
        return np.hstack([self.views.encode(blocks, seats) for seats in rivals])

    def samples(
        self, blocks: Sequence[bytes], seats: Sequence[int], seeds: NDArray[np.int64], *, fast: bool
    ) -> tuple[Features, NDArray[np.bool_]]:
        """The features of the world for each of `seeds[view, world]`, and whether it failed."""
        observers = np.repeat(seats, seeds.shape[1])
        batch = StateBatch(self.game, [b for b in blocks for _ in seeds[0]], fast=fast)
        batch.sample(observers.tolist(), seeds.ravel().tolist())
        features = self.worlds(batch.blocks(), observers)
        return features.reshape(*seeds.shape, -1), batch.failed.reshape(seeds.shape)


class _HiddenPieces:
    """Counts each kind in each hidden place, and says which are there. Seats count from `me`."""

    def __init__(self, game: Game) -> None:
        self._game, catalog, spots = game, game.rules.catalog, game.schema.spots
        self._kinds = np.array([g.kind.index if g else -1 for g in catalog.group_of])
        found: dict[tuple[str, int, int, str], int] = {}
        # By [observer, spot, kind]. The last kind stands for numbers that no piece has.
        self._columns = np.full((game.players, len(spots), len(catalog.kinds) + 1), -1)
        for observer in range(game.players):
            earlier = Counter[tuple[str, int]]()
            for spot in (each for each in spots if each.secret_bit):
                turn = -1 if spot.owner is None else (spot.owner - observer) % game.players
                earlier[place := (spot.container.name, turn)] += 1
                for kind in catalog.kinds_in(spot.holds):
                    column = found.setdefault((*place, earlier[place], kind.name), len(found))
                    self._columns[observer, spot.id, kind.index] = column
        self.names = list(found)
        copied = {kind.name for kind in catalog.kinds if kind.mask.bit_count() > 1}
        self._several = [column for name, column in found.items() if name[-1] in copied]

    def encode(self, blocks: Sequence[bytes], observers: NDArray[np.intp]) -> Features:
        series, width = Series(self._game, 0), len(self.names) + 1
        for block in blocks:
            series.add(block)
        columns = self._columns[observers[:, None], series.spots()[1:], self._kinds] + 1
        cells = columns + width * np.arange(len(blocks))[:, None]
        counts = np.bincount(cells.ravel(), minlength=width * len(blocks)).reshape(-1, width)[:, 1:]
        return np.hstack([counts, counts[:, self._several] > 0]).astype(np.int32)


class Beliefs:
    """A fitted belief model. It is given blocks, but reads only views and samples of them."""

    def __init__(self, encoder: BeliefEncoder, weights: Tensors) -> None:
        self._encoder = encoder
        self._weights = {name: each.astype(np.float32) for name, each in weights.items()}
        self._read, self._weighed = (weights[n].astype(np.intp) for n in ("views", "worlds"))

    def log_odds(self, views: Features, worlds: Features) -> Floats:
        """By [view, world], up to a constant for each view."""
        weights = self._weights
        inputs = standardised(views[:, self._read], weights)
        hidden = np.maximum(inputs @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
        slopes = hidden @ weights["slopes.weight"].T + weights["slopes.bias"]
        found: Floats = np.matvec(worlds[..., self._weighed].astype(np.float32), slopes)
        return found

    def resampled(
        self,
        blocks: Sequence[bytes],
        seats: Sequence[int],
        seeds: NDArray[np.int64],
        count: int,
        *,
        fast: bool,
    ) -> NDArray[np.int64]:
        """Pick `count` of each view's seeds for samples, each as often as its world is likely."""
        try:
            worlds, failed = self._encoder.samples(blocks, seats, seeds, fast=fast)
            odds = self.log_odds(self._encoder.views.encode(blocks, seats), worlds).astype(float)
        except RulesError:
            if not self._encoder.game.samples_may_fail:
                raise
            return seeds[:, :count]
        odds[failed] = odds.min() - 100
        running = np.exp(odds - odds.max(1, keepdims=True)).cumsum(1)
        evenly = (np.arange(count) + 0.5) / count  # systematic resampling adds the least noise
        picks = [row.searchsorted(evenly * row[-1]) for row in running]
        return np.take_along_axis(seeds, np.array(picks), 1)
