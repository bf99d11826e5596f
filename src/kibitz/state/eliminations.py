"""Which players are out of the game."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import Layout


class Eliminations(StateKind):
    def __init__(self, layout: Layout, players: int) -> None:
        self.everyone = (1 << players) - 1
        self.out = layout.core.array("eliminated", ir.Element.holding(0, self.everyone))

    def remaining(self) -> Bits:
        return Bits([self.everyone & ~self.out[0]])

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        add(self.out[0])

    def fields(self, locate: Locate) -> dict[str, Any]:
        return {"eliminated": locate(self.out)}
