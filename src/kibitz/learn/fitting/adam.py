"""Adam on one flat vector: a few operations a step, and a state that fits a safetensors file."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor

from kibitz.agents.files import Tensors
from kibitz.errors import KibitzError


class Adam:
    """The Adam optimiser. The parameters become views of its one vector."""

    def __init__(
        self, parameters: Iterable[Tensor], betas: tuple[float, float], decay: float = 0.0
    ) -> None:
        self._parameters = [each for each in parameters if each.requires_grad]
        self._betas, self._decay = betas, decay
        self._vector = torch.nn.utils.parameters_to_vector(self._parameters).detach()
        torch.nn.utils.vector_to_parameters(self._vector, self._parameters)
        self._first, self._second = torch.zeros_like(self._vector), torch.zeros_like(self._vector)
        self._steps = self._vector.new_zeros(1)

    def gradient(self, loss: Tensor) -> Tensor:
        """Differentiate the loss. It leaves `.grad` alone, so threads may call it at once."""
        parts = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        return torch.cat([each.flatten() for each in parts])

    def step(self, gradient: Tensor, rate: float | Tensor) -> None:
        """Update the parameters. With a tensor for the rate, a CUDA graph can capture it."""
        (beta1, beta2), count = self._betas, self._steps.add_(1)
        steps = count.item() if count.is_cpu and not isinstance(rate, Tensor) else count
        self._first.lerp_(gradient, 1 - beta1)
        # The constant keeps idle weights' moments out of the denormal range, which is slow.
        self._second.lerp_(gradient.square().add_(1e-16), 1 - beta2)
        size = rate * (1 - beta2**steps) ** 0.5 / (1 - beta1**steps)
        if self._decay:
            self._vector.mul_(1 - rate * self._decay)
        first, factor = (
            (self._first * size, -1) if isinstance(size, Tensor) else (self._first, -size)
        )
        self._vector.addcdiv_(first, self._second.sqrt(), value=factor)

    def _state(self) -> dict[str, Tensor]:
        return {"adam.first": self._first, "adam.second": self._second, "adam.steps": self._steps}

    def state(self) -> Tensors:
        return {name: each.cpu().numpy().copy() for name, each in self._state().items()}

    def restore(self, state: Tensors) -> None:
        if state["adam.steps"].min() < 0 or state["adam.second"].min() < 0:
            raise KibitzError("the run's saved optimiser is damaged, so it cannot be resumed")
        for name, each in self._state().items():
            each.copy_(torch.tensor(state[name]))
