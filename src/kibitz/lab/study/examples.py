"""A game that shows a finding, and its record."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.lab.study.trace import Ints
from kibitz.playtest.record import Writer
from kibitz.runtime.game import Game


@dataclass(frozen=True)
class Example:
    seed: int
    bots: Sequence[str]  # by seat
    answers: Ints
    note: str
    after: int = 0  # the moves made before the note

    def record(self, game: Game) -> bytes:
        state, stream = game.start(self.seed), io.BytesIO()
        writer, given = Writer.begin(stream, state, self.seed, self.bots), list[int]()
        is_noted = False
        for step, answer in enumerate(self.answers.tolist()):
            seat = f"p{(state.seat or 0) + 1}"
            if not is_noted and (state.move_count >= self.after or step == len(self.answers) - 1):
                writer.note(state.move_count + 1, seat, self.note)
                is_noted = True
            given.append(answer)
            state = state.answer(answer)
            if not state.mid_move:
                writer.move(state, seat, given, 0)
                given = []
        writer.end(state)
        return stream.getvalue()
