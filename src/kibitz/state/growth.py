"""The cells of a board that grows: each slot's position, and the slots beside it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import growing
from kibitz.language.boards import Board
from kibitz.language.growing import ORIGIN, ROW
from kibitz.schema.geometry import Meaning, on_each_cell
from kibitz.state.chance import mix
from kibitz.state.layout import Layout, routine, words_for

if TYPE_CHECKING:
    from kibitz.state.boards import BoardState
    from kibitz.state.features import FeatureWriter


class Growth:
    """The slots of one growing board, or of each player's. Slot 0 is always the centre.

    A slot is *in play* while it has a piece or touches one. After that it keeps its position until
    every other slot has had a turn, and for as long as a variable holds it.
    """

    def __init__(self, board: Board, instances: int, layout: Layout) -> None:
        self.shape, self.size, self.words = board, len(board.cells), words_for(len(board.cells))
        self.steps, self.sides = growing.STEPS[board.type], growing.SIDES[board.type]
        self.holders: list[tuple[ir.Array, bool]] = []  # of cells, and whether as sets
        core, name, slot = layout.core, board.name, ir.Element.holding(0, self.size)
        self.near = core.array(f"{name} in play", ir.I64, instances * self.words)
        self.positions = core.array(f"{name} positions", ir.U16, instances * self.size)  # 0 if new
        self._links = core.array(f"{name} links", slot, instances * self.size * len(self.sides))
        self._latest = core.array(f"{name} latest", slot, instances)  # to be handed out
        self._vacated = core.array(f"{name} vacated", slot, instances)

    def position(self, seat: Num, cell: Num) -> Num:
        return self.positions[seat * self.size + cell]

    def coordinates(self, seat: Num, cell: Num) -> tuple[Num, Num]:
        """A cell's column and row."""
        at = self.position(seat, cell)
        lean = (at // ROW >> 1) - ORIGIN // 2 if self.shape.type == "hex" else 0
        return at % ROW - ORIGIN + lean, at // ROW - ORIGIN

    def cell_at(self, board: BoardState, column: Num, row: Num) -> Num:
        """The cell in play with these coordinates, or -1."""
        up = ir.maximum(ir.minimum(row, ORIGIN), -ORIGIN) + ORIGIN
        lean = (up >> 1) - ORIGIN // 2 if self.shape.type == "hex" else 0
        return self._within(board, column + ORIGIN - lean, up)

    def stepped(self, board: BoardState, cell: Num, direction: str, times: Num) -> Num:
        """The cell in play that is so many steps away, or -1."""
        at = self.position(board.seat, cell)
        up, across = divmod(self.steps[direction] + ORIGIN, ROW)
        return self._within(board, at % ROW + (across - ORIGIN) * times, at // ROW + up * times)

    def _within(self, board: BoardState, across: Num, up: Num) -> Num:
        found = ir.var(-1)
        with ir.when((across > 0) & (across < ROW) & (up > 0) & (up < ROW)):
            found.set(self._find(board.seat, up * ROW + across))
        return ir.select(self.in_play(board).has(found), found, -1)

    def distance(self, seat: Num, a: Num, b: Num) -> Num:
        one, other = self.position(seat, a), self.position(seat, b)
        across, up = one % ROW - other % ROW, one // ROW - other // ROW
        if self.shape.type == "hex":
            return (_size(across) + _size(up) + _size(across + up)) // 2
        return _size(across) + _size(up)

    def _near_cells(self, seat: Num) -> Bits:
        return Bits.load(self.near, seat * self.words, self.shape.everywhere)

    def in_play(self, board: BoardState) -> Bits:
        """The cells that have a piece or touch one; or else the centre."""
        near = self._near_cells(board.seat)
        return near | Bits([near.none()])

    def link(self, seat: Num, cell: Num, side: Num) -> Num:
        """The slot beyond a side, whether in play or not; or -1."""
        return self._links[(seat * self.size + cell) * len(self.sides) + side] - 1

    def _set_link(self, seat: Num, cell: Num, side: Num, other: Num) -> None:
        self._links[(seat * self.size + cell) * len(self.sides) + side] = other + 1

    def _opposite(self, side: Num) -> Num:
        return (side + len(self.sides) // 2) % len(self.sides)

    def next_to(self, board: BoardState, cell: Num, direction: str) -> Num:
        """The cell in play that is one step from a cell, or -1."""
        found = ir.var(-1)
        with ir.when(cell >= 0):
            if direction in self.sides:
                found.set(self.link(board.seat, cell, self.sides.index(direction)))
            else:
                first, then = map(self.sides.index, direction.split("_"))
                found.set(self._diagonal(board.seat, cell, first, then))
        return ir.select(self.in_play(board).has(found), found, -1)

    @routine
    def _diagonal(self, seat: Num, cell: Num, first: Num, then: Num) -> Num:
        between = self.link(seat, cell, first)
        with ir.when(between >= 0):
            ir.return_(self.link(seat, between, then))
        steps = ir.Table(self.steps[side] for side in self.sides)
        return self._find(seat, self.position(seat, cell) + steps[first] + steps[then])

    def touching(self, board: BoardState, cell: Num) -> Bits:
        return self._around(board.seat, cell) & self.in_play(board)

    def _around(self, seat: Num, cell: Num) -> Bits:
        found = Bits.variable(self.shape.everywhere)
        with ir.count(len(self.sides)) as side:
            found.set(found | Bits.single(self.link(seat, cell, side), found.possible))
        return found

    @routine
    def _find(self, seat: Num, at: Num) -> Num:
        with ir.count(self.size) as cell:
            there = self.position(seat, cell)
            ir.return_if(there == 0, -1)
            ir.return_if(there == at, cell)
        return -1

    def start(self, seat: Num) -> None:
        """Begin anew with only the centre. Variables lose the cells that they held."""
        self.positions[seat * self.size] = growing.CENTRE
        for array, are_sets in self.holders:
            with ir.count(array.length) as n:
                array[n] = 0 if are_sets else -1

    @routine
    def claim(self, seat: Num, at: Num) -> Num:
        """The slot of a position, which gets one if it has none."""
        found = self._find(seat, at)
        ir.return_if(found >= 0, found)
        return self._hand_out(seat, at)

    def _needed(self, seat: Num) -> Bits:
        """The slots that cannot be given another position."""
        everywhere = self.shape.everywhere
        found = Bits.variable(everywhere, self._near_cells(seat) | Bits.of(1))
        for array, are_sets in self.holders:
            with ir.count(array.length // self.words if are_sets else array.length) as n:
                held = Bits.load(array, n * self.words, everywhere) if are_sets else None
                found.set(found | (held or Bits.single(array[n], everywhere)))
        return found | Bits.single(self._vacated[seat], everywhere)

    @routine
    def _hand_out(self, seat: Num, at: Num) -> Num:
        free = Bits.of(self.shape.everywhere) - self._needed(seat)
        later = free.starting_at(self._latest[seat]) - Bits.single(
            self._latest[seat], free.possible
        )
        cell = self._latest[seat] = ir.maximum(
            ir.select(later.any(), later.lowest(), free.lowest()), 1
        )
        with ir.count(len(self.sides)) as side, ir.when((old := self.link(seat, cell, side)) >= 0):
            self._set_link(seat, old, self._opposite(side), -1)
            self._set_link(seat, cell, side, -1)
        self.positions[seat * self.size + cell] = at
        with ir.count(self.size) as other:
            there = self.position(seat, other)
            ir.return_if(there == 0, cell)
            with ir.when(_size(there - at) <= ROW), ir.count(len(self.sides)) as side:
                with ir.when(there - at == self._step(side)):
                    self._set_link(seat, cell, side, other)
                    self._set_link(seat, other, self._opposite(side), cell)
        return cell

    def _step(self, side: Num) -> Num:
        return ir.Table(self.steps[each] for each in self.sides)[side]

    @routine
    def lacks_room(self, seat: Num, cell: Num) -> Num:
        """Whether a piece on this cell would need more slots than are free."""
        around = self._around(seat, cell)
        needed = self._needed(seat) | around | Bits.single(cell, self.shape.everywhere)
        return needed.count() + len(self.sides) - around.count() >= self.size

    def is_too_far(self, seat: Num, cell: Num) -> Num:
        at = self.position(seat, cell)
        return (
            ir.maximum(_size(at % ROW - ORIGIN), _size(at // ROW - ORIGIN)) > growing.MAX_DISTANCE
        )

    @routine
    def filled(self, seat: Num, cell: Num) -> None:
        """Bring into play a cell that has got a piece, and the cells round it."""
        known = self._around(seat, cell) | Bits.single(cell, self.shape.everywhere)
        (self._near_cells(seat) | known).store(self.near, seat * self.words, self.words)
        with ir.count(len(self.sides)) as side, ir.when(self.link(seat, cell, side) < 0):
            fresh = self._hand_out(seat, self.position(seat, cell) + self._step(side))
            self.near.flip(seat * self.words, fresh)

    def vacated(self, board: BoardState, cell: Num) -> None:
        """Take out of play whatever was in play only for a piece that has left this cell."""
        seat, taken = board.seat, board.taken()
        self._vacated[seat] = cell
        affected = self._around(seat, cell) | Bits.single(cell, self.shape.everywhere)
        with (affected - taken).each() as each, ir.when((self._around(seat, each) & taken).none()):
            self.near.flip(seat * self.words, each)

    def hash(self, board: BoardState) -> Num:
        """Hash which slot has which position, since answers go by slots."""
        total = ir.var(0)
        with self.in_play(board).each() as cell:
            total.add(mix(self.position(board.seat, cell) * self.size + cell))
        return total

    def features(self, board: BoardState, writer: FeatureWriter, name: Meaning) -> None:
        """Write which slots are in play, and their coordinates."""
        firsts = [
            writer.block(on_each_cell(name.then(f".{each}"), self.shape))
            for each in ("in_play", "column", "row")
        ]
        with self.in_play(board).each() as cell:
            for first, value in zip(firsts, (1, *self.coordinates(board.seat, cell)), strict=True):
                writer.out[first + cell] = value


def _size(n: Num) -> Num:
    return ir.maximum(n, -n)
