"""An actor whose searches run on a troupe's workers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.network import Network
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.actors import Recipe, Step, ThreadActor
from kibitz.learn.playing.batch import Batch
from kibitz.learn.playing.remote import Stage, Troupe, with_whole_trails

_RANDOM_GAMES = 256  # random play is quick, and stays here


@dataclass(frozen=True)
class _Searching:
    recipe: Recipe
    steps: int
    seed: int

    def _actor(self, stage: Stage, games: int) -> ThreadActor:
        recipe = replace(self.recipe, games=games)
        return stage.kept(recipe, lambda: ThreadActor(stage.encoder, stage.hardware, recipe, 0))

    def table(self, stage: Stage, games: int) -> Batch:
        return with_whole_trails(self._actor(stage, games).table)

    def perform(self, stage: Stage, games: int) -> list[NDArray[Any]]:
        """Each field of `Step`, by [step, game]."""
        actor = self._actor(stage, games)
        actor.generator = np.random.default_rng(self.seed)
        steps = actor.play(stage.network, self.steps)
        return [torch.stack(field).numpy() for field in zip(*steps, strict=True)]


class RemoteActor:
    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        recipe: Recipe,
        seed: int,
        *,
        troupe: Troupe,
        description: Description,
        slices: int,
    ) -> None:
        self._hardware, self._recipe, self._slices = hardware, recipe, slices
        self._troupe, self._description = troupe, description
        self._generator = np.random.default_rng([seed, 2])  # of the slices' seeds
        few = replace(recipe, games=min(recipe.games, _RANDOM_GAMES))
        self._at_random = ThreadActor(encoder, hardware, few, self._seed())
        table = Batch(encoder, games=recipe.games, seed=seed)
        self._table = with_whole_trails(table)

    def _seed(self) -> int:
        return int(self._generator.integers(2**63))

    def _scripts(self, steps: int) -> list[_Searching]:
        return [_Searching(self._recipe, steps, self._seed()) for _ in range(self._slices)]

    def begin(self) -> NDArray[np.float64]:
        self._table.scatter()
        self._troupe.rehearse(
            self._description, self._hardware.dtype, self._table, self._scripts(1)
        )
        return self._at_random.begin()

    def random_values(self) -> tuple[Tensor, Tensor]:
        return self._at_random.random_values()

    def play(self, network: Network, steps: int) -> list[Step]:
        brain = self._troupe.brain(self._description, network, self._hardware.dtype)
        played = self._troupe.play(brain, self._table, self._scripts(steps))
        slices = [fields for _, fields in played]
        whole = (np.concatenate(field, axis=1) for field in zip(*slices, strict=True))
        fields = [torch.from_numpy(field).to(self._hardware.device) for field in whole]
        return [Step(*(field[step] for field in fields)) for step in range(steps)]

    def take_totals(self) -> NDArray[np.int64]:
        return self._table.take_totals()
