"""A game in progress, in which sealed choices may come in any order.

The engine asks for sealed choices seat by seat. To ask a later seat early, stand-in moves are made
for those before it: no view can tell them from the real ones.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from kibitz.errors import IllegalMove, RulesError
from kibitz.runtime.entry_points import Sealing
from kibitz.runtime.positions import State
from kibitz.server.refusals import Json


@dataclass(frozen=True, eq=False)
class MadeMove:
    seat: int
    answers: tuple[int, ...]
    before: State
    after: State
    thought: Json | None = None  # a bot's
    settled_at: int = 0  # the change that put it among the moves
    time: float | None = None  # when it was made, in Unix seconds

    @property
    def bot(self) -> str | None:
        """The name of the bot that made it, where the journal says."""
        return self.thought.get("bot") if self.thought else None

    @property
    def timed_out(self) -> bool:
        """Whether a bot made it because the seat's person ran out of time."""
        return bool(self.thought and self.thought.get("timed_out"))

    @cached_property
    def showed(self) -> str | None:
        return self.before.disclosed(self.answers, self.after)


@dataclass(frozen=True, eq=False)
class MoveHistory:
    """A game's moves and states. It is immutable, so a change can be stored before it is seen."""

    opening: State
    moves: tuple[MadeMove, ...] = ()
    sealed: tuple[MadeMove, ...] = ()  # chosen and not yet shown
    changes: int = 0  # so far, undos included
    settled_at: int = 0  # the change that led to `state`
    sealed_at: Mapping[int, int] = field(default_factory=dict)  # each seat's latest since

    @property
    def state(self) -> State:
        return self.moves[-1].after if self.moves else self.opening

    @property
    def states(self) -> list[State]:
        return [self.opening, *(made.after for made in self.moves)]

    def turn(self, seat: int) -> int:
        """The id of a seat's current request. Another seat's sealed choice does not change it."""
        return self.sealed_at.get(seat, self.settled_at)

    @cached_property
    def asked(self) -> Mapping[int, State]:
        """Each seat that may move now, and a state in which it is asked."""
        state = self.state
        if state.seat is None:
            return {}
        return {state.seat: state} if state.sealing == Sealing.OPEN else self.sealed_round[0]

    @cached_property
    def sealed_round(self) -> tuple[dict[int, State], list[MadeMove]]:
        """Who has still to choose; and, if nobody has, the sealed moves in the engine's order."""
        state, left = self.state, list(self.sealed)
        asked: dict[int, State] = {}
        made: list[MadeMove] = []
        while (seat := state.seat) is not None:
            chosen = next((each for each in left if each.seat == seat), None)
            if chosen is None:
                asked.setdefault(seat, state)
            try:
                after = answered(state, chosen.answers) if chosen else _stand_in(state)
            except RulesError:
                if not asked:
                    raise
                break  # it would be for the real choices to fail, not the stand-ins
            if chosen:
                left.remove(chosen)
                made.append(replace(chosen, before=state, after=after, settled_at=self.changes))
            if (state := after).sealing != Sealing.ANSWERED:
                break
        return asked, made

    def after(
        self,
        seat: int,
        answers: Sequence[int],
        after: State,
        thought: Json | None = None,
        time: float | None = None,
    ) -> MoveHistory:
        """The history with one more move, whose answers lead to the state `after`."""
        before, now = self.asked[seat], self.changes + 1
        made = MadeMove(seat, tuple(answers), before, after, thought, now, time)
        if before.sealing == Sealing.OPEN:
            return self._at((*self.moves, made))
        turns = {**self.sealed_at, seat: now}
        waiting = replace(self, sealed=(*self.sealed, made), changes=now, sealed_at=turns)
        return waiting if waiting.asked else self._at((*self.moves, *waiting.sealed_round[1]))

    def back_to(self, move_count: int) -> MoveHistory:
        return self._at(self.moves[:move_count])

    def unsealed(self, seat: int) -> MoveHistory:
        kept, now = tuple(made for made in self.sealed if made.seat != seat), self.changes + 1
        return replace(self, sealed=kept, changes=now, sealed_at={**self.sealed_at, seat: now})

    def _at(self, moves: tuple[MadeMove, ...]) -> MoveHistory:
        now = self.changes + 1
        return MoveHistory(self.opening, moves, changes=now, settled_at=now)


def answered(state: State, answers: Sequence[int]) -> State:
    """The state after these answers, which are a whole move or the start of one."""
    for number, answer in enumerate(answers):
        if number and not state.mid_move:
            raise IllegalMove(f"The move is finished after {number} of these answers.")
        state = state.answer(answer)
    return state


def _stand_in(state: State) -> State:
    while (state := state.answer(state.answers()[0])).mid_move:
        pass
    return state
