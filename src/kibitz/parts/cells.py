"""What is on a cell, and where the cell is. Off the board is neither empty nor occupied."""

from __future__ import annotations

from dataclasses import replace

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language import growing
from kibitz.language.boards import Board
from kibitz.language.fixes import Fix
from kibitz.language.syntax import Attribute, Call, Expr
from kibitz.lowering import attributes, boards, cell_values, convert, registry
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute, function
from kibitz.lowering.secret_rules import RuleBuilder
from kibitz.lowering.values import (
    Cell,
    Cells,
    Lane,
    Lanes,
    Nothing,
    Number,
    Piece,
    Pieces,
    Place,
    Truth,
    Word,
)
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
from kibitz.wording.phrases import by_values


def _cells_that_are(cx: Context, call: Call, board: BoardState) -> Bits:
    if isinstance(rule := cx.assumption, RuleBuilder):
        return rule.cells_now(call.name, board, lambda: _cells_that_are(cx, call, board))
    match call.name:
        case "empty":
            return board.cells() - board.taken()
        case "occupied":
            return board.taken()
        case "mine":
            return board.owned_by(cx.acting(call).n)
    me, owned = cx.acting(call).n, Bits()
    if cx.players == 2:
        return board.owned_by(me ^ 1)
    for seat in range(cx.players):
        owned |= board.owned_by(seat).only_if(me != seat if board.shape.stacks else 1)
    return owned if board.shape.stacks else owned - board.owned_by(me)


def _is_cell(cx: Context, call: Call, cell: Cell) -> ir.Num:
    piece = cell_values.top(cell)
    if call.name in ("empty", "occupied"):
        return (cell.n >= 0) & ((piece.n < 0) == (call.name == "empty"))
    owner = piece.entry_in(cx.store.owner, -1)
    return (owner >= 0) & ((owner == cx.acting(call).n) == (call.name == "mine"))


registry.CELL_TESTS.update(dict.fromkeys(("empty", "occupied", "mine", "enemy"), _cells_that_are))


@function("empty(cell)", types.TRUTH, A_COLLECTION, words="{} is empty")
@function("occupied(cell)", types.TRUTH, SOME_CELLS, words="{} is occupied")
@function("mine(cell)", types.TRUTH, SOME_CELLS, words="{} is yours")
@function("enemy(cell)", types.TRUTH, SOME_CELLS, words="{} is a rival's")
def test(cx: Context, call: Call) -> Truth:
    """Test a cell, or whether all of several pass. `empty` also takes a container."""
    where = call.arguments[0]
    subject = cx.value(where)
    is_named = isinstance(subject, Word) and boards.named_by(cx, subject)
    is_simple = len(cx.rules.boards) == 1 and not any(b.stacks for b in cx.rules.boards.values())
    if isinstance(subject, Piece) and call.name in ("mine", "enemy") and not is_simple:
        owner, me = subject.entry_in(cx.store.owner, -1), cx.acting(call).n
        is_placed = subject.entry_in(cx.store.cell_of, -1) >= 0 if cx.board(call) else 0
        return Truth(is_placed & (owner >= 0) & ((owner == me) == (call.name == "mine")))
    if isinstance(subject, Cell | Piece | Nothing) or is_named:
        cell = convert.cell(cx, subject, where)
        if cell.board.shape.is_screened:  # so that it looks at that one cell only
            return Truth(_is_cell(cx, call, cell))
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
    """A board's shape, which has to have fixed rows and directions."""
    if board.shape.grows:
        raise where.error(f"this needs a board of fixed size, and {board.shape.name} grows")
    return directed(board, where)


def directed(board: BoardState, where: Expr) -> Board:
    """A board's shape, which has to have straight lines of cells."""
    if board.shape.role in ("edges", "corners"):
        raise where.error(f'this needs cells; for the {board.shape.role} one way, write "step"')
    return with_steps(board, where)


def with_steps(board: BoardState, where: Expr) -> Board:
    """A board's shape, which has to have directions."""
    if board.shape.role == "segments":
        raise where.error("this needs a cell, and not a segment; for its tile's, add .cell")
    if not board.shape.steps:
        raise where.error("this needs a grid, a hex board or a track; a graph has only neighbours")
    return board.shape


@attribute(Piece, types.CELL, "cell")
def cell_of(cx: Context, piece: Piece, expr: Attribute) -> Cell:
    return convert.cell(cx, piece, expr)


@attribute(Cell, types.PIECE, "piece")
def piece_on(cx: Context, cell: Cell, expr: Attribute) -> Piece:
    return cell_values.top(cell)


@attribute(Cell, types.PIECE, "top", "bottom", later=True)
def end_of_stack(cx: Context, cell: Cell, expr: Attribute) -> Piece:
    found = cell_values.top(cell)
    if cell.board.shape.stacks and not cell.board.shape.keeps_order:
        raise expr.error(f"these cells have no {expr.name}; for one of their pieces, write .piece")
    if expr.name == "top" or not cell.board.shape.stacks:
        return found
    bottom = ir.var(-1)
    with ir.when(found.n >= 0):
        bottom.set(cell.board.bottom(cell.n))
    return replace(found, n=bottom)


@attribute(Cell, types.PIECES, "pieces", later=True)
def pieces_on(cx: Context, cell: Cell, expr: Attribute) -> Pieces:
    return convert.pieces(cx, cell, expr)


@attribute(Cell, types.WHOLE, "number", later=True)
def number_on_track(cx: Context, cell: Cell, expr: Attribute) -> Number:
    if not (shape := cell.board.shape).is_track:
        raise expr.error("only the cells of a track or a ring have a number")
    first = shape.first_number
    n = ir.select(cell.n >= 0, cell.n + first, 0) if cell.optional else cell.n + first
    return Number(n, min(first, 0) if cell.optional else first, max(0, first + cell.board.size - 1))


@attribute(Cell, types.WHOLE, "row", "column")
def coordinate(cx: Context, cell: Cell, expr: Attribute) -> Number:
    if growth := cell.board.growth:
        n = growth.coordinates(cell.board.seat, ir.maximum(cell.n, 0))[expr.name == "row"]
        return Number(n, -growing.MAX_COORDINATE, growing.MAX_COORDINATE)
    numbers = [place[expr.name == "row"] for place in grid(cell.board, expr).coordinates]
    return Number(ir.Table([0, *numbers])[cell.n + 1], 0 if cell.optional else 1, max(numbers))


@attribute(Place, types.LANES, "rows", "columns")
def lanes(cx: Context, place: Place, expr: Attribute) -> Lanes:
    if not (board := boards.of_value(cx, place)):
        raise expr.error(f"only a board has {expr.name}")
    return Lanes(Bits.of((1 << len(grid(board, expr).lanes(expr.name))) - 1), board, expr.name)


@attribute(Lane, types.WHOLE, "number")
def lane_number(cx: Context, lane: Lane, expr: Attribute) -> Number:
    return Number(lane.n + 1, 0, len(lane.board.shape.lanes(lane.which)))


@function(
    "rank(cell, player?)",
    types.WHOLE,
    A_CELL,
    A_PLAYER,
    words=by_values("how far forward {0} is", "how far forward {0} is for {1}"),
)
def rank(cx: Context, call: Call) -> Number:
    """How far forward a cell is, from 1 at that player's own edge."""
    cell = cx.cell(call.arguments[0])
    board = grid(cell.board, call)
    seat = cx.player(call.arguments[1]) if call.arguments[1:] else cx.acting(call)

    by_way = {way: cx.shared(_ranks, board, way) for way in board.forward}
    ranks = [n for forward in board.forward for n in (0, *by_way[forward])]
    return Number(ir.Table(ranks)[seat.n * (len(board.cells) + 1) + cell.n + 1], 0, max(ranks))


def _ranks(cx: Context, board: Board, forward: str) -> list[int]:
    """Each cell's rank, for a player who faces this way."""
    cells, backward = range(len(board.cells)), board.opposite(forward)
    if board.is_track:
        return [n + 1 for n in (cells if forward == "up" else reversed(cells))]
    behind = board.steps_to_edge(backward)
    if any(len(board.ray(cell, backward)) != behind[cell] for cell in cells):
        cx.fixes.add(Fix.RANK_ACROSS_GAPS)
    return [n + 1 for n in behind]
