"""Bundles of goods: making them, and sums and comparisons that go good by good."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.model import Holding
from kibitz.language.syntax import Expr
from kibitz.lowering import arithmetic
from kibitz.lowering.values import (
    Bundle,
    Number,
    Player,
    Value,
    Word,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


EMPTY = Number.of(0)
UNLIMITED = 999  # of a good that is chosen from the list of all goods


def are_goods(cx: Context, value: Value) -> bool:
    """Whether a value is a word that can only be a good, or none."""
    if not isinstance(value, Word) or not cx.rules.goods:
        return False
    # Among pieces that all lack a property, the other kinds say what it holds.
    texts = [cx.words.texts[option] for option in value.options]
    texts = texts or list(cx.catalog.property_values.get(value.column, ()))
    return bool(texts) and all(text in cx.rules.goods for text in texts)


def empty(cx: Context) -> Bundle:
    return Bundle((EMPTY,) * len(cx.rules.goods))


def of_good(cx: Context, good: Word, count: Number) -> Bundle:
    """So many of one good."""

    def of_each(number: int) -> Number:
        if number not in good.options:
            return EMPTY
        if isinstance(good.n, int):
            return count if good.n == number else EMPTY
        return Number(
            ir.select(good.n == number, count.n, 0), min(count.low, 0), max(count.high, 0)
        )

    return Bundle(tuple(map(of_each, cx.words.several(cx.rules.goods))))


def amount_of(cx: Context, bundle: Bundle, good: Word) -> Number:
    """0 for none, or for a word that is no good."""
    pairs = zip(cx.words.several(cx.rules.goods), bundle.counts, strict=True)
    counts = {number: count for number, count in pairs if number in good.options}
    if isinstance(good.n, int):
        return counts.get(good.n, EMPTY)
    n = ir.total(ir.select(good.n == number, count.n, 0) for number, count in counts.items())
    return Number(n, 0, max((count.high for count in counts.values()), default=0))


def held(cx: Context, holding: Holding, owner: Num) -> Bundle:
    """What one instance of a holding has. `owner` is 0 for a shared one."""
    first = owner * len(holding.goods)

    def count(good: str) -> Number:
        if holding.hand:
            return cx.hidden_goods[holding].read(owner, holding.goods.index(good))
        found = cx.variables.read(holding, first + holding.goods.index(good))
        assert isinstance(found, Number)
        return found

    return Bundle(tuple(count(good) if good in holding.goods else EMPTY for good in cx.rules.goods))


def owned_by(cx: Context, player: Player | None) -> Bundle:
    """Each good as this player has it, in whichever holding that is."""
    counts = []
    for position, holding in enumerate(cx.rules.goods.values()):
        owner = (player.n if player else None) if holding.is_per_player else 0
        counts.append(EMPTY if owner is None else held(cx, holding, owner).counts[position])
    return Bundle(tuple(counts))


def amount_owned(cx: Context, player: Player | None, good: Word) -> Number:
    """How many of a good a player has. Where they are hidden, that is a look at them."""
    holdings = [cx.rules.goods.get(cx.words.texts[option]) for option in good.options]
    for holding in dict.fromkeys(each for each in holdings if each and each.hand and player):
        assert player is not None
        if isinstance(good.n, int) and good.n >= 0:
            position = holding.goods.index(cx.words.texts[good.n])
            return cx.hidden_goods[holding].counted(player.n, position)
        cx.hidden_goods[holding].look(player.n)
    return amount_of(cx, owned_by(cx, player), good)


def total(cx: Context, bundle: Bundle, where: Expr) -> Number:
    return functools.reduce(lambda a, b: arithmetic.calculate(cx, "+", a, b, where), bundle.counts)


def smaller(a: Number, b: Number) -> Number:
    return Number(ir.minimum(a.n, b.n), min(a.low, b.low), min(a.high, b.high))


def at_least_nothing(number: Number) -> Number:
    if number.low >= 0:
        return number
    return Number(ir.maximum(number.n, 0) if number.high > 0 else 0, 0, max(number.high, 0))


def combine(cx: Context, op: str, a: Bundle, b: Bundle, where: Expr) -> Bundle:
    """`+`, `-`, `*` or `/` for each good, with nothing below 0."""
    pairs = zip(a.counts, b.counts, strict=True)
    return Bundle(
        tuple(at_least_nothing(arithmetic.calculate(cx, op, x, y, where)) for x, y in pairs)
    )


def covers(a: Bundle, b: Bundle) -> Num:
    """Whether `a` has at least `b` of every good."""
    return ir.either(x.n < y.n for x, y in zip(a.counts, b.counts, strict=True)) == 0


def has_any(bundle: Bundle) -> Num:
    return ir.either(count.n for count in bundle.counts) != 0
