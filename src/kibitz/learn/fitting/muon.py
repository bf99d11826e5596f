"""Muon: each hidden layer steps along its momentum with all singular values made equal.

A model learns the rare patterns that end a game about twice as fast with it as with Adam alone.
PyTorch's own works in bfloat16, which most CPUs only emulate.
"""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor

from kibitz.learn.fitting.adam import Adam

_PACE = 7.0  # its rate, as a multiple of Adam's
_MOMENTUM, _ROUNDS = 0.9, 4
_QUINTIC = 3.4445, -4.775, 2.0315  # Keller Jordan's coefficients for the Newton-Schulz iteration


class Muon(Adam):
    """The Muon optimiser for `matrices`, with Adam for every other parameter."""

    def __init__(
        self,
        parameters: Iterable[Tensor],
        matrices: Iterable[Tensor],
        betas: tuple[float, float],
        decay: float,
    ) -> None:
        super().__init__(parameters, betas, decay)
        self._matrices, self._momentum = list(matrices), torch.zeros_like(self._vector)

    def step(self, gradient: Tensor, rate: float | Tensor) -> None:
        ahead = gradient.lerp(self._momentum.lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
        for matrix in self._matrices:
            first = int(matrix.storage_offset())
            place = slice(first, first + matrix.numel())
            direction = _orthogonalised(ahead[place].view_as(matrix))
            self._vector[place] -= direction.flatten() * (_PACE * rate)
            gradient[place] = 0
        super().step(gradient, rate)

    def _state(self) -> dict[str, Tensor]:
        return {**super()._state(), "muon.momentum": self._momentum}


def _orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        factor = torch.addmm(square, square, square, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix
