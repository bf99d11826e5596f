"""A game that shows a finding, and its record."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.lab.playing import as_moves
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
        writer = Writer.begin(stream, state, self.seed, self.bots)
        moves = list(as_moves(state, self.answers.tolist()))
        for number, move in enumerate(moves):
            if number == min(self.after, len(moves) - 1):
                writer.note(number + 1, move.seat_name, self.note)
            writer.move(state := move.after, move.seat_name, move.answers, 0)
        writer.end(state)
        return stream.getvalue()
