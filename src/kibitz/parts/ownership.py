"""Changing whose piece stands on a cell, as in `flipped.owner = me`."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.syntax import Attribute, Expr
from kibitz.lowering import attributes, boards, convert, moving, tiles
from kibitz.lowering.context import Context
from kibitz.lowering.piece_options import same_kind
from kibitz.lowering.values import Bounds, Piece, Pieces, Place, Value
from kibitz.state.places import BOX


def give(cx: Context, target: Attribute, owner: Value, source: Expr) -> None:
    """Exchange each owned piece on some cells for that player's copy from the box."""
    subject = cx.value(target.subject)
    if isinstance(subject, Piece | Pieces):
        several = "that of their cells, as in (board where enemy(it)).owner"
        fix = f"{target.subject.text}.cell.owner" if isinstance(subject, Piece) else several
        raise target.error(f"a piece keeps its owner; to put another's in its place, set {fix}")
    cells, seat = convert.cells(cx, subject, target.subject), convert.player(cx, owner, source).n
    board, store, (nobodys, *owned) = cells.board, cx.store, cx.shared(attributes.owned_by)
    leaving = boards.bounds_on(board).only(~nobodys)
    kinds = sum(kind.mask for kind in cx.catalog.kinds_in(leaving.possible))
    if not (kinds or cx.is_first_pass):
        raise target.error('no piece on this board has an owner; give them "per: player"')
    is_hidden = board.shape.seen_by != "everyone"
    if board.shape.keeps_order or is_hidden or kinds & cx.places.boxed_unseen:
        where = "in a stack" if board.shape.keeps_order else "that can go to the box unseen"
        where = "on a hidden board" if is_hidden else where
        raise target.error(f"pieces {where} cannot change owner; move one and place another")
    place, box = boards.as_place(board), Place(BOX, (BOX,))
    moving.allow(cx, leaving, None, box, target.span)
    moving.allow(cx, Bounds(kinds, frozenset({BOX})), None, place, target.span)
    others = Bits.of(leaving.possible) - ir.BitsTable(owned)[seat]
    changing = cells.bits & board.taken()
    if not board.shape.stacks:
        changing -= board.owned_by(seat)
    with changing.each() as cell, board.each_on(cell) as old, ir.when(others.has(old)):
        spare = ir.BitsTable(owned).within(seat, store.contents(BOX, kinds))
        new = (same_kind(cx, old, spare) if len(cx.catalog.kinds_in(kinds)) > 1 else spare).lowest()
        cx.fail_if(new < 0, "that player has no such piece left in the box", target.span)
        tiles.need_bare(cx, Bits.single(old, leaving.possible), leaving, target.span)
        cx.change()
        states = {array: array[old] for array in cx.piece_states.arrays.values()}
        first = ir.frozen(store.cell_of[old]) if board.figures else cell
        if board.figures:
            board.set_way(new, board.way_of(old))
        moving.carry(cx, old, place.n, box)
        moving.carry(cx, new, BOX, place, first)
        for array, value in states.items():
            array[new] = value
