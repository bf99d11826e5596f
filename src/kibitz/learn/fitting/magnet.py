"""A slow average of a network, which its policy is drawn towards.

Where bluffing pays, self-play circles the equilibrium for ever: each habit breeds its answer. The
pull damps that, and since the average follows along, it does not bias where play settles.
"""

from __future__ import annotations

import copy

import torch

from kibitz.agents.network import Network


class Magnet:
    def __init__(self, network: Network) -> None:
        self.network, self._followed = copy.deepcopy(network).requires_grad_(False), network

    @torch.no_grad()
    def follow(self, share: float) -> None:
        """Move the average this share of the way towards the network."""
        pairs = (each.state_dict().values() for each in (self.network, self._followed))
        for slow, fast in zip(*pairs, strict=True):
            slow.copy_(slow.lerp(fast, share) if slow.is_floating_point() else fast)
