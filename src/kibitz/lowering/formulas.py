"""Properties that are formulas: a different expression for each kind."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language import syntax
from kibitz.language.syntax import Expr
from kibitz.lowering import joins, properties, scopes
from kibitz.lowering.values import (
    NONE,
    Number,
    Piece,
    Player,
    Value,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def read(cx: Context, piece: Piece, expr: syntax.Attribute) -> Value:
    name, alike, plain = expr.name, dict[str, tuple[Expr, int]](), dict[int, Fraction]()
    for kind in cx.catalog.kinds_in(piece.bounds.possible):
        if formula := kind.formulas.get(name):
            first, pieces = alike.get(formula.text, (formula, 0))
            alike[formula.text] = first, pieces | kind.mask
        elif name in kind.properties:
            plain[kind.index] = Fraction(kind.properties[name].value)
    join = joins.Join(cx, expr)
    for formula, pieces in alike.values():
        with ir.when(Bits.of(pieces).has(piece.n)), scopes.calling(cx, expr, f"the formula {name}"):
            with cx.within(me=holder_of(cx, piece, cx.me), this=piece):
                join.add(cx.value(formula))
    join.add(_plain_number(cx, piece, plain) if plain or not alike else NONE)
    return join.finish()


def holder_of(cx: Context, piece: Piece, otherwise: Player | None) -> Player:
    """Where nobody holds it, `otherwise`, or else the first seat."""
    owners = [-1 if spot.owner is None else spot.owner for spot in cx.places.spots]
    holder = ir.Table(owners)[cx.store.where[piece.n]]
    return Player(ir.select(holder >= 0, holder, otherwise.n if otherwise else 0))


def _plain_number(cx: Context, piece: Piece, by_kind: Mapping[int, Fraction]) -> Number:
    is_decimal = any(value.denominator != 1 for value in by_kind.values())
    values = [int(by_kind.get(kind.index, 0) * 1000**is_decimal) for kind in cx.catalog.kinds]
    n = ir.Table([0, *values])[properties.kind_of(cx, piece).n + 1]
    return Number(n, min(0, *values), max(0, *values), is_decimal)
