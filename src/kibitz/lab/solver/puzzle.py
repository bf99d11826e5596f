"""What a search is asked: whose line, from where, against whom, and by what measure."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kibitz.runtime.game import Game
from kibitz.runtime.positions import State

Line = tuple[int, ...]  # answers, whoever gave them


@dataclass(frozen=True)
class Puzzle:
    """A seat that is neither an ally nor stated is perfect: it does the worst it can to `seat`."""

    seat: int
    seed: int = 0
    by_score: bool = False
    stated: Mapping[int, str] = field(default_factory=dict)  # specs by seat
    allies: frozenset[int] = frozenset()
    position: str | None = None
    played: Line = ()  # before the search begins

    def start(self, game: Game) -> State:
        return after(game.start(self.seed, position=self.position), self.played)

    def is_ours(self, seat: int | None) -> bool:
        return seat == self.seat or seat in self.allies

    def perfect(self, game: Game) -> list[int]:
        return [n for n in range(game.players) if not self.is_ours(n) and n not in self.stated]

    def sign(self, game: Game) -> int:
        """The search wants high values, so a score that should be low is turned over."""
        return -1 if self.by_score and game.has_rules and game.rules.scoring.wins == "lowest" else 1

    def value(self, end: State) -> float:
        return self.sign(end.game) * (end.scores if self.by_score else end.returns)[self.seat]

    def limits(self, game: Game) -> tuple[float, float]:
        """A declared range does not bind a score, since a game may be cut off outside it."""
        return (-math.inf, math.inf) if self.by_score else (-1.0, 1.0)


def after(state: State, answers: Sequence[int]) -> State:
    for answer in answers:
        state = state.answer(answer)
    return state
