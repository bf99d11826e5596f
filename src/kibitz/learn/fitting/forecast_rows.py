"""The rows that forecasts add to a network's last layer, which exist only while it is trained."""

from __future__ import annotations

import numpy as np

from kibitz.agents.files import Tensors
from kibitz.agents.network import Network

_MOMENTS = "adam.first", "adam.second"  # by parameter, in one vector


class ForecastRows:
    """Converts between a network's tensors with and without its last `count` outputs."""

    def __init__(self, network: Network, count: int) -> None:
        masks = {name: np.ones(each.shape, np.bool_) for name, each in network.named_parameters()}
        self._count = count
        self._last = [name for name in masks if name.startswith("layers.")][-2:] if count else []
        for name in self._last:
            masks[name][-count:] = False
        self._kept = np.concatenate([mask.ravel() for mask in masks.values()])

    def removed(self, tensors: Tensors) -> Tensors:
        """Give weights, or a learner's state, as they are saved."""
        layers = {name: tensors[name][: -self._count] for name in self._last}
        moments = {name: tensors[name][self._kept] for name in _MOMENTS if name in tensors}
        return {**tensors, **layers, **moments}

    def restored(self, saved: Tensors, fresh: Tensors) -> Tensors:
        """Complete a saved state with the rows of fresh weights."""
        found = dict(saved)
        for name in self._last:
            found[name] = np.concatenate([saved[name], fresh[name][-self._count :]])
        for name in _MOMENTS:
            found[name] = np.zeros(len(self._kept), np.float32)
            found[name][self._kept] = saved[name]
        return found
