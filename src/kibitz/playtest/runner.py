"""The one loop that every kind of seat plays through."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from kibitz.playtest.record import Writer
from kibitz.playtest.resigning import final_returns
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import Seat
from kibitz.seats.outside import OutsideSeat

SEARCH, SHORT_SEARCH = "mcts:1000", "mcts:100"
_SLOW_ANSWER = 1e-5  # seconds


@dataclass(frozen=True)
class Played:
    seat: str
    notes: tuple[str, ...]
    after: State


def default_bot(game: Game) -> str:
    """The game's usual opponent: a strategy amid secrets and dice, and otherwise a search."""
    if game.strategies and not game.is_foreseeable:
        return f"policy:{game.strategies[0]}"
    if not game.can_search:
        return "random"
    return SEARCH if game.entry_points.seconds_an_answer < _SLOW_ANSWER else SHORT_SEARCH


def fill_seats(game: Game, named: Mapping[int, str]) -> list[str]:
    """A spec for every seat. A person takes the first, unless it is named or one sits elsewhere."""
    specs = [named.get(seat, default_bot(game)) for seat in range(game.players)]
    if 0 not in named and "human" not in specs:
        specs[0] = "human"
    return specs


class Runner:
    """Plays a game to its end. After a failure, `state` and the record stand at the last move."""

    def __init__(
        self, state: State, seats: Sequence[Seat], seed: int, writer: Writer | None = None
    ) -> None:
        self.state, self._seats, self._seed, self._writer = state, seats, seed, writer
        self._notes: list[str] = []
        self.resigned: list[int] = []  # only a seat of a two-player game can, so that ends it

    @property
    def over(self) -> bool:
        return self.state.over or bool(self.resigned)

    @property
    def returns(self) -> list[float]:
        return final_returns(self.state, self.resigned)

    def run(self, watch: Callable[[Played], None] | None = None) -> State:
        outside = [(n, s) for n, s in enumerate(self._seats) if isinstance(s, OutsideSeat)]
        for number, seat in outside:
            seat.start_game(self._seats, functools.partial(self._save_note, f"p{number + 1}"))
        while self.state.seat is not None and (played := self._move(self.state.seat)):
            if watch:
                watch(played)
        if self._writer:
            self._writer.end(self.state)
        for number, seat in outside:
            seat.finish(self.state.view(number))
        return self.state

    def _save_note(self, seat: str, note: str) -> None:
        self._notes.append(note)
        if self._writer:
            self._writer.note(self.state.move_count + 1, seat, note)

    def _move(self, number: int) -> Played | None:
        """Let a seat decide, and play its move. There is none if it resigns."""
        seat, name = self._seats[number], f"p{number + 1}"
        self._notes, tries = [], seat.illegal_tries
        decision = seat.decide(self.state, self._seed)
        for note in decision.notes[len(self._notes) :]:
            self._save_note(name, note)
        if decision.resigns:
            self.resigned.append(number)
            if self._writer:
                self._writer.resign(self.state.move_count + 1, number)
            return None
        state = seat.played(self.state, decision)
        if self._writer:
            self._writer.move(state, name, decision.answers, seat.illegal_tries - tries)
        self.state = state
        return Played(name, tuple(self._notes), state)
