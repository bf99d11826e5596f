"""Choosing by its position from a hidden hand or row that has an order. Nobody looks at it."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.model import Step
from kibitz.lowering import convert
from kibitz.lowering.context import Context
from kibitz.lowering.questions import Offer, rejoin
from kibitz.lowering.values import NONE, Number, Piece, Place, Value


def has_positions(cx: Context, source: Value) -> bool:
    containers = cx.places.containers(source.ids) if isinstance(source, Place) else []
    return bool(containers) and all(each.is_chosen_by_position for each in containers)


class PositionChoice:
    needs_preparing = False

    def __init__(self, cx: Context, step: Step, source: Place) -> None:
        self.cx, self.step, self.name, self.source = cx, step, step["id"].name, source
        containers = cx.places.containers(source.ids)
        if step["amount"]:
            raise step.error(f'"{containers[0].name}" has an order, so choose one at a time')
        self.prompt = step.get("text") or f"Choose from {containers[0].name}"
        self.bounds = convert.contents(cx, source).bounds
        self.size = max(each.positions for each in containers)
        self.never_empty = self.optional = bool(step.get("optional") or step["if_possible"])
        self.labels = [*map(str, range(1, self.size + 1)), *["none"] * self.optional]

    def _at(self, position: Num) -> Piece:
        return Piece(self.cx.store.listed(self.source.n, position), self.bounds, by_position=True)

    def prepare(self, skip: ir.Block) -> None:
        if self.optional:
            ir.jump_if(self.cx.store.length[self.source.n] == 0, skip)

    def offer(self, offer: Offer) -> None:
        cx, found, length = self.cx, ir.var(0), self.cx.store.length[self.source.n]
        fix = 'give it a "limit"'
        cx.fail_if(
            length > self.size, f"there are over {self.size} to choose from; {fix}", self.step.span
        )
        with ir.count(length) as position, cx.naming({"it": self._at(position)}):
            passes = ir.var(1)
            for condition in filter(None, (self.step.get("what"), self.step["where"])):
                passes.set(passes & cx.truth(condition))
            offer(position, passes)
            found.set(found | passes)
        if self.optional:
            offer(self.size, 1 if self.step.get("optional") else found == 0)

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        cx, piece = self.cx, ir.var(-1)
        with ir.when(option < self.size):
            piece.set(self._at(option).n)
            cx.mentions.position(self.step["id"], Number(option + 1, 1, self.size), self.source.n)
        with ir.otherwise():
            cx.mentions.chosen(self.step["id"], NONE)
        rejoin(skipped, lambda: piece.set(-1))
        cx.bind(
            self.step["id"], Piece(piece, self.bounds, by_position=True, optional=self.optional)
        )
