"""Self-play by search with the games, the trees and the network all on the GPU."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from kibitz.agents.encoders import Encoder
from kibitz.agents.network import Network
from kibitz.errors import KibitzError
from kibitz.gpu.arguments import as_tensor
from kibitz.gpu.search import GpuSearch
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.actors import Actor, ActorSettings, SearchedStep
from kibitz.learn.playing.batch import RANDOM_STEPS
from kibitz.learn.playing.evaluator import inputs_of
from kibitz.learn.playing.gpu_selfplay import GpuSelfPlay


class GpuActor(Actor):
    """An actor on the GPU. It plays a `ThreadActor`'s games, as far as rounding allows."""

    batch: GpuSelfPlay

    def __init__(
        self, encoder: Encoder, hardware: Hardware, recipe: ActorSettings, seed: int
    ) -> None:
        if recipe.model:
            raise KibitzError("a search in a learned model runs on the CPU; use --device auto")
        self._hardware, self._recipe = hardware, recipe
        batch = GpuSelfPlay(encoder, hardware, games=recipe.games, steps=RANDOM_STEPS, seed=seed)
        self.batch, self._generator = batch, np.random.default_rng([seed, 1])
        self._search = GpuSearch(encoder, hardware.device, **recipe.search_options())

    def random_values(self) -> tuple[Tensor, Tensor]:
        return self.batch.random_values()

    @torch.no_grad()
    def play(self, network: Network, steps: int) -> list[SearchedStep]:
        def evaluate(features: Tensor) -> Tensor:
            outputs: Tensor = network(inputs_of(network, features, self._hardware.dtype))
            return outputs

        played, roots = [], self.batch.games.states[:, 0]
        for _ in range(steps):
            seeds = self._generator.integers(2**64, size=len(roots), dtype=np.uint64)
            found = self._search.run(roots, as_tensor(seeds).to(roots.device), evaluate)
            outcome = self.batch.give(found.answers, self._recipe.opening)
            played.append(
                SearchedStep(found.features, found.policies, found.values, found.answers, *outcome)
            )
        return played
