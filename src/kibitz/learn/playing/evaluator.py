"""The very network that is being trained, as a search on the CPU asks it."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.files import Floats
from kibitz.agents.network import Network, model_of
from kibitz.agents.refitting import INPUT_LIMIT
from kibitz.learn.hardware import Hardware
from kibitz.search.learned_model import Numbers

_ROWS = 16  # batches are padded to a multiple, since PyTorch compiles a kernel for each new size


def inputs_of(network: Network, features: Tensor, dtype: torch.dtype) -> Tensor:
    centred = features.to(torch.float32) - network.mean
    return centred.mul_(network.scale).clamp_(-INPUT_LIMIT, INPUT_LIMIT).to(dtype)


class TorchEvaluator:
    def __init__(self, network: Network, hardware: Hardware) -> None:
        self._network, self._hardware = network, hardware

    @torch.no_grad()
    def __call__(self, features: NDArray[np.int32]) -> Floats:
        inputs = inputs_of(self._network, self._padded(features), self._hardware.dtype)
        return _array(self._network(inputs)[: len(features)])

    @torch.no_grad()
    def first(self, features: NDArray[np.int32]) -> tuple[Floats, Floats]:
        inputs = inputs_of(self._network, self._padded(features), self._hardware.dtype)
        latents, outputs = model_of(self._network).first(inputs)
        return _array(latents[: len(features)]), _array(outputs[: len(features)])

    @torch.no_grad()
    def after(self, hidden: Floats, answers: Numbers, movers: Numbers) -> tuple[Floats, Floats]:
        before = self._padded(hidden).to(self._hardware.dtype)
        found = model_of(self._network).after(before, self._padded(answers), self._padded(movers))
        return _array(found[0][: len(hidden)]), _array(found[1][: len(hidden)])

    def _padded(self, rows: NDArray[Any]) -> Tensor:
        if spare := -len(rows) % _ROWS:
            rows = np.concatenate([rows, np.zeros((spare, *rows.shape[1:]), rows.dtype)])
        return torch.from_numpy(rows).to(self._hardware.device)


def _array(tensor: Tensor) -> Floats:
    return tensor.float().cpu().numpy()
