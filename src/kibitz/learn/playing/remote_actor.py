"""An actor whose searches run on a cluster's workers."""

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
from kibitz.learn.playing.actors import Actor, ActorSettings, SearchedStep, ThreadActor
from kibitz.learn.playing.batch import GameBatch
from kibitz.learn.playing.remote import RemotePlayers, SelfPlayWorker, with_whole_trails

_RANDOM_GAMES = 256  # random play is quick, and stays here


@dataclass(frozen=True)
class _Searching:
    recipe: ActorSettings
    steps: int
    seed: int

    def _actor(self, worker: SelfPlayWorker, games: int) -> ThreadActor:
        recipe = replace(self.recipe, games=games)
        return worker.kept(recipe, lambda: ThreadActor(worker.encoder, worker.hardware, recipe, 0))

    def batch(self, worker: SelfPlayWorker, games: int) -> GameBatch:
        return with_whole_trails(self._actor(worker, games).batch)

    def run(self, worker: SelfPlayWorker, games: int) -> list[NDArray[Any]]:
        """Play, and give each field of `SearchedStep` by [step, game]."""
        actor = self._actor(worker, games)
        actor.generator = np.random.default_rng(self.seed)
        steps = actor.play(worker.network, self.steps)
        return [torch.stack(field).numpy() for field in zip(*steps, strict=True)]


class RemoteActor(Actor):
    batch: GameBatch

    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        recipe: ActorSettings,
        seed: int,
        *,
        remote: RemotePlayers,
        description: Description,
        slices: int,
    ) -> None:
        self._hardware, self._recipe, self._slices = hardware, recipe, slices
        self._remote, self._description = remote, description
        self._generator = np.random.default_rng([seed, 2])  # of the slices' seeds
        few = replace(recipe, games=min(recipe.games, _RANDOM_GAMES))
        self._at_random = ThreadActor(encoder, hardware, few, self._seed())
        batch = GameBatch(encoder, games=recipe.games, seed=seed)
        self.batch = with_whole_trails(batch)

    def _seed(self) -> int:
        return int(self._generator.integers(2**63))

    def _jobs(self, steps: int) -> list[_Searching]:
        return [_Searching(self._recipe, steps, self._seed()) for _ in range(self._slices)]

    def begin(self) -> NDArray[np.float64]:
        self.batch.scatter()
        self._remote.warm_up(self._description, self._hardware.dtype, self.batch, self._jobs(1))
        return self._at_random.begin()

    def random_values(self) -> tuple[Tensor, Tensor]:
        return self._at_random.random_values()

    def play(self, network: Network, steps: int) -> list[SearchedStep]:
        policy = self._remote.policy(self._description, network, self._hardware.dtype)
        played = self._remote.play(policy, self.batch, self._jobs(steps))
        slices = [fields for _, fields in played]
        whole = (np.concatenate(field, axis=1) for field in zip(*slices, strict=True))
        fields = [torch.from_numpy(field).to(self._hardware.device) for field in whole]
        return [SearchedStep(*(field[step] for field in fields)) for step in range(steps)]
