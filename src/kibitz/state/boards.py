"""Which pieces are on each cell of the boards."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import growing, shapes
from kibitz.language.components import Kind
from kibitz.language.model import Container, Rules
from kibitz.schema import cell_names
from kibitz.schema.geometry import Meaning, on_each_cell
from kibitz.state.chance import mix
from kibitz.state.growth import Growth
from kibitz.state.layout import Layout, words_for
from kibitz.state.places import Places
from kibitz.state.segments import Segments
from kibitz.state.shapes import Figures

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter

HEIGHTS = "heights"


class BoardArrays:
    """The arrays that all boards share. Each instance of a board has a stretch of them."""

    def __init__(self, rules: Rules, layout: Layout, owner: ir.Table, identity: ir.Table) -> None:
        """Lay them out. `owner` and `identity` are by piece."""
        self.players, self.owner, self.identity = rules.players, owner, identity
        self.sets_start: dict[Container, int] = {}
        self.heights_start: dict[Container, int] = {}
        self.hash_start: dict[Container, int] = {}
        cells = sets = heights = hashes = 0
        for container in rules.containers.values():
            if board := container.board:
                self.sets_start[container], self.heights_start[container] = sets, heights
                self.hash_start[container], rows = hashes, container.instances * (rules.players + 1)
                cells += container.instances * len(board.cells)
                sets += rows * words_for(len(board.cells))
                heights += rows * len(board.cells) * board.stacks
                hashes += container.instances * bool(rules.repetition)
        core, pieces = layout.core, rules.catalog.size
        piece = ir.Element.holding(-1, pieces - 1)
        # `occupied` and `heights` have a row for each seat's pieces, then one for all the pieces.
        self.occupied = core.array("occupied", ir.I64, sets)
        self.hash = core.array("board_hash", ir.I64, hashes)
        self.at = core.array("at", piece, cells)  # the piece on top
        self.below = core.array("below", piece, pieces * bool(heights))  # by piece
        spare = 7 * bool(heights)  # they are also read eight at a time
        self.heights = core.array(HEIGHTS, ir.Element.holding(0, pieces), heights + spare)
        self.states: Mapping[str, ir.Array] = {}  # by piece; `PieceStates` lays them out


@dataclass(frozen=True)
class Stretch:
    """Part of an array."""

    array: ir.Array
    start: Num

    def __getitem__(self, index: Num) -> Num:
        return self.array[self.start + index]

    def __setitem__(self, index: Num, value: Num) -> None:
        self.array[self.start + index] = value


class BoardState:
    """The pieces on one board. `shape` is the `Board`: its cells, and how they lie.

    Where each player has one, `seat` says whose, and may be known only in play.
    """

    def __init__(self, arrays: BoardArrays, container: Container, places: Places) -> None:
        assert container.board is not None
        self.arrays, self.container, self.shape = arrays, container, container.board
        self.places = tuple(places.of(container))
        self.holds = places.held_by(self.places)
        self.size, self.words = len(self.shape.cells), words_for(len(self.shape.cells))
        self.seat: Num = 0
        self.figures: Figures | None = None  # where some piece covers several cells
        self.growth: Growth | None = None
        self.segments: Segments | None = None  # where its cells are those
        self.tile_segments: Segments | None = None  # where its tiles have them
        self._tables: dict[str, Any] = {}

    def of_seat(self, seat: Num) -> BoardState:
        """That player's board, or this one if it is shared."""
        if not self.shape.per_player:
            return self
        found = copy.copy(self)
        found.seat = seat
        return found

    def of_place(self, place: Num) -> BoardState:
        return self.of_seat(place - self.places[0]) if self.shape.per_player else self

    def is_place(self, place: Num) -> Num:
        """Whether a place is this board, or another player's like it."""
        first, last = self.places[0], self.places[-1]
        return place == first if first == last else (place >= first) & (place <= last)

    @property
    def place(self) -> Num:
        return self.places[0] + self.seat

    @property
    def at(self) -> Stretch:
        """By cell, the piece on top, or -1."""
        return Stretch(self.arrays.at, self.shape.first + self.seat * self.size)

    @property
    def hash(self) -> Stretch:
        """Its first entry is a hash of the pieces, in a game with repetition and for no stacks."""
        return Stretch(self.arrays.hash, self.arrays.hash_start[self.container] + self.seat)

    def cells(self) -> Bits:
        """All its cells; of those that come and go, the ones that are in play."""
        if self.segments:
            return self.segments.in_play(self.seat)
        return self.growth.in_play(self) if self.growth else Bits.of(self.shape.everywhere)

    def next_to(self, cell: Num, direction: str) -> Num:
        """The cell that is one step from a cell, or from -1; -1 if there is none."""
        if self.growth:
            return self.growth.next_to(self, cell, direction)
        return ir.Table([-1, *self.shape.steps[direction]])[cell + 1]

    def beyond(self, cell: Num, side: Num) -> Num:
        """The cell beyond one side of a cell, or -1. It need not be in play."""
        if self.growth:
            return self.growth.link(self.seat, cell, side)
        steps = (self.shape.steps[each] for each in growing.SIDES[self.shape.type])
        return ir.Table(other for each in steps for other in each)[side * self.size + cell]

    def touching(self, cell: Num) -> Bits:
        """The neighbours of a cell; none for -1."""
        if not self.shape.varies:
            if "neighbours" not in self._tables:
                self._tables["neighbours"] = ir.BitsTable([0, *self.shape.neighbours])
            table: ir.BitsTable = self._tables["neighbours"]
            return table[cell + 1]
        found = Bits.variable(self.shape.everywhere)
        with ir.when(cell >= 0):
            if self.growth:
                found.set(self.growth.touching(self, cell))
            elif self.segments:
                found.set(self.segments.joined(self.seat, cell))
        return found

    def key(self, cell: Num) -> Num:
        """A number for a cell that does not depend on the order in which a board grew."""
        if self.segments:
            return self.segments.key(self.seat, cell) << 16
        return self.growth.position(self.seat, cell) << 16 if self.growth else cell

    def logged(self, cell: Num) -> Num:
        """A cell's number among those of all boards, with its whereabouts if it comes and goes."""
        whereabouts: Num = 0
        if self.growth:
            whereabouts = self.growth.position(self.seat, cell)
        elif self.segments:
            whereabouts = self.segments.whereabouts(self.seat, cell)
        return self.at.start + cell + whereabouts * cell_names.CELLS

    def keep_cells_of(self, array: ir.Array, *, are_sets: bool) -> None:
        """Note a variable that holds cells, which a board that grows must not forget."""
        if self.growth:
            self.growth.holders.append((array, are_sets))

    def _row(self, owner: Num) -> Num:
        return self.seat * (self.arrays.players + 1) + owner

    def _set(self, owner: Num) -> Num:
        return self.arrays.sets_start[self.container] + self._row(owner) * self.words

    def owned_by(self, seat: Num) -> Bits:
        """The cells with a piece of this seat."""
        return Bits.load(self.arrays.occupied, self._set(seat), self.shape.everywhere)

    def taken(self) -> Bits:
        return self.owned_by(self.arrays.players)

    def heights(self, seat: Num | None = None) -> Stretch:
        """For stacks: by cell, how many pieces it has, or how many of one seat's."""
        row = self._row(self.arrays.players if seat is None else seat)
        start = self.arrays.heights_start[self.container] + row * self.size
        return Stretch(self.arrays.heights, start)

    @contextmanager
    def each_on(self, cell: Num) -> Iterator[Num]:
        """Each piece on a cell, from the top. The body may move the one that it is given."""
        rest = ir.var(self.at[cell])
        if not self.shape.stacks:
            with ir.when(rest >= 0):
                yield ir.frozen(rest)
            return
        with ir.loop() as stack:
            stack.stop_if(rest < 0)
            piece = ir.frozen(rest)
            rest.set(self.arrays.below[piece])
            yield piece

    def depth(self, piece: Num, cell: Num) -> Num:
        """How many pieces lie on this one."""
        found, above = ir.var(0), ir.var(self.at[cell])
        with ir.loop() as stack:
            stack.stop_if((above == piece) | (above < 0))
            above.set(self.arrays.below[above])
            found.add(1)
        return found

    def bottom(self, cell: Num) -> Num:
        return self._down_to(cell, lambda lower: lower < 0)[0]

    def way_of(self, piece: Num) -> Num:
        """Which way round a piece lies."""
        states, circle = self.arrays.states, shapes.turns_on(self.shape)
        turned = states[shapes.TURNED][piece] % circle if shapes.TURNED in states else 0
        return turned + (circle * states[shapes.FLIPPED][piece] if shapes.FLIPPED in states else 0)

    def set_way(self, piece: Num, way: Num) -> None:
        """Say which way round a piece will lie. A shape has to be dropped afterwards."""
        circle = shapes.turns_on(self.shape)
        for name, array in self.arrays.states.items():
            array[piece] = way % circle if name == shapes.TURNED else way >= circle

    def turns_of(self, piece: Num) -> Num:
        return self.way_of(piece) % shapes.turns_on(self.shape)

    def cells_under(self, piece: Num, cell: Num) -> Bits:
        """All that a piece covers, given its first cell."""
        if not self.figures:
            return Bits.single(cell, self.shape.everywhere)
        found = Bits.variable(self.shape.everywhere)
        with self.taken().starting_at(cell).each() as each:
            found.set(found | Bits.single(each, found.possible).only_if(self.at[each] == piece))
        return found

    def drop(self, piece: Num, cell: Num) -> None:
        if self.figures:
            figure = self.figures.figure(piece, self.way_of(piece))
            with self.figures.each_cell(figure, cell) as each, ir.when(each >= 0):
                self._flip(piece, each)
                self.at[each] = piece
            return
        if not self.shape.stacks:
            self._flip(piece, cell)
            self.at[cell] = piece
            return
        self._count(piece, cell, 1)
        if self.shape.keeps_order:
            self.arrays.below[piece], self.at[cell] = self.at[cell], piece
        else:
            self._link(piece, cell, lambda lower: lower < piece)

    def lift(self, piece: Num, cell: Num) -> None:
        if self.shape.stacks:
            self._count(piece, cell, -1)
            self._unlink(piece, cell)
        elif self.figures:
            with self.cells_under(piece, cell).each() as each:
                self._flip(piece, each)
                self.at[each] = -1
        else:
            self._flip(piece, cell)
            self.at[cell] = -1

    def bury(self, piece: Num, cell: Num) -> None:
        """Put a piece at the bottom of its stack."""
        self._unlink(piece, cell)
        self._link(piece, cell, lambda lower: lower < 0)

    def _point(self, above: Num, cell: Num, piece: Num) -> None:
        """Make this the piece under another, or for -1 the top one."""
        with ir.when(above < 0):
            self.at[cell] = piece
        with ir.otherwise():
            self.arrays.below[above] = piece

    def _down_to(self, cell: Num, is_found: Callable[[Num], Num]) -> tuple[Num, Num]:
        """Go down a stack to a piece or to -1, and give the one above, too."""
        above, lower = ir.var(-1), ir.var(self.at[cell])
        with ir.loop() as stack:
            stack.stop_if(is_found(lower))
            above.set(lower)
            lower.set(self.arrays.below[lower])
        return above, lower

    def _link(self, piece: Num, cell: Num, goes_on: Callable[[Num], Num]) -> None:
        above, self.arrays.below[piece] = self._down_to(cell, goes_on)
        self._point(above, cell, piece)

    def _unlink(self, piece: Num, cell: Num) -> None:
        above, _ = self._down_to(cell, lambda lower: (lower == piece) | (lower < 0))
        self._point(above, cell, self.arrays.below[piece])
        self.arrays.below[piece] = -1

    def _flip(self, piece: Num, cell: Num) -> None:
        """Count the piece as on the cell, or stop counting it."""
        arrays = self.arrays
        arrays.occupied.flip(self._set(arrays.players), cell)
        owner = arrays.owner[piece]
        with ir.when(owner >= 0):
            arrays.occupied.flip(self._set(owner), cell)
        if arrays.hash.length:
            self.hash[0] = self.hash[0] ^ mix(arrays.identity[piece] + self.key(cell))

    def _count(self, piece: Num, cell: Num, change: int) -> None:
        for row in (self.arrays.players, self.arrays.owner[piece]):
            with ir.when(row >= 0):
                heights = self.heights(row)
                heights[cell] = after = heights[cell] + change
                with ir.when(after == max(change, 0)):
                    self.arrays.occupied.flip(self._set(row), cell)

    def arrange(self, image: bytearray, stacks: Mapping[int, Sequence[int]]) -> None:
        """Write these pieces, by cell and bottom first, into a picture of the core."""
        arrays, at, hashed = self.arrays, _known(self.at.start), _known(self.hash.start)
        for cell in range(self.size):
            top, stack = -1, stacks.get(cell, ())
            for piece in stack if self.shape.keeps_order else sorted(stack):
                for owner in {arrays.players, arrays.owner.values[piece]} - {-1}:
                    add_member(arrays.occupied.view(image, 0), _known(self._set(owner)), cell)
                    if self.shape.stacks:
                        arrays.heights.view(image, 0)[_known(self.heights(owner).start) + cell] += 1
                if self.shape.stacks:
                    arrays.below.view(image, 0)[piece] = top
                elif arrays.hash.length:
                    mixed = _known(mix(arrays.identity.values[piece] + cell))
                    arrays.hash.view(image, 0)[hashed] ^= ir.signed(mixed)
                top = piece
            arrays.at.view(image, 0)[at + cell] = top

    def stems(self, writer: FeatureWriter, kind: Kind, name: Meaning) -> list[Meaning]:
        """The stem of each of a kind's planes: one for each seat if it is owned, or else one."""
        owners = [f".{seat}" for seat in writer.seats] if kind.component.owned else [""]
        return [name.then(owner).about_kind(kind.name) for owner in owners]

    def is_known(self, writer: FeatureWriter, piece: Num) -> Num:
        """Whether the writer's seat can tell which piece this is."""
        return writer.known.has(piece) if self.shape.is_face_down else 1

    def features(self, writer: FeatureWriter, name: Meaning) -> None:
        """Write how many of each kind are on each cell, their states, and what is on top."""
        catalog, states, shape = writer.catalog, writer.state.piece_states, self.shape

        def planes(of: Meaning) -> Callable[[Num, Num], Num]:
            firsts = {
                kind: writer.block(
                    f for stem in self.stems(writer, kind, of) for f in on_each_cell(stem, shape)
                )
                for kind in catalog.kinds_in(self.holds)
            }
            plane = ir.Table(firsts.get(g.kind, 0) if g else 0 for g in catalog.group_of)
            owner = self.arrays.owner
            return lambda piece, cell: (
                plane[piece] + ir.maximum(writer.relative(owner[piece]), 0) * self.size + cell
            )

        if self.growth:
            self.growth.features(self, writer, name)
        if self.segments:
            self.segments.features(self.seat, writer, name)
        feature, top = planes(name), planes(name.then(".top")) if shape.keeps_order else None
        with self.taken().each() as cell:
            if top:
                writer.out[top(self.at[cell], cell)] = 1
            with self.each_on(cell) as piece:
                with ir.when(self.is_known(writer, piece)):
                    writer.out.add(feature(piece, cell), 1)
                for state in states.counted(self.holds):
                    first = writer.block(on_each_cell(name.then(f".{state}"), shape))
                    writer.out.add(first + cell, states.arrays[state][piece])


def _known(n: Num) -> int:
    assert isinstance(n, int)
    return n


def add_member(words: memoryview, start: int, member: int) -> None:
    words[start + (member >> 6)] |= ir.signed(1 << (member & 63))
