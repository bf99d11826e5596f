"""Each seat's chance of winning, as an agent judges it from a view.

A chance is the expected return, scaled so that a loss is 0, a draw is a half and a win is 1.

A network has learned to judge only where its own seat has a choice. From any other view, the policy
plays on in sampled worlds until the observer has one. The asked rival's opinion would not do: it
knows nothing of the observer's cards.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from kibitz.agents.agent import Agent
from kibitz.agents.beliefs import Beliefs
from kibitz.agents.calibration import Calibration
from kibitz.agents.state_batch import Reals, Rows, StateBatch

# The sorts of opinion. Each errs in its own way, so each has its own calibration.
ASKED, WAITING, SPECTATOR, POOLED = "asked", "waiting", "spectator", "pooled"

_WORLDS, _PROPOSALS = 16, 64  # beliefs pick the first many from the second
_HORIZON = 16  # answers; after them, the opinion of whoever is asked has to serve
_VIEWS_AT_ONCE = 64
_DRAWS = np.random.default_rng(0).random((_HORIZON, _WORLDS))


class ChanceEstimator:
    """Judges games that are not over. What it says of a block depends only on the view of it."""

    def __init__(
        self,
        agent: Agent,
        beliefs: Beliefs | None = None,
        calibration: Calibration | None = None,
        *,
        fast: bool = False,
    ) -> None:
        self._agent, self._game, self._fast = agent, agent.game, fast
        self._beliefs, self._calibration = beliefs, calibration

    def of_view(self, block: bytes, observer: int) -> list[float]:
        """The chances by seat, for a seat or, given the number of players, a spectator."""
        opinion = ASKED
        if self._game.has_secrets and observer != self._game.entry_points.seat(block):
            opinion = SPECTATOR if observer == self._game.players else WAITING
        return self._chances(opinion, self.returns([block], [observer]), block)

    def of_seats(self, blocks: Sequence[bytes]) -> list[float]:
        """The chances by seat, going by the mean opinion of all. It takes each seat's view."""
        returns = self.returns(blocks, range(len(blocks))).mean(0, keepdims=True)
        return self._chances(POOLED, returns, blocks[0])

    def _chances(self, opinion: str, returns: Reals, block: bytes) -> list[float]:
        moves = np.array([self._game.entry_points.move_count(block)])
        if self._calibration:
            chances = self._calibration.chances(opinion, returns, moves)
        else:
            chances = (returns.clip(-1, 1) + 1) / 2
        found: list[float] = chances[0].tolist()
        return found

    def returns(self, blocks: Sequence[bytes], observers: Sequence[int]) -> Reals:
        """The expected returns by [view, seat], before calibration."""
        game, found = self._game, np.zeros((len(blocks), self._game.players))
        given, who = StateBatch(game, blocks, fast=self._fast), np.array(observers)
        is_direct = (given.seats == who) | game.is_foreseeable
        if game.can_search:
            for row in np.flatnonzero(is_direct).tolist():
                is_direct[row] = len(game.entry_points.listed(blocks[row])[0]) != 1
        if len(direct := np.flatnonzero(is_direct)):
            found[direct] = given.evaluate(self._agent, direct)[1]
        rest = np.flatnonzero(~is_direct)
        for first in range(0, len(rest), _VIEWS_AT_ONCE):
            rows = rest[first : first + _VIEWS_AT_ONCE]
            found[rows] = self._by_playing_on([blocks[row] for row in rows], who[rows])
        return found

    def _by_playing_on(self, blocks: Sequence[bytes], observers: Rows) -> Reals:
        game, judges = self._game, observers.repeat(_WORLDS)
        worlds = StateBatch(game, [b for b in blocks for _ in range(_WORLDS)], fast=self._fast)
        if not game.is_foreseeable:
            worlds.sample(judges.tolist(), self._seeds(blocks, observers).ravel().tolist())
        anyone_will_do = (judges == game.players) | (not game.has_secrets)
        rows, values = worlds.going(), np.zeros((len(judges), game.players))
        for draws in _DRAWS:
            can_judge = anyone_will_do[rows] | (worlds.seats[rows] == judges[rows])
            if not len(rows := rows[~can_judge | (worlds.widths[rows] == 1)]):
                break
            worlds.play(self._agent, rows, draws[rows % _WORLDS])
            rows = worlds.going(rows)
        if len(rows := np.flatnonzero((worlds.seats >= 0) & ~worlds.failed)):
            values[rows] = worlds.evaluate(self._agent, rows)[1].clip(-1, 1)
        kept = ~worlds.failed.reshape(-1, _WORLDS, 1)
        by_view = (values + worlds.returns).reshape(len(blocks), _WORLDS, -1)
        return np.asarray((by_view * kept).sum(1) / np.maximum(kept.sum(1), 1))

    def _seeds(self, blocks: Sequence[bytes], observers: Rows) -> Rows:
        """The seeds of each view's worlds. Only a seat has beliefs."""
        seeds = np.tile(np.arange(1, 1 + _PROPOSALS), (len(blocks), 1))
        if self._beliefs and len(rows := np.flatnonzero(observers < self._game.players)):
            views = [blocks[row] for row in rows.tolist()], observers[rows].tolist(), seeds[rows]
            seeds[rows, :_WORLDS] = self._beliefs.resampled(*views, _WORLDS, fast=self._fast)
        return seeds[:, :_WORLDS]
