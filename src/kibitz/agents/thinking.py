"""An agent's search: the kind that the game's information calls for, over batches of questions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from kibitz.agents.agent import Agent
from kibitz.errors import KibitzError
from kibitz.search.forest import bytes_per_tree
from kibitz.search.guided import GuidedSearch
from kibitz.search.stepping import as_states

_MOST_AT_ONCE, _MEMORY = 128, 100_000_000  # questions, and bytes for them


class Thinker:
    def __init__(self, agent: Agent, simulations: int, temperature: float) -> None:
        game, encoder = agent.game, agent.encoder
        if game.has_secrets:
            raise KibitzError("agents cannot search yet where anything is hidden: give sims=0")
        self._agent = agent
        each = bytes_per_tree(simulations, game._native.for_learning().most_legal)
        self._at_once = min(max(_MEMORY // each, 1), _MOST_AT_ONCE)
        self._search = GuidedSearch(
            game,
            encoder.address,
            len(encoder.features),
            roots=self._at_once,
            simulations=simulations,
            temperature=temperature,
        )

    def answers(self, blocks: Sequence[bytes], seeds: Sequence[int]) -> list[int]:
        """A row of the network for each block's pending question. A view's block is enough."""
        found: list[int] = []
        for first in range(0, len(blocks), self._at_once):
            part = slice(first, first + self._at_once)
            roots, entropy = as_states(blocks[part]), np.array(seeds[part], np.uint64)
            found += self._search.run(roots, entropy, self._agent.outputs).answers.tolist()
        return found
