"""Hashes of values and of all that one observer can see. Neither depends on which copy is which."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.fixes import Fix
from kibitz.language.syntax import Expr
from kibitz.lowering import convert, sequences, shelves
from kibitz.lowering.chance import GOLDEN, mix
from kibitz.lowering.results import Results
from kibitz.lowering.values import Group, Piece, Pieces, Place, Scalar, Value

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def of_value(cx: Context, value: Value, where: Expr) -> Num:
    store, total = cx.store, ir.var(0)
    if isinstance(value, Place) and value.ids == (cx.places.board,):
        held = cx.places.spots[cx.places.board].holds
        if not any(carriers & held for carriers in cx.variables.carriers.values()):
            return store.board_hash[0]
        cx.fixes.add(Fix.BOARD_STATE)
    if isinstance(value, Place | Piece | Pieces):
        pieces = convert.pieces(cx, value, where)
        cx.secrecy.notice(pieces.stock, where)
        with pieces.bits.each() as piece:
            total.add(mix(store.identity[piece] + shelves.likeness(cx, piece)))
    elif isinstance(value, Scalar):
        return value.n
    elif isinstance(value, Group):
        for word in value.bits.words:
            total.set(mix(total + word + 1))
    else:
        for visit in sequences.visits(cx, value, where):
            with visit.body() as item:
                total.set(mix(total + of_value(cx, item, where) + 1))
    return total


def of_view(cx: Context, observer: Num, calls: ir.Array | None) -> Num:
    """`calls` are those under way, which say how the game goes on after the pending question."""
    layout, store = cx.layout, cx.store
    total = ir.var(mix(cx.chance.rolled[0] + layout.question[0] * 16 + layout.asked[0]))
    total.add(cx.shared(Results).out[0] << 40)
    with cx.knowledge.known(observer).each() as piece:
        total.add(mix(store.identity[piece] + shelves.likeness(cx, piece)))
    if calls:
        with ir.count(calls.length) as level:
            total.set(total * GOLDEN + calls[level])
    for spot in cx.places.hidden:
        total.set(total * GOLDEN + store.contents(spot.id, spot.holds).count())
    for variable in cx.rules.variables.values():
        if variable.type != "piece":
            array = cx.variables.arrays[variable]
            with ir.count(array.length) as index:
                total.set(mix(total + array[index]))
    return mix(total)
