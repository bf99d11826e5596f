"""`may_be(piece)`: what a hidden piece could be, going by what everyone has seen and been told."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.syntax import Call
from kibitz.lowering import convert
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function
from kibitz.lowering.values import Bounds, Piece, Pieces
from kibitz.semantics.checker import Checker
from kibitz.semantics.types import A_PIECE, Sort, Type


def _check(checker: Checker, call: Call) -> Type:
    checker.expect(call.arguments[0], A_PIECE)
    return Type(Sort.PIECES)


@function("may_be(piece)", _check, words="what {} may be", later=True)
def may_be(cx: Context, call: Call) -> Pieces:
    if not cx.is_paused:  # playouts keep no knowledge, so no rule can rest on it
        raise call.error('"may_be" works in strategies, invariants and scenarios, but not here')
    given = call.arguments[0]
    piece = convert.single(cx, cx.value(given), given)
    if not isinstance(piece, Piece):
        raise convert.mismatch(piece, "a piece", given)
    possible = piece.bounds.possible | cx.knowledge.hideable
    found = Bits.variable(possible)
    with ir.when(piece.n >= 0):
        found.set(cx.knowledge.mistaken_for(cx.places.public, piece.n) & Bits.of(possible))
    return Pieces(found, Bounds(possible, frozenset(spot.id for spot in cx.places.spots)))
