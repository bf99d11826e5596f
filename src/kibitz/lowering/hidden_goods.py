"""Hidden holdings. Their goods are pieces in a hand, so samples and views need nothing new."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.model import Holding
from kibitz.language.syntax import Expr
from kibitz.lowering import convert, indexing, moving
from kibitz.lowering.values import Bundle, Number, Place, Value
from kibitz.state.layout import KNOWING, routine
from kibitz.state.places import BOX, Transfer

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_TOO_MANY, _NONE_LEFT = 1, 2


class HiddenGoods:
    """One hidden holding. Its pieces that nobody has lie in the box, for all to see."""

    def __init__(self, cx: Context, holding: Holding) -> None:
        self.cx, self.holding = cx, holding
        self.container = cx.rules.containers[holding.hand]
        self.ids = tuple(cx.places.of(self.container))
        self.masks = [cx.catalog.by_name[good].mask for good in holding.goods]
        self.possible, self._of_good = sum(self.masks), ir.BitsTable(self.masks)
        cx.transfers[Transfer(self.possible, frozenset({BOX}), self.ids)] = None

    def place(self, seat: Num) -> Place:
        return Place(self.ids[0] + seat, self.ids, seat)

    def split(self, instance: Num) -> tuple[Num, Num]:
        """The seat, and the good's position in the holding."""
        return instance // len(self.masks), instance % len(self.masks)

    def _pieces(self, place: Num, good: Num) -> Bits:
        return self._of_good.within(good, self.cx.store.contents(place, self.possible))

    def look(self, seat: Num) -> None:
        """Note that the rules read what a player has."""
        self.cx.secrecy.notice(convert.contents(self.cx, self.place(seat)).bounds, self.cx.latest)

    def read(self, seat: Num, good: Num) -> Number:
        """How many a player has, which is not yet a look at them."""
        held = convert.contents(self.cx, self.place(seat)).bits
        return Number(self._of_good.within(good, held).count(), 0, self.holding.high)

    def counted(self, seat: Num, good: Num) -> Number:
        if (assumption := self.cx.assumption) and isinstance(good, int):
            return assumption.how_many(self.place(seat), self.masks[good])
        self.look(seat)
        return self.read(seat, good)

    def write(self, seat: Num, good: Num, count: Num, *, is_move: bool = True) -> None:
        """Everyone sees which goods come or go."""
        more = count - self._pieces(self.ids[0] + seat, good).count()
        self._lacks_copies(more > self._pieces(BOX, good).count())
        with self._changing(more, is_move=is_move):
            self._adjust(self.ids[0] + seat, good, more)

    def add(self, seat: Num, good: str, count: Num, where: Expr) -> None:
        """Like `write` of so many more, but with little code, since a step has it for each good."""
        holding = self.holding
        with self._changing(count):
            outcome = self._add(self.ids[0] + seat, holding.goods.index(good), count)
            message = f"{holding.name} would go above its max, {holding.high:,}"
            self.cx.fail_if(outcome == _TOO_MANY, message, where.span)
            self._lacks_copies(outcome == _NONE_LEFT)

    def take(self, seat: Num, good: str, count: Num) -> None:
        """Likewise for so many fewer, which the player has."""
        with self._changing(count):
            self._adjust(self.ids[0] + seat, self.holding.goods.index(good), -count)

    def _lacks_copies(self, condition: Num) -> None:
        holding = self.holding
        message = f'"{holding.name}" has only {holding.copies} of each good; raise its "copies"'
        self.cx.fail_if(condition, message, holding.span)

    @contextmanager
    def _changing(self, by: Num, *, is_move: bool = True) -> Iterator[None]:
        cx = self.cx
        cx.secrecy.hide(self.container)
        cx.changed += [self.holding.name, self.container.name]
        with ir.when(by):
            if is_move:
                cx.change()
            yield

    @routine
    def _add(self, place: Num, good: Num, count: Num) -> None:
        ir.return_if(self._pieces(place, good).count() + count > self.holding.high, _TOO_MANY)
        ir.return_if(count > self._pieces(BOX, good).count(), _NONE_LEFT)
        self._adjust(place, good, count)

    @routine
    def _adjust(self, place: Num, good: Num, more: Num) -> None:
        cx, mover = self.cx, self.cx.shared(moving.Mover)
        with ir.when(ir.flag(KNOWING) if cx.fast else 1):
            with ir.count(more):
                mover.carry(self._pieces(BOX, good).lowest(), BOX, place, -1)
            with ir.count(-more):
                cx.knowledge.lose_track(place)
                cx.knowledge.show(piece := self._pieces(place, good).lowest(), cx.places.everyone)
                mover.carry(piece, place, BOX, -1)
        with ir.otherwise():
            source, to = ir.select(more > 0, BOX, place), ir.select(more > 0, place, BOX)
            with ir.count(ir.maximum(more, -more)):
                piece = self._pieces(source, good).lowest()
                cx.store.move_loose(piece, source, to)
                cx.arrivals.note(piece, source, to)

    def has_at_least(self, seat: Num, bundle: Bundle) -> None:
        """Everyone has learned that a player has these goods."""
        cx, place = self.cx, self.ids[0] + seat
        counts = dict(zip(cx.rules.goods, bundle.counts, strict=True))
        with ir.when(ir.flag(KNOWING)):
            cx.knowledge.lose_track(place)
            for position, good in enumerate(self.holding.goods):
                rest = Bits.variable(self.masks[position], self._pieces(place, position))
                with ir.count(ir.minimum(counts[good].n, rest.count()) if counts[good].high else 0):
                    cx.knowledge.show(rest.lowest(), cx.places.everyone)
                    rest.set(rest.without_lowest())

    def has_none(self, seat: Num, good: str) -> None:
        """Everyone has learned that a player has none of a good."""
        cx, place, mask = self.cx, self.ids[0] + seat, self.cx.catalog.by_name[good].mask
        with ir.when(ir.flag(KNOWING)):
            with Bits.of(mask).each() as piece:
                cx.knowledge.rule_out(place, piece)
            if facts := cx.knowledge.facts:
                weights = ir.Table((group.mask == mask for group in facts.store.groups), ir.U8)
                facts.outcomes.rule_out(place, weights.address())

    def take_at_random(self, source: Num, taker: Num, where: Expr) -> None:
        """Move one good from one player to another. Only they see which."""
        cx, hand, to = self.cx, self.place(source), self.place(taker)
        moving.allow(cx, convert.contents(cx, hand).bounds, None, to, where.span, blind=True)
        cx.deductions.are_needed = True  # guesses alone would soon let anyone have anything
        with ir.when(cx.store.contents(hand.n, self.possible).any() & (source != taker)):
            cx.stop()
            piece = moving.draw_blind(cx, hand, self.container)
            cx.change()
            moving.carry(cx, piece, hand.n, to)


def hand_of(cx: Context, expr: Expr) -> tuple[HiddenGoods, Num] | None:
    """The hidden holding that an expression names as a whole, and whose it is."""
    root = expr.subject if isinstance(expr, syntax.Index) else expr
    goods = cx.hidden_goods.get(cx.rules.variables.get(getattr(root, "name", "")))
    family = goods and indexing.reference(cx, expr)
    if not (goods and family) or family.indexes[0] is None or family.indexes[1] is not None:
        return None
    return goods, family.indexes[0]


def as_named(cx: Context, expr: Expr) -> Value:
    """The value to give a name. A hidden good is counted now, since it keeps no amount."""
    is_good = expr.text in cx.hidden_good_names and expr.text not in cx.scope
    return cx.number(expr) if is_good else cx.value(expr)


def tell_if_chosen(cx: Context, source: Expr, chosen: Value) -> bool:
    """Tell everyone that a player has what they chose, if that was from a hidden holding."""
    if hand := hand_of(cx, source):
        hand[0].has_at_least(hand[1], convert.bundle(cx, chosen, source))
    return bool(hand)


def tell_if_enough(cx: Context, condition: Expr) -> bool:
    """Tell everyone that a player has a cost, if the condition says that of a hidden holding."""
    match condition:
        case syntax.Call(name="affords", arguments=[cost]) if cx.me:
            is_plain = "affords" not in cx.rules.definitions
            hands = [(each, cx.me.n) for each in cx.hidden_goods.values() if is_plain]
            hands = [] if any(each.wild for each in cx.rules.holdings) else hands
        case syntax.Binary(op=">=", left=left, right=cost):
            hands = list(filter(None, [hand_of(cx, left)]))
        case _:
            return False
    for goods, seat in hands:
        with ir.when(ir.flag(KNOWING)), cx.within(mode="query"):
            goods.has_at_least(seat, convert.bundle(cx, cx.value(cost), cost))
    return bool(hands)
