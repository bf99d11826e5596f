"""Boards whose pieces lie face down. Everyone sees where each stands, its owner and its state.

`knowledge` and its facts keep which piece each one is.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.schema.geometry import Meaning, on_each_cell
from kibitz.state.boards import BoardState
from kibitz.state.chance import mix
from kibitz.state.kind import StateKind
from kibitz.state.knowledge import Knowledge
from kibitz.state.piece_states import PieceStates

if TYPE_CHECKING:
    from kibitz.language.components import Catalog, Kind
    from kibitz.state.features import FeatureWriter


class FaceDownPieces(StateKind):
    def __init__(self, knowledge: Knowledge, states: PieceStates) -> None:
        self.knowledge, self.states, self.store = knowledge, states, knowledge.store
        self.boards = [b for b in self.store.board_named.values() if b.shape.is_face_down]

    def refuse_marked_pieces(self, catalog: Catalog) -> None:
        """Refuse pieces with one back that could be told apart by their shape or their state."""
        for board in self.boards:
            looks: dict[int, tuple[Kind, object, object]] = {}
            for group in (each for each in catalog.groups if each.mask & board.holds):
                kind, starts = group.kind, self.states.starts
                if kind.face:
                    message = f"{kind.name} has sides to match, so it cannot lie face down"
                    raise RulesError(f'{message}; give "{board.shape.name}" "holds"', kind.span)
                states = {name: starts[name].values[group.first] for name in kind.component.state}
                back = self.knowledge.back.values[group.first]
                other, *look = looks.setdefault(back, (kind, kind.shape, states))
                if look != [kind.shape, states]:
                    what = "shape" if kind.shape != other.shape else "starting state"
                    pair = f"{other.name} and {kind.name} lie face down on {board.shape.name}"
                    fix = 'make that the same, or give them a "back" that shows the difference'
                    message = f"{pair}, but everyone sees a piece's {what}; {fix}"
                    raise RulesError(message, kind.span)

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        knowledge, total = self.knowledge, ir.var(0)
        places = [place for board in self.boards for place in board.places]
        for place in places:
            there = self.store.contents(place, knowledge.places.spots[place].holds)
            with (there - knowledge.known(knowledge.places.public)).each() as piece:
                key = self.store.cell_of[piece] + (place << 16) + (knowledge.back[piece] << 32)
                total.add(mix(self.states.tell_apart(piece, key)))
        add(total)

    def features(self, writer: FeatureWriter) -> None:
        for shared in self.boards:
            for name, seat in writer.instances(shared.container):
                self._write(writer, shared.of_seat(seat), name)

    def _write(self, writer: FeatureWriter, board: BoardState, name: Meaning) -> None:
        """For each cell whose piece is no public knowledge: its owner, and what it may be.

        Of a piece that the seat knows, that is what the public thinks possible.
        """
        knowledge, public = self.knowledge, self.knowledge.places.public
        kinds = writer.catalog.kinds_in(board.holds)
        owners = [f".{seat}" for seat in writer.seats if any(k.component.owned for k in kinds)]
        stems = (name.then(f".face_down{owner}") for owner in ("", *owners))
        whose = writer.block(f for stem in stems for f in on_each_cell(stem, board.shape))
        stems = (name.then(".may_be").about_kind(kind.name) for kind in kinds)
        may_be = writer.block(f for stem in stems for f in on_each_cell(stem, board.shape))
        plane = ir.Table(
            kinds.index(g.kind) if g and g.kind in kinds else 0 for g in writer.catalog.group_of
        )
        with board.taken().each() as cell:
            piece = board.at[cell]
            with ir.when(knowledge.follows(public, piece) == 0):
                owner = writer.relative(self.store.owner[piece])
                writer.out[whose + (owner + 1) * board.size + cell] = 1
                judge = ir.select(writer.known.has(piece), public, writer.observer)
                with (knowledge.mistaken_for(judge, piece) & Bits.of(board.holds)).each() as each:
                    writer.out[may_be + plane[each] * board.size + cell] = 1
