"""The very network that is being trained, as a search on the CPU asks it."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.inference import Floats
from kibitz.agents.network import Network
from kibitz.agents.refitting import INPUT_LIMIT
from kibitz.learn.hardware import Hardware

_ROWS = 16  # batches are padded to a multiple, since PyTorch compiles a kernel for each new size


def inputs_of(network: Network, features: Tensor, dtype: torch.dtype) -> Tensor:
    centred = features.to(torch.float32) - network.mean
    return centred.mul_(network.scale).clamp_(-INPUT_LIMIT, INPUT_LIMIT).to(dtype)


class Acting:
    def __init__(self, network: Network, hardware: Hardware) -> None:
        self._network, self._hardware = network, hardware

    @torch.no_grad()
    def __call__(self, features: NDArray[np.int32]) -> Floats:
        inputs = inputs_of(self._network, self._padded(features), self._hardware.dtype)
        return _array(self._network(inputs)[: len(features)])

    def _padded(self, rows: NDArray[Any]) -> Tensor:
        if spare := -len(rows) % _ROWS:
            rows = np.concatenate([rows, np.zeros((spare, *rows.shape[1:]), rows.dtype)])
        return torch.from_numpy(rows).to(self._hardware.device)


def _array(tensor: Tensor) -> Floats:
    return tensor.float().cpu().numpy()
