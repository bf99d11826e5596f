"""Tables of the cells that pieces with shapes cover on one board."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import shapes
from kibitz.language.boards import Board
from kibitz.language.components import Catalog


class Figures:
    """A *figure* is a shape that lies one way round: a list of offsets from its first cell."""

    def __init__(self, board: Board, catalog: Catalog, kind_of: ir.Table) -> None:
        self.board, self._kind_of, self._ways = board, kind_of, 2 * shapes.turns_on(board)
        self.shaped = catalog.shaped
        every = [shapes.squares(k, board, way) for k in catalog.kinds for way in range(self._ways)]
        self._figures = {squares: n for n, squares in enumerate(dict.fromkeys(every))}
        self._figure = ir.Table(self._figures[squares] for squares in every)
        self._starts = ir.Table(itertools.accumulate(map(len, self._figures), initial=0))
        listed = [square for squares in self._figures for square in squares]
        self._offsets = {xy: n for n, xy in enumerate(dict.fromkeys((x, y) for x, y, _ in listed))}
        self._offset = ir.Table(self._offsets[x, y] for x, y, _ in listed)
        self.numbers = ir.Table(number for _, _, number in listed)
        self._cells = ir.Table(
            shapes.cell_from(board, cell, *offset)
            for offset in self._offsets
            for cell in range(len(board.cells))
        )

    def figure(self, piece: Num, way: Num) -> Num:
        return self._figure[self._kind_of[piece] * self._ways + way]

    @contextmanager
    def _each_offset(self, figure: Num) -> Iterator[Num]:
        with ir.count(self._starts[figure + 1], self._starts[figure]) as square:
            yield self._offset[square]

    @contextmanager
    def each_cell(self, figure: Num, first: Num) -> Iterator[Num]:
        """Each cell under a figure; -1 for any that is off the board."""
        with self._each_offset(figure) as offset:
            yield self._cells[offset * len(self.board.cells) + first]

    def cells(self, figure: Num, first: Num) -> Bits:
        everywhere = self.board.everywhere
        found = Bits.variable(everywhere)
        with self.each_cell(figure, first) as cell:
            found.set(found | Bits.single(cell, everywhere))
        return found

    def number_on(self, figure: Num, first: Num, cell: Num) -> Num:
        """The number of the figure's square that lies on a cell."""
        found = ir.var(0)
        with ir.count(self._starts[figure + 1], self._starts[figure]) as square:
            is_it = self._cells[self._offset[square] * len(self.board.cells) + first] == cell
            found.set(ir.select(is_it, self.numbers[square], found))
        return found

    def lies_within(self, figure: Num, first: Num, room: Bits) -> Num:
        found = ir.var(1)
        with self.each_cell(figure, first) as cell:
            found.set(found & room.has(cell))
        return found

    @property
    def is_rectangle(self) -> bool:
        """Whether an offset always adds the same to a cell's number."""
        board = self.board
        return board.type == "grid" and len(board.cells) == board.columns * board.rows

    def first_cells(self, figure: Num, room: Bits) -> Bits:
        """On a rectangle: all the cells where a figure lies within `room`, found at once."""
        board, words = self.board, len(Bits.of(self.board.everywhere).words)
        distances = ir.Table(max(0, y * board.columns + x) for x, y in self._offsets)
        padded = ir.scratch("room", ir.I64, words + max(distances.values) // 64 + 1)
        room.store(padded, 0, padded.length)
        found = Bits.variable(board.everywhere, self.on_the_board[figure])
        with self._each_offset(figure) as offset:
            whole, part = distances[offset] >> 6, distances[offset] & 63
            pairs = ((padded[whole + n], padded[whole + n + 1]) for n in range(words))
            found.set(found & Bits(low >> part | high << 1 << 63 - part for low, high in pairs))
        return found

    @cached_property
    def on_the_board(self) -> ir.BitsTable:
        """By figure, the first cells at which none of it sticks out."""
        size, cells = len(self.board.cells), self._cells.values
        inside = {
            offset: ir.mask_of(cell for cell in range(size) if cells[n * size + cell] >= 0)
            for offset, n in self._offsets.items()
        }
        masks = [self.board.everywhere] * len(self._figures)
        for squares, figure in self._figures.items():
            for x, y, _ in squares:
                masks[figure] &= inside[x, y]
        return ir.BitsTable(masks)
