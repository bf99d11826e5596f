"""An agent's search, of the kind that the game's information calls for.

Each takes views' blocks, the network's rows that are legal in each, and a seed for each, and
chooses one of those rows for each.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.agent import Agent, ValueAgent
from kibitz.agents.beliefs import Beliefs
from kibitz.agents.description import MODEL, MODELS
from kibitz.agents.files import Floats
from kibitz.agents.inference import in_range, model
from kibitz.agents.refitting import refitted, standardised
from kibitz.agents.state_batch import Reals, Rows
from kibitz.agents.value_search import ValueSearch
from kibitz.search import learned_model
from kibitz.search.determinised import DeterminisedSearch
from kibitz.search.forest import CONSIDERED, SearchOptions, bytes_per_tree
from kibitz.search.network_search import NetworkSearch
from kibitz.search.stepping import as_states

_MOST_AT_ONCE, _MEMORY = 128, 100_000_000  # trees, and bytes for them
_VALUE_SCALE = 0.4  # in play, the search is trusted more than when it sets targets
_AFTERSTATES_A_SIMULATION = 16  # about as many as cost one of a dense network's positions
_CANDIDATES = 6  # the policy's likeliest answers are the ones tried in sampled worlds
_TRUST = 0.05  # a sure gain of this much in value is worth a factor of e in the policy
_FIRST_LOOK = 8  # worlds at least
_PROPOSALS, _WORLDS_AT_ONCE = 4, 256  # beliefs weigh the first many samples for each world


class SearchedChoice(NamedTuple):
    row: int
    tried: list[tuple[int, int, float]]  # each a row, its simulations or worlds, and its mean value


def make_searcher(
    agent: Agent, simulations: int, temperature: float, beliefs: Beliefs | None = None
) -> TreeSearcher | DeterminisedSearcher | AfterstateSearcher:
    game = agent.game
    if game.has_secrets:
        return DeterminisedSearcher(agent, simulations, temperature, beliefs)
    if isinstance(agent, ValueAgent):
        return AfterstateSearcher(agent, simulations, temperature)
    # A model knows nothing of dice that an edit has added, nor of another number of seats.
    is_modelled = not game.has_chance and game.players == agent.description.players
    uses_model = agent.description.network in MODELS and is_modelled
    options: SearchOptions = {
        "temperature": temperature,
        "leaves": CONSIDERED,
        "value_scale": _VALUE_SCALE,
    }
    given = game, agent.encoder.address, len(agent.encoder.features)
    if not uses_model:
        roots = _at_once(bytes_per_tree(simulations, game.entry_points.for_learning().most_legal))
        search = NetworkSearch(*given, roots=roots, simulations=simulations, **options)
        return TreeSearcher(search, agent.outputs, roots)
    refit = _RefittedModel(agent)
    shape = learned_model.ModelShape(*refit.model.shape)
    if agent.description.network == MODEL:
        options |= {"puct": True, "leaves": 1}
    roots = _at_once(learned_model.bytes_per_tree(simulations, len(game.answer_names), shape))
    in_model = learned_model.ModelSearch(
        *given, shape, roots=roots, simulations=simulations, **options
    )
    return TreeSearcher(in_model, refit, roots)


def _at_once(bytes_each: int) -> int:
    return min(max(_MEMORY // bytes_each, 1), _MOST_AT_ONCE)


class _RefittedModel:
    """An agent's model, fitted by name to the game as it is now."""

    def __init__(self, agent: Agent) -> None:
        features, answers = list(agent.encoder.features), list(agent.game.answer_names)
        now = replace(agent.description, features=features, answers=answers)
        unread = dict.fromkeys(("mean", "scale"), np.zeros(len(features), np.float32))
        self._weights = refitted(agent.description, agent.weights, now, unread)
        self.model = model(now, self._weights)
        self.after = in_range(self.model.after)

    @in_range
    def first(self, features: NDArray[np.int32]) -> tuple[Floats, Floats]:
        return self.model.first(standardised(features, self._weights))


class TreeSearcher:
    """Chooses by a tree search, in a game with nothing hidden."""

    def __init__(
        self, search: NetworkSearch | learned_model.ModelSearch, network: Any, at_once: int
    ) -> None:
        self._search, self._network, self._at_once = search, network, at_once

    def choose(
        self, blocks: Sequence[bytes], legal: Sequence[list[int]], seeds: Sequence[int]
    ) -> list[SearchedChoice]:
        found: list[SearchedChoice] = []
        for first in range(0, len(blocks), self._at_once):
            part = slice(first, first + self._at_once)
            roots, entropy = as_states(blocks[part]), np.array(seeds[part], np.uint64)
            chosen = self._search.run(roots, entropy, self._network).answers.tolist()
            found += [
                SearchedChoice(row, self._search.tried(root)) for root, row in enumerate(chosen)
            ]
        return found


class AfterstateSearcher:
    """Chooses by a value agent's own search, made larger, in a game with nothing hidden."""

    def __init__(self, agent: ValueAgent, simulations: int, temperature: float) -> None:
        budget = simulations * _AFTERSTATES_A_SIMULATION
        self._search = ValueSearch(agent.description, agent.weights, agent.inputs, budget)
        self._temperature = temperature

    def choose(
        self, blocks: Sequence[bytes], legal: Sequence[list[int]], seeds: Sequence[int]
    ) -> list[SearchedChoice]:
        found = []
        for root, rows, seed in zip(as_states(blocks), legal, seeds, strict=True):
            logits = in_range(self._search)(root[None].view(np.int32))[0, rows]
            noise = self._temperature * np.random.default_rng(seed).gumbel(size=len(rows))
            found.append(SearchedChoice(rows[np.argmax(logits + noise)], self._search.tried()))
        return found


class DeterminisedSearcher:
    """Chooses in a game with secrets, by drawing from softmax(log policy + sure gain / trust)."""

    def __init__(
        self, agent: Agent, worlds: int, temperature: float, beliefs: Beliefs | None = None
    ) -> None:
        self._agent, self._worlds, self._temperature = agent, worlds, temperature
        self._beliefs = beliefs
        self._search = DeterminisedSearch(
            agent.game, agent.encoder.address, len(agent.encoder.features)
        )

    def choose(
        self, blocks: Sequence[bytes], legal: Sequence[list[int]], seeds: Sequence[int]
    ) -> list[SearchedChoice]:
        seats = [self._agent.game.entry_points.seat(block) or 0 for block in blocks]
        policies, _ = self._agent.evaluate(blocks, seats)
        return list(map(self._choice, blocks, seats, legal, policies, seeds))

    def _choice(
        self, block: bytes, seat: int, legal: list[int], logits: Floats, seed: int
    ) -> SearchedChoice:
        generator = np.random.default_rng(seed)
        # Ties are broken by lot, or a flat policy would only ever try its first answers.
        shuffled = generator.permutation(legal)
        tried = shuffled[np.argsort(-logits[shuffled], kind="stable")[:_CANDIDATES]]
        odds = logits[tried] + self._temperature * generator.gumbel(size=len(tried))
        first = min(self._worlds, max(_FIRST_LOOK, self._worlds // 4))
        values = self._values(block, seat, tried, first, generator)
        gain, error = _gains(values)
        # An answer that is far behind after a first look gets no more worlds.
        is_close = odds + (gain + error) / _TRUST >= (odds + sure_gains(values) / _TRUST).max()
        is_close[0] = True
        found = _described(tried, first, values)
        if is_close.sum() > 1 and first < self._worlds:
            tried, odds = tried[is_close], odds[is_close]
            more = self._values(block, seat, tried, self._worlds - first, generator)
            values = np.concatenate([values[:, is_close], more])
            found |= _described(tried, self._worlds, values)
        chosen = int(tried[np.argmax(odds + sure_gains(values) / _TRUST)])
        return SearchedChoice(chosen, list(found.values()))

    def _values(
        self, block: bytes, seat: int, tried: Rows, worlds: int, generator: np.random.Generator
    ) -> Reals:
        """The answers' values by [world, answer], less the worlds in which a rule fails."""
        lines = generator.integers(2**64, size=worlds, dtype=np.uint64)
        deals, root = (
            likely_deals(self._beliefs, block, seat, worlds, generator),
            as_states([block]),
        )
        values = self._search.by_world(root[0], tried, lines, self._agent.outputs, deals)
        return np.asarray(values[~np.isnan(values).any(axis=1)])


def _described(tried: Rows, worlds: int, values: Reals) -> dict[int, tuple[int, int, float]]:
    means = (values.sum(axis=0) / max(len(values), 1)).tolist()
    return {row: (row, worlds, mean) for row, mean in zip(tried.tolist(), means, strict=True)}


def likely_deals(
    beliefs: Beliefs | None, block: bytes, seat: int, count: int, generator: np.random.Generator
) -> NDArray[np.int64] | None:
    """Seeds for samples of a view, picked by the seat's beliefs. None leaves them to chance."""
    if not beliefs:
        return None
    parts = []
    for first in range(0, count, _WORLDS_AT_ONCE):
        wanted = min(count - first, _WORLDS_AT_ONCE)
        seeds = generator.integers(2**63, size=(1, _PROPOSALS * wanted))
        parts.append(beliefs.resampled([block], [seat], seeds, wanted, fast=True)[0])
    return np.concatenate(parts)


def sure_gains(values: Reals) -> Reals:
    """Each answer's mean gain over the first, moved towards 0 by its standard error."""
    gain, error = _gains(values)
    return np.asarray(gain - gain.clip(-error, error))


def _gains(values: Reals) -> tuple[Reals, Reals]:
    """Mean gains over the first answer, and their standard errors, from values by [world, answer].

    One world says nothing of the error, so it shows no gain.
    """
    if len(values) < 2:
        return np.zeros(values.shape[1]), np.zeros(values.shape[1])
    gains = values - values[:, :1]
    return gains.mean(axis=0), gains.std(axis=0, ddof=1) / np.sqrt(len(gains))
