"""Constants, and functions of numbers and words."""

from __future__ import annotations

from kibitz import ir
from kibitz.errors import suggest_or_list
from kibitz.language.model import Rules
from kibitz.language.syntax import Attribute, Call, Name
from kibitz.lowering import arithmetic, convert
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute, builtin, function
from kibitz.lowering.values import NONE, ListValue, Number, Piece, Place, Truth, Value, Word
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.types import (
    A_NUMBER,
    A_WORD,
    Sort,
    Type,
)


@builtin(types.TRUTH, "true", "false")
def truth(cx: Context, name: Name) -> Truth:
    return Truth(int(name.name == "true"))


@builtin(types.NONE, "none")
def none(cx: Context, name: Name) -> Value:
    return NONE


def _like_its_number(checker: Checker, call: Call) -> Type:
    return types.of_numbers([checker.expect(call.arguments[0], A_NUMBER)])


@function("abs(number)", _like_its_number)
def absolute(cx: Context, call: Call) -> Number:
    x = cx.number(call.arguments[0])
    return Number(
        ir.select(x.n < 0, -x.n, x.n), max(0, x.low, -x.high), max(x.high, -x.low), x.decimal
    )


@function("floor(number)", types.WHOLE, A_NUMBER, words="({}) rounded down")
def floor(cx: Context, call: Call) -> Number:
    return arithmetic.floor(cx.number(call.arguments[0]))


@function("after(word)", types.WORD, A_WORD)
def after(cx: Context, call: Call) -> Word:
    """The next word in the order that they were written, and the first again after the last."""
    word = convert.word(cx, cx.value(call.arguments[0]), call.arguments[0])
    if not word.options:
        raise call.error("nothing comes after none")
    lists = [
        *(v.words for v in (*cx.rules.variables.values(), *cx.piece_states.declared.values())),
        *cx.catalog.property_values.values(),
    ]
    orders = [tuple(cx.words.numbers.get(text, -1) for text in each) for each in lists]
    fitting = (order for order in orders if set(word.options) <= set(order))
    order = word.options if word.options in orders else next(fitting, word.options)
    following = dict(zip(order, (*order[1:], order[0]), strict=True))
    table = ir.Table(following.get(n, order[0]) for n in range(-1, max(order) + 1))
    return Word(table[word.n + 1], order)


def _printed_words(rules: Rules, name: str) -> list[str]:
    """The words that a property of cells has."""
    boards = (each for each in rules.boards.values() if name in each.properties)
    words = (w for b in boards if b.property_type(name) == "word" for w in b.properties[name])
    return list(dict.fromkeys(filter(None, words)))


def _check_every(checker: Checker, call: Call) -> Type:
    name, catalog = call.arguments[0].text, checker.rules.catalog
    if name not in catalog.property_values and _printed_words(checker.rules, name):
        return types.WORDS
    if name not in catalog.property_values:
        hint = suggest_or_list(name, catalog.property_values)
        return checker.report(call.arguments[0], f'no property "{name}"{hint}')
    if catalog.property_types[name] != "number":
        return types.WORDS
    return Type(Sort.LIST, Type(Sort.NUMBER) if catalog.has_decimals(name) else types.WHOLE)


@function("every(property)", _check_every, words="the values of {}")
def every(cx: Context, call: Call) -> ListValue:
    name, catalog = call.arguments[0].text, cx.catalog
    if name not in catalog.property_values:
        return ListValue(tuple(map(cx.words.constant, _printed_words(cx.rules, name))))
    if catalog.property_types[name] == "number":
        values = dict.fromkeys(
            catalog.number(k, name) for k in catalog.kinds if name in k.properties
        )
        return ListValue(tuple(map(Number.of, values)))
    words = catalog.words.columns.get(name, catalog.property_values[name])
    return ListValue(tuple(map(cx.words.constant, words)))


@attribute(Place, types.PIECE, "top", "bottom")
def end_of_pile(cx: Context, place: Place, expr: Attribute) -> Piece:
    for container in cx.places.containers(place.ids):
        if not container.ordered:
            raise expr.error(
                f'"{container.name}" has no {expr.name}; only a stack or a draw_pile has'
            )
    place = convert.place(cx, place, expr.subject)
    found, length = ir.var(-1), cx.store.length[place.n]
    with ir.when(length > 0):
        found.set(cx.store.listed(place.n, length - 1 if expr.name == "top" else 0))
    contents = convert.contents(cx, place)
    if cx.observer is not None:
        found.set(ir.select(contents.bits.has(found), found, -1))
    return Piece(found, contents.bounds, by_position=True, optional=True)


@attribute(Place, types.WHOLE, "size")
def size(cx: Context, place: Place, expr: Attribute) -> Number:
    sizes = [spot.container.size or spot.container.limit or 0 for spot in cx.places.spots]
    if not any(sizes[each] for each in place.ids):
        raise expr.error(
            f'"{expr.subject.text}" has no "size"; for how many it holds, write .count'
        )
    return Number(ir.Table([0, *sizes])[place.n + 1], 0, max(sizes))
