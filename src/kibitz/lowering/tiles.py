"""What laying and lifting tiles needs: sides that match, room to grow, and nothing on top."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import Span
from kibitz.ir import Bits, Num
from kibitz.language import growing
from kibitz.language.boards import Board
from kibitz.lowering.values import Bounds, Cell
from kibitz.state.boards import BoardState
from kibitz.state.layout import routine

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_BITS = 8  # of a side's code. Code 0 is no side, and matches any
_ONE_SIDE = (1 << _BITS) - 1


class Sides:
    """The sides of the tiles, for one sort of board. A *ring* packs a code for each side."""

    def __init__(self, cx: Context, board: Board) -> None:
        self.directions = growing.SIDES[board.type]
        self._board, self._kind = cx.store.board_named[board.name], cx.store.kind
        count = len(self.directions)
        faces = [kind.face.sides if kind.face else () for kind in cx.catalog.kinds]
        faces = [sides if len(sides) == count else () for sides in faces]
        texts = list(dict.fromkeys(side for sides in faces for side in sides))
        self.words = cx.words.several(map(cx.words.spelt, texts))
        self._words = ir.Table([-1, *self.words])
        self._rings = ir.Table(
            sum(texts.index(sides[n - turns]) + 1 << _BITS * n for n in range(len(sides)))
            for sides in faces
            for turns in range(count)
        )

    def _ring(self, piece: Num, turns: Num) -> Num:
        return self._rings[self._kind[piece] * len(self.directions) + turns]

    def _code(self, board: BoardState, cell: Num, side: Num) -> Num:
        found = ir.var(0)
        with ir.when(cell >= 0), ir.when((tile := board.at[cell]) >= 0):
            found.set(self._ring(tile, board.turns_of(tile)) >> _BITS * side & _ONE_SIDE)
        return found

    def word_on(self, board: BoardState, cell: Num, side: int) -> Num:
        return self._words[self._code(board, cell, side)]

    @routine
    def matching(self, seat: Num, cell: Num, piece: Num) -> Num:
        """A bit for each number of turns after which a piece matches what is round a cell."""
        ir.return_if(piece < 0, 0)
        ir.return_if(self._ring(piece, 0) == 0, -1)
        board, count = self._board.of_seat(seat), len(self.directions)
        wanted, compared, found = ir.var(0), ir.var(0), ir.var(0)
        with ir.count(count) as side:
            other = board.beyond(cell, side)
            code = self._code(board, other, (side + count // 2) % count)
            with ir.when(code != 0), ir.when(board.at[other] != piece):
                wanted.set(wanted | code << _BITS * side)
                compared.set(compared | _ONE_SIDE << _BITS * side)
        with ir.count(count) as turns:
            found.set(found | (self._ring(piece, turns) & compared == wanted) << turns)
        return found


def sides_on(cx: Context, board: BoardState, pieces: int = -1) -> Sides | None:
    """A board's sides, if any of these pieces has sides that must match there."""
    if board.shape.type not in growing.SIDES:
        return None
    count, kinds = len(growing.SIDES[board.shape.type]), cx.catalog.kinds_in(pieces)
    has_sides = any(kind.face and len(kind.face.sides) == count for kind in kinds)
    return cx.shared(Sides, board.shape) if has_sides else None


def need_cells_round(cx: Context, cell: Cell, span: Span) -> None:
    """Fail unless a board that grows can make the cells round one that is about to get a piece."""
    if growth := cell.board.growth:
        name, seat = cell.board.shape.name, cell.board.seat
        far = f"{name} reaches {growing.MAX_DISTANCE} cells from its centre at most"
        cx.fail_if(growth.is_too_far(seat, cell.n), far, span)
        full = f'the pieces on {name} lie too far apart for its {growth.size} cells; raise "cells"'
        cx.fail_if(growth.lacks_room(seat, cell.n), full, span)


def need_bare(cx: Context, moved: Bits, bounds: Bounds, span: Span) -> None:
    """Fail if any of these is a tile with pieces on its segments."""
    for layer in cx.store.board_named.values():
        if not (segments := layer.segments) or bounds.origins.isdisjoint(segments.tiles.places):
            continue
        if not any(kind.face for kind in cx.catalog.kinds_in(bounds.possible)):
            continue
        with moved.each() as piece, ir.when(segments.tiles.is_place(cx.store.where[piece])):
            seat = segments.tiles.of_place(cx.store.where[piece]).seat
            standing = segments.on_cell(seat, cx.store.cell_of[piece]) & layer.of_seat(seat).taken()
            cx.fail_if(standing.any(), "this tile has pieces on it; move those first", span)
