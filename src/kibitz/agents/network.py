"""The networks as they are trained. `inference` has their twins in NumPy."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.agents import own_code
from kibitz.agents.description import MODELS, OWN, Description
from kibitz.agents.files import Floats, Tensors
from kibitz.agents.model import HEADS, Model, Operations
from kibitz.errors import KibitzError
from kibitz.plurals import many

_FAINT = 0.01  # a faint last layer starts it off as the uniform player


class Network(nn.Module):
    """Standardised features in; a logit for each answer and a value for each seat out.

    A built-in one computes in the precision of its inputs.
    """

    mean: Tensor  # of each feature
    scale: Tensor

    def __init__(self, description: Description) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(len(description.features)))
        self.register_buffer("scale", torch.ones(len(description.features)))

    def standardise(self, mean: Tensor, square: Tensor, least_spread: float) -> None:
        """Set the inputs' scaling, from the mean of each feature and of its square."""
        self.mean.copy_(mean)
        self.scale.copy_((square - mean.square()).clamp(min=least_spread**2).rsqrt())

    def weights(self) -> Tensors:
        return {name: each.float().cpu().numpy().copy() for name, each in self.state_dict().items()}

    def set_weights(self, weights: Tensors) -> None:
        self.load_state_dict({name: torch.tensor(weights[name]) for name in self.state_dict()})


def make_network(description: Description, seed: int = 0) -> Network:
    """Build the described network with fresh weights, in evaluation mode."""
    kinds: dict[str, type[Network]] = {"conv": _TorchConv, **dict.fromkeys(MODELS, _TorchModel)}
    is_own = description.network.startswith(OWN)
    kind = _OwnNetwork if is_own else kinds.get(description.network, _TorchDense)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return kind(description).eval()


class _TorchLayers(Network):
    def __init__(self, description: Description, heads: int) -> None:
        super().__init__(description)
        shapes = [shape for name, shape in description.shapes().items() if name.endswith(".weight")]
        self.layers = nn.ModuleList()
        for depth, shape in enumerate(shapes):
            layer, gain = nn.Module(), _FAINT if depth >= len(shapes) - heads else 1.0
            layer.weight, layer.bias = _drawn(shape, gain), nn.Parameter(torch.zeros(shape[0]))
            self.layers.append(layer)

    def _layer(self, depth: int, signal: Tensor) -> Tensor:
        layer, dtype = cast(nn.Linear, self.layers[depth]), signal.dtype
        return functional.linear(signal, layer.weight.to(dtype), layer.bias.to(dtype))


def _drawn(shape: tuple[int, ...], gain: float) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape) * gain / math.sqrt(max(1, math.prod(shape[1:]))))


class _TorchDense(_TorchLayers):
    def __init__(self, description: Description) -> None:
        super().__init__(description, heads=1)
        self._is_residual = description.network == "residual"
        self._activate = torch.tanh if description.network == "tanh_mlp" else torch.relu_

    def forward(self, signal: Tensor) -> Tensor:
        last = len(self.layers) - 1
        if not self._is_residual:
            for depth in range(last):
                signal = self._activate(self._layer(depth, signal))
            return self._layer(last, signal)
        signal = self._layer(0, signal)
        for depth in range(1, last, 2):
            inner = self._layer(depth, functional.layer_norm(signal, signal.shape[-1:]))
            signal = signal + self._layer(depth + 1, inner.relu_())
        return self._layer(last, functional.layer_norm(signal, signal.shape[-1:]).relu())


class _TorchConv(_TorchLayers):
    """A residual tower over the board's planes, with a logit at each cell for each action.

    Features that are on no cell reach every cell, and the value directly. Each block also sees the
    mean over the board. There is no batch norm, so a position's outputs never depend on its batch.
    """

    plane_features: Tensor
    loose_features: Tensor
    turned: Tensor
    output_sources: Tensor

    def __init__(self, description: Description) -> None:
        super().__init__(description, heads=2)
        grid, shapes = description.grid(), description.shapes()
        self._shape, self._width = (grid.rows, grid.columns), description.hidden[0]
        self._has_gaps = len(description.features) in grid.plane_features
        gains = [1.0, *[1.4, 0.3] * (len(description.hidden) // 2)]  # blocks begin nearly idle
        self.filters = nn.ParameterList(
            _drawn(shapes[f"filters.{depth}"], gain) for depth, gain in enumerate(gains)
        )
        self.cells = _drawn(shapes["cells"], 1.0)
        logits = len(grid.labels) * len(grid.actions) + len(grid.loose_answers)
        positions = {
            "plane_features": grid.plane_features,
            "loose_features": grid.loose_features,
            "turned": grid.turned,
            "output_sources": [*grid.answer_sources, *range(logits, logits + description.players)],
        }
        for name, each in positions.items():
            self.register_buffer(name, torch.tensor(each, dtype=torch.int64), persistent=False)

    def standardise(self, mean: Tensor, square: Tensor, least_spread: float) -> None:
        """Scale each plane as a whole, uncentred, so that a filter means the same everywhere."""
        mean, square = mean.clone(), square.clone()
        for plane in self.plane_features.cpu().T:
            columns = plane[plane < len(mean)]
            mean[columns], square[columns] = 0, square[columns].mean()
        super().standardise(mean, square, least_spread)

    def forward(self, inputs: Tensor) -> Tensor:
        width, count = self._width, inputs.shape[0]  # ONNX would take `len` as a constant
        summary = self._layer(0, inputs[:, self.loose_features])
        turned = (inputs[:, self.turned] > 0).any(1)
        signal = self._filtered(0, self._planes(inputs, turned))
        signal += self.cells.to(inputs.dtype).view(1, *self._shape, width).permute(0, 3, 1, 2)
        signal += summary[:, :width, None, None]
        for block in range(1, len(self.filters) // 2 + 1):
            active = signal.relu()
            inner = self._filtered(2 * block - 1, active)
            inner += self._layer(block, self._mean(active))[:, :, None, None]
            signal = self._filtered(2 * block, inner.relu_()).add_(signal)
        active = signal.relu_()
        pooled = [self._mean(active), functional.max_pool2d(active, self._shape).flatten(1)]
        hidden = self._layer(-3, torch.cat(pooled, 1)) + summary[:, width:]
        logits = self._upright(self._layer(-2, active.permute(0, 2, 3, 1)), turned).flatten(1)
        outputs = torch.cat([logits, self._layer(-1, hidden.relu_())], 1)
        return outputs.gather(1, self.output_sources.expand(count, -1))

    def _planes(self, inputs: Tensor, turned: Tensor) -> Tensor:
        """Gather the inputs into planes, with channels last in memory, which suits a CPU."""
        columns = self.plane_features.flatten().expand(inputs.shape[0], -1)
        padded = functional.pad(inputs, (0, 1)) if self._has_gaps else inputs
        planes = torch.unflatten(padded.gather(1, columns), 1, (*self._shape, -1))
        return self._upright(planes, turned).permute(0, 3, 1, 2)

    def _upright(self, boards: Tensor, turned: Tensor) -> Tensor:
        """Flip the turned boards. No shape depends on the data, so a CUDA graph can capture it."""
        if not len(self.turned):
            return boards
        return torch.where(turned[:, None, None, None], boards.flip(1), boards)

    def _filtered(self, depth: int, signal: Tensor) -> Tensor:
        weight = self.filters[depth].to(signal.dtype, memory_format=torch.channels_last)
        return functional.conv2d(signal, weight, padding=1)

    def _mean(self, signal: Tensor) -> Tensor:
        return functional.avg_pool2d(signal, self._shape).flatten(1)


class _TorchModel(_TorchLayers):
    def __init__(self, description: Description) -> None:
        super().__init__(description, heads=HEADS)
        self.actions = nn.Parameter(0.5 * torch.randn(description.shapes()["actions"]))
        operations = Operations(
            layer=self._layer,
            action=lambda answers, like: self.actions.to(like.dtype).index_select(0, answers),
            joined=lambda parts: torch.cat(parts, 1),
            bounds=lambda signal: (signal.min(1, True).values, signal.max(1, True).values),
            normalised=lambda signal: functional.layer_norm(signal, signal.shape[-1:]),
            relu=torch.relu,
            sigmoid=torch.sigmoid,
            tanh=torch.tanh,
            exp=torch.exp,
            softplus=functional.softplus,
        )
        self.model = Model(description, operations)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.model(inputs)
        return outputs


def model_of(network: Network) -> Model:
    assert isinstance(network, _TorchModel)
    return network.model


class _OwnNetwork(Network):
    """A user's module. It always computes in float32."""

    def __init__(self, description: Description) -> None:
        super().__init__(description)
        name, features = description.network.removeprefix(OWN), len(description.features)
        outputs = len(description.answers) + description.players
        build = own_code.find(description.code["network"], name)
        with own_code.blamed(f"the network {name}"):
            self.own = build(features, outputs)
            if not isinstance(self.own, nn.Module) or not list(self.own.parameters()):
                raise KibitzError(f"{name} should give a torch.nn.Module that has parameters")
            probes = {rows: self.own.eval()(torch.zeros(rows, features)) for rows in (3, 1)}
        for rows, found in probes.items():
            shape = tuple(found.shape) if isinstance(found, Tensor) else type(found).__name__
            if shape != (rows, outputs):
                raise KibitzError(
                    f"for {many(rows, 'position')}, the network {name} should give a "
                    f"tensor of the shape ({rows}, {outputs}), not {shape}"
                )
        self._what = f"the network {name}"

    def forward(self, inputs: Tensor) -> Tensor:
        with own_code.blamed(self._what):
            outputs: Tensor = self.own(inputs.float())
        return outputs


def own_runner(description: Description, weights: Tensors) -> Callable[[Floats], Floats]:
    network = make_network(description)
    shapes = {name: tuple(each.shape) for name, each in network.state_dict().items()}
    if shapes != {name: each.shape for name, each in weights.items()}:
        raise KibitzError("the agent's weights do not fit the module that its code builds")
    network.set_weights(weights)

    @torch.no_grad()
    def run(inputs: Floats) -> Floats:
        outputs: Floats = network(torch.from_numpy(inputs)).float().numpy()
        return outputs

    return run
