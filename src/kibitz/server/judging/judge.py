"""Judging one move: the best other move and what both were worth, and then the luck.

Candidates get a brief look. The best of them then meets the played move in new trials, so that its
value owes nothing to having been picked out.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View
from kibitz.seats.agent import AgentSeat
from kibitz.seats.base import MoveBuilder, mix
from kibitz.server.judging.estimators import MOST_CANDIDATES, Line, Returns, estimator_for
from kibitz.server.refusals import Json
from kibitz.server.whole_moves import finished

_LEAST_LOSS = 0.05  # of the chance of winning, for a mistake; and likewise for luck
_TIE = 0.005
_STANDARD_ERRORS = 3.5  # so that noise seldom passes even once in a long game
_MOST_ROUNDS = 4  # of trials, while a difference is large but not yet sure
_PROPOSED = 5  # first answers that are finished into candidates


@dataclass(frozen=True)
class _Comparison:
    """Two chances of winning, and the standard error of their difference."""

    first: float
    second: float
    error: float

    @property
    def gain(self) -> float:
        return self.second - self.first

    @property
    def is_sure(self) -> bool:
        return abs(self.gain) >= max(_LEAST_LOSS, _STANDARD_ERRORS * self.error)

    @property
    def verdict(self) -> str:
        """On the first, which is the move that was played."""
        if self.gain >= _TIE:
            return "mistake" if self.is_sure else "close"
        return "best" if -self.gain >= max(_TIE, 2 * self.error) else "even"


def _variance_of_mean(sample: Returns) -> float:
    """It is widened for a small sample, about as Student's t is at `_STANDARD_ERRORS`."""
    freedom = max(len(sample) - 1, 1)
    return float(sample.var() / freedom * (1 + (_STANDARD_ERRORS**2 + 1) / (4 * freedom)) ** 2)


def _compare(trials: Callable[[int], tuple[Returns, Returns]]) -> _Comparison | None:
    """Compare two samples, which `trials(round)` adds to. None if every world failed."""
    pooled = [np.zeros(0), np.zeros(0)]
    for number in range(_MOST_ROUNDS):
        chances = [(each[~np.isnan(each)] + 1) / 2 for each in trials(number)]
        first, second = pooled = [np.append(a, b) for a, b in zip(pooled, chances, strict=True)]
        if not (len(first) and len(second)):
            return None
        variance = _variance_of_mean(first) + _variance_of_mean(second)
        if len(first) == len(second):  # trials that share their luck vary less
            variance = min(variance, _variance_of_mean(second - first))
        found = _Comparison(float(first.mean()), float(second.mean()), math.sqrt(variance))
        if found.is_sure or abs(found.gain) < max(_LEAST_LOSS, found.error):
            break
    return found


class Judge:
    """Judges a game's moves. A judgement depends only on the move, its views and its number."""

    def __init__(self, game: Game, agent: AgentSeat | None) -> None:
        self.estimator = estimator_for(game, agent)

    def judge(self, before: State, after: State) -> Json:
        """The judgement of the move between two states, with the keys that the protocol gives."""
        assert before.seat is not None and after.last_move is not None
        view, played = before.view(before.seat), before.read_move(after.last_move).answers
        found = self.decision(view, played)
        is_open = before.game.is_foreseeable or not (after.over or before.disclosed(played, after))
        return found | {"luck": None if is_open else self._luck(view, played, after)}

    def decision(self, view: View, played: Line) -> Json:
        """Judge a choice by what its seat knew."""
        unvalued = dict.fromkeys(("worth", "other", "other_worth", "margin"))
        if view.count_moves(1) <= 1:
            return {"verdict": "forced", **unvalued}
        others, seed, worth = self._others(view, played), view.move_count, self.estimator.worth
        if not others:
            return {"verdict": "unjudged", **unvalued}
        texts, lines = list(others), list(others.values())
        best = 0
        if len(lines) > 1:
            best = int(np.nan_to_num(worth(view, lines, seed, brief=True)).mean(1).argmax())

        def trials(number: int) -> tuple[Returns, Returns]:
            first, second = worth(view, [played, lines[best]], mix(seed, number), brief=False)
            return first, second

        if (found := _compare(trials)) is None:
            return {"verdict": "unjudged", **unvalued}
        values = {"worth": round(found.first, 3), "other_worth": round(found.second, 3)}
        margin = round(2 * found.error, 3)
        return {"verdict": found.verdict, "other": texts[best], **values, "margin": margin}

    def _others(self, view: View, played: Line) -> dict[str, Line]:
        """The moves to set against the played one, by their text."""
        is_few = view.count_moves(MOST_CANDIDATES + 1) <= MOST_CANDIDATES + 1
        lines = view.answers_by_move().values() if is_few else self._proposed(view, played)
        found, seen = dict[str, Line](), set[object]()
        for *start, last in itertools.chain([played], lines):
            (builder := MoveBuilder(view, 0)).answer(*start)
            text, outcome = builder.move.after(last).text, builder.move.outcome(last)
            if seen and not {text, outcome} & seen:
                found[text] = (*start, last)
            seen |= {text, outcome}
            if len(found) == MOST_CANDIDATES:
                break
        return found

    def _proposed(self, view: View, played: Line) -> Iterator[Line]:
        """Good moves that begin otherwise, and then those that part from the played one later."""
        builder, most = MoveBuilder(view, 0), _PROPOSED
        for depth, given in enumerate(played):
            if len(legal := builder.move.legal()) > 1:
                ranked = [each for each in self._ranked(builder, legal) if each != given]
                for answer in ranked[:most]:
                    start = (*played[:depth], answer)
                    yield finished(view, start, lambda: self.estimator.finisher).move.answers
                most = 2
            builder.answer(given)

    def _ranked(self, builder: MoveBuilder, legal: list[int]) -> list[int]:
        """The legal answers to the pending question, the most promising first."""
        (proposer := self.estimator.proposer).reseed(builder.view.move_count)
        decision = proposer.choose(builder.asked())
        weighed = (each.answer for each in decision.considered)
        return list(dict.fromkeys([*weighed, decision.answers[0], *legal]))

    def _luck(self, view: View, played: Line, after: State) -> float | None:
        """How much better things turned out than the mover could expect. None if it is unsure."""
        seat, prospects = view.observer_index, self.estimator.prospects
        seen = after.view(seat)

        def trials(number: int) -> tuple[Returns, Returns]:
            seed = mix(view.move_count, -1 - number)
            real = np.array([seen.returns[seat]]) if seen.over else prospects(seen, (), seed)
            return prospects(view, played, seed), real

        found = _compare(trials)
        return round(found.gain, 3) if found and found.is_sure else None
