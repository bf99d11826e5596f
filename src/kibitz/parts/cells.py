"""What is on a cell, and where the cell is. Off the board is neither empty nor occupied."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.boards import Board
from kibitz.language.syntax import Attribute, Call, Expr
from kibitz.lowering import attributes, convert, registry
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute, function
from kibitz.lowering.values import Cell, Cells, Lane, Lanes, Nothing, Number, Piece, Place, Truth
from kibitz.semantics import types
from kibitz.semantics.types import (
    A_CELL,
    A_COLLECTION,
    A_PLAYER,
    SOME_CELLS,
    Sort,
    Want,
)
from kibitz.state.boards import BoardState


def _cells_that_are(cx: Context, call: Call, board: BoardState) -> Bits:
    match call.name:
        case "empty":
            return Bits.of(board.shape.everywhere) - board.taken()
        case "occupied":
            return board.taken()
        case "mine":
            return board.owned_by(cx.acting(call).n)
    if cx.players == 2:
        return board.owned_by(cx.acting(call).n ^ 1)
    owned = Bits()
    for seat in range(cx.players):
        owned |= board.owned_by(seat)
    return owned - board.owned_by(cx.acting(call).n)


registry.CELL_TESTS.update(dict.fromkeys(("empty", "occupied", "mine", "enemy"), _cells_that_are))


@function("empty(cell)", types.TRUTH, A_COLLECTION, words="{} is empty")
@function("occupied(cell)", types.TRUTH, SOME_CELLS, words="{} is occupied")
@function("mine(cell)", types.TRUTH, SOME_CELLS, words="{} is yours")
@function("enemy(cell)", types.TRUTH, SOME_CELLS, words="{} is a rival's")
def test(cx: Context, call: Call) -> Truth:
    """Test a cell, or whether all of several pass. `empty` also takes a container."""
    where = call.arguments[0]
    subject = cx.value(where)
    if isinstance(subject, Cell | Piece | Nothing):
        cell = convert.cell(cx, subject, where)
        return Truth(_cells_that_are(cx, call, cell.board).has(cell.n))
    if call.name == "empty" and not isinstance(subject, Cells | Lane):
        return Truth(attributes.count(cx, subject, where).n == 0)
    cells = convert.cells(cx, subject, where)
    return Truth((cells.bits - _cells_that_are(cx, call, cells.board)).none())


@function(
    "full(container)",
    types.TRUTH,
    Want(Sort.PLACE | Sort.CELL | Sort.CELLS | Sort.LANE, "a container"),
    words="{} is full",
)
def full(cx: Context, call: Call) -> Truth:
    where = call.arguments[0]
    subject = cx.value(where)
    group = convert.as_group(cx, subject, where)
    if isinstance(group, Cells):
        return Truth((group.bits - group.board.taken()).none())
    place = convert.place(cx, subject, where)
    sizes = [spot.container.limit or spot.container.size or 0 for spot in cx.places.spots]
    if not all(sizes[each] for each in place.ids):
        raise where.error(f'"{where.text}" has no "size" or "limit", so it is never full')
    return Truth(attributes.count(cx, place, where).n >= ir.Table(sizes)[place.n])


def grid(board: BoardState, where: Expr) -> Board:
    """A board's shape, which has to have rows and directions."""
    if not board.shape.places:
        raise where.error("this needs a grid or a hex board; a graph has only neighbours")
    return board.shape


@attribute(Piece, types.CELL, "cell")
def cell_of(cx: Context, piece: Piece, expr: Attribute) -> Cell:
    return convert.cell(cx, piece, expr)


@attribute(Cell, types.PIECE, "piece")
def piece_on(cx: Context, cell: Cell, expr: Attribute) -> Piece:
    return convert.piece_at(cx, cell)


@attribute(Cell, types.WHOLE, "row", "column")
def coordinate(cx: Context, cell: Cell, expr: Attribute) -> Number:
    numbers = [place[expr.name == "row"] + 1 for place in grid(cell.board, expr).places]
    return Number(ir.Table([0, *numbers])[cell.n + 1], 0 if cell.optional else 1, max(numbers))


@attribute(Place, types.LANES, "rows", "columns")
def lanes(cx: Context, place: Place, expr: Attribute) -> Lanes:
    if not (board := cx.store.board_at(place.ids)):
        raise expr.error(f"only a board has {expr.name}")
    return Lanes(Bits.of((1 << len(grid(board, expr).lanes(expr.name))) - 1), board, expr.name)


@attribute(Lane, types.WHOLE, "number")
def lane_number(cx: Context, lane: Lane, expr: Attribute) -> Number:
    return Number(lane.n + 1, 0, len(lane.board.shape.lanes(lane.which)))


@function("rank(cell, player?)", types.WHOLE, A_CELL, A_PLAYER)
def rank(cx: Context, call: Call) -> Number:
    """How far forward a cell is, from 1 at that player's own edge."""
    cell = cx.cell(call.arguments[0])
    board = grid(cell.board, call)
    seat = cx.player(call.arguments[1]) if call.arguments[1:] else cx.acting(call)
    ranks = [
        0 if each < 0 else len(board.ray(each, board.opposite(forward))) + 1
        for forward in board.forward
        for each in range(-1, len(board.cells))
    ]
    return Number(ir.Table(ranks)[seat.n * (len(board.cells) + 1) + cell.n + 1], 0, max(ranks))
