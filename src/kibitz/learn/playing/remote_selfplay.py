"""PPO's self-play with its window filled by a troupe's workers, and judged here."""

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
from kibitz.learn.playing.remote import Arrays, Stage, Troupe, trimmed, with_whole_trails
from kibitz.learn.playing.selfplay import SelfPlay
from kibitz.learn.playing.sparse import SparseSelfPlay


class _Filled(NamedTuple):
    """By [step, game], without the columns that no game reached."""

    window: Arrays
    inputs: NDArray[np.uint8]  # their bytes, since NumPy has no bfloat16


@dataclass(frozen=True)
class _Filling:
    is_sparse: bool
    steps: int
    dtype: torch.dtype  # of the learner's inputs

    def table(self, stage: Stage, games: int) -> SelfPlay:
        def make() -> SelfPlay:
            kind = SparseSelfPlay if self.is_sparse else SelfPlay
            return kind(stage.encoder, stage.hardware, games=games, steps=self.steps, seed=0)

        return with_whole_trails(stage.kept((self, games), make))

    @torch.no_grad()
    def perform(self, stage: Stage, games: int) -> _Filled:
        table = self.table(stage, games)
        table.fill(stage.network)
        window = {name: each[-self.steps :].copy() for name, each in table.window._asdict().items()}
        del window["targets"]
        window["legal"] = trimmed(window["legal"], window["options"])
        inputs = table.inputs[-self.steps :]
        if self.is_sparse:  # a count, and so many pairs
            inputs = torch.from_numpy(trimmed(inputs.numpy(), 1 + 2 * inputs[..., 0].numpy()))
        return _Filled(window, inputs.to(self.dtype, copy=True).view(torch.uint8).numpy())


class RemoteSelfPlay(SelfPlay):
    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        *,
        troupe: Troupe,
        description: Description,
        slices: int,
        games: int,
        steps: int,
        seed: int,
    ) -> None:
        super().__init__(encoder, hardware, games=games, steps=steps, seed=seed)
        with_whole_trails(self)
        self._troupe, self._description = troupe, description
        is_sparse = isinstance(self, SparseSelfPlay)
        self._scripts = [_Filling(is_sparse, steps, self.inputs.dtype)] * slices

    def scatter(self) -> None:
        super().scatter()
        self._troupe.rehearse(self._description, self.hardware.dtype, self, self._scripts)

    def fill(self, network: Network) -> None:
        brain = self._troupe.brain(self._description, network, self.hardware.dtype)
        for rows, filled in self._troupe.play(brain, self, self._scripts):
            for name, array in filled.window.items():
                self._paste(getattr(self.window, name), rows, array)
            inputs = torch.from_numpy(filled.inputs).view(self.inputs.dtype)
            self._paste(self.inputs, rows, inputs.to(self.inputs.device))

    def _paste(self, whole: Any, rows: slice, part: Any) -> None:
        whole[self.game.players :, rows, *map(slice, part.shape[2:])] = part


class RemoteSparseSelfPlay(RemoteSelfPlay, SparseSelfPlay):
    pass
