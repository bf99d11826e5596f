"""A batch of games in which one network takes every seat, and the decisions that it makes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Floats
from kibitz.agents.name_map import NameMap
from kibitz.agents.network import Network
from kibitz.agents.refitting import standardised
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing import kernels
from kibitz.learn.playing.batch import GameBatch, new_window


class Minibatch(NamedTuple):
    inputs: Any  # a tensor by [decision, feature], or `SparseInputs`
    legal: Tensor  # [decision, option]: the network's answers, with padding
    padding: Tensor  # [decision, option]
    chosen: Tensor  # [decision]: an option
    log_chance: Tensor  # [decision]: of that option, when it was chosen
    advantages: Tensor  # [decision]
    targets: Tensor  # [decision, seat], counted from the actor


class SelfPlay(GameBatch):
    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        *,
        games: int,
        steps: int,
        seed: int,
        names: NameMap | None = None,
    ) -> None:
        """`names` is for a network that also plays other player counts."""
        super().__init__(encoder, games=games, seed=seed, random_steps=steps)
        self.hardware, self.names = hardware, names or NameMap.identity(encoder)
        players, features = self.game.players, len(self.names.blank)
        self.window = new_window(self.game, games, steps)
        self.inputs = self._new_inputs(players + steps, games, features)
        self._waiting = np.full((players, games), kernels.EMPTY, np.int64)
        self.judged = np.zeros(0, np.int64)  # the rows of the window that can be learned from

    def _new_inputs(self, slots: int, games: int, features: int) -> Tensor:
        dtype, device = self.hardware.dtype, self.hardware.device
        return torch.zeros((slots, games, features), dtype=dtype, device=device)

    def random_moments(self) -> NDArray[np.float64]:
        return self.names.moments(super().random_moments())

    @torch.no_grad()
    def play(self, network: Network, trace: float) -> None:
        """Fills the window with the network's decisions, and judges those that can be."""
        self._carry_over()
        self.fill(network)
        kernels.lambda_returns(self.window, trace, self._waiting)
        ready = self._learnable()
        seats, games = np.nonzero(self._waiting != kernels.EMPTY)
        ready[self._waiting[seats, games], games] = False
        self.judged = np.flatnonzero(ready)

    def fill(self, network: Network) -> None:
        self._begin_play(network)
        for slot in range(self.game.players, len(self.inputs)):
            outputs = self._think(network, slot)
            self._steer(outputs, slot)
            self._check(*kernels.act(self._rules, self.games, outputs, self.window, slot))

    def _begin_play(self, network: Network) -> None:
        mean, scale = network.mean.cpu().numpy(), network.scale.cpu().numpy()
        self._statistics = mean[self.names.columns], scale[self.names.columns]
        blank = standardised(self.names.blank, {"mean": mean, "scale": scale})
        self._widened = np.tile(blank, (len(self._observed), 1))

    def _think(self, network: Network, slot: int) -> Floats:
        """Keeps each game's inputs in the slot, and gives the network's outputs."""
        self._observe(*self._statistics)
        observed = self._observed
        if not self.names.has_same_features:
            self._widened[:, self.names.columns], observed = observed, self._widened
        outputs: Tensor = network(self.inputs[slot].copy_(torch.from_numpy(observed)))
        return self.names.outputs(outputs.float().cpu().numpy())

    def _inputs_of(self, rows: NDArray[np.int64]) -> Any:
        return self.inputs.flatten(0, 1).index_select(0, self._tensor(rows))

    def _steer(self, outputs: Floats, slot: int) -> None:
        """Let a subclass overrule the network, for seats that are not its own."""

    def _learnable(self) -> NDArray[np.bool_]:
        taken: NDArray[np.bool_] = self.window.seat != kernels.EMPTY
        return taken

    def _carry_over(self) -> None:
        """Keep unjudged decisions, or the last before a rival's long turn is never learned."""
        players, games = self._waiting.shape
        rows = np.maximum(self._waiting, 0) * games + np.arange(games)
        for array in self.window:
            array[:players] = _flat(array)[rows]
        self.window.seat[:players][self._waiting == kernels.EMPTY] = kernels.EMPTY
        self.inputs[:players] = self.inputs.flatten(0, 1)[self._tensor(rows)]

    def minibatches(self, count: int) -> Iterator[Minibatch]:
        """The judged decisions, shuffled and cut into so many parts."""
        window = kernels.Window(*map(_flat, self.window))
        advantages = window.targets[:, 0] - window.values[:, 0]
        if len(self.judged):
            judged = advantages[self.judged]
            advantages = (advantages - judged.mean()) / (judged.std() + 1e-8)
        for rows in np.array_split(self._generator.permutation(self.judged), count):
            options = window.options[rows]
            width = options.max(initial=1)
            yield Minibatch(
                inputs=self._inputs_of(rows),
                legal=self._tensor(self.names.rows[window.legal[:, :width][rows]]),
                padding=self._tensor(np.arange(width) >= options[:, None]),
                chosen=self._tensor(window.chosen[rows]),
                log_chance=self._tensor(window.log_chance[rows]),
                advantages=self._tensor(advantages[rows]),
                targets=self._tensor(window.targets[rows]),
            )

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self.hardware.device)


def bytes_per_decision(encoder: Encoder, hardware: Hardware) -> int:
    most_legal = encoder.game.entry_points.for_learning().most_legal
    return len(encoder.features) * hardware.dtype.itemsize + 2 * most_legal


def _flat(array: Any) -> Any:
    """Reshape from [slot, game] to rows."""
    return array.reshape(-1, *array.shape[2:])
