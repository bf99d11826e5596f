"""A learned model of a game, written once for PyTorch, which trains it, and NumPy, which plays it.

A latent stands for a position, as the seat that is asked sees it. From it come the policy, each
seat's value, how many seats on from the last mover the turn has passed, and what has been gained.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.agents.description import MEMORY, PREFIX_MODEL, Description

Array = Any  # by row; of either library

HEADS = 3  # the last layers: gains, turns, and the policy with the values
PREFIX_STEPS = 5  # a value prefix sums so many steps' results, and then begins again


@dataclass(frozen=True)
class Operations:
    layer: Callable[[int, Array], Array]
    rows: Callable[[str, Array, Array], Array]  # of a table, by answer, in the last's precision
    one_hot: Callable[[Array, Array], Array]  # of each seat, likewise
    joined: Callable[[list[Array]], Array]
    bounds: Callable[[Array], tuple[Array, Array]]  # each row's lowest and highest
    normalised: Callable[[Array], Array]
    relu: Callable[[Array], Array]
    sigmoid: Callable[[Array], Array]
    tanh: Callable[[Array], Array]


class Model:
    def __init__(self, description: Description, operations: Operations) -> None:
        self._do, self._tower = operations, len(description.hidden)
        self._has_prefix = description.network == PREFIX_MODEL
        self.width, self.memory = description.hidden[0], 2 * MEMORY * self._has_prefix
        horizon = PREFIX_STEPS if self._has_prefix else 1  # the steps that `gains` sums
        self.shape = 2 * self.width, self.memory, horizon

    def represent(self, inputs: Array) -> Array:
        return self._latent(0, self._do.layer(0, inputs))

    def advance(self, latent: Array, answers: Array) -> Array:
        do, action = self._do, self._do.rows("actions", answers, latent)
        if self._has_prefix:  # an embedding, which all answers read through the same weights
            signal = do.layer(self._tower, do.joined([latent, do.relu(do.normalised(action))]))
        else:  # as if a one-hot answer were among the layer's inputs
            signal = do.layer(self._tower, latent) + action
        return self._latent(self._tower, signal)

    def _latent(self, first: int, signal: Array) -> Array:
        do = self._do
        for depth in range(first + 1, first + self._tower, 2):
            signal = signal + do.layer(depth + 1, do.relu(do.layer(depth, do.normalised(signal))))
        lowest, highest = do.bounds(signal)
        return (signal - lowest) * (2 / (highest - lowest + 1e-3)) - 1

    def trunk(self, latent: Array) -> Array:
        return self._do.relu(self._do.layer(2 * self._tower, latent))

    def judge(self, trunk: Array) -> Array:
        """A logit for each answer, then each seat's value, counted from the one that is asked."""
        return self._do.layer(-1, trunk)

    def turns(self, trunk: Array) -> Array:
        """Logits of who is asked, counted from the last mover."""
        return self._do.layer(-2, trunk)

    def events(self, trunk: Array, answers: Array) -> Array:
        """What each answer brings about, read from the very features that the policy reads."""
        return trunk * self._do.rows("gates", answers, trunk)

    def gains(self, events: Array, movers: Array, memory: Array) -> tuple[Array, Array]:
        """Each seat's results since the horizon began, and the memory to go on with.

        Those seats, and the last movers, are counted from the one that was asked then.
        """
        do = self._do
        if not self._has_prefix:
            return do.layer(-3, events), memory
        shown, cell = memory[:, :MEMORY], memory[:, MEMORY:]  # an LSTM's
        gates = do.layer(-4, do.joined([events, do.one_hot(movers, events), shown]))
        kept, taken, told, news = (gates[:, n * MEMORY : (n + 1) * MEMORY] for n in range(4))
        cell = do.sigmoid(kept + 1) * cell + do.sigmoid(taken) * do.tanh(news)
        shown = do.sigmoid(told) * do.tanh(cell)
        return do.layer(-3, shown), do.joined([shown, cell])

    def __call__(self, inputs: Array) -> Array:
        return self.judge(self.trunk(self.represent(inputs)))

    def first(self, inputs: Array) -> tuple[Array, Array]:
        """For a search's roots: see `Imagination`."""
        trunk = self.trunk(latent := self.represent(inputs))
        return self._do.joined([latent, trunk]), self.judge(trunk)

    def after(self, hidden: Array, answers: Array, movers: Array) -> tuple[Array, Array]:
        width = self.width
        events = self.events(hidden[:, width : 2 * width], answers)
        gains, memory = self.gains(events, movers, hidden[:, 2 * width :])
        trunk = self.trunk(latent := self.advance(hidden[:, :width], answers))
        outputs = self._do.joined([self.judge(trunk), self.turns(trunk), gains])
        return self._do.joined([latent, trunk, memory]), outputs
