"""What a `for` step goes through: its items as they were at the start, whatever its body does."""

from __future__ import annotations

from kibitz import ir
from kibitz.language.fixes import Fix
from kibitz.language.syntax import Expr
from kibitz.lowering import joins, loops, saved_values, sequences
from kibitz.lowering.context import Context
from kibitz.lowering.loops import Visit
from kibitz.lowering.values import (
    NONE,
    Column,
    Group,
    Mutable,
    Number,
    Piece,
    Pieces,
    Place,
    Stream,
    Thing,
    Truth,
    Value,
)

MAX_SAVED = 64  # items that are worked out before the first round


class LoopItems:
    """A loop's items. Most are fixed and found as they are reached; the rest are saved first."""

    def __init__(self, cx: Context, value: Value, where: Expr) -> None:
        self.cx, self.where = cx, where
        self.registers: list[ir.Local] = []  # of the items that are saved
        start = loops.hole(NONE, 1)
        self.visits = sequences.as_at_first(cx, value, where)
        items = [visit.value for visit in self.visits]
        for visit in self.visits:
            cx.note_order(visit.subject)
        are_places = all(isinstance(item, Place) for item in items)  # which stay containers
        self._read = set() if are_places else _changeable_names(cx, value)
        self._most, self._since = sum(visit.most for visit in self.visits), len(cx.changed)
        alike = len({type(item) for item in items}) == 1
        if self._read and alike and isinstance(items[0], Number | Truth | Thing | Group):
            if 0 < self._most <= MAX_SAVED:
                self.visits = [self._saved(items, start)]

    def check_body(self) -> None:
        """Refuse a body that changes items that were not saved. Call it once that is lowered."""
        changed = sorted(self._read.intersection(self.cx.changed[self._since :]))
        if changed and self.registers:
            self.cx.fixes.add(Fix.LOOP_ITEMS)
        elif changed and self._most > 1 and not self.cx.is_first_pass:
            message = f"this loop changes {changed[0]}, which its items are worked out from"
            raise self.where.error(f"{message}; go through the pieces or players themselves")

    def _saved(self, items: list[Value], start: Visit) -> Visit:
        current, *slots = (joins.merged(items, self.where) for _ in range(self._most + 1))
        with start.body():
            count = ir.var(0)
            for slot in (current, *slots):
                if isinstance(slot, Piece):
                    self.cx.saved.piece(slot)
                elif isinstance(slot, Pieces):
                    self.cx.saved.set(slot.bits, slot.bounds)
                joins.assign(slot, NONE)
                self.registers += saved_values.registers(slot)
        for visit in self.visits:
            with visit.body() as item:
                with ir.switch(count) as cases:
                    for position, slot in enumerate(slots):
                        with cases.case(position):
                            joins.assign(slot, item)
                count.add(1)
        with ir.count(count) as index:
            with ir.switch(index) as cases:
                for position, slot in enumerate(slots):
                    with cases.case(position):
                        joins.assign(current, slot)
            found = loops.hole(current, self._most)
        return found


def _changeable_names(cx: Context, value: Value) -> set[str]:
    """The variables, states and containers that each item is worked out from."""
    names: set[str] = set()
    if isinstance(value, Column):
        names = {value.attribute.name}
    elif isinstance(value, Stream):
        names = cx.rules.names_behind(value.generator.element)
    if not names.isdisjoint(("piece", "pieces", "top", "count")):
        names.update(name for name, b in cx.rules.boards.items() if b.stacks or "piece" in names)
    locals_ = (name for name, each in cx.scope.items() if isinstance(each, Mutable))
    names |= {cx.rules.goods[good].name for good in names & cx.rules.goods.keys()}
    return names & {*cx.rules.variables, *cx.piece_states.declared, *cx.rules.containers, *locals_}
