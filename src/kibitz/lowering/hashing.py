"""The hash of a value, which does not depend on which copy of a kind is which."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.fixes import Fix
from kibitz.language.syntax import Expr
from kibitz.lowering import boards, convert, sequences
from kibitz.lowering.values import Bundle, Group, ListValue, Piece, Pieces, Place, Scalar, Value
from kibitz.state.chance import mix

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def of_value(cx: Context, value: Value, where: Expr) -> Num:
    total = ir.var(0)
    if (
        isinstance(value, Place)
        and (board := boards.of_value(cx, value))
        and not board.shape.stacks
        and board.shape.seen_by == "everyone"
    ):
        if not any(carriers & board.holds for carriers in cx.piece_states.carriers.values()):
            return board.hash[0]
        cx.fixes.add(Fix.BOARD_STATE)
    if isinstance(value, Place | Piece | Pieces):
        pieces = convert.pieces(cx, value, where)
        cx.secrecy.notice(pieces.bounds, where)
        for hidden in cx.screens.holding(pieces.bounds.possible):
            hidden.look(None)
        return cx.state.hash_of_pieces(pieces.bits)
    if isinstance(value, Bundle):
        value = ListValue(value.counts)
    if isinstance(value, Scalar):
        return value.n
    if isinstance(value, Group):
        for word in value.bits.words:
            total.set(mix(total + word + 1))
    else:
        for visit in sequences.visits(cx, value, where):
            with visit.body() as item:
                total.set(mix(total + of_value(cx, item, where) + 1))
    return total
