"""Sealed choices. Their answers are kept, so that a sample can take back and redo the rivals'."""

from __future__ import annotations

from typing import Any

from kibitz import ir
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import KNOWING, Layout

MAX_SEALED = 256

OPEN, BEGUN, ANSWERED = range(3)


class SealedChoices(StateKind):
    def __init__(self, layout: Layout) -> None:
        tail = layout.tail
        self.stage = tail.array("sealing", ir.U8)
        self.count = tail.array("sealed_count", ir.I16)
        self.seats = tail.array("sealed_seats", ir.U8, MAX_SEALED)
        self.answers = tail.array("sealed_answers", ir.U16, MAX_SEALED)
        self.moves = tail.array("moves_before_sealing", ir.I32)
        self.opening: ir.Array | None = None  # the frame as the first seat was asked

    def begin(self) -> None:
        with ir.when(ir.flag(KNOWING)):
            self.stage[0] = BEGUN

    def end(self) -> None:
        with ir.when(ir.flag(KNOWING)):
            self.clear(OPEN)

    def clear(self, stage: int) -> None:
        self.stage[0], self.count[0], self.moves[0] = stage, 0, 0
        self.seats.clear()
        self.answers.clear()

    def fields(self, locate: Locate) -> dict[str, Any]:
        return {"sealing": locate(self.stage)}
