"""Self-play by search: a batch of games, a tree for each, and the decisions that come of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.encoders import Encoder
from kibitz.agents.network import Network
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.batch import RANDOM_STEPS, GameBatch
from kibitz.learn.playing.evaluator import TorchEvaluator
from kibitz.learn.playing.gpu_selfplay import GpuSelfPlay
from kibitz.search.learned_model import ModelSearch, ModelShape
from kibitz.search.network_search import NetworkSearch


class SearchedStep(NamedTuple):
    """One decision in every game, on the hardware's device."""

    features: Tensor  # [game, feature]: int32
    policies: Tensor  # [game, answer]: the search's, and negative where it is illegal
    values: Tensor  # [game, seat]: the search's
    answers: Tensor  # [game]: the one that was given
    seats: Tensor  # [game]: who gave it
    ended: Tensor  # [game]: whether the game ended before anyone had another choice
    returns: Tensor  # [game, seat]: where it ended


@dataclass(frozen=True)
class ActorSettings:
    """How an actor plays."""

    games: int
    simulations: int
    puct: bool
    leaves: int
    value_scale: float
    opening: int  # a game begins with up to so many random choices
    model: ModelShape | None = None  # where it searches in the network's own, and not in the engine

    def search_options(self) -> dict[str, Any]:
        names = ("simulations", "puct", "leaves", "value_scale")
        return {"roots": self.games, **{name: getattr(self, name) for name in names}}


class Actor(ABC):
    """Plays a batch of games by search, for a learner."""

    batch: GameBatch | GpuSelfPlay

    def begin(self) -> NDArray[np.float64]:
        """Deals the games. Gives the mean of each feature, and of its square, in random play."""
        self.batch.scatter()
        return self.batch.random_moments()

    @abstractmethod
    def random_values(self) -> tuple[Tensor, Tensor]:
        """A new position of random play in every game, and how such play ends, from the actor."""

    @abstractmethod
    def play(self, network: Network, steps: int) -> list[SearchedStep]: ...

    def take_totals(self) -> NDArray[np.int64]:
        """How many games have ended since the last call, and how many of them were cut off."""
        return self.batch.take_totals()


def model_search(encoder: Encoder, recipe: ActorSettings) -> ModelSearch:
    assert recipe.model
    game, features = encoder.game, len(encoder.features)
    return ModelSearch(game, encoder.address, features, recipe.model, **recipe.search_options())


class ThreadActor(Actor):
    """An actor whose games and trees are on the CPU, wherever the network is."""

    batch: GameBatch

    def __init__(
        self, encoder: Encoder, hardware: Hardware, recipe: ActorSettings, seed: int
    ) -> None:
        self._hardware, self._recipe = hardware, recipe
        self.batch = GameBatch(encoder, games=recipe.games, seed=seed, random_steps=RANDOM_STEPS)
        self.generator = np.random.default_rng([seed, 1])  # of the searches' seeds
        given = encoder.game, encoder.address, len(encoder.features)
        options = recipe.search_options()
        self.search = (
            model_search(encoder, recipe) if recipe.model else NetworkSearch(*given, **options)
        )

    def random_values(self) -> tuple[Tensor, Tensor]:
        features, values = self.batch.random_values()
        return self._tensor(features), self._tensor(values)

    def play(self, network: Network, steps: int) -> list[SearchedStep]:
        evaluator, batch, played = TorchEvaluator(network, self._hardware), self.batch, []
        for _ in range(steps):
            seeds = self.generator.integers(2**64, size=self._recipe.games, dtype=np.uint64)
            found = self.search.run(batch.games.states.view(np.int64), seeds, evaluator)
            outcome = batch.give(found.answers, self._recipe.opening)
            arrays: list[NDArray[Any]] = [found.features, found.policies, found.values]
            played.append(SearchedStep(*map(self._tensor, [*arrays, found.answers, *outcome])))
        return played

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._hardware.device)
