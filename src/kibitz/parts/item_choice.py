"""Choosing one thing that is not a piece: a cell, lane, player, number, word or container."""

from __future__ import annotations

from dataclasses import replace

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.model import Step
from kibitz.lowering import convert, families, filters, joins, loops, sequences
from kibitz.lowering.context import Context
from kibitz.lowering.questions import CellLabel, Offer, rejoin
from kibitz.lowering.values import (
    NONE,
    Bundle,
    Cell,
    Cells,
    Group,
    Lanes,
    Number,
    Place,
    Player,
    Players,
    Range,
    Scalar,
    Thing,
    Truth,
    Value,
    Word,
)

MAX_OPTIONS = 1024


class ItemChoice:
    needs_preparing = False

    def __init__(self, cx: Context, step: Step, source: Value) -> None:
        self.cx, self.step, self.source, self.where = cx, step, source, step["from"][0]
        self.name = step["id"].name
        self.prompt = step.get("text") or f"Choose {self.name.replace('_', ' ')}"
        self.group = convert.as_group(cx, source, self.where)
        items = [] if self.group else sequences.sorts(cx, source, self.where)
        if items and all(isinstance(item, Cell | Cells | Player | Players) for item in items):
            self.group = sequences.gather(cx, source, self.where)
        self.numbers: list[int] = []  # of each option's value, where there is no group
        self.labels = self._of_group(self.group) if self.group else self._of_items(items)
        self.size = len(self.labels)
        self.optional = bool(step.get("optional") or step["if_possible"])
        self.labels += ["none"] * self.optional
        fixed = all(isinstance(item, Scalar) and isinstance(item.n, int) for item in items)
        fixed &= not (isinstance(source, Bundle) or families.is_groups(source))
        self.never_empty = self.optional or (bool(items) and fixed and not step["where"])

    def _of_group(self, group: Group) -> list[str]:
        self.model = loops.member(group, 0)
        if isinstance(group, Players):
            return ["me", *(f"me+{n}" for n in range(1, self.cx.players))]
        assert isinstance(group, Cells | Lanes)
        board = group.board.shape
        if isinstance(group, Lanes):
            return [str(n + 1) for n in range(len(board.lanes(group.which)))]
        return CellLabel.each_of(board)

    def _of_items(self, items: list[Value]) -> list[str]:
        cx = self.cx
        self.coerce = joins.coercion(cx, items, self.where)
        with ir.building(ir.Block()):
            items = [self.coerce(item) for item in items]
        self.model = model = joins.merged(items, self.where)
        if isinstance(model, Number) and not model.decimal:
            if model.high - model.low >= MAX_OPTIONS:
                fix = 'give the variables in it a "min" and a "max"'
                span = f"anything from {model.low:,} to {model.high:,}"
                raise self.where.error(f"this could be {span}, which is too many options; {fix}")
            self.numbers = list(range(model.low, model.high + 1))
            return list(map(str, self.numbers))
        if isinstance(model, Word):
            self.numbers = list(model.options)
            return [cx.words.texts[option] for option in self.numbers]
        if isinstance(model, Place):
            self.numbers = list(model.ids)
            return [
                cx.questions.label(cx.places.spots[n].meaning(cx.rules.board)) for n in self.numbers
            ]
        if isinstance(model, Truth):
            self.numbers = [1, 0]
            return ["true", "false"]
        if isinstance(model, Number):
            raise self.where.error("only whole numbers can be chosen")
        raise convert.mismatch(model, "something that can be chosen", self.where)

    def prepare(self, skip: ir.Block) -> None:
        if self.step["if_possible"]:
            with self.cx.secrecy.watching() as secrets:
                found = self._each(None)
            if not secrets:
                ir.jump_if(found == 0, skip)

    def offer(self, offer: Offer) -> None:
        found = self._each(offer)
        if self.optional:
            offer(self.size, 1 if self.step.get("optional") else found == 0)

    def _each(self, offer: Offer | None) -> Num:
        """Offer each option if there is an `offer`, and return whether there are any."""
        cx, condition = self.cx, self.step["where"]
        if self.group:
            group = filters.keep(cx, self.group, "it", condition) if condition else self.group
            if offer and isinstance(group, Players):
                for offset in range(cx.players):
                    offer(offset, group.bits.has(self._seat(offset)))
            elif offer:
                offer.members(group.bits, self.size)
            return group.bits.any()
        low, found = min(self.numbers, default=0), ir.var(0)
        index = {number: position for position, number in enumerate(self.numbers)}
        options = ir.Table(index.get(n, 0) for n in range(low, max(self.numbers, default=0) + 1))
        every = (1 << self.size) - 1
        seen = None if isinstance(self.source, Range) else Bits.variable(every)
        for visit in sequences.visits(cx, self.source, self.where):
            with visit.body() as item:
                item = self.coerce(convert.single(cx, item, self.where))
                assert isinstance(item, Scalar)
                with (
                    ir.when(item.n >= 0 if isinstance(item, Thing) else 1),
                    cx.naming({"it": item}),
                ):
                    option = options[item.n - low]
                    present = cx.truth(condition) if condition else 1
                    if seen is not None:
                        present = present & (seen.has(option) == 0)
                        seen.set(seen | Bits.single(option, every).only_if(present))
                    found.set(found | present)
                    if offer:
                        offer(option, present)
        return found

    def _seat(self, offset: Num) -> Num:
        return (self.cx.acting(self.step).n + offset) % self.cx.players

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        cx, model = self.cx, self.model
        assert isinstance(model, Scalar)
        nothing = -1 if isinstance(model, Thing) else 0
        if self.group:
            n = self._seat(option) if isinstance(model, Player) else option
        else:
            n = ir.Table([*self.numbers, nothing])[option]
        chosen = ir.var(ir.select(option == self.size, nothing, n) if self.optional else n)
        if self.where.text == "others":
            cx.claims.other_seats(chosen, cx.acting(self.step).n)
        value = replace(model, n=chosen)
        if isinstance(value, Thing):
            value = replace(value, optional=self.optional)
        elif isinstance(value, Number) and self.optional:
            value = Number(chosen, min(value.low, 0), max(value.high, 0))
        with ir.when(option == self.size if self.optional else 0):
            cx.mentions.chosen(self.step["id"], NONE)
        with ir.otherwise():
            cx.mentions.chosen(self.step["id"], value)
        rejoin(skipped, lambda: chosen.set(nothing))
        self.keep(value)

    def keep(self, chosen: Scalar) -> None:
        self.cx.bind(self.step["id"], chosen)


class SecretChoice(ItemChoice):
    """A choice whose answer only the chooser sees."""

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        was_private, self.cx.is_private = self.cx.is_private, True
        try:
            super().take(option, skipped)
        finally:
            self.cx.is_private = was_private

    def keep(self, chosen: Scalar) -> None:
        stored = self.numbers or range(self.size)
        if self.optional:
            stored = [*stored, -1 if isinstance(chosen, Thing) else 0]
        self.cx.secret_variables.chosen(self.step, chosen, (min(stored), max(stored)))
