"""Which lines of the rules a move ran."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.errors import Problem, Span, span_json
from kibitz.runtime import what_if
from kibitz.runtime.events import Overflowed, StepRan
from kibitz.runtime.game import Game
from kibitz.seats.uniform import RandomSeat


@dataclass(frozen=True)
class MoveTrace:
    number: int
    seat: str
    move: str
    steps: tuple[Span, ...]
    complete: bool  # false where the move ran more steps than can be kept
    failure: Problem | None

    def to_json(self) -> dict[str, object]:
        steps = [{**span_json(span), "text": span.text.strip()} for span in self.steps]
        return {**vars(self), "steps": steps, "failure": self.failure and str(self.failure)}


def trace(game: Game, seed: int, script: Sequence[str]) -> MoveTrace:
    """Plays the moves, and traces the last; with none, a first move at random."""
    state = game.start(seed)
    if not script and state.seat is not None:
        script = [RandomSeat("random", game, seed).choose(state.view(state.seat)).move]
    *opening, last = list(script) or [""]
    for move in opening:
        state = state.play(move)
    if not state.answers():
        state.play(last)  # which says that the game is over
    text, answers = state.read_move(last)
    ran = what_if.traced(state, answers)
    steps = tuple(event.span for event in ran.events if isinstance(event, StepRan))
    complete = not any(isinstance(event, Overflowed) for event in ran.events)
    return MoveTrace(
        state.move_count + 1, f"p{(state.seat or 0) + 1}", text, steps, complete, ran.failure
    )
