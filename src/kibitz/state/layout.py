"""A state is one flat block in three regions, and every routine is handed the way to them.

The core is what a move can change before it is settled, so it is all that look-ahead copies.
The frame is where the flow is paused. The tail is everything else.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz import ir
from kibitz.ir import Num

CORE, TAIL, FRAME, LOG = ir.pointer(), ir.pointer(), ir.pointer(), ir.pointer()

KNOWING = "knowing"  # the flag of code that keeps knowledge and a log; playouts run without it
TRACING = "tracing"

MAX_STATE_BYTES = 1 << 17


@dataclass
class Region:
    base: ir.Local
    size: int = 0

    def array(self, name: str, element: ir.Element, length: int = 1) -> ir.Array:
        start = self.size + -self.size % element.bytes
        self.size = start + element.bytes * length
        return ir.Array(name, self.base, start, element, length)

    @property
    def bytes(self) -> int:
        return self.size + -self.size % 8


class Layout:
    def __init__(self, players: int) -> None:
        self.core, self.tail, self.frame = Region(CORE), Region(TAIL), Region(FRAME)
        self.question = self.frame.array("question", ir.I32)
        self.asked = self.frame.array("asked", ir.I32)  # -1 once the game is over
        self.returns = self.tail.array("returns", ir.I64, players)
        self.moves = self.tail.array("moves", ir.I32)
        self.unsettled = self.tail.array("unsettled", ir.I16)  # answers into the current move
        self.opener = self.tail.array("opener", ir.U8)  # whose turn a stated position says it is
        self.cut_off = self.tail.array("cut_off", ir.U8)

    @property
    def bytes(self) -> int:
        return self.core.bytes + self.frame.bytes + self.tail.bytes

    def origin(self, base: ir.Local) -> int:
        if base is CORE:
            return 0
        return self.core.bytes + (self.frame.bytes if base is TAIL else 0)

    def point_at(self, state: ir.Local) -> None:
        for base in (CORE, FRAME, TAIL):
            base.set(ir.offset(state, self.origin(base)))


def routine(method: Callable[..., Num | None]) -> Callable[..., Num]:
    """Make a method into one function of the program, built at its first call."""

    @functools.wraps(method)
    def call(owner: Any, *arguments: Num) -> Num:
        built = owner.__dict__.setdefault("_routines", {})
        if method not in built:
            are_pointers = (isinstance(each, ir.Local) and each.is_pointer for each in arguments)
            parameters = [ir.pointer() if each else ir.parameter() for each in are_pointers]
            with ir.function(method.__name__, CORE, TAIL, LOG, *parameters) as built[method]:
                result = method(owner, *parameters)
                ir.return_(0 if result is None else result)
        return ir.call(built[method], CORE, TAIL, LOG, *arguments)

    return call


def words_for(members: int) -> int:
    return (members + 63) // 64
