"""The segments of the tiles on a board: which are in play, and which join across a side.

Each copy of a tile has a *face*, a run of the segments' numbers. A tile that is laid takes the
first free face of its kind, so nothing here depends on which copy is which. What joins what is
worked out from the tiles as they lie, whenever it is asked.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import growing
from kibitz.language.boards import Board
from kibitz.language.components import Catalog
from kibitz.language.tiles import MAX_SEGMENTS, PORTS
from kibitz.schema import cell_names
from kibitz.schema.geometry import Meaning, on_each_cell
from kibitz.state.chance import mix
from kibitz.state.layout import Layout, routine, words_for

if TYPE_CHECKING:
    from kibitz.state.boards import BoardState
    from kibitz.state.features import FeatureWriter


class Segments:
    """The segments of one board, or of each player's. `tiles` is that board."""

    def __init__(self, layer: Board, tiles: BoardState, catalog: Catalog, layout: Layout) -> None:
        self.tiles, main, faces, instances = tiles, tiles.shape, layer.copies, len(tiles.places)
        self.shape, self.words = layer, words_for(len(layer.cells))
        self._cells, self._faces = len(main.cells), len(faces)
        self._sides = growing.SIDES[main.type]
        self._ports = PORTS * len(self._sides)
        core, name = layout.core, layer.name
        self._in_play = core.array(f"{name} in play", ir.I64, instances * self.words)
        # These two hold one more than the number, so that 0 is none.
        cell, face = ir.Element.holding(0, self._cells), ir.Element.holding(0, len(faces))
        self.cell_of_face = core.array(f"{name} cells", cell, instances * len(faces))
        self._face_on = core.array(f"{name} faces", face, instances * self._cells)

        every = [(n, s) for n, (_, _, each) in enumerate(faces) for s in each.segments]
        words = list(dict.fromkeys(segment.word for _, segment in every))
        self._face_of = ir.Table(face for face, _ in every)
        self._word = ir.Table(words.index(segment.word) for _, segment in every)
        self._reach = ir.Table(segment.ports for _, segment in every)
        self._touches = ir.BitsTable([0, *(s.touches << faces[face][1] for face, s in every)])
        self._members = ir.BitsTable(
            [0, *((1 << len(each.segments)) - 1 << first for _, first, each in faces)]
        )
        self._at_port = ir.Table(
            next((first + n for n, s in enumerate(each.segments) if s.ports >> port & 1), -1)
            for _, first, each in faces
            for port in range(self._ports)
        )
        firsts = {kind: n for n, (kind, _, _) in reversed(list(enumerate(faces)))}
        self._first_face = ir.Table(
            firsts.get(g.kind.name, -1) if g else -1 for g in catalog.group_of
        )

    def in_play(self, seat: Num) -> Bits:
        return Bits.load(self._in_play, seat * self.words, self.shape.everywhere)

    def cell_of(self, seat: Num, segment: Num) -> Num:
        """The cell of a segment's tile, or -1 if that has been taken away."""
        return self.cell_of_face[seat * self._faces + self._face_of[segment]] - 1

    def on_cell(self, seat: Num, cell: Num) -> Bits:
        """The segments of the tile on a cell, which may be -1."""
        face = self._face_on[seat * self._cells + ir.maximum(cell, 0)]
        return self._members[ir.select(cell >= 0, face, 0)]

    def touched_by(self, segment: Num) -> Bits:
        """The segments of its own tile that a segment touches; none for -1."""
        return self._touches[segment + 1]

    def turns_on(self, seat: Num, cell: Num) -> Num:
        return self.tiles.turns_of(self.tiles.of_seat(seat).at[cell])

    def _place(self, seat: Num, cell: Num) -> Num:
        return self.tiles.growth.position(seat, cell) if self.tiles.growth else cell + 1

    @routine
    def whereabouts(self, seat: Num, segment: Num) -> Num:
        """Where a segment's tile lies and how it is turned; 0 if it has been taken away."""
        cell = self.cell_of(seat, segment)
        ir.return_if(cell < 0, 0)
        return self._place(seat, cell) + self.turns_on(seat, cell) * cell_names.TURNS

    def key(self, seat: Num, segment: Num) -> Num:
        """A number for a segment that goes by its tile's cell, and not by which copy that is."""
        first = ir.Table(copy.first for copy in self.shape.copies)[self._face_of[segment]]
        place = self._place(seat, ir.maximum(self.cell_of(seat, segment), 0))
        return place * MAX_SEGMENTS + segment - first

    @routine
    def laid(self, seat: Num, piece: Num, cell: Num) -> None:
        face = ir.var(self._first_face[piece])
        ir.return_if(face < 0)
        with ir.loop() as search:
            search.stop_if(self.cell_of_face[seat * self._faces + face] == 0)
            face.add(1)
        self.cell_of_face[seat * self._faces + face] = cell + 1
        self._face_on[seat * self._cells + cell] = face + 1
        (self.in_play(seat) | self._members[face + 1]).store(
            self._in_play, seat * self.words, self.words
        )

    @routine
    def lifted(self, seat: Num, cell: Num) -> None:
        face = self._face_on[seat * self._cells + cell] - 1
        ir.return_if(face < 0)
        self.cell_of_face[seat * self._faces + face] = self._face_on[seat * self._cells + cell] = 0
        (self.in_play(seat) - self._members[face + 1]).store(
            self._in_play, seat * self.words, self.words
        )

    @contextmanager
    def _beyond(self, seat: Num, segment: Num) -> Iterator[tuple[Num, Num]]:
        """For each port of a segment: the cell beyond it or -1, and the port that it meets."""
        tiles, cell = self.tiles.of_seat(seat), self.cell_of(seat, segment)
        with ir.when(cell >= 0):
            turned = self.turns_on(seat, cell) * PORTS
            with Bits([self._reach[segment]]).each() as printed:
                port = (printed + turned) % self._ports
                side, opposite = port // PORTS, len(self._sides) // 2
                met = (side + opposite) % len(self._sides) * PORTS + PORTS - 1 - port % PORTS
                yield tiles.beyond(cell, side), met

    @contextmanager
    def _each_joined(self, seat: Num, segment: Num) -> Iterator[Num]:
        """Each segment of the same word that one meets on another tile; some come twice."""
        with self._beyond(seat, segment) as (cell, port), ir.when(cell >= 0):
            face = self._face_on[seat * self._cells + cell] - 1
            with ir.when(face >= 0):
                printed = (port + self._ports - self.turns_on(seat, cell) * PORTS) % self._ports
                other = self._at_port[face * self._ports + printed]
                with ir.when(other >= 0), ir.when(self._word[other] == self._word[segment]):
                    yield other

    def joined(self, seat: Num, segment: Num) -> Bits:
        found = Bits.variable(self.shape.everywhere)
        with self._each_joined(seat, segment) as other:
            found.set(found | Bits.single(other, found.possible))
        return found

    @routine
    def open_sides(self, seat: Num, segment: Num) -> Num:
        """A bit for each side that a segment reaches, and that has no piece beyond it."""
        found = ir.var(0)
        with self._beyond(seat, segment) as (cell, port):
            is_open = self.tiles.of_seat(seat).taken().has(cell) == 0
            found.set(found | is_open << port // PORTS)
        return found

    def flood(self, seat: Num, seeds: Bits, within: Bits | None = None) -> Bits:
        """These segments and all that are joined to them, by way of `within` if that is given."""
        sets = ir.scratch("flooding", ir.I64, 2 * self.words)
        seeds.store(sets, 0, self.words)
        (within or self.in_play(seat)).store(sets, self.words, self.words)
        self._flood(seat, sets.base)
        return Bits.load(sets, 0, self.shape.everywhere)

    @routine
    def _flood(self, seat: Num, address: ir.Local) -> None:
        sets, everywhere = ir.Array("flooding", address, 0, ir.I64, 0), self.shape.everywhere
        seeds = Bits.load(sets, 0, everywhere) & Bits.load(sets, self.words, everywhere)
        seeds.store(sets, 0, self.words)
        waiting, count = ir.scratch("waiting", ir.I16, len(self.shape.cells)), ir.var(0)
        with seeds.each() as segment:
            waiting[count] = segment
            count.add(1)
        with ir.loop() as flooding:
            flooding.stop_if(count == 0)
            count.add(-1)
            with self._each_joined(seat, waiting[count]) as other:
                with ir.when(sets.has(self.words, other) > sets.has(0, other)):
                    sets.flip(0, other)
                    waiting[count] = other
                    count.add(1)

    def features(self, seat: Num, writer: FeatureWriter, name: Meaning) -> None:
        """Write which segments are in play, and how many sides each leaves open."""
        in_play, open_sides = (
            writer.block(on_each_cell(name.then(f".{each}"), self.shape))
            for each in ("in_play", "open_sides")
        )
        with self.in_play(seat).each() as segment:
            writer.out[in_play + segment] = 1
            writer.out[open_sides + segment] = ir.popcount(self.open_sides(seat, segment))

    def hash(self, seat: Num) -> Num:
        total = ir.var(0)
        with ir.count(self._faces) as face:
            total.add(mix(self.cell_of_face[seat * self._faces + face] * self._faces + face))
        return total
