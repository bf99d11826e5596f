"""The network as it is trained. `Agent` is its twin in NumPy."""

from __future__ import annotations

import itertools
import math
from typing import cast

import torch
from torch import Tensor, nn

from kibitz.agents.files import Description, Tensors


class Network(nn.Module):
    """Standardised features in; a logit for each answer and a value for each seat out."""

    mean: Tensor  # of each feature
    scale: Tensor

    def __init__(self, description: Description, seed: int = 0) -> None:
        super().__init__()
        features, answers = len(description.features), len(description.answers)
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("scale", torch.ones(features))
        widths = [features, *description.hidden, answers + description.players]
        layers = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
        self.layers, self._is_residual = nn.ModuleList(layers), description.network == "residual"
        generator = torch.Generator().manual_seed(seed)
        for layer in layers:
            # A faint last layer starts it off as the uniform player.
            gain = 0.01 if layer is layers[-1] else 1.0
            nn.init.normal_(
                layer.weight, std=gain / math.sqrt(layer.in_features), generator=generator
            )
            nn.init.zeros_(layer.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        """It computes in the precision of its inputs."""
        if self._is_residual:
            return self._residual(inputs)
        signal, last = inputs, len(self.layers) - 1
        for depth in range(last + 1):
            signal = self._layer(depth, signal)
            if depth < last:
                signal = signal.relu_()
        return signal

    def _residual(self, inputs: Tensor) -> Tensor:
        signal, last = self._layer(0, inputs), len(self.layers) - 1
        for depth in range(1, last, 2):
            inner = self._layer(depth, nn.functional.layer_norm(signal, signal.shape[-1:]))
            signal = signal + self._layer(depth + 1, inner.relu_())
        return self._layer(last, nn.functional.layer_norm(signal, signal.shape[-1:]).relu())

    def _layer(self, depth: int, signal: Tensor) -> Tensor:
        layer, dtype = cast(nn.Linear, self.layers[depth]), signal.dtype
        return nn.functional.linear(signal, layer.weight.to(dtype), layer.bias.to(dtype))

    def weights(self) -> Tensors:
        return {name: each.cpu().numpy().copy() for name, each in self.state_dict().items()}

    def set_weights(self, weights: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(each) for name, each in weights.items()})
