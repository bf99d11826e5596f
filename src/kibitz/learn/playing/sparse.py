"""A fast path for an MLP in a game of many cards: most features are 0, and most answers illegal.

The first layer adds up only the features that are there, and the last computes only the legal
logits. It is the same network, and `SelfPlay` is its plain twin.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from kibitz.agents.description import Description
from kibitz.agents.files import Floats
from kibitz.agents.network import Network
from kibitz.agents.refitting import INPUT_LIMIT
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing import kernels
from kibitz.learn.playing.selfplay import SelfPlay
from kibitz.search.intrinsics import call, int32_at
from kibitz.search.kernels import entry_point, inlined
from kibitz.search.stepping import GameCalls, row_at

LEAST_FEATURES = 400  # with fewer, one dense product is quicker

Whole = NDArray[np.int64]


def pays(description: Description, hardware: Hardware) -> bool:
    is_plain = description.network == "mlp" and hardware.device.type == "cpu"
    return is_plain and len(description.features) >= LEAST_FEATURES


@entry_point
def _observe(
    rules: GameCalls,
    games: kernels.SelfPlayGames,
    features: NDArray[np.int32],
    columns: Whole,
    mean: Floats,
    scale: Floats,
    limit: float,
    entries: Floats,
) -> tuple[int, int]:
    """Encode each game as a count and then pairs: a feature, and how far it is from reading 0.

    The encoder writes the start of `features`, and `columns` has the network's place for each.
    """
    for game in range(len(games.states)):
        state, row, count = row_at(games.states, game), entries[game], 0
        code = call(rules.encode, (state, int32_at(state + rules.seat_at), features.ctypes.data))
        if code < 0:
            return code, game
        for own in range(len(features)):
            if features[own]:
                feature = columns[own]
                standard = (features[own] - mean[feature]) * scale[feature]
                absent = min(max(-mean[feature] * scale[feature], -limit), limit)
                row[1 + 2 * count] = feature
                row[2 + 2 * count] = min(max(standard, -limit), limit) - absent
                count += 1
        row[0] = count
    return 0, 0


@inlined
def _add_scaled(target: Floats, amount: float, source: Floats) -> None:
    for unit in range(len(target)):
        target[unit] += amount * source[unit]


@entry_point
def _add_up(entries: Floats, rows: Whole, weights: Floats, signals: Floats) -> None:
    """signals += entries @ weights"""
    for position in range(len(rows)):
        row, signal = entries[rows[position]], signals[position]
        for entry in range(int(row[0])):
            _add_scaled(signal, row[2 + 2 * entry], weights[int(row[1 + 2 * entry])])


@entry_point
def _add_up_back(entries: Floats, rows: Whole, slopes: Floats, by_weights: Floats) -> None:
    """by_weights += entries.T @ slopes"""
    for position in range(len(rows)):
        row, slope = entries[rows[position]], slopes[position]
        for entry in range(int(row[0])):
            _add_scaled(by_weights[int(row[1 + 2 * entry])], row[2 + 2 * entry], slope)


@entry_point
def _score(signals: Floats, weights: Floats, legal: Whole, options: Whole, logits: Floats) -> None:
    for position in range(len(signals)):
        for option in range(options[position]):
            signal, weight = signals[position], weights[legal[position, option]]
            total = np.float32(0)
            for unit in range(len(signal)):
                total += signal[unit] * weight[unit]
            logits[position, option] = total


@entry_point
def _score_back(
    signals: Floats,
    weights: Floats,
    legal: Whole,
    slopes: Floats,
    by_signals: Floats,
    by_weights: Floats,
) -> None:
    for position in range(len(signals)):
        for option in range(slopes.shape[1]):
            slope, answer = slopes[position, option], legal[position, option]
            if slope != 0:
                _add_scaled(by_signals[position], slope, weights[answer])
                _add_scaled(by_weights[answer], slope, signals[position])


class _FirstLayer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, by_feature: Tensor, inputs: SparseInputs) -> Tensor:
        context.inputs, context.shape = inputs, by_feature.shape
        signals = torch.zeros(len(inputs.rows), by_feature.shape[1])
        _add_up(inputs.entries, inputs.rows, by_feature.detach().numpy(), signals.numpy())
        return signals

    @staticmethod
    def backward(context: Any, *slopes: Any) -> tuple[Tensor, None]:
        inputs, found = context.inputs, torch.zeros(context.shape)
        _add_up_back(inputs.entries, inputs.rows, slopes[0].contiguous().numpy(), found.numpy())
        return found, None


class _LastLayer(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, signals: Tensor, weights: Tensor, legal: Whole, options: Whole
    ) -> Tensor:
        context.arrays = signals.detach().numpy(), weights.detach().numpy(), legal
        logits = torch.zeros(legal.shape)
        _score(context.arrays[0], context.arrays[1], legal, options, logits.numpy())
        return logits

    @staticmethod
    def backward(context: Any, *slopes: Any) -> tuple[Tensor, Tensor, None, None]:
        """Give the gradients. Padding is masked after this layer, so its slopes are 0."""
        signals, weights, legal = context.arrays
        by_signals, by_weights = np.zeros_like(signals), np.zeros_like(weights)
        _score_back(signals, weights, legal, slopes[0].contiguous().numpy(), by_signals, by_weights)
        return torch.from_numpy(by_signals), torch.from_numpy(by_weights), None, None


def _first_layer(network: Any) -> tuple[Tensor, Tensor]:
    """The first layer's weights by feature, and its output when every feature is 0."""
    layer = network.layers[0]
    absent = (-network.mean * network.scale).clamp(-INPUT_LIMIT, INPUT_LIMIT)
    return layer.weight.T.contiguous(), layer.bias + layer.weight @ absent


@dataclass(frozen=True)
class SparseInputs:
    entries: Floats  # [row, entry]: see `_observe`
    rows: Whole  # those that are meant
    dtype: torch.dtype  # of the layers between the first and the last

    def outputs(
        self,
        network: Any,
        legal: Tensor,
        options: Whole,
        players: int,
        first: tuple[Tensor, Tensor] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Logits by option, and values by seat."""
        (by_feature, bias), last = first or _first_layer(network), network.layers[-1]
        signal = (_FirstLayer.apply(by_feature, self) + bias).to(self.dtype).relu()
        for layer in list(network.layers)[1:-1]:
            weight, bias = layer.weight.to(self.dtype), layer.bias.to(self.dtype)
            signal = functional.linear(signal, weight, bias).relu_()
        signal = signal.float()
        logits = _LastLayer.apply(signal, last.weight, legal.numpy(), options)
        values = functional.linear(signal, last.weight[-players:], last.bias[-players:])
        return logits + last.bias.gather(0, legal.flatten()).view_as(legal), values


class SparseSelfPlay(SelfPlay):
    def _new_inputs(self, slots: int, games: int, features: int) -> Tensor:
        """Make room for every feature. Pages that are never reached cost no memory."""
        self._outputs = np.zeros((games, len(self.game.answer_names) + self.game.players), "f4")
        return torch.from_numpy(np.zeros((slots, games, 1 + 2 * features), np.float32))

    def _begin_play(self, network: Network) -> None:
        self._first, constants = _first_layer(network), np.flatnonzero(self.names.blank)
        features = np.concatenate([self.games.features[0], self.names.blank[constants]])
        self._features = features, np.concatenate([self.names.columns, constants])

    def _think(self, network: Network, slot: int) -> Floats:
        games, entries, players = self.games, self.inputs[slot].numpy(), self.game.players
        mean, scale = network.mean.numpy(), network.scale.numpy()
        self._check(
            *_observe(self._rules, games, *self._features, mean, scale, INPUT_LIMIT, entries)
        )
        legal = games.legal[:, : games.options.max()].astype(np.int64)
        inputs = SparseInputs(entries, np.arange(len(entries)), self.hardware.dtype)
        answers, counts = torch.from_numpy(self.names.rows[legal]), games.options.astype(np.int64)
        logits, values = inputs.outputs(network, answers, counts, self.names.values, self._first)
        rows, options = np.nonzero(np.arange(legal.shape[1]) < games.options[:, None])
        self._outputs[rows, legal[rows, options]] = logits.numpy()[rows, options]
        self._values = values.numpy()
        self._outputs[:, -players:] = self._values[:, :players]
        return self._outputs

    def _inputs_of(self, rows: Whole) -> SparseInputs:
        return SparseInputs(self.inputs.flatten(0, 1).numpy(), rows, self.hardware.dtype)
