"""All the kinds of state of one game, and what is made by asking each in turn."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.model import Rules
from kibitz.schema.storage import Field, Header, Storage
from kibitz.state.boards import BoardState
from kibitz.state.chance import GOLDEN, Chance, mix
from kibitz.state.eliminations import Eliminations
from kibitz.state.face_down import FaceDownPieces
from kibitz.state.kind import StateKind
from kibitz.state.knowledge import Knowledge
from kibitz.state.layout import Layout, routine
from kibitz.state.piece_states import PieceStates
from kibitz.state.pieces import PieceStore
from kibitz.state.places import Holdings, Places
from kibitz.state.screens import Screen, SeenBoard
from kibitz.state.secret_values import SecretValues
from kibitz.state.variables import VariableStore

Added = TypeVar("Added", bound=StateKind)


class StateModel:
    def __init__(self, rules: Rules, holdings: Holdings | None, words: Mapping[str, int]) -> None:
        self.rules, self.kinds = rules, list[StateKind]()
        self.layout, self.places = Layout(rules.players), Places(rules, holdings)
        self.store = self.add(PieceStore(rules, self.layout, self.places))
        self.knowledge = self.add(
            Knowledge(
                rules, self.layout, self.store, has_facts=bool(holdings and holdings.has_facts)
            )
        )
        if self.knowledge.facts:
            self.add(self.knowledge.facts)
        self.chance = self.add(Chance(self.layout, bool(rules.scenarios)))
        self.secret_values = SecretValues(rules, self.layout, words)
        if self.secret_values.size:
            self.add(self.secret_values)
        self.variables = self.add(
            VariableStore(rules, self.layout, self.store, self.secret_values, words)
        )
        self.piece_states = self.add(PieceStates(rules, self.layout, self.store))
        self.face_down = FaceDownPieces(self.knowledge, self.piece_states)
        if self.face_down.boards:
            self.add(self.face_down)
        screened = (b for b in self.store.board_named.values() if b.shape.is_screened)
        self.screens = [
            self.add(Screen(b, rules.catalog, self.layout, self.store)) for b in screened
        ]
        self.eliminations = self.add(Eliminations(self.layout, rules.players))

    def add(self, kind: Added) -> Added:
        self.kinds.append(kind)
        return kind

    @routine
    def likeness(self, piece: Num) -> Num:
        """A key that is equal for two pieces of a kind that nobody could tell apart."""
        key: Num = 0
        for kind in self.kinds:
            key = kind.tell_apart(piece, key)
        return key & (1 << 61) - 1

    def hash_of_pieces(self, pieces: ir.Bits) -> Num:
        """Hash what these pieces are and where they lie, whichever copies they are."""
        total = ir.var(0)
        with pieces.each() as piece:
            total.add(mix(self.store.identity[piece] + self.likeness(piece)))
        return total

    def as_seen(self, board: BoardState, observer: Num) -> BoardState:
        """A board, without the pieces that are hidden from an observer behind a screen."""
        screen = next((each for each in self.screens if each.board.shape is board.shape), None)
        return SeenBoard(screen.board.of_seat(board.seat), screen, observer) if screen else board

    def hash_of_view(self, observer: Num) -> Num:
        """Hash all that one observer can see."""
        in_sight = self.knowledge.known(observer)
        for screen in self.screens:
            in_sight -= screen.out_of_sight(observer)
        total = ir.var(self.hash_of_pieces(in_sight))
        for kind in self.kinds:  # each part is mixed alone, so the processor does several at once
            kind.hash(observer, lambda part: total.set(total * GOLDEN + mix(part)))
        return mix(total)

    def storage(self, win_value: int) -> Storage:
        layout, fields = self.layout, dict[str, Any]()

        def locate(array: ir.Array) -> Field:
            start = layout.origin(array.base) + array.offset
            return Field(start, start + array.bytes, array.element.code)

        for kind in self.kinds:
            for name, field in kind.fields(locate).items():
                fields[name] = fields[name] | field if name in fields else field
        header = layout.asked, layout.moves, layout.unsettled, layout.cut_off, layout.returns
        asked, moves, unsettled, cut_off, returns = (locate(array).start for array in header)
        return Storage(
            header=Header(layout.bytes, asked, moves, unsettled, cut_off, returns, win_value),
            core=slice(0, layout.core.bytes),
            frame=slice(layout.core.bytes, layout.core.bytes + layout.frame.bytes),
            question=locate(layout.question),
            opener=locate(layout.opener),
            **fields,
        )
