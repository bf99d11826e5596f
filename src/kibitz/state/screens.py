"""Boards that only their player sees. Everyone knows which pieces are there, but not where.

A *placement* is a kind, a way round and a first cell. For each observer and each player's board,
there are the placements that it has ruled out, the cells that it knows to be covered, and those
that it has been shown. None of these depends on anything that the observer has not been told.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language import shapes
from kibitz.language.components import Catalog
from kibitz.schema.geometry import Meaning, on_each_cell
from kibitz.state.boards import BoardState
from kibitz.state.chance import mix
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import Layout, routine
from kibitz.state.pieces import PieceStore
from kibitz.state.screen_sampler import ScreenSampler
from kibitz.state.shapes import Figures

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter

MAX_PLACEMENTS = 16_000  # of all the pieces that one board can hold


class Screen(StateKind):
    """One such board, of every player. A *row* is a group of copies that lies one way round."""

    def __init__(
        self, board: BoardState, catalog: Catalog, layout: Layout, store: PieceStore
    ) -> None:
        self.board, self.store, self.everywhere = board, store, board.shape.everywhere
        self.figures = board.figures or Figures(board.shape, catalog, store.kind)
        self.public, self.too_crowded = store.players, -1  # the code that a sample fails with
        self.groups = [group for group in catalog.groups if group.mask & board.holds]
        ways = [shapes.ways_round(group.kind, board.shape) for group in self.groups]
        starts = dict(
            zip(self.groups, itertools.accumulate(map(len, ways), initial=0), strict=False)
        )
        counts = dict(zip(self.groups, map(len, ways), strict=True))
        self.first_row = ir.Table(starts.get(g, 0) if g else 0 for g in catalog.group_of)
        self.row_count = ir.Table(counts.get(g, 0) if g else 0 for g in catalog.group_of)
        self.way, self.rows = ir.Table(itertools.chain(*ways)), sum(counts.values())
        self.copies = ir.BitsTable([g.mask if g else 0 for g in catalog.group_of])
        self.placements = board.size * sum(n * group.kind.copies for group, n in counts.items())
        sets, name = (self.public + 1) * self.public * board.words, board.shape.name
        self._ruled_out = layout.tail.array(f"ruled out on {name}", ir.I64, sets * self.rows)
        self._covered = layout.tail.array(f"covered on {name}", ir.I64, sets)
        self._shown = layout.tail.array(f"shown on {name}", ir.I64, sets)
        self._sampler = ScreenSampler(self)

    def refuse_what_cannot_be_sampled(self) -> None:
        if self.placements > MAX_PLACEMENTS:
            what = (
                f"the pieces that can be on {self.board.shape.name} have {self.placements:,} places"
            )
            message = (
                f"{what} in all; a board that only its owner sees has room for {MAX_PLACEMENTS:,}"
            )
            raise RulesError(message, self.board.container.span)

    def _start(self, observer: Num, seat: Num, row: Num = 0, rows: int = 1) -> Num:
        return ((observer * self.public + seat) * rows + row) * self.board.words

    def _load(self, array: ir.Array, observer: Num, seat: Num) -> Bits:
        return Bits.load(array, self._start(observer, seat), self.everywhere)

    def _store(self, array: ir.Array, observer: Num, seat: Num, cells: Bits) -> None:
        cells.store(array, self._start(observer, seat), self.board.words)

    def covered(self, observer: Num, seat: Num) -> Bits:
        return self._load(self._covered, observer, seat)

    def ruled_out(self, observer: Num, seat: Num, row: Num) -> Bits:
        start = self._start(observer, seat, row, self.rows)
        return Bits.load(self._ruled_out, start, self.everywhere)

    def set_ruled_out(self, observer: Num, seat: Num, row: Num, cells: Bits) -> None:
        cells.store(self._ruled_out, self._start(observer, seat, row, self.rows), self.board.words)

    def in_sight(self, observer: Num, seat: Num) -> Bits:
        """The cells of a player's board on which an observer sees the pieces."""
        own = Bits.of(self.everywhere).only_if(observer == seat)
        return own | self._load(self._shown, observer, seat)

    def pieces(self, seat: Num) -> Bits:
        return self.store.contents(self.board.places[0] + seat, self.board.holds)

    def out_of_sight(self, observer: Num) -> Bits:
        """The pieces on all these boards of which an observer does not see where they lie."""
        found = Bits.variable(self.board.holds)
        with ir.count(self.public) as seat, self.pieces(seat).each() as piece:
            is_seen = self.in_sight(observer, seat).has(self.store.cell_of[piece])
            found.set(found | Bits.single(piece, self.board.holds).only_if(is_seen == 0))
        return found

    def cover(self, piece: Num, row: Num, first: Num) -> Bits:
        return self.figures.cells(self.figures.figure(piece, self.way[row]), first)

    @contextmanager
    def each_row(self, piece: Num) -> Iterator[Num]:
        with ir.count(self.first_row[piece] + self.row_count[piece], self.first_row[piece]) as row:
            yield row

    @contextmanager
    def each_placement(self, observer: Num, seat: Num, piece: Num) -> Iterator[tuple[Num, Num]]:
        """The row and the first cell of each of a piece's that an observer thinks possible."""
        with self.each_row(piece) as row:
            inside = self.figures.on_the_board[self.figures.figure(piece, self.way[row])]
            with (inside - self.ruled_out(observer, seat, row)).each() as first:
                yield row, first

    @contextmanager
    def each_kind(self, seat: Num) -> Iterator[Num]:
        """The lowest of each group of copies on a player's board."""
        rest = Bits.variable(self.board.holds, self.pieces(seat))
        with rest.drain() as piece:
            rest.set(rest - self.copies.within(piece, rest))
            yield piece

    def _may_cover(self, observer: Num, seat: Num, piece: Num) -> Bits:
        found = Bits.variable(self.everywhere)
        with self.each_placement(observer, seat, piece) as (row, first):
            found.set(found | self.cover(piece, row, first))
        return found

    @routine
    def rule_out(self, observers: Num, seat: Num, row: Num, first: Num) -> None:
        with Bits([observers]).each() as observer:
            known = self.ruled_out(observer, seat, row) | Bits.single(first, self.everywhere)
            self.set_ruled_out(observer, seat, row, known)

    def note_covered(self, observers: Num, seat: Num, cells: Bits) -> None:
        with Bits([observers]).each() as observer:
            self._store(self._covered, observer, seat, self.covered(observer, seat) | cells)

    @routine
    def show(self, piece: Num, observers: Num) -> None:
        """Some observers see where a piece lies, and so that no other lies there."""
        board, own = self.board.of_place(self.store.where[piece]), self.store.cell_of[piece]
        seat, cells = board.seat, board.cells_under(piece, own)
        is_alone = self.copies.within(piece, self.pieces(seat)).count() == 1
        self.note_covered(observers, seat, cells)
        with Bits([observers]).each() as observer:
            self._store(
                self._shown, observer, seat, self._load(self._shown, observer, seat) | cells
            )
            with self.each_kind(seat) as other, self.each_placement(observer, seat, other) as at:
                is_copy = self.store.group_start[other] == self.store.group_start[piece]
                is_it = is_copy & (self.way[at[0]] == board.way_of(piece)) & (at[1] == own)
                clashes = (self.cover(other, *at) & cells).any() | is_copy & is_alone
                with ir.when(clashes & (is_it == 0)):
                    self.rule_out(1 << observer, seat, *at)

    @routine
    def leave(self, piece: Num) -> None:
        """A piece is about to be lifted. It may have been on any cell that it could cover."""
        board, first = self.board.of_place(self.store.where[piece]), self.store.cell_of[piece]
        with ir.count(self.public + 1) as observer:
            shown = self._load(self._shown, observer, board.seat)
            cells = Bits.variable(self.everywhere, board.cells_under(piece, first))
            with ir.when(shown.has(first) == 0):
                cells.set(self._may_cover(observer, board.seat, piece) - shown)
            self._store(self._shown, observer, board.seat, shown - cells)
            covered = self.covered(observer, board.seat)
            self._store(self._covered, observer, board.seat, covered - cells)

    @routine
    def arrive(self, piece: Num) -> None:
        """A piece has been put down, for all that anyone knows anywhere."""
        seat = self.board.of_place(self.store.where[piece]).seat
        with ir.count(self.public + 1) as observer, self.each_row(piece) as row:
            self.set_ruled_out(observer, seat, row, Bits())

    def clear(self) -> None:
        for array in (self._ruled_out, self._covered, self._shown):
            array.clear()

    def forget(self, observer: Num, random: Callable[[], Num]) -> None:
        with ir.count(self.public) as seat, ir.when(seat != observer):
            ir.return_if(self._sampler.lay_again(observer, seat, random()) == 0, self.too_crowded)
            for array in (self._ruled_out, self._covered, self._shown):
                size = array.length // (self.public + 1)  # a rival keeps what the public knows
                ir.copy(array.address(seat * size), array.address(self.public * size), size * 8)

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        total = ir.var(0)
        for array in (self._ruled_out, self._covered):
            size = array.length // (self.public + 1)
            with ir.count(size) as index:
                total.set(mix(total + array[observer * size + index] + 1))
        with self.out_of_sight(observer).each() as piece:
            total.add(mix(self.store.identity[piece] + self.store.where[piece]))
        add(total)

    def features(self, writer: FeatureWriter) -> None:
        """Write which pieces are on each board, where they may be, and what must be covered.

        Of the seat's own board, that is what the public knows.
        """
        board, catalog = self.board, writer.catalog
        kinds = catalog.kinds_in(board.holds)
        plane = ir.Table(kinds.index(g.kind) if g in self.groups else 0 for g in catalog.group_of)
        for name, seat in writer.instances(board.container):
            writer.counted(name, self.pieces(seat), board.holds)
            judge = ir.select(seat == writer.observer, self.public, writer.observer)
            covered = writer.block(on_each_cell(name.then(".covered"), board.shape))
            with self.covered(judge, seat).each() as cell:
                writer.out[covered + cell] = 1
            stems: Iterator[Meaning] = (name.then(".may_be").about_kind(k.name) for k in kinds)
            may_be = writer.block(f for stem in stems for f in on_each_cell(stem, board.shape))
            with self.each_kind(seat) as piece, self._may_cover(judge, seat, piece).each() as cell:
                writer.out[may_be + plane[piece] * board.size + cell] = 1

    def fields(self, locate: Locate) -> dict[str, Any]:
        return {"shown_cells": {self.board.shape.name: locate(self._shown)}}


class SeenBoard(BoardState):
    """A player's hidden board with only the pieces that one observer sees."""

    def __init__(self, board: BoardState, screen: Screen, observer: Num) -> None:
        self.__dict__.update(vars(board))
        self._screen, self._observer = screen, observer

    def owned_by(self, seat: Num) -> Bits:
        return super().owned_by(seat) & self._screen.in_sight(self._observer, self.seat)
