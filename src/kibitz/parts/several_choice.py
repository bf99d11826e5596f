"""Choosing several goods, players or cells. They are picked in order, so a set has one spelling."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from kibitz import ir
from kibitz.ir import Bits, Local, Num
from kibitz.language.model import Step
from kibitz.lowering import (
    bundles,
    filters,
    joins,
    loops,
    registry,
)
from kibitz.lowering.context import Context
from kibitz.lowering.questions import CellLabel, Offer, rejoin
from kibitz.lowering.values import (
    NONE,
    Bundle,
    Cells,
    Group,
    Number,
    Players,
    Scalar,
    Value,
    Word,
)


class SeveralChoice(ABC):
    needs_preparing = never_empty = False

    def __init__(self, cx: Context, step: Step, labels: Sequence[str]) -> None:
        self.cx, self.step, self.name, self.size = cx, step, step["id"].name, len(labels)
        self.prompt = step.get("text") or f"Choose from {step['from'][0].text}"
        fewest, most = step["amount"]
        self.fewest = cx.whole(fewest).n if fewest else 0
        self.most = cx.whole(most) if most else Number.of(bundles.UNLIMITED)
        self.is_optional = bool(
            not fewest or cx.whole(fewest).low <= 0 or step.get("optional") or step["if_possible"]
        )
        self.labels = [*labels, *["none"] * self.is_optional]

    @abstractmethod
    def blank(self) -> Value:
        """Fresh variables for what has been picked, with nothing in them."""

    @abstractmethod
    def count(self, picked: Value) -> Num: ...

    @abstractmethod
    def offer_options(self, offer: Offer, picked: Value, last: Num) -> None:
        """Those that can come next and still leave enough to pick. `last` is -1 at first."""

    @abstractmethod
    def left(self, picked: Value, last: Num) -> Num:
        """How many more could be picked."""

    @abstractmethod
    def add(self, picked: Value, option: Num) -> Scalar:
        """Gives the thing that the option stands for."""

    def result(self, picked: Value) -> Value:
        return joins.copied(picked)

    def least(self) -> Num:
        if not self.step["if_possible"]:
            return self.fewest
        return ir.minimum(self.fewest, self.left(self.blank(), -1))

    def prepare(self, skip: ir.Block) -> None:
        if self.is_optional:
            with self.cx.secrecy.watching() as secrets:
                is_empty = (self._rebuilt().left(self.blank(), -1) == 0) | (self.most.n <= 0)
            if not secrets:
                ir.jump_if(is_empty & (1 if self.step.get("optional") else self.least() <= 0), skip)

    def offer(self, offer: Offer) -> None:
        with ir.when(self.most.n >= ir.maximum(self.least(), 1)):
            self.offer_options(offer, self.blank(), -1)
        if self.is_optional:
            offer(self.size, 1 if self.step.get("optional") else self.least() <= 0)

    def _rebuilt(self) -> SeveralChoice:
        choice = registry.CHOICES[self.step.part](self.cx, self.step)
        assert isinstance(choice, SeveralChoice)
        return choice

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        cx, picked, last, done = self.cx, self.blank(), ir.var(option), ir.Block()
        if self.is_optional:
            with ir.when(option == self.size):
                cx.mentions.chosen(self.step["id"], NONE)
                ir.jump(done)
        self.pick(picked, option, done, begins="set")
        if self.most.high > 1:
            self._pick_the_rest(picked, last, done)
        ir.land(done)
        rejoin(skipped, lambda: joins.assign(picked, self.blank()))
        cx.bind(self.step["id"], self.result(picked))

    def pick(self, picked: Value, option: Num, done: ir.Block, *, begins: str = "") -> None:
        self.cx.mentions.chosen(self.step["id"], self.add(picked, option), begins=begins)
        ir.jump_if((self.count(picked) >= self.most.n) | (self.left(picked, option) == 0), done)

    def _pick_the_rest(self, picked: Value, last: Local, done: ir.Block) -> None:
        cx, labels = self.cx, [*self.labels[: self.size], "done"]
        question = cx.questions.new(f"more {self.name}", self.step.span)
        question.prompt, question.never_empty = self.prompt, cx.fast
        question.names[self.name] = picked
        first = cx.questions.range(question.name, labels, self.step.span)
        offer = cx.questions.offering(question, first, len(labels))

        def write() -> None:
            choice = self._rebuilt()
            choice.offer_options(offer, picked, last)
            offer(self.size, choice.count(picked) >= choice.least())

        cx.questions.write_offers(question, write)
        with ir.loop():
            option = cx.questions.pause(question, self.step) - first
            ir.jump_if(option == self.size, done)
            last.set(option)
            self._rebuilt().pick(picked, option, done)


class GoodsChoice(SeveralChoice):
    def __init__(self, cx: Context, step: Step, source: Bundle) -> None:
        pairs = zip(cx.rules.goods, source.counts, strict=True)
        self.goods = {good: count for good, count in pairs if count.high > 0}
        super().__init__(cx, step, list(self.goods))
        self.is_alike, self.available = step.get("likeness") == "alike", list[Num]()
        for good, count in self.goods.items():
            most = ir.minimum(count.n, 1) if step.get("likeness") == "different" else count.n
            with cx.naming({"it": cx.words.constant(good)}):
                passes = cx.truth(step["where"]) if step["where"] else 1
            self.available.append(ir.select(passes, most, 0))

    def blank(self) -> Bundle:
        most = 1 if self.step.get("likeness") == "different" else self.most.high
        highs = (
            min(self.goods[good].high, most) if good in self.goods else 0
            for good in self.cx.rules.goods
        )
        return Bundle(
            tuple(Number(ir.var(0), 0, high) if high > 0 else bundles.EMPTY for high in highs)
        )

    def _counts(self, picked: Value) -> list[Num]:
        assert isinstance(picked, Bundle)
        pairs = zip(self.cx.rules.goods, picked.counts, strict=True)
        return [count.n for good, count in pairs if good in self.goods]

    def count(self, picked: Value) -> Num:
        return ir.total(self._counts(picked))

    def _spare(self, picked: Value, last: Num) -> list[Num]:
        """Of each good that may still come."""
        found = []
        for option, (most, had) in enumerate(
            zip(self.available, self._counts(picked), strict=True)
        ):
            is_open = (last < 0) | (last == option) if self.is_alike else last <= option
            found.append(ir.select(is_open, most - had, 0))
        return found

    def left(self, picked: Value, last: Num) -> Num:
        spare = self._spare(picked, last)
        return functools.reduce(ir.maximum, [0, *spare]) if self.is_alike else ir.total(spare)

    def offer_options(self, offer: Offer, picked: Value, last: Num) -> None:
        spare, needed = self._spare(picked, last), self.least() - self.count(picked)
        for option, own in enumerate(spare):
            offer(
                option, (own > 0) & ((own if self.is_alike else ir.total(spare[option:])) >= needed)
            )

    def add(self, picked: Value, option: Num) -> Word:
        for position, count in enumerate(self._counts(picked)):
            if isinstance(count, Local):
                count.add(option == position)
        words = self.cx.words.several(self.goods)
        return Word(ir.Table(words)[option], words)


class MembersChoice(SeveralChoice):
    """Of cells, or of players, who are counted from the one who chooses."""

    def __init__(self, cx: Context, step: Step, source: Cells | Players) -> None:
        is_cells, self.source = isinstance(source, Cells), source
        seats = ["me", *(f"me+{n}" for n in range(1, cx.players))]
        super().__init__(
            cx, step, CellLabel.each_of(source.board.shape) if isinstance(source, Cells) else seats
        )
        bits = (filters.keep(cx, source, "it", step["where"]) if step["where"] else source).bits
        self._first = 0 if is_cells else cx.acting(step).n
        self.pool = bits if is_cells else self._turned(bits, cx.players - self._first)

    def _turned(self, seats: Bits, by: Num) -> Bits:
        word, players = seats.word(0), self.cx.players
        return Bits([(word << by | word >> (players - by)) & (1 << players) - 1])

    def blank(self) -> Group:
        return replace(self.source, bits=Bits.variable((1 << self.size) - 1))

    def count(self, picked: Value) -> Num:
        assert isinstance(picked, Group)
        return picked.bits.count()

    def left(self, picked: Value, last: Num) -> Num:
        return self.pool.starting_at(last + 1).count()

    def offer_options(self, offer: Offer, picked: Value, last: Num) -> None:
        later, needed = self.pool.starting_at(last + 1), self.least() - self.count(picked)
        rest = ir.var(later.count())
        with later.each() as option:
            offer(option, rest >= needed)
            rest.add(-1)

    def add(self, picked: Value, option: Num) -> Scalar:
        assert isinstance(picked, Group)
        n = option if isinstance(picked, Cells) else (option + self._first) % self.cx.players
        picked.bits.set(picked.bits | Bits.single(n, (1 << self.size) - 1))
        member = loops.member(picked, n)
        assert isinstance(member, Scalar)
        return member
