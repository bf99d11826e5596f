"""Functions of collections."""

from __future__ import annotations

import functools
from dataclasses import replace

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.syntax import Call, Expr
from kibitz.lowering import (
    arithmetic,
    attributes,
    bundles,
    convert,
    expressions,
    filters,
    joins,
    loops,
    sequences,
)
from kibitz.lowering.context import Context
from kibitz.lowering.loops import Visit
from kibitz.lowering.piece_options import one_of_each_kind
from kibitz.lowering.properties import ATTRIBUTES
from kibitz.lowering.registry import function
from kibitz.lowering.values import (
    NONE,
    THOUSAND,
    Bundle,
    Cell,
    Column,
    Dice,
    Family,
    Group,
    ListValue,
    Number,
    Piece,
    Pieces,
    Player,
    Range,
    Scalar,
    Stream,
    Thing,
    Truth,
    Value,
    Word,
)
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import as_named, either, item_of
from kibitz.semantics.types import (
    A_COLLECTION,
    A_NUMBER,
    Sort,
    Type,
    Want,
)
from kibitz.wording.english import inside, spaced, worded
from kibitz.wording.expressions import Phrasing
from kibitz.wording.phrases import CallWords

_SEVERAL = Column | Dice | Family | ListValue | Range | Stream
_MAX_NESTING = 4  # of collections of numbers, as far as their type is followed


def _collection(cx: Context, call: Call) -> Value:
    values = tuple(map(cx.value, call.arguments))
    return values[0] if len(values) == 1 else ListValue(values)


def _flattened(cx: Context, collection: Value, where: Expr, rounds: int) -> list[Visit]:
    found = []
    if isinstance(collection, Bundle):  # its amounts, where going through it would give its goods
        collection = ListValue(tuple(count for count in collection.counts if count.high))
    for visit in sequences.visits(cx, collection, where):
        with visit.body() as item:
            if isinstance(item, _SEVERAL):
                found += _flattened(cx, item, where, rounds * visit.most)
            else:
                found.append(loops.hole(convert.number(cx, item, where), rounds * visit.most))
    return found


def _numbers(
    cx: Context, call: Call, values: Value | None = None
) -> tuple[list[tuple[Visit, Number]], bool]:
    """Each number of the collection, all in thousandths if any has decimals."""
    found = _flattened(cx, values or _collection(cx, call), call.arguments[0], 1)
    decimal = any(isinstance(visit.value, Number) and visit.value.decimal for visit in found)
    numbers = []
    for visit in found:
        with visit.body() as item:
            assert isinstance(item, Number)
            number = arithmetic.scaled(cx, item, decimal, call)
            numbers.append((loops.hole(number, visit.most), number))
    return numbers, decimal


@function("count(things)", types.WHOLE, A_COLLECTION, words="the number of {}")
def count(cx: Context, call: Call) -> Number:
    return attributes.count(cx, _collection(cx, call), call.arguments[0])


def _check_numbers(checker: Checker, call: Call) -> Type:
    found, may_be_goods = [], False
    for argument in call.arguments:
        if call.arguments[1:]:
            each = checker.value(argument)
        elif (given := checker.expect(argument, A_COLLECTION)).sort is Sort.BUNDLE:
            return types.WHOLE  # of its goods' amounts
        else:
            each = item_of(checker, given)
        for _ in range(_MAX_NESTING):
            if several := each.sort & (Sort.SERIES | Sort.RANGE | Sort.DICE):
                inner, rest = item_of(checker, Type(several, each.item)), each.sort & ~several
                each = inner | Type(rest, names=each.names) if rest else inner
        is_goods = bool(checker.rules.goods) and each.may_be(Sort.BUNDLE | Sort.WORD)
        is_open, may_be_goods = is_goods or each.may_be(Sort.SERIES), may_be_goods or is_goods
        found.append(each if is_open else checker.require(each, A_NUMBER, argument))
    return types.of_numbers(found) | types.BUNDLE if may_be_goods else types.of_numbers(found)


def _are_bundles(cx: Context, values: Value, where: Expr) -> bool:
    """Whether any item is a bundle, or a good that is printed on a piece."""
    if not cx.rules.goods or not isinstance(values, Column | Family | ListValue | Stream):
        return False
    return any(
        isinstance(item, Bundle)
        or (isinstance(item, Word) and item.column and bundles.are_goods(cx, item))
        for item in sequences.sorts(cx, values, where)
    )


def _total_of_bundles(cx: Context, values: Value, where: Expr) -> Bundle:
    totals, highs = [ir.var(0) for _ in cx.rules.goods], [0] * len(cx.rules.goods)
    for visit in sequences.visits(cx, values, where):
        with visit.body() as item:
            for position, count in enumerate(convert.bundle(cx, item, where).counts):
                highs[position] += count.high * visit.most
                if count.high:
                    totals[position].add(count.n)
    pairs = zip(totals, highs, strict=True)
    return Bundle(
        tuple(Number(ir.frozen(n), 0, high) if high else bundles.EMPTY for n, high in pairs)
    )


def _of_each(whole: str, by_property: str) -> CallWords:
    """Words that differ for a call on one property of several things."""

    def say(words: Phrasing, call: Call) -> str:
        match call.arguments:
            case (syntax.Attribute(subject=things, name=name),):
                words.cited[name] = None
                return by_property.format(worded(name), words.value(things))
        return words.filled(whole, call)

    return say


@function(
    "sum(numbers, ...)", _check_numbers, words=_of_each("the total of {}", "the total {} of {}")
)
def total(cx: Context, call: Call) -> Value:
    values = _collection(cx, call)
    if _are_bundles(cx, values, call.arguments[0]):
        return _total_of_bundles(cx, values, call.arguments[0])
    result, low, high = ir.var(0), 0, 0
    numbers, decimal = _numbers(cx, call, values)
    for visit, number in numbers:
        with visit.body():
            result.add(number.n)
        low, high = low + min(0, number.low) * visit.most, high + max(0, number.high) * visit.most
    return arithmetic.bounded(cx, result, low, high, decimal, call)


@function("min(numbers, ...)", _check_numbers, words="the least of {}")
@function("max(numbers, ...)", _check_numbers, words="the greatest of {}")
def extreme(cx: Context, call: Call) -> Value:
    """The least or the greatest of some numbers; 0 where there are none."""
    pick, bound = (ir.minimum, min) if call.name == "min" else (ir.maximum, max)
    values = _collection(cx, call)
    items = values.items if isinstance(values, ListValue) and call.arguments[1:] else ()
    if any(isinstance(item, Bundle) for item in items):
        given = (
            convert.bundle(cx, *pair).counts for pair in zip(items, call.arguments, strict=True)
        )
        by_good = zip(*given, strict=True)
        return Bundle(
            tuple(
                Number(functools.reduce(pick, (e.n for e in each)), 0, bound(e.high for e in each))
                for each in by_good
            )
        )
    if items and not any(isinstance(item, _SEVERAL) for item in items):
        best, *rest = (
            convert.number(cx, *pair) for pair in zip(items, call.arguments, strict=True)
        )
        for number in rest:
            a, b = arithmetic.aligned(cx, best, number, call)
            best = Number(pick(a.n, b.n), bound(a.low, b.low), bound(a.high, b.high), a.decimal)
        return best
    result, seen = ir.var(0), ir.var(0)
    numbers, decimal = _numbers(cx, call, values)
    for visit, number in numbers:
        with visit.body():
            result.set(ir.select(seen, pick(result, number.n), number.n))
            seen.set(1)
    ends = [0, *(end for _, number in numbers for end in (number.low, number.high))]
    return Number(result, min(ends), max(ends), decimal)


def _quantity_in_words(words: Phrasing, call: Call) -> str:
    each, which = call.arguments[0], "some" if call.name == "any" else "every"
    return words.generated(each, which) if isinstance(each, syntax.Generator) else ""


@function("any(conditions)", types.TRUTH, A_COLLECTION, words=_quantity_in_words)
@function("all(conditions)", types.TRUTH, A_COLLECTION, words=_quantity_in_words)
def quantify(cx: Context, call: Call) -> Truth:
    wanted, argument = call.name == "any", call.arguments[0]
    collection = cx.value(argument)
    if isinstance(collection, Stream) and (group := expressions.filtered(cx, collection)):
        name, condition = collection.generator.clauses[0].name.name, collection.generator.element
        return Truth(filters.some(cx, group, name, condition, wanted) == wanted)
    if isinstance(collection, Group) and wanted:
        return Truth(collection.bits.any())
    result, settled = ir.var(not wanted), ir.Block()
    for visit in sequences.visits(cx, collection, argument):
        with visit.body() as item, ir.when(convert.truth(cx, item, argument) == wanted):
            result.set(wanted)
            ir.jump(settled)
    ir.land(settled)
    return Truth(result)


def _check_one_item(checker: Checker, call: Call) -> Type:
    item = either(checker.items(call.arguments[0]))
    checker.look_at(item)
    return item


@function("first(things)", _check_one_item, words="the first {}")
@function("last(things)", _check_one_item, words="the last {}")
def first_or_last(cx: Context, call: Call) -> Value:
    collection, where = _collection(cx, call), call.arguments[0]
    if (group := convert.as_group(cx, collection, where)) is not None:
        if isinstance(group, Pieces):
            cx.secrecy.notice(group.bounds, where)  # they are in the order of their kinds
        cx.note_order(group)
        n = group.bits.lowest() if call.name == "first" else group.bits.highest()
        found = loops.member(group, n, optional=True)
        cx.claims.picked_out(found, group)
        return found
    start, settled = loops.hole(NONE, 1), ir.Block()
    result, slots = _gathered(cx, sequences.visits(cx, collection, where), start, call)
    for slot in slots:
        cx.note_order(slot.subject)
    for slot in slots:
        with slot.body() as item:
            joins.assign(result, item)
            ir.jump_if(call.name == "first", settled)
    ir.land(settled)
    return result


def _gathered(
    cx: Context, visits: list[Visit], start: Visit, call: Call, *, subjects: bool = False
) -> tuple[Value, list[Visit]]:
    """A variable that starts as none, and each visit with its item in that variable's type."""
    items = [
        convert.single(cx, visit.subject if subjects else visit.value, call) for visit in visits
    ]
    coerce, slots = joins.coercion(cx, items, call), []
    for visit, item in zip(visits, items, strict=True):
        with visit.body():
            slots.append(loops.hole(coerce(item), visit.most, visit.value))
    with start.body():
        nothing = coerce(NONE)
        result = joins.merged([*(slot.value for slot in slots), nothing], call)
        joins.assign(result, nothing)
    return result, slots


def _check_best(checker: Checker, call: Call) -> Type:
    generator = call.arguments[0]
    if not isinstance(generator, syntax.Generator):
        return checker.report(call, f"this should read like {call.name}(p.coins for p in players)")
    with checker.within():
        last = [checker.go_through(clause) for clause in generator.clauses][-1]
        checker.expect(generator.element, Want(A_NUMBER.sort | Sort.LIST, A_NUMBER.noun))
    if call.name.startswith("all"):
        return as_named(checker, Type(Sort.STREAM, item_of(checker, last)))
    return either(item_of(checker, last))


def _best_in_words(words: Phrasing, call: Call) -> str:
    (generator,) = call.arguments
    assert isinstance(generator, syntax.Generator)
    clause = generator.clauses[0]
    measures = getattr(generator.element, "items", [generator.element])
    which = "every" if call.name.startswith("all") else "the"
    among = f"{which} {spaced(clause.name.text)} {inside(words.value(clause.collection))}"
    where = f" where {words.condition(clause.condition)}" if clause.condition else ""
    extreme = "highest" if "best" in call.name else "lowest"
    return f"{among}{where} with the {extreme} ({'; then '.join(map(words.value, measures))})"


@function("best(measure for x in things)", _check_best, words=_best_in_words)
@function("worst(measure for x in things)", _check_best, words=_best_in_words)
@function("all_best(measure for x in things)", _check_best, words=_best_in_words)
@function("all_worst(measure for x in things)", _check_best, words=_best_in_words)
def best(cx: Context, call: Call) -> Value:
    """The first, or all, of those with the highest measure. A list of measures breaks ties."""
    assert isinstance(call.arguments[0], syntax.Generator)
    start, first = loops.hole(NONE, 1), loops.hole(NONE, 1)
    source = expressions.stream(cx, call.arguments[0])
    result, slots = _gathered(cx, sequences.visits(cx, source, call), start, call, subjects=True)
    cx.note_order(result if not call.name.startswith("all") else NONE)
    with first.body():
        level = _empty_set(cx, result, call) if call.name.startswith("all") else None
        records = [ir.var(-(1 << 62)) for _ in (_measures(slots[0].subject) if slots else ())]
    for slot in slots:
        with slot.body() as item:
            keys = [_key(cx, measure, call) for measure in _measures(slot.subject)]
            better: Num = 0
            equal: Num = 1
            for key, record in zip(keys, records, strict=True):
                better, equal = better | equal & (key > record), equal & (key == record)
            with ir.when(better):
                joins.assign(result, item)
                for key, record in zip(keys, records, strict=True):
                    record.set(key)
            if level is not None and isinstance(item, Thing):
                one = Bits.single(item.n, level.bits.possible).only_if(better | equal)
                level.bits.set(level.bits.only_if(better == 0) | one)
    return level or result


def _measures(value: Value) -> tuple[Value, ...]:
    return value.items if isinstance(value, ListValue) else (value,)


def _key(cx: Context, measure: Value, call: Call) -> Num:
    number = convert.number(cx, measure, call.arguments[0])
    return number.n * (1 if number.decimal else THOUSAND) * (1 if "best" in call.name else -1)


def _empty_set(cx: Context, member: Value, call: Call) -> Group:
    group = (
        convert.as_group(cx, member, call) if isinstance(member, Piece | Cell | Player) else None
    )
    if group is None:
        raise call.error(f'"{call.name}" gathers pieces, cells or players')
    return replace(group, bits=Bits.variable(loops.possible(cx, group)))


@function(
    "count_distinct(values)",
    types.WHOLE,
    A_COLLECTION,
    words=_of_each(
        "the number of different values of {}", "the number of different values of {} in {}"
    ),
)
@function("most_alike(values)", types.WHOLE, A_COLLECTION)
def tally(cx: Context, call: Call) -> Number:
    """How many different values there are, or how often the commonest comes."""
    where, length, commonest = call.arguments[0], ir.var(0), ir.var(0)
    start = loops.hole(NONE, 1)
    values = _collection(cx, call)
    if call.name == "count_distinct" and cx.fast and _is_printed_and_public(cx, values):
        assert isinstance(values, Column)
        values = replace(values, pieces=one_of_each_kind(cx, values.pieces))
    visits = sequences.visits(cx, values, where)
    most = sum(visit.most for visit in visits)
    if most > sequences.MAX_ROUNDS:
        raise call.error(f'"{call.name}" takes {sequences.MAX_ROUNDS:,} values at most')
    with start.body():
        seen, times = (ir.scratch(name, ir.I64, most + 1) for name in ("seen", "times"))
    for visit in visits:
        with visit.body() as item:
            if isinstance(item, Piece) or not isinstance(item, Scalar):
                raise convert.mismatch(item, "numbers or words, such as hand.rank,", where)
            # From the latest back, since copies of a kind come one after another.
            position = ir.var(length - 1)
            with ir.loop() as searching:
                searching.stop_if(position < 0)
                searching.stop_if(seen[position] == item.n)
                position.add(-1)
            with ir.when(position < 0):
                position.set(length)
                seen[position], times[position] = item.n, 0
                length.add(1)
            times.add(position, 1)
            commonest.set(ir.maximum(commonest, times[position]))
    return Number(ir.frozen(length if call.name == "count_distinct" else commonest), 0, most)


def _is_printed_and_public(cx: Context, values: Value) -> bool:
    """Whether these are values of pieces in plain sight, and the same on every copy of a kind."""
    if not isinstance(values, Column) or values.pieces.bounds.secrets:
        return False
    name = values.attribute.name
    if name in ATTRIBUTES[Piece] or name in cx.piece_states or name in cx.catalog.formula_names:
        return False
    return name == "kind" or name in cx.catalog.property_types
