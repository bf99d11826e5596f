"""Dice and other random picks."""

from __future__ import annotations

from kibitz import ir
from kibitz.language.syntax import Call, Expr
from kibitz.lowering import (
    attributes,
    bundles,
    convert,
    indexing,
    joins,
    loops,
    sequences,
    surprises,
)
from kibitz.lowering.context import Context
from kibitz.lowering.log import Entry
from kibitz.lowering.registry import function
from kibitz.lowering.values import (
    NONE,
    Bundle,
    Dice,
    ListValue,
    Number,
    Pieces,
    Range,
    Stream,
    Value,
    Word,
)
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import either, item_of
from kibitz.semantics.meanings import Does
from kibitz.semantics.types import (
    A_WHOLE_NUMBER,
    Sort,
    Type,
)
from kibitz.state.chance import RandomStream
from kibitz.wording.expressions import Phrasing

MAX_SIDES = 1000


def _generator(cx: Context, call: Call, name: str) -> RandomStream:
    cx.needs_steps(call)
    cx.stop()
    surprises.mark_chance()
    return cx.chance.generator(name, cx.me.n if cx.me else cx.players, cx.players + 1)


def _below(cx: Context, stop: ir.Num, generator: RandomStream) -> ir.Num:
    return cx.chance.below(stop, generator, is_private=cx.is_private)


def _check_roll(checker: Checker, call: Call) -> Type:
    for argument in call.arguments:
        checker.expect(argument, A_WHOLE_NUMBER)
    return Type(Sort.DICE) if call.arguments[1:] else types.WHOLE


def _roll_in_words(words: Phrasing, call: Call) -> str:
    *dice, sides = call.arguments
    count, noun = (words.value(dice[0]), "dice") if dice else ("one", "die")
    return f"a roll of {count} {noun} with {words.value(sides)} sides"


@function("roll(dice?, sides)", _check_roll, does=Does.USE_CHANCE | Does.STOP, words=_roll_in_words)
def roll(cx: Context, call: Call) -> Value:
    sides = cx.whole(call.arguments[-1]).n
    if not isinstance(sides, int) or not 1 <= sides <= MAX_SIDES:
        raise call.arguments[-1].error(f"a die has a fixed number of sides, up to {MAX_SIDES:,}")
    count = cx.whole(call.arguments[0]) if call.arguments[1:] else None
    generator, width = _generator(cx, call, f"d{sides}"), sides.bit_length()

    def one() -> ir.Num:
        face = _below(cx, sides, generator) + 1
        if not cx.is_private:
            cx.log.write(Entry.ROLL, sides, face, cx.me.n if cx.me else -1)
        return face

    if count is None:
        return Number(one(), 1, sides)
    most, faces = 63 // width, ir.var(0)
    if count.high > most:
        cx.fail_if(
            count.n > most, f"{most} of these dice can be rolled at once, at most", call.span
        )
    with ir.count(count.n) as die:
        faces.set(faces | one() << die * width)
    return Dice(faces, sides, max(0, min(most, count.high)))


def _check_random(checker: Checker, call: Call) -> Type:
    item = either(checker.items(call.arguments[0]))
    return item | item_of(checker, item) if item.may_be(Sort.SET) else item


@function(
    "random(things)", _check_random, does=Does.USE_CHANCE | Does.STOP, words="a random one of {}"
)
def random(cx: Context, call: Call) -> Value:
    where = call.arguments[0]
    things = cx.value(where)
    group = None if isinstance(things, Range | ListValue) else convert.as_group(cx, things, where)
    if isinstance(group, Pieces):
        raise call.error('to take a piece at random, "deal" it from its container')

    def is_plain(item: Value) -> bool:
        return isinstance(item, Number | Word) and not convert.as_group(cx, item, where)

    generator = _generator(cx, call, f"random {' '.join(sorted(where.names))}")
    if isinstance(things, Bundle):
        return _one_good(cx, things, generator, where)
    if isinstance(things, Range):
        first, last = things.first, things.last
        cx.fail_if(last.n < first.n, "this range is empty", where.span)
        n = first.n + _below(cx, last.n - first.n + 1, generator)
        return Number(n, first.low, max(first.low, last.high))
    if isinstance(things, ListValue) and things.items:
        length = len(things.items) if things.length is None else things.length
        return indexing.entry(cx, things, _below(cx, length, generator) + 1, call)
    if isinstance(things, Stream) and all(map(is_plain, sequences.sorts(cx, things, where))):
        return _one_of(cx, things, generator, where)
    group = group or sequences.gather(cx, things, where)
    if isinstance(group, Pieces):
        raise call.error('to take a piece at random, "deal" it from its container')
    n = group.bits.nth(_below(cx, ir.maximum(group.bits.count(), 1), generator))
    return loops.member(group, n, optional=not group.bits.constant)


def _one_good(cx: Context, goods: Bundle, generator: RandomStream, where: Expr) -> Word:
    """Each good is as likely as its share of the bundle. None if that is empty."""
    total, words = bundles.total(cx, goods, where).n, cx.words.several(cx.rules.goods)
    left, found = ir.var(_below(cx, ir.maximum(total, 1), generator)), ir.var(-1)
    for word, count in zip(words, goods.counts, strict=True):
        found.set(ir.select((left >= 0) & (left < count.n), word, found))
        left.add(-count.n)
    return Word(found, words, optional=True)


def _one_of(cx: Context, values: Stream, generator: RandomStream, where: Expr) -> Value:
    """One of some numbers or words; 0 or none if there are none."""
    count = attributes.count(cx, values, where).n
    left, join = ir.var(_below(cx, ir.maximum(count, 1), generator)), joins.Join(cx, where)
    for visit in sequences.visits(cx, values, where):
        with visit.body() as item:
            left.add(-1)
            with ir.when(left < 0):
                join.add(item)
    join.add(NONE)
    return join.finish()
