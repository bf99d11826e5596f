"""What can be read of a cell: what is printed on it, and the pieces that lie on it."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import forms
from kibitz.language.boards import Board
from kibitz.lowering import boards
from kibitz.lowering.face_down import FaceDownBoard
from kibitz.lowering.values import THOUSAND, Cell, Cells, Number, Piece, Pieces, Scalar, Truth, Word

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def printed(cx: Context, cell: Cell, name: str) -> Scalar:
    """A property of a cell. Where it has none, that is 0, false or none."""
    board = cell.board.shape
    texts, table = board.properties[name], cx.shared(_property_table, board, name)
    n = table[cell.n + 1]
    match board.property_type(name):
        case "number":
            values = [n] if isinstance(n, int) else table.values[not cell.optional :]
            return Number(n, min(values), max(values), any("." in text for text in texts))
        case "truth":
            return Truth(n)
    options = cx.words.several(dict.fromkeys(filter(None, texts)))
    return Word(n, options, optional=cell.optional or "" in texts)


def _property_table(cx: Context, board: Board, name: str) -> ir.Table:
    """By cell + 1, so that none has an entry."""
    texts = ["", *board.properties[name]]
    match board.property_type(name):
        case "number":
            scale = THOUSAND if any("." in text for text in texts) else 1
            return ir.Table(int(Fraction(text or 0) * scale) for text in texts)
        case "truth":
            return ir.Table(bool(forms.truth_of(text)) for text in texts)
    return ir.Table(cx.words.number(text) if text else -1 for text in texts)


def _described(cx: Context, board: Board) -> dict[int, int]:
    """For each word that is printed on a board, the cells that have it."""
    found: dict[int, int] = {}
    for name, texts in board.properties.items():
        for cell, text in enumerate(texts if board.property_type(name) == "word" else ()):
            if text:
                found[cx.words.number(text)] = found.get(cx.words.number(text), 0) | 1 << cell
    return found


def described_by(cx: Context, board: Board, word: Word) -> Bits | None:
    """The cells that have this word printed on them; None if it is never printed."""
    sets = cx.shared(_described, board)
    if sets.keys().isdisjoint(word.options):
        return None
    return ir.BitsTable([sets.get(n, 0) for n in range(-1, max(word.options) + 1)])[word.n + 1]


def top(cell: Cell) -> Piece:
    board = cell.board
    n, is_face_down = cell.entry_in(board.at, -1), isinstance(board, FaceDownBoard)
    return Piece(n, boards.bounds_on(board), by_position=is_face_down, optional=True)


def first_among(cell: Cell, wanted: Bits) -> Num:
    """The first of these pieces from the top of a cell, or -1."""
    found, done = ir.var(-1), ir.Block()
    with ir.when(cell.n >= 0 if cell.optional else 1), cell.board.each_on(cell.n) as piece:
        with ir.when(wanted.has(piece)):
            found.set(piece)
            ir.jump(done)
    ir.land(done)
    return found


def piece_with(cx: Context, cell: Cell, name: str) -> Piece:
    """The piece that a cell takes a property from: in a stack, the highest that has it."""
    having = cx.shared(_having, name) if cell.board.shape.stacks else -1
    if not cell.board.holds & ~having:
        return top(cell)
    bounds = boards.bounds_on(cell.board).only(having)
    return Piece(first_among(cell, Bits.of(bounds.possible)), bounds, optional=True)


def _having(cx: Context, name: str) -> int:
    catalog = cx.catalog
    if name == "owner":
        return sum(group.mask for group in catalog.groups if group.owner is not None)
    if name in cx.piece_states:
        return cx.piece_states.carriers[name]
    having = (kind.mask for kind in catalog.kinds if catalog.properties(kind).get(name))
    return sum(having) or catalog.classes.get(name, -1)


def pieces_on(cells: Cells) -> Pieces:
    board, bounds = cells.board, boards.bounds_on(cells.board)
    found = Bits.variable(bounds.possible)
    with (cells.bits & board.taken()).each() as cell:
        if board.shape.stacks:
            with board.each_on(cell) as piece:
                found.set(found | Bits.single(piece, bounds.possible))
        else:
            found.set(found | Bits.single(board.at[cell], bounds.possible))
    return Pieces(board.observed(found) if isinstance(board, FaceDownBoard) else found, bounds)


def covered_by(cx: Context, piece: Piece, first: Cell) -> Cells:
    """All the cells under a piece, which may be a shape."""
    found = Bits.variable(first.board.shape.everywhere)
    with ir.when((first.n >= 0) & (piece.entry_in(cx.store.cell_of, -1) >= 0)):
        found.set(first.board.cells_under(piece.n, first.n))
    return Cells(found, first.board)


def height(cell: Cell) -> Number:
    """How many pieces are on a cell of a board with stacks."""
    return Number(cell.entry_in(cell.board.heights(), 0), 0, cell.board.holds.bit_count())
