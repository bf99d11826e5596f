"""Operators with two sides."""

from __future__ import annotations

import operator
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import suggest
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.syntax import Expr
from kibitz.lowering import arithmetic, boards, bundles, convert, sequences
from kibitz.lowering.values import (
    Bundle,
    Cell,
    Cells,
    Effect,
    Group,
    Lane,
    ListValue,
    Nothing,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Range,
    Scalar,
    Stream,
    Thing,
    Truth,
    Value,
    Word,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def binary(cx: Context, expr: syntax.Binary) -> Value:
    op = expr.op
    if op in ("and", "or"):
        return _logic(cx, expr)
    left, right = cx.value(expr.left), cx.value(expr.right)
    if op in ("==", "is", "!=", "is not"):
        if all(e.text in cx.rules.goods and e.text not in cx.scope for e in expr.children()):
            left = convert.number(cx, left, expr.left)  # `wood == stone` is about how many
        found = equal(cx, left, right, expr.right)
        return Truth(found if op in ("==", "is") else found == 0)
    if op in ("in", "not in"):
        found = contains(cx, right, left, expr)
        return Truth(found if op == "in" else found == 0)
    if op == "..":
        return Range(convert.whole(cx, left, expr.left), convert.whole(cx, right, expr.right))
    return apply(cx, op, left, right, expr.left, expr.right)


def apply(cx: Context, op: str, left: Value, right: Value, first: Expr, second: Expr) -> Value:
    if cx.rules.goods:
        left, right = convert.single(cx, left, first), convert.single(cx, right, second)
        if op == "*" and isinstance(right, ListValue):
            right = convert.bundle(cx, right, second)
        if isinstance(left, Bundle) or isinstance(right, Bundle):
            return _on_bundles(cx, op, left, right, first, second)
    if op in "+-" and convert.are_sides(cx, left):
        left = convert.players(cx, left, first)
    if op in "+-" and isinstance(left, ListValue | Stream) and isinstance(right, Group):
        left = _like(cx, right, left, first)
    if op in "+-" and isinstance(left, Group | Place | Piece | Cell | Lane):
        a = convert.as_group(cx, left, first)
        assert a is not None
        return _combine(cx, op, a, right, second)
    x, y = convert.number(cx, left, first), convert.number(cx, right, second)
    if op in _ORDER:
        x, y = arithmetic.aligned(cx, x, y, second)
        return Truth(_ORDER[op](x.n, y.n))
    return arithmetic.calculate(cx, op, x, y, second)


def _on_bundles(
    cx: Context, op: str, left: Value, right: Value, first: Expr, second: Expr
) -> Value:
    def side(value: Value, where: Expr) -> Bundle:
        if op in "*/" and not isinstance(value, Bundle):
            return Bundle((convert.whole(cx, value, where),) * len(cx.rules.goods))
        return convert.bundle(cx, value, where)

    a, b = side(left, first), side(right, second)
    if op in _ORDER:
        return Truth(bundles.covers(a, b) if op[0] == ">" else bundles.covers(b, a))
    return bundles.combine(cx, op, a, b, second)


def _logic(cx: Context, expr: syntax.Binary) -> Truth:
    left, decides = cx.truth(expr.left), expr.op == "or"
    if isinstance(left, int) and bool(left) != decides:
        return Truth(cx.truth(expr.right))
    result = ir.var(left)
    with ir.when(left != int(decides)):
        result.set(cx.truth(expr.right))
    return Truth(left if isinstance(left, int) else result)


def _combine(cx: Context, op: str, a: Group, right: Value, expr: Expr) -> Group:
    """Add one set to another, or take it away."""
    b = _like(cx, a, right, expr)
    bits = a.bits | b.bits if op == "+" else a.bits - b.bits
    if isinstance(a, Pieces) and isinstance(b, Pieces):
        if op == "-":
            cx.secrecy.compare(a.bounds, b.bounds, expr)
            return Pieces(bits, a.bounds)
        return Pieces(bits, a.bounds | b.bounds, parts=(*(a.parts or [a]), *(b.parts or [b])))
    return replace(a, bits=bits)


def _like(cx: Context, model: Group, value: Value, where: Expr) -> Group:
    if isinstance(model, Cells):
        found = convert.cells(cx, value, where, model.board)
        with ir.when(model.bits.any()) if model.board.shape.varies else nullcontext():
            return boards.on_one_board(cx, found, model.board, where)
    if isinstance(model, Players):
        return convert.players(cx, value, where)
    if isinstance(model, Pieces):
        return convert.pieces(cx, value, where)
    raise convert.mismatch(model, "pieces, cells or players", where)


def equal(cx: Context, a: Value, b: Value, where: Expr) -> Num:
    a, b = convert.single(cx, a, where), convert.single(cx, b, where)
    if isinstance(a, Nothing) or (isinstance(a, Word) and not isinstance(b, Word | Nothing)):
        a, b = b, a
    match a, b:
        case (Bundle(), _) | (_, Bundle()):
            one, other = convert.bundle(cx, a, where), convert.bundle(cx, b, where)
            return bundles.covers(one, other) & bundles.covers(other, one)
        case Number(), Word() if bundles.are_goods(cx, b):
            return equal(cx, a, convert.number(cx, b, where), where)
        case Word(column=name), Nothing() if name in cx.catalog.words.columns:
            return cx.words.is_among(a, [None, *cx.catalog.words_for_nothing(name)])
        case Truth(), Word(column=name) if name and cx.catalog.has_marks(name):
            return a.n == convert.truth(cx, b, where)
        case Thing(), Nothing():
            return a.n < 0 if a.optional else 0
        case Group() | Effect(), Nothing():
            return convert.truth(cx, a, where) == 0
        case Number() | Truth(), Number() | Truth():
            x, y = convert.number(cx, a, where), convert.number(cx, b, where)
            x, y = arithmetic.aligned(cx, x, y, where)
            return x.n == y.n
        case Piece(), Word() if convert.class_of(cx, b) is not None or _are_values(cx, b):
            return convert.is_one_of(cx, a, b, where)
        case Word() | Number(), Word():
            return _same_word(cx, convert.word(cx, a, where), b, where)
        case (Piece() as piece, Cell() as at) | (Cell() as at, Piece() as piece):
            found = convert.cell(cx, piece, where, at.board)
            return (found.n == at.n) & (found.board.seat == at.board.seat)
        case Cell(), Word():
            return convert.cell_is(cx, a, b, where)
        case Cell(), Cell() if a.board.shape is not b.board.shape:
            found = convert.cell(cx, b, where, a.board)
            return (a.n == found.n) & ((a.n >= 0) | (b.n < 0))
        case Cell(), Cell() if a.board.shape.varies:
            return (a.n == b.n) & ((a.board.seat == b.board.seat) | (a.n < 0))
        case Piece(), Piece():
            cx.secrecy.compare(a.bounds, b.bounds, where)
            cx.claims.tracked(a.bounds, b.bounds)
            return a.n == b.n
        case Scalar(), Scalar() if type(a) is type(b):
            return a.n == b.n
        case Group(), _:
            return a.bits.equals(_like(cx, a, b, where).bits)
    hint = "; compare one of its properties" if isinstance(a, Piece) else ""
    raise where.error(f"{a.noun} cannot be compared with {b.noun}{hint}")


def _are_values(cx: Context, word: Word) -> bool:
    """Whether a word can describe pieces. A route's colour can, even if no card is grey."""
    if convert.class_of(cx, word) is None:
        return bool(convert.named_pieces(cx, word).possible)
    return convert.is_value(cx, replace(word, optional=False))


def _same_word(cx: Context, a: Word, b: Word, where: Expr) -> Num:
    for some, one in ((a, b), (b, a)):
        if isinstance(one.n, int) and one.n in cx.words.quoted and one.n not in some.options:
            if not cx.words.quoted.intersection(some.options):
                text = cx.words.texts[one.n]
                known = [each for n, each in enumerate(cx.words.texts) if n not in cx.words.quoted]
                raise where.error(f'nothing in the game is "{text}"{suggest(text, known)}')
    return cx.words.same(a, b)


def contains(cx: Context, collection: Value, item: Value, expr: syntax.Binary) -> Num:
    item = convert.single(cx, item, expr.left)
    if isinstance(collection, Word) and cx.catalog.words.lists.get(collection.column):
        if isinstance(item, Word | Number):
            return equal(cx, item, collection, expr.left)
    if isinstance(collection, Bundle):
        return bundles.covers(collection, convert.bundle(cx, item, expr.left))
    if isinstance(collection, Range):
        n = convert.whole(cx, item, expr.left).n
        return (n >= collection.first.n) & (n <= collection.last.n)
    if isinstance(collection, ListValue) and not any(
        isinstance(i, Place) for i in collection.items
    ):
        return ir.either(equal(cx, item, each, expr.right) for each in collection.items)
    if isinstance(collection, ListValue) and not isinstance(item, Place):
        collection = convert.pieces(cx, collection, expr.right)
    if isinstance(collection, Place) and isinstance(item, Piece):
        collection = convert.contents(cx, collection)
    match convert.as_group(cx, collection, expr.right), item:
        case Pieces() as pieces, Word() if _are_values(cx, item):
            cx.secrecy.notice(pieces.bounds, expr)
            return (pieces.bits & convert.named_pieces(cx, item)).any()
        case Pieces() as pieces, Word():
            named = convert.pieces(cx, item, expr.left)
            cx.secrecy.notice(pieces.bounds.only(named.bounds.possible), expr)
            return (pieces.bits & named.bits).any()
        case Pieces(), Piece() if isinstance(collection, Word):
            return convert.is_one_of(cx, item, collection, expr)
        case Pieces() as pieces, Piece():
            cx.secrecy.compare(item.bounds, pieces.bounds, expr)
            cx.claims.tracked(item.bounds, pieces.bounds)
            return pieces.bits.has(item.n)
        case Players(bits=bits), Player(n=n):
            return bits.has(n)
        case Cells(), Word() if not boards.named_by(cx, item):
            pass
        case Cells(bits=bits, board=board), _:
            at = convert.cell(cx, item, expr.left, board)
            is_particular = isinstance(item, Piece) or board.shape.varies
            return bits.has(at.n) & (at.board.seat == board.seat if is_particular else 1)
    found = ir.var(0)
    for visit in sequences.visits(cx, collection, expr.right):
        with visit.body() as each:
            found.set(found | equal(cx, item, each, expr.left))
    return found
