"""The built-in networks in NumPy, so that play never loads PyTorch."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from kibitz.agents.description import MODELS, OWN, Description
from kibitz.agents.files import Floats, Tensors
from kibitz.agents.model import Model, Operations
from kibitz.errors import KibitzError

Given = ParamSpec("Given")
Outputs = TypeVar("Outputs", Floats, tuple[Floats, Floats])

_LARGEST_OUTPUT = 1e30  # leaves room for sums and differences
_ROWS_AT_ONCE = 16  # more would push a convolution's windows out of the cache


def in_range(run: Callable[Given, Outputs]) -> Callable[Given, Outputs]:
    """Decorate a network to fail if it overflows, as weights that are each finite still can."""

    @functools.wraps(run)
    def checked(*given: Given.args, **named: Given.kwargs) -> Outputs:
        with np.errstate(all="ignore"):
            found = run(*given, **named)
        for each in found if isinstance(found, tuple) else (found,):
            if not np.abs(each).max(initial=0) < _LARGEST_OUTPUT:
                raise KibitzError("the agent's network overflows, so its weights are damaged")
        return found

    return checked


def runner(description: Description, weights: Tensors) -> Callable[[Floats], Floats]:
    """Make a function from standardised features to logits, followed by each seat's value."""
    if description.network.startswith(OWN):
        from kibitz.agents.network import own_runner

        return own_runner(description, weights)
    if description.network in MODELS:
        return model(description, weights)
    kind = _NumpyConv if description.network == "conv" else _NumpyDense
    return kind(description, weights)


def model(description: Description, weights: Tensors) -> Model:
    operations = Operations(
        layer=_NumpyLayers(weights).layer,
        action=lambda answers, _: weights["actions"][answers],
        joined=lambda parts: np.concatenate(parts, 1),
        bounds=lambda signal: (signal.min(1, keepdims=True), signal.max(1, keepdims=True)),
        normalised=_normalised,
        relu=_relu,
        sigmoid=lambda signal: 0.5 + 0.5 * np.tanh(0.5 * signal),  # this cannot overflow
        tanh=np.tanh,
        exp=np.exp,
        softplus=lambda signal: np.logaddexp(signal, 0),
    )
    return Model(description, operations)


class _NumpyLayers:
    def __init__(self, weights: Tensors) -> None:
        count = sum(name.endswith(".bias") for name in weights)
        self._layers = [
            (np.ascontiguousarray(weights[f"layers.{n}.weight"].T), weights[f"layers.{n}.bias"])
            for n in range(count)
        ]

    def layer(self, depth: int, signal: Floats) -> Floats:
        weight, bias = self._layers[depth]
        return signal @ weight + bias


class _NumpyDense(_NumpyLayers):
    def __init__(self, description: Description, weights: Tensors) -> None:
        super().__init__(weights)
        self._kind = description.network

    def __call__(self, signal: Floats) -> Floats:
        last = len(self._layers) - 1
        if self._kind == "residual":
            signal = self.layer(0, signal)
            for depth in range(1, last, 2):
                signal += self.layer(depth + 1, _relu(self.layer(depth, _normalised(signal))))
            return self.layer(last, _relu(_normalised(signal)))
        for depth in range(last):
            signal = (_relu if self._kind == "mlp" else np.tanh)(self.layer(depth, signal))
        return self.layer(last, signal)


class _NumpyConv(_NumpyLayers):
    """The convolutional network. Signals on the board are by [position, row, column, channel]."""

    def __init__(self, description: Description, weights: Tensors) -> None:
        super().__init__(weights)
        grid, self._width = description.grid(), description.hidden[0]
        self._grid, self._cells = grid, weights["cells"].reshape(grid.rows, grid.columns, -1)
        self._filters = [
            weights[f"filters.{n}"].transpose(2, 3, 1, 0).reshape(-1, self._width)
            for n in range(len(description.hidden))
        ]

    def __call__(self, inputs: Floats) -> Floats:
        starts = range(0, len(inputs), _ROWS_AT_ONCE)
        return np.concatenate([self._outputs(inputs[at : at + _ROWS_AT_ONCE]) for at in starts])

    def _outputs(self, inputs: Floats) -> Floats:
        grid, width, count = self._grid, self._width, len(inputs)
        summary = self.layer(0, inputs[:, grid.loose_features])
        turned = (inputs[:, grid.turned] > 0).any(1)
        padded = np.concatenate([inputs, np.zeros((count, 1), np.float32)], 1)
        planes = padded[:, grid.plane_features].reshape(count, grid.rows, grid.columns, -1)
        planes[turned] = planes[turned, ::-1]
        signal = self._filtered(0, planes) + self._cells + summary[:, None, None, :width]
        for block in range(1, len(self._filters) // 2 + 1):
            active = _relu(signal)
            overall = self.layer(block, active.mean((1, 2)))[:, None, None]
            signal += self._filtered(
                2 * block, _relu(self._filtered(2 * block - 1, active) + overall)
            )
        active = _relu(signal)
        pooled = np.concatenate([active.mean((1, 2)), active.max((1, 2))], 1)
        rest = self.layer(-1, _relu(self.layer(-3, pooled) + summary[:, width:]))
        logits = self.layer(-2, active.reshape(-1, width)).reshape(*active.shape[:3], -1)
        logits[turned] = logits[turned, ::-1]
        outputs = np.concatenate([logits.reshape(count, -1), rest], 1)
        values = rest[:, len(grid.loose_answers) :]
        return np.concatenate([outputs[:, grid.answer_sources], values], 1)

    def _filtered(self, depth: int, signal: Floats) -> Floats:
        count, rows, columns, channels = signal.shape
        padded = np.zeros((count, rows + 2, columns + 2, channels), np.float32)
        padded[:, 1:-1, 1:-1] = signal
        strides = (*padded.strides[:3], padded.strides[1], padded.itemsize)
        windows = np.ndarray(
            (count, rows, columns, 3, 3 * channels), np.float32, padded, 0, strides
        )
        filtered: Floats = windows.reshape(-1, 9 * channels) @ self._filters[depth]
        return filtered.reshape(count, rows, columns, -1)


def _relu(signal: Floats) -> Floats:
    return np.maximum(signal, 0)


def _normalised(signal: Floats) -> Floats:
    """Layer norm, with PyTorch's epsilon."""
    centred = signal - signal.mean(1, keepdims=True)
    return np.asarray(centred / np.sqrt((centred * centred).mean(1, keepdims=True) + 1e-5))
