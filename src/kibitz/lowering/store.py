"""Where the pieces are: a set for each place, a list for each ordered one, and the board."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.model import Rules
from kibitz.lowering.chance import mix, stable_hash
from kibitz.lowering.layout import CORE, Layout, routine, words_for
from kibitz.lowering.places import Places

Arrangement = Mapping[int, Sequence[int]]  # place -> its pieces, bottom first


class Store:
    def __init__(self, rules: Rules, layout: Layout, places: Places) -> None:
        catalog, core = rules.catalog, layout.core
        self.places, self.size, self.everything = places, catalog.size, catalog.everything
        self.words, self.players = words_for(catalog.size), rules.players
        self.cells = len(rules.board.cells) if rules.board else 0
        self.cell_words = words_for(self.cells)
        groups = catalog.group_of
        self.owner = ir.Table(-1 if not g or g.owner is None else g.owner for g in groups)
        self.kind = ir.Table(g.kind.index if g else 0 for g in groups)
        self.group_start = ir.Table(g.first if g else 0 for g in groups)
        self.group_stop = ir.Table(g.pieces.stop if g else 0 for g in groups)
        self.identity = ir.Table(stable_hash(g.kind.name, g.owner) if g else 0 for g in groups)
        room = [spot.holds.bit_count() * spot.container.ordered for spot in places.spots]
        self.list_start = ir.Table(itertools.accumulate(room, initial=0))
        piece = ir.Element.holding(-1, catalog.size - 1)

        self.members = core.array("members", ir.I64, len(room) * self.words)
        # A set of cells for each seat, then one for all the pieces.
        self.occupied = core.array("occupied", ir.I64, (self.players + 1) * self.cell_words)
        self.board_hash = core.array("board_hash", ir.I64, bool(self.cells and rules.repetition))
        self.length = core.array("length", ir.Element.holding(0, max(room)), len(room))
        self.order = core.array("order", piece, sum(room))
        self.where = core.array("where", ir.Element.holding(0, len(room)), catalog.size)
        self.at = core.array("at", piece, self.cells)
        cell = ir.Element.holding(-1, self.cells)
        self.cell_of = core.array("cell_of", cell, catalog.size if self.cells else 0)
        self._bytes = core.size

    def contents(self, place: Num, possible: int) -> Bits:
        return Bits.load(self.members, place * self.words, possible)

    def held(self, place: Num) -> Bits:
        return self.contents(place, self.everything)

    def cells_of(self, owner: Num) -> Bits:
        return Bits.load(self.occupied, owner * self.cell_words, (1 << self.cells) - 1)

    def taken_cells(self) -> Bits:
        return self.cells_of(self.players)

    def listed(self, place: Num, position: Num) -> Num:
        """Counting from the bottom of an ordered place."""
        return self.order[self.list_start[place] + position]

    def top(self, place: Num) -> Num:
        found, length = ir.var(-1), self.length[place]
        with ir.when(length > 0):
            found.set(self.listed(place, length - 1))
        return found

    @routine
    def position(self, piece: Num) -> Num:
        """In its ordered place, from the bottom."""
        place = self.where[piece]
        position = ir.var(self.length[place] - 1)
        with ir.loop() as search:
            search.stop_if(position <= 0)
            search.stop_if(self.listed(place, position) == piece)
            position.add(-1)
        return position

    def lift(self, piece: Num, source: Num) -> None:
        self.members.flip(source * self.words, piece)
        with ir.when(self.places.ordered[source]):
            self._unlist(piece, source)
        if self.cells:
            with ir.when(source == self.places.board):
                cell = self.cell_of[piece]
                self._flip_cell(piece, cell)
                self.at[cell] = self.cell_of[piece] = -1

    @routine
    def _unlist(self, piece: Num, source: Num) -> None:
        start, last = self.list_start[source], self.length[source] - 1
        position, carried = ir.var(start + last), ir.var(0)
        with ir.loop() as closing_up:
            found = self.order[position]
            self.order[position] = carried  # and the slot that falls free holds nothing
            closing_up.stop_if((found == piece) | (position <= start))
            carried.set(found)
            position.add(-1)
        self.length[source] = last

    def drop(self, piece: Num, destination: Num, cell: Num = -1) -> None:
        self.members.flip(destination * self.words, piece)
        self.where[piece] = destination
        with ir.when(self.places.ordered[destination]):
            length = self.length[destination]
            self.order[self.list_start[destination] + length] = piece
            self.length[destination] = length + 1
        if self.cells:
            with ir.when(destination == self.places.board):
                self._flip_cell(piece, cell)
                self.at[cell], self.cell_of[piece] = piece, cell

    @routine
    def bury(self, place: Num) -> None:
        """The top piece goes to the bottom."""
        start, last = self.list_start[place], self.length[place] - 1
        with ir.count(last) as depth:
            self.order.swap(start + last - depth, start + last - depth - 1)

    def _flip_cell(self, piece: Num, cell: Num) -> None:
        self.occupied.flip(self.players * self.cell_words, cell)
        owner = self.owner[piece]
        with ir.when(owner >= 0):
            self.occupied.flip(owner * self.cell_words, cell)
        if self.board_hash.length:
            self.board_hash[0] = self.board_hash[0] ^ mix(self.identity[piece] + cell)

    def arrange(self, arrangement: Arrangement, cells: Mapping[int, int]) -> None:
        """Put every piece where it starts, by copying a picture made now."""
        image = bytearray(self._bytes)
        members, occupied = self.members.view(image, 0), self.occupied.view(image, 0)
        at, cell_of = self.at.view(image, 0), self.cell_of.view(image, 0)
        for array in (at, cell_of):
            for index in range(len(array)):
                array[index] = -1
        for place, pieces in arrangement.items():
            for position, piece in enumerate(pieces):
                _add(members, place * self.words, piece)
                self.where.view(image, 0)[piece] = place
                if self.places.spots[place].container.ordered:
                    self.order.view(image, 0)[self.list_start.values[place] + position] = piece
                    self.length.view(image, 0)[place] = position + 1
        for cell, piece in cells.items():
            at[cell], cell_of[piece] = piece, cell
            for owner in {self.players, self.owner.values[piece]} - {-1}:
                _add(occupied, owner * self.cell_words, cell)
            if self.board_hash.length:
                mixed = mix(self.identity.values[piece] + cell)
                assert isinstance(mixed, int)
                self.board_hash.view(image, 0)[0] ^= ir.signed(mixed)
        ir.copy(CORE, ir.Table(image).address(), len(image))


def _add(words: memoryview, start: int, member: int) -> None:
    words[start + (member >> 6)] |= ir.signed(1 << (member & 63))
