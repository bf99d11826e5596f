"""Going through a collection of any sort."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language import syntax
from kibitz.language.syntax import Expr
from kibitz.lowering import convert, families, filters, joins, properties
from kibitz.lowering.convert import as_group
from kibitz.lowering.loops import Visit, each_member, hole, repeating
from kibitz.lowering.values import (
    Bundle,
    Cells,
    Column,
    Dice,
    Family,
    Group,
    ListValue,
    Number,
    Piece,
    Pieces,
    Range,
    Stream,
    Value,
)
from kibitz.semantics.types import A_COLLECTION

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

MAX_ROUNDS = 10_000  # of one loop over a range
MAX_FILTERED = 1024


def visits(cx: Context, value: Value, where: Expr) -> list[Visit]:
    if (group := as_group(cx, value, where)) is not None:
        return [each_member(cx, group)]
    match value:
        case ListValue(items=items):
            return [_item(value, position) for position in range(len(items))]
        case Bundle(counts=counts):
            pairs = zip(cx.rules.goods, counts, strict=True)
            # One that is always empty is still a collection of goods.
            some = [each for each in pairs if each[1].high] or [
                (next(iter(cx.rules.goods)), counts[0])
            ]
            return [_if(count.n > 0, cx.words.constant(good)) for good, count in some]
        case Family() if families.is_groups(value):
            with ir.count(len(value.declared.axes[-1].labels)) as position:
                place = families.group_at(cx, value, position)
                found = _if(convert.contents(cx, place).bits.any(), place)
            return [replace(found, most=len(value.declared.axes[-1].labels))]
        case Family():
            return [hole(item, 1) for item in families.members(cx, value, where)]
        case Range():
            return [_numbers(cx, value, where)]
        case Dice():
            return [faces(value)]
        case Column():
            # A look at hidden faces counts even if there are none.
            convert.single(cx, value, where, is_used=False)
            (each,) = visits(cx, value.pieces, where)
            with each.body() as piece:
                assert isinstance(piece, Piece)
                found = hole(properties.of_piece(cx, piece, value.attribute), each.most, piece)
            return [found]
        case Stream():
            with cx.within(scope=dict(value.scope), me=value.me):
                return _generate(cx, value.generator, value.generator.clauses, 1, value.source)
    raise convert.mismatch(value, A_COLLECTION.noun, where)


def _item(listed: ListValue, position: int) -> Visit:
    if listed.length is None:
        return hole(listed.items[position], 1)
    return _if(position < listed.length, listed.items[position])


def _if(condition: ir.Num, item: Value) -> Visit:
    with ir.when(condition):
        found = hole(item, 1)
    return found


def as_at_first(cx: Context, value: Value, where: Expr) -> list[Visit]:
    """Like `visits`, for steps: what they do cannot change which items pass a filter."""
    if not isinstance(value, Stream) or len(value.generator.clauses) > 1:
        return visits(cx, value, where)
    (clause,) = value.generator.clauses
    if clause.condition is None or as_group(cx, value.source, where) is not None:
        return visits(cx, value, where)
    start, position = hole(value, 1), ir.var(0)
    tests = visits(cx, replace(value, generator=_every(value.generator, clause.condition)), where)
    places = (1 << sum(visit.most for visit in tests)) - 1
    if places >> MAX_FILTERED:
        raise where.error(f'"for" can filter {MAX_FILTERED:,} things at most; use "if" inside it')
    with start.body():
        passing = Bits.variable(places)
    for visit in tests:
        with visit.body() as test, cx.naming({clause.name.name: visit.subject}):
            passing.set(
                passing | Bits.single(position, places).only_if(convert.truth(cx, test, where))
            )
            position.add(1)
    position.set(-1)
    found = []
    for visit in visits(cx, replace(value, generator=_every(value.generator)), where):
        with visit.body() as item:
            position.add(1)
            with ir.when(passing.has(position)):
                found.append(replace(hole(item, visit.most), rest=passing))
    return found


def _every(generator: syntax.Generator, element: Expr | None = None) -> syntax.Generator:
    clauses = tuple(replace(clause, condition=None) for clause in generator.clauses)
    return replace(generator, element=element or generator.element, clauses=clauses)


def sorts(cx: Context, value: Value, where: Expr) -> list[Value]:
    """A collection's items, good only for their types."""
    with ir.building(ir.Block()), cx.within(mode="trial"), cx.secrecy.announcing():
        return [convert.single(cx, visit.value, where) for visit in visits(cx, value, where)]


def _numbers(cx: Context, numbers: Range, where: Expr) -> Visit:
    first, last = numbers.first, numbers.last
    most = max(0, last.high - first.low + 1)
    if most > MAX_ROUNDS:
        message = f"a range can be gone through only if it has {MAX_ROUNDS:,} numbers at most"
        cx.fail_if(last.n - first.n >= MAX_ROUNDS, message, where.span)
    with ir.count(last.n + 1, first.n) as n:
        found = hole(Number(n, first.low, max(first.low, last.high)), min(most, MAX_ROUNDS))
    return found


def faces(dice: Dice) -> Visit:
    rest, width = ir.var(dice.n), dice.sides.bit_length()
    with ir.loop() as rolled:
        rolled.stop_if(rest == 0)
        face = rest & (1 << width) - 1
        rest.set(rest >> width)
        found = hole(Number(face, 1, dice.sides), dice.most)
    return found


def _generate(
    cx: Context,
    generator: syntax.Generator,
    clauses: Sequence[syntax.Clause],
    rounds: int,
    source: Value,
) -> list[Visit]:
    clause, found = clauses[0], []
    condition = clause.condition
    if condition and (group := as_group(cx, source, clause.collection)):
        source, condition = filters.keep(cx, group, clause.name.name, condition), None
    for visit in visits(cx, source, clause.collection):
        with (
            visit.body() as item,
            cx.naming({clause.name.name: item}),
            repeating(cx, visit, clause),
        ):
            with ir.when(cx.truth(condition) if condition else 1):
                if clauses[1:]:
                    inner = cx.value(clauses[1].collection)
                    found += _generate(cx, generator, clauses[1:], rounds * visit.most, inner)
                else:
                    found.append(hole(cx.value(generator.element), rounds * visit.most, item))
    return found


def gather(cx: Context, value: Value, where: Expr) -> Group:
    """Gather pieces, cells or players, however they were written, into one set."""
    start = hole(value, 1)
    found = visits(cx, value, where)
    parts = []
    for visit in found:
        with visit.body() as item:
            group = as_group(cx, convert.single(cx, item, where), where)
            if group is None:
                raise where.error(f"only pieces, cells or players make a set, not {item.noun}")
            parts.append(hole(group, 1))
    if not parts:
        return Pieces(Bits(), convert.NO_PIECES)
    if isinstance(first := parts[0].value, Cells) and all(
        p.value.sort is first.sort for p in parts
    ):
        found_cells = convert.union_of_cells(cx, start, parts, first.board, where)
        return replace(found_cells, bits=found_cells.bits.frozen())
    result = joins.merged([part.value for part in parts], where)
    assert isinstance(result, Group)
    with start.body():
        result.bits.set(Bits())
    for part in parts:
        with part.body() as item:
            assert isinstance(item, Group)
            result.bits.set(result.bits | item.bits)
    return replace(result, bits=result.bits.frozen())
