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
from kibitz.learn.playing.leads import LeadWindow

# While all games end alike, the result's advantages are noise, which must not drown the leads'.
_LEAST_SPREAD = 0.1


class Minibatch(NamedTuple):
    inputs: Any  # a tensor by [decision, feature], or `SparseInputs`
    legal: Tensor  # [decision, option]: the network's answers, with padding
    padding: Tensor  # [decision, option]
    chosen: Tensor  # [decision]: an option
    log_chance: Tensor  # [decision]: of that option, when it was chosen
    advantages: Tensor  # [decision]
    targets: Tensor  # [decision, seat], counted from the actor; then those of any forecasts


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
        self.leads: LeadWindow | None = None

    def follow_leads(self, trace: float, discount: float) -> None:
        """From now on, read the second half of the network's values as forecasts of leads."""
        self.leads = LeadWindow(self.game, self.window, trace, discount)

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
        if self.leads:
            self.leads.judge(self.window)
        ready = self._learnable()
        seats, games = np.nonzero(self._waiting != kernels.EMPTY)
        ready[self._waiting[seats, games], games] = False
        self.judged = np.flatnonzero(ready)

    def fill(self, network: Network) -> None:
        self._begin_play(network)
        for slot in range(self.game.players, len(self.inputs)):
            outputs = self._think(network, slot)
            self._steer(outputs, slot)
            if self.leads:
                forecasts = self._values[:, self.names.values // 2 :][:, : self.game.players]
                self.leads.note(self.games.states, slot, forecasts)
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
        outputs = network(self.inputs[slot].copy_(torch.from_numpy(observed))).float().cpu().numpy()
        self._values: Floats = outputs[:, -self.names.values :]
        return self.names.outputs(outputs)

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
        if self.leads:
            self.leads.carry_over(rows)
        self.window.seat[:players][self._waiting == kernels.EMPTY] = kernels.EMPTY
        self.inputs[:players] = self.inputs.flatten(0, 1)[self._tensor(rows)]

    def indecision(self) -> float:
        """The policy's entropy in the judged decisions, as a share of the uniform policy's."""
        chances, options = (
            _flat(a)[self.judged] for a in (self.window.log_chance, self.window.options)
        )
        return float(-chances.sum() / np.log(options).sum()) if len(self.judged) else 1.0

    def minibatches(self, count: int, shaping: float = 0.0) -> Iterator[Minibatch]:
        """The judged decisions, shuffled and cut into so many parts.

        `shaping` is the share of each advantage that comes from the lead, and not the result.
        """
        window = kernels.Window(*map(_flat, self.window))
        targets = window.targets
        by_result = targets[:, 0] - window.values[:, 0]
        advantages = self._normalised(by_result)
        if self.leads:
            targets = np.hstack([targets, _flat(self.leads.targets) / self.leads.unit])
            if (by_lead := self.leads.advantages()) is not None:
                advantages = self._mixed(by_result, by_lead, shaping)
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
                targets=self._tensor(targets[rows]),
            )

    def _mixed(self, by_result: Floats, by_lead: Floats, shaping: float) -> Floats:
        """Mix the two advantages. The lead's share shrinks if they disagree, to 0 at r = -0.5."""
        by_result, by_lead = self._normalised(by_result, _LEAST_SPREAD), self._normalised(by_lead)
        agreement = float(by_result[self.judged] @ by_lead[self.judged]) / max(1, len(self.judged))
        shaping *= min(max(1 + 2 * agreement, 0), 1)
        return self._normalised((1 - shaping) * by_result + shaping * by_lead)

    def _normalised(self, advantages: Floats, least_spread: float = 0.0) -> Floats:
        if not len(self.judged):
            return advantages
        judged = advantages[self.judged]
        return np.asarray((advantages - judged.mean()) / (max(judged.std(), least_spread) + 1e-8))

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self.hardware.device)


def bytes_per_decision(encoder: Encoder, hardware: Hardware) -> int:
    most_legal = encoder.game.entry_points.for_learning().most_legal
    return len(encoder.features) * hardware.dtype.itemsize + 2 * most_legal


def _flat(array: Any) -> Any:
    """Reshape from [slot, game] to rows."""
    return array.reshape(-1, *array.shape[2:])
