"""PPO's self-play with its window filled by a cluster's workers, and judged here."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.network import Network
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.remote import (
    Arrays,
    RemotePlayers,
    SelfPlayWorker,
    trimmed,
    with_whole_trails,
)
from kibitz.learn.playing.selfplay import SelfPlay
from kibitz.learn.playing.sparse import SparseSelfPlay


class _Filled(NamedTuple):
    """A worker's decisions by [step, game], without the columns that no game reached."""

    window: Arrays
    inputs: NDArray[np.uint8]  # their bytes, since NumPy has no bfloat16


@dataclass(frozen=True)
class _Filling:
    is_sparse: bool
    steps: int
    dtype: torch.dtype  # of the learner's inputs

    def batch(self, worker: SelfPlayWorker, games: int) -> SelfPlay:
        def make() -> SelfPlay:
            kind = SparseSelfPlay if self.is_sparse else SelfPlay
            return kind(worker.encoder, worker.hardware, games=games, steps=self.steps, seed=0)

        return with_whole_trails(worker.kept((self, games), make))

    @torch.no_grad()
    def run(self, worker: SelfPlayWorker, games: int) -> _Filled:
        batch = self.batch(worker, games)
        batch.fill(worker.network)
        window = {name: each[-self.steps :].copy() for name, each in batch.window._asdict().items()}
        del window["targets"]
        window["legal"] = trimmed(window["legal"], window["options"])
        inputs = batch.inputs[-self.steps :]
        if self.is_sparse:  # a count, and so many pairs
            inputs = torch.from_numpy(trimmed(inputs.numpy(), 1 + 2 * inputs[..., 0].numpy()))
        return _Filled(window, inputs.to(self.dtype, copy=True).view(torch.uint8).numpy())


class RemoteSelfPlay(SelfPlay):
    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        *,
        remote: RemotePlayers,
        description: Description,
        slices: int,
        games: int,
        steps: int,
        seed: int,
    ) -> None:
        super().__init__(encoder, hardware, games=games, steps=steps, seed=seed)
        with_whole_trails(self)
        self._remote, self._description = remote, description
        is_sparse = isinstance(self, SparseSelfPlay)
        self._jobs = [_Filling(is_sparse, steps, self.inputs.dtype)] * slices

    def scatter(self) -> None:
        super().scatter()
        self._remote.warm_up(self._description, self.hardware.dtype, self, self._jobs)

    def fill(self, network: Network) -> None:
        policy = self._remote.policy(self._description, network, self.hardware.dtype)
        for rows, filled in self._remote.play(policy, self, self._jobs):
            for name, array in filled.window.items():
                self._paste(getattr(self.window, name), rows, array)
            inputs = torch.from_numpy(filled.inputs).view(self.inputs.dtype)
            self._paste(self.inputs, rows, inputs.to(self.inputs.device))

    def _paste(self, whole: Any, rows: slice, part: Any) -> None:
        whole[self.game.players :, rows, *map(slice, part.shape[2:])] = part


class RemoteSparseSelfPlay(RemoteSelfPlay, SparseSelfPlay):
    pass
