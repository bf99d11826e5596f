"""Choosing between two learners by evidence: each has a share of the budget, and then they play."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.agent import Agent, make_agent
from kibitz.agents.description import Description
from kibitz.agents.files import Tensors
from kibitz.agents.leads import lead_matrix
from kibitz.agents.state_batch import StateBatch
from kibitz.learn.learner import Learner, Method, RoundStats
from kibitz.seats.base import mix

SHARE = 0.05  # of the budget, for each learner
_TOO_LATE = 0.25  # the first learner's round took so much of the budget, so it keeps the rest
_VERDICTS = "the race showed no better learner", "it won the race"
_ANSWERS, _FEWEST_DEALS, _MOST_DEALS = 50_000, 4, 300  # in the match


class Race:
    """A learner that is each of two in turn, and from then on the one that played better.

    The first is kept unless the second is ahead by more than a standard error.
    """

    def __init__(
        self,
        entrants: Sequence[tuple[Method, Learner]],
        seed: int,
        on_change: Callable[[Method, Learner], None],
        on_result: Callable[[Method], None],
    ) -> None:
        self._entrants, self._seed = list(entrants), seed
        self._on_change, self._on_result, self._learner = on_change, on_result, entrants[0][1]
        self._second_began: float | None = None
        self.description: Description = self._learner.description

    def begin(self, saved: Tensors | None) -> None:
        for _, learner in self._entrants:
            learner.begin(None)

    def improve(self, progress: float) -> RoundStats:
        if len(self._entrants) > 1:
            if self._second_began is None:
                if progress >= _TOO_LATE:
                    del self._entrants[1:]
                elif progress >= SHARE:
                    self._second_began = progress
                    self._turn_to(1)
            elif progress >= 2 * self._second_began:  # a round may have run over
                agents = [_agent(*each) for each in self._entrants]
                winner = int(advantage(agents[1], agents[0], self._seed) > 1)
                self._turn_to(winner)
                self._entrants = [self._entrants[winner]]
                self._on_result(replace(self._entrants[0][0], why=_VERDICTS[winner]))
        return self._learner.improve(progress)

    def _turn_to(self, entrant: int) -> None:
        method, self._learner = self._entrants[entrant]
        self.description = self._learner.description
        self._on_change(method, self._learner)

    def weights(self) -> Tensors:
        return self._learner.weights()

    def state(self) -> Tensors:
        return self._learner.state()


def _agent(method: Method, learner: Learner) -> Agent:
    return make_agent(learner.description, learner.weights(), method.encoder)


def advantage(one: Agent, other: Agent, seed: int) -> float:
    """How far one agent is ahead of another, in standard errors, on deals played both ways round.

    The sides alternate between them, so where there is only one side, each plays alone. Leads in
    score count too, since few long games can be played, and a beginner may win none.
    """
    game = one.game
    length = max(1.0, game.playouts(4, seed).mean_answers)
    deals = min(max(round(_ANSWERS / 2 / length), _FEWEST_DEALS), _MOST_DEALS)
    batch = StateBatch.dealt(game, [mix(seed, deal // 2) for deal in range(2 * deals)])
    sides = np.array(game.side_of)
    is_ones = (np.arange(2 * deals)[:, None] + sides) % 2 == 0
    while len(rows := batch.going()):
        turn_of_one = is_ones[rows, batch.seats[rows]]
        for agent, own in ((one, rows[turn_of_one]), (other, rows[~turn_of_one])):
            if len(own):
                batch.play(agent, own, np.full(len(own), 0.5), temperature=0)
    measures, found = [batch.returns], []
    if game.has_scores:
        scores = np.array([game.state_of(block).scores for block in batch.blocks()])
        measures.append(scores @ lead_matrix(game))
    for measure in measures:
        gaps = np.where(is_ones, measure, -measure).reshape(deals, -1).sum(1)
        found += [_in_standard_errors(gaps)] * bool(gaps.any())
    return float(np.mean(found or [0]))


def _in_standard_errors(gaps: NDArray[np.float64]) -> float:
    return float(gaps.mean() / (gaps.std(ddof=1) / len(gaps) ** 0.5 + 1e-9))
