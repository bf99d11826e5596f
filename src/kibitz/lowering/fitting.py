"""Where a piece can be laid on a board, and which ways round."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import shapes
from kibitz.language.boards import Board
from kibitz.language.syntax import Expr
from kibitz.lowering import tiles
from kibitz.lowering.values import Cell, Cells, Piece
from kibitz.state.boards import BoardState
from kibitz.state.shapes import Figures

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def _ways_of_pieces(cx: Context, board: Board) -> list[int]:
    """For each piece, a bit for each way round that it can lie."""
    by_kind = [ir.mask_of(shapes.ways_round(kind, board)) for kind in cx.catalog.kinds]
    return [by_kind[kind] for kind in cx.store.kind.values]


def figures_of(board: BoardState, piece: Piece) -> Figures | None:
    """The board's tables, if this piece may cover several of its cells."""
    figures = board.figures
    return figures if figures and figures.shaped & piece.bounds.possible else None


def free_cells(cx: Context, board: BoardState, piece: Piece) -> Bits:
    """The cells that have room for a piece: the empty ones, and those that it is on."""
    everywhere = board.cells()
    if board.shape.stacks:
        return everywhere
    if piece.bounds.origins.isdisjoint(board.places):
        return everywhere - board.taken()
    free = Bits.variable(board.shape.everywhere, everywhere - board.taken())
    with ir.when(piece.entry_in(cx.store.where, 0) == board.place):
        free.set(free | board.cells_under(piece.n, cx.store.cell_of[piece.n]))
    return free


@dataclass
class Fitting:
    """The places for one piece. It may be none, and then has no place."""

    cx: Context
    piece: Piece
    board: BoardState
    room: Bits  # the free cells that it may cover
    where: Expr  # the piece, as it was written
    condition: Callable[[Num, Num], Num] | None = None  # the rules' own, of a cell and a way

    def __post_init__(self) -> None:
        self.figures = figures_of(self.board, self.piece)
        by_piece = self.cx.shared(_ways_of_pieces, self.board.shape)
        ways = {by_piece[piece] for piece in ir.members_of(self.piece.bounds.possible)}
        self.ways = [way for way in range(12) if any(each >> way & 1 for each in ways)] or [0]
        self._ways = ir.Table(by_piece)
        self.sides = tiles.sides_on(self.cx, self.board, self.piece.bounds.possible)
        self.reads_face = bool(self.figures or self.sides or len(ways) > 1)
        if self.reads_face:
            self.cx.secrecy.notice(self.piece.bounds, self.where)

    def fits(self, cell: Num, way: Num) -> Num:
        """Whether the piece may lie this way round, with its first square on a cell.

        It is asked only where the piece has room and its sides match.
        """
        return self.condition(cell, way) if self.condition else 1

    def covers(self, cell: Num, way: Num) -> Cell | Cells:
        if not self.figures:
            return Cell(cell, self.board)
        return Cells(self.figures.cells(self.figures.figure(self.piece.n, way), cell), self.board)

    @contextmanager
    def each_way(self, among: Num = -1) -> Iterator[Num]:
        with Bits([self.piece.entry_in(self._ways, 0) & among]).each() as way:
            yield way

    def _has_room(self, cell: Num, way: Num) -> Num:
        if not self.figures:
            return self.room.has(cell)
        return self.figures.lies_within(self.figures.figure(self.piece.n, way), cell, self.room)

    def ways_at(self, cell: Num) -> Bits:
        """The ways round that it can be laid with its first square on a cell, or on -1."""
        found = ir.var(0)
        with ir.when(cell >= 0):
            matching = (
                self.sides.matching(self.board.seat, cell, self.piece.n) if self.sides else -1
            )
            with self.each_way(matching) as way, ir.when(self._has_room(cell, way)):
                found.set(found | self.fits(cell, way) << way)
        return Bits([found])

    def cells(self) -> Bits:
        """The cells on which its first square can lie."""
        everywhere, figures = self.board.shape.everywhere, self.figures
        found = Bits.variable(everywhere)
        if self.sides or not self.cx.fast or (figures and not figures.is_rectangle):
            with self.room.each() as cell:
                found.set(found | Bits.single(cell, everywhere).only_if(self.ways_at(cell).any()))
            return found
        with ir.building(ir.Block()), self.cx.within(mode="trial"):
            test = self.fits(ir.var(0), ir.var(0))
        with self.each_way() as way:
            able = self.room
            if figures:
                able = figures.first_cells(figures.figure(self.piece.n, way), self.room)
            if isinstance(test, int):
                found.set(found | able.only_if(test))
            else:
                with (able - found).each() as cell:
                    found.set(found | Bits.single(cell, everywhere).only_if(self.fits(cell, way)))
        return found
