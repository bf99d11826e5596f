"""One numbered deal, played move by move just as `kibitz play` would play it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kibitz.runtime.positions import State
from kibitz.seats.base import Seat, mix


class PlayedMove(NamedTuple):
    before: State
    answers: tuple[int, ...]
    after: State

    @property
    def seat_name(self) -> str:
        return f"p{(self.before.seat or 0) + 1}"


def deal_seed(seed: int, deal: int) -> int:
    """The seed of a numbered deal. It has 53 bits, which any JSON reader keeps."""
    return mix(mix(seed) + deal) >> 10


def moves(state: State, seats: Sequence[Seat], seed: int) -> Iterator[PlayedMove]:
    """Play to the end of the game. Each move depends only on the seed, its number and the view."""
    while state.seat is not None:
        before, seat = state, seats[state.seat]
        decision = seat.decide(state, seed)
        state = seat.played(state, decision)
        yield PlayedMove(before, decision.answers, state)


def as_moves(state: State, line: Iterable[int]) -> Iterator[PlayedMove]:
    """Give these answers in turn, and yield each whole move that they make."""
    before, answers = state, list[int]()
    for answer in line:
        state = state.answer(answer)
        answers.append(answer)
        if not state.mid_move:
            yield PlayedMove(before, tuple(answers), state)
            before, answers = state, []
