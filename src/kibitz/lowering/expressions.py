"""An expression's tree to a value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.language import syntax
from kibitz.language.fixes import Fix
from kibitz.language.numbers import checked
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import (
    arithmetic,
    attributes,
    bundles,
    convert,
    filters,
    hidden_goods,
    indexing,
    joins,
    names,
    operators,
    registry,
    scopes,
)
from kibitz.lowering.patterns import PatternTest
from kibitz.lowering.synthetic import Computed
from kibitz.lowering.values import (
    NONE,
    Bundle,
    Group,
    ListValue,
    Number,
    Players,
    Stream,
    Truth,
    Value,
    Word,
)
from kibitz.semantics.meanings import LATER

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def lower(cx: Context, expr: Expr) -> Value:
    match expr:
        case Name():
            return names.resolve(cx, expr)
        case syntax.Numeral(value=value):
            number = Number.of(checked(value, expr))
            return arithmetic.scaled(cx, number, "." in expr.text, expr)
        case syntax.Quoted(value=text):
            return cx.words.quote(text)
        case syntax.Attribute(name="count") if hand := hidden_goods.hand_of(cx, expr.subject):
            return attributes.count(cx, hand[0].place(hand[1]), expr)
        case syntax.Attribute():
            return attributes.read(cx, cx.value(expr.subject), expr)
        case syntax.Binary():
            return operators.binary(cx, expr)
        case syntax.Call():
            return _call(cx, expr)
        case syntax.CallFor():
            return _call_for(cx, expr)
        case syntax.Amounts():
            return _amounts(cx, expr)
        case Computed():
            return expr.lower()
        case syntax.Unary(op="not"):
            return Truth(cx.truth(expr.operand) == 0)
        case syntax.Unary():
            return arithmetic.calculate(cx, "-", Number.of(0), cx.number(expr.operand), expr)
        case syntax.Listed(items=items):
            return ListValue(tuple(map(cx.value, items)))
        case syntax.Index():
            return indexing.index(cx, cx.value(expr.subject), expr)
        case syntax.Conditional():
            return _either(cx, [(cx.truth(expr.condition), expr.yes)], expr.no, expr)
        case syntax.Match():
            subject = cx.value(expr.subject)
            tests = [operators.equal(cx, subject, names.label(cx, e), e) for e in expr.labels]
            return _either(cx, list(zip(tests, expr.results, strict=True)), expr.otherwise, expr)
        case syntax.Where():
            if expr.is_in_loop and "it" in cx.scope:
                cx.fixes.add(Fix.IT_IN_A_LOOP)
            return _generator(cx, expr.as_generator)
        case syntax.Generator():
            return _generator(cx, expr)
    raise AssertionError(f"{expr.text} was not checked")


def stream(cx: Context, generator: syntax.Generator) -> Stream:
    return Stream(generator, cx.value(generator.clauses[0].collection), dict(cx.scope), cx.me)


def filtered(cx: Context, values: Stream) -> Group | None:
    """What a generator of one clause goes through, where that is a set."""
    clause, *more = values.generator.clauses
    group = None if more else convert.as_group(cx, values.source, clause.collection)
    if group is None or clause.condition is None:
        return group
    return filters.keep(cx, group, clause.name.name, clause.condition)


def _generator(cx: Context, generator: syntax.Generator) -> Value:
    values, element = stream(cx, generator), generator.element
    is_filter = isinstance(element, Name) and element.name == generator.clauses[0].name.name
    return (filtered(cx, values) if is_filter else None) or values


def _either(
    cx: Context, cases: Sequence[tuple[ir.Num, Expr]], otherwise: Expr | None, where: Expr
) -> Value:
    if cases and isinstance(test := cases[0][0], int):
        unused = [*(result for _, result in cases[1:]), otherwise] if test else [cases[0][1]]
        with ir.building(ir.Block()):
            others = [cx.value(result) for result in filter(None, unused)]
        found = cx.value(cases[0][1]) if test else _either(cx, cases[1:], otherwise, where)
        # Where no case fits, numbers give 0 and truths false, as when the test is made in play.
        typed = [each for each in others if isinstance(each, Number | Truth)]
        return joins.coercion(cx, typed, where)(found) if found is NONE and typed else found
    if not cases:
        return NONE if otherwise is None else cx.value(otherwise)
    join = joins.Join(cx, where)
    for condition, result in cases:
        with ir.when(condition):
            join.add(cx.value(result))
    join.add(NONE if otherwise is None else cx.value(otherwise))
    return join.finish()


def _amounts(cx: Context, expr: syntax.Amounts) -> Bundle:
    found = bundles.empty(cx)
    for count, good in zip(expr.counts, expr.goods, strict=True):
        number, word = cx.whole(count), convert.single(cx, cx.value(good), good)
        if not (isinstance(word, Word) and bundles.are_goods(cx, word)):
            raise convert.mismatch(word, "a good", good)
        found = bundles.combine(cx, "+", found, bundles.of_good(cx, word, number), expr)
    return found


def _call(cx: Context, call: syntax.Call) -> Value:
    name, rules = call.name, cx.rules
    definition, part = rules.definitions.get(name), registry.FUNCTIONS.get(name)
    gives_way = name in LATER and (definition or name in rules.procedures)
    if part and not (gives_way or (definition and definition.parameters)):
        return part(cx, call)
    if definition:
        return scopes.defined(cx, call, [cx.value(argument) for argument in call.arguments])
    if name in rules.patterns:
        pieces = cx.pieces(call.arguments[0])
        cx.secrecy.notice(pieces.bounds, call)
        return Truth(cx.shared(PatternTest, rules.patterns[name]).fits(pieces.bits))
    return cx.call(call, is_value=True)


def _call_for(cx: Context, expr: syntax.CallFor) -> Value:
    subject = convert.single(cx, cx.value(expr.subject), expr.subject)
    if isinstance(subject, Players):
        return attributes.of_each(cx, subject, expr)
    if expr.call.name not in cx.rules.definitions:  # `can`, whose arguments are no values
        with cx.within(me=convert.player(cx, subject, expr.subject)):
            return cx.value(expr.call)
    given = [cx.value(argument) for argument in expr.call.arguments]
    with cx.within(me=convert.player(cx, subject, expr.subject)):
        return scopes.defined(cx, expr.call, given)
