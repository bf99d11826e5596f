"""A learned model of a game, written once for PyTorch, which trains it, and NumPy, which plays it.

A latent stands for a position, as the seat that is asked sees it. From it come the policy, each
seat's value, how many seats on from the last mover the turn has passed, what has been gained, and
the risk that the game has ended. A risk is minus the logarithm of the chance that it goes on, so
the risks of a line add up.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.agents.description import MEMORY, PREFIX_MODEL, Description

Array = Any  # by row; of either library

BOUND = 3.0  # each latent is rescaled to run from minus this to this, for a spread of about 1
HEADS = 3  # the last layers: the outcome, turns, and the policy with the values
PREFIX_STEPS = 5  # a value prefix sums so many steps' results, and then begins again
_LOG_ODDS, _SHARPNESS = -3.0, 3.0  # of an end, which is rare, and soon all but certain either way


@dataclass(frozen=True)
class Operations:
    layer: Callable[[int, Array], Array]
    action: Callable[[Array, Array], Array]  # each answer's learned row, in the second's precision
    joined: Callable[[list[Array]], Array]
    bounds: Callable[[Array], tuple[Array, Array]]  # each row's lowest and highest
    normalised: Callable[[Array], Array]
    relu: Callable[[Array], Array]
    sigmoid: Callable[[Array], Array]
    tanh: Callable[[Array], Array]
    exp: Callable[[Array], Array]
    softplus: Callable[[Array], Array]


class Model:
    def __init__(self, description: Description, operations: Operations) -> None:
        self._do, self._tower = operations, len(description.hidden)
        self._has_prefix = description.network == PREFIX_MODEL
        self.width, self._players = description.hidden[0], description.players
        self.memory = (2 * MEMORY + self._players + 1) * self._has_prefix
        horizon = PREFIX_STEPS if self._has_prefix else 1  # the steps that `outcome` sums
        self.shape = self.width, self.memory, horizon

    def represent(self, inputs: Array) -> Array:
        return self._latent(0, self._do.layer(0, inputs))

    def advance(self, latent: Array, answers: Array) -> Array:
        do, action = self._do, self._do.action(answers, latent)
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
        return (signal - lowest) * (2 * BOUND / (highest - lowest + 1e-3)) - BOUND

    def trunk(self, latent: Array) -> Array:
        return self._do.relu(self._do.layer(2 * self._tower, latent))

    def judge(self, trunk: Array) -> Array:
        """A logit for each answer, then each seat's value, counted from the one that is asked."""
        return self._do.layer(-1, trunk)

    def turns(self, trunk: Array) -> Array:
        """Logits of who is asked, counted from the last mover."""
        return self._do.layer(-2, trunk)

    def outcome(self, trunk: Array, movers: Array, memory: Array) -> tuple[Array, Array]:
        """Each seat's gains and then the risk, since the horizon began; and the next memory.

        Those seats, and the last movers, are counted from the one that was asked then.
        """
        do, players = self._do, self._players
        if not self._has_prefix:
            return do.joined(list(self._ending(trunk))), memory
        shown, cell = memory[:, :MEMORY], memory[:, MEMORY : 2 * MEMORY]  # an LSTM's
        gates = do.layer(-4, do.joined([trunk, shown]))
        kept, taken, told, news = (gates[:, n * MEMORY : (n + 1) * MEMORY] for n in range(4))
        cell = do.sigmoid(kept + 1) * cell + do.sigmoid(taken) * do.tanh(news)
        shown = do.sigmoid(told) * do.tanh(cell)
        prefix, risk = memory[:, 2 * MEMORY : -1], memory[:, -1:]
        gains, further_risk = self._ending(do.joined([trunk, shown]))
        gains = gains * do.exp(-risk)
        for mover in range(players):
            turned = do.joined([gains[:, players - mover :], gains[:, : players - mover]])
            prefix = prefix + turned * (movers == mover)[:, None]
        outcome = do.joined([prefix, risk + further_risk])
        return outcome, do.joined([shown, cell, outcome])

    def _ending(self, signal: Array) -> tuple[Array, Array]:
        """One step's gains, counted from the mover, and its risk."""
        found = self._do.layer(-3, signal)
        results, odds = found[:, :-1], _SHARPNESS * found[:, -1:] + _LOG_ODDS
        return self._do.tanh(results) * self._do.sigmoid(odds), self._do.softplus(odds)

    def __call__(self, inputs: Array) -> Array:
        return self.judge(self.trunk(self.represent(inputs)))

    def first(self, inputs: Array) -> tuple[Array, Array]:
        """Give the latents and outputs for a search's roots: see `SearchModel`."""
        latent = self.represent(inputs)
        return latent, self.judge(self.trunk(latent))

    def after(self, hidden: Array, answers: Array, movers: Array) -> tuple[Array, Array]:
        trunk = self.trunk(latent := self.advance(hidden[:, : self.width], answers))
        outcome, memory = self.outcome(trunk, movers, hidden[:, self.width :])
        outputs = self._do.joined([self.judge(trunk), self.turns(trunk), outcome])
        return self._do.joined([latent, memory]), outputs
