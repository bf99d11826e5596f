"""Measuring what search with secrets gains over the bare network."""

from __future__ import annotations

import numpy as np

from kibitz.agents.agent import Agent
from kibitz.agents.beliefs import Beliefs
from kibitz.agents.finishing import SearchTrial
from kibitz.agents.searchers import DeterminisedSearcher
from kibitz.agents.state_batch import Reals, StateBatch

_WORLDS, _DEALS_AT_ONCE = 32, 256


def measure_search(
    agent: Agent, beliefs: Beliefs | None, temperature: float, deals: int, seed: int
) -> SearchTrial:
    """Play each deal once with no search, and once for each side with only that side searching.

    The gain is the change in the searcher's own result, so it suits any sort of game.
    """
    game, generator = agent.game, np.random.default_rng([seed % 2**64, 1])
    searcher = DeterminisedSearcher(agent, _WORLDS, temperature, beliefs)

    def returns(seeds: list[int], side: tuple[int, ...]) -> Reals:
        batch, draws = StateBatch.dealt(game, seeds), np.random.default_rng(seeds)
        while len(rows := batch.going()):
            searches = np.isin(batch.seats[rows], side) & (batch.widths[rows] > 1)
            bare, rows = rows[~searches], rows[searches]
            batch.play(agent, bare, draws.random(len(seeds))[bare], temperature)
            if len(rows):
                entropy = generator.integers(2**63, size=len(rows)).tolist()
                chosen = searcher.choose(batch.blocks(rows), list(map(batch.legal, rows)), entropy)
                batch.answer(rows, [each.row for each in chosen])
        return batch.returns

    gains: list[float] = []
    while count := min(deals - len(gains), _DEALS_AT_ONCE):
        seeds = generator.integers(2**63, size=count).tolist()
        bare = returns(seeds, ())
        by_side = [(returns(seeds, side) - bare)[:, side[0]] / 2 for side in game.sides]
        gains += np.mean(by_side, axis=0).tolist()
    error = float(np.std(gains, ddof=1) / np.sqrt(deals))
    return SearchTrial(_WORLDS, temperature, deals, float(np.mean(gains)), error)
