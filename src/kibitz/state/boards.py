"""Which piece is on each cell of one board."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.language.model import Rules
from kibitz.schema import Spot
from kibitz.schema.geometry import Meaning, on_each_cell
from kibitz.state.chance import mix
from kibitz.state.layout import Layout, words_for

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter


class BoardState:
    def __init__(
        self,
        rules: Rules,
        layout: Layout,
        shape: Board,
        spot: Spot,
        owner: ir.Table,
        identity: ir.Table,
    ) -> None:
        """Lay out a board's arrays. `owner` and `identity` are by piece."""
        self.shape, self.place, self.holds = shape, spot.id, spot.holds
        self.size, self.words = len(shape.cells), words_for(len(shape.cells))
        self._players, self._owner, self._identity = rules.players, owner, identity
        # A set of cells for each seat, then one for all the pieces.
        self.occupied = layout.core.array("occupied", ir.I64, (rules.players + 1) * self.words)
        self.hash = layout.core.array("board_hash", ir.I64, bool(rules.repetition))
        piece = ir.Element.holding(-1, rules.catalog.size - 1)
        self.at = layout.core.array("at", piece, self.size)

    def owned_by(self, seat: Num) -> Bits:
        return Bits.load(self.occupied, seat * self.words, self.shape.everywhere)

    def taken(self) -> Bits:
        return self.owned_by(self._players)

    def flip(self, piece: Num, cell: Num) -> None:
        """Count the piece as on the cell, or stop counting it."""
        self.occupied.flip(self._players * self.words, cell)
        owner = self._owner[piece]
        with ir.when(owner >= 0):
            self.occupied.flip(owner * self.words, cell)
        if self.hash.length:
            self.hash[0] = self.hash[0] ^ mix(self._identity[piece] + cell)

    def arrange(self, image: bytearray, cells: Mapping[int, int]) -> None:
        """Write these pieces, by cell, into a picture of the core."""
        for cell in range(self.size):
            self.at.view(image, 0)[cell] = cells.get(cell, -1)
        for cell, piece in cells.items():
            for owner in {self._players, self._owner.values[piece]} - {-1}:
                add_member(self.occupied.view(image, 0), owner * self.words, cell)
            if self.hash.length:
                mixed = mix(self._identity.values[piece] + cell)
                assert isinstance(mixed, int)
                self.hash.view(image, 0)[0] ^= ir.signed(mixed)

    def stems(self, writer: FeatureWriter, kind: Kind) -> list[Meaning]:
        """The stem of each of a kind's planes: one for each seat if it is owned, or else one."""
        owners = [f".{seat}" for seat in writer.seats] if kind.component.owned else [""]
        return [Meaning.of(self.shape.name).then(owner).about_kind(kind.name) for owner in owners]

    def features(self, writer: FeatureWriter) -> None:
        catalog, states, planes = writer.catalog, writer.state.piece_states, {}
        for kind in catalog.kinds_in(self.holds):
            stems = self.stems(writer, kind)
            planes[kind] = writer.block(f for stem in stems for f in on_each_cell(stem, self.shape))
        plane = ir.Table(planes.get(g.kind, 0) if g else 0 for g in catalog.group_of)
        with self.taken().each() as cell:
            piece = self.at[cell]
            owner = ir.maximum(writer.relative(self._owner[piece]), 0)
            writer.out[plane[piece] + owner * self.size + cell] = 1
            for name in states.counted(self.holds):
                stem = Meaning.of(self.shape.name).then(f".{name}")
                first = writer.block(on_each_cell(stem, self.shape))
                writer.out[first + cell] = states.arrays[name][piece]


def add_member(words: memoryview, start: int, member: int) -> None:
    words[start + (member >> 6)] |= ir.signed(1 << (member & 63))
