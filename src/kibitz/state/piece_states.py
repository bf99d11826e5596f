"""The state that pieces carry, such as `tapped`. Components that name one alike share its array."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language.model import Rules, Variable
from kibitz.language.shapes import FLIPPED, TURNED
from kibitz.state.chance import mix
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import Layout, routine
from kibitz.state.pieces import PieceStore
from kibitz.state.places import BOX
from kibitz.state.variables import element_of

if TYPE_CHECKING:
    from kibitz.state.redeal import Redeal


class PieceStates(StateKind):
    def __init__(self, rules: Rules, layout: Layout, store: PieceStore) -> None:
        self._store = store
        self.declared: dict[str, Variable] = {}
        self.carriers: dict[str, int] = {}  # the pieces that have each
        for component in rules.catalog.components.values():
            for name, state in component.state.items():
                first = self.declared.setdefault(name, state)
                if _shape(first) != _shape(state):
                    raise RulesError(
                        f'"{name}" is declared differently at {first.span}', state.span
                    )
                pieces = rules.catalog.classes[component.name]
                self.carriers[name] = self.carriers.get(name, 0) | pieces
        self.arrays = {
            name: layout.core.array(f"state {name}", element_of(state), store.size)
            for name, state in self.declared.items()
        }
        components = rules.catalog.components.values()
        # The states that say which way round a piece lies. They last while it is on a board.
        self.ways = [TURNED] * any(each.turns for each in components)
        self.ways += [FLIPPED] * any(each.flips for each in components)
        store.on_cells.states = {name: self.arrays[name] for name in self.ways}
        for name, state in self.declared.items():
            if state.type == "cell" and rules.board:
                board = store.board_named[rules.board_of(state).name]
                board.keep_cells_of(self.arrays[name], are_sets=False)
        self.starts: dict[str, ir.Table] = {}  # by piece; filled in when the rules are lowered

    def __contains__(self, name: str) -> bool:
        return name in self.declared

    def counted(self, possible: int) -> list[str]:
        """The truths and numbers that any of these pieces have."""
        sorted_ = (n for n, state in self.declared.items() if state.type in ("truth", "number"))
        return [name for name in sorted_ if self.carriers[name] & possible]

    def restart(self, event: str = "") -> None:
        """Put states back as at the start: all of them, or those that this event resets."""
        for name, state in self.declared.items():
            if not event or event in state.resets:
                array = self.arrays[name]
                starts = ir.Table(self.starts[name].values, array.element)
                ir.copy(array.address(), starts.address(), array.bytes)

    @routine
    def are_copies_alike(self, piece: Num) -> Num:
        """Whether all the copies of a piece, wherever they are, have the state that it has."""
        store, differences = self._store, ir.var(0)
        for array in self.arrays.values():
            own = array[piece]
            with ir.count(store.group_stop[piece], store.group_start[piece]) as copy:
                differences.set(differences | array[copy] ^ own)
        return differences == 0

    def checksum(self, name: str, pieces: Bits) -> Num:
        """Hash one state of some pieces, whichever copies they are."""
        total = ir.var(0)
        with pieces.each() as piece:
            total.add(mix(self.arrays[name][piece] + 1))
        return total

    def after_move(self, piece: Num, destination: Num) -> None:
        """Reset the state of a piece that goes out of sight, which would otherwise mark it."""
        if self.declared:
            self._after_move(piece, destination)

    @routine
    def _after_move(self, piece: Num, destination: Num) -> None:
        hidden = (self._store.places.secret_bit[destination] != 0) & (destination != BOX)
        hidden &= self._store.places.face_down[destination] == 0
        for name, state in self.declared.items():
            resets = 1 if "moved" in state.resets else hidden
            with ir.when(self._store.first_cell[destination] < 0 if name in self.ways else resets):
                self.arrays[name][piece] = self.starts[name][piece]

    def tell_apart(self, piece: Num, key: Num) -> Num:
        for name, state in self.declared.items():
            key = key * (2 if state.type == "truth" else 1021) + self.arrays[name][piece] + 1
        return key

    def renumber(self, redeal: Redeal) -> None:
        for name, array in self.arrays.items():
            redeal.reorder(array)
            with (Bits.of(self._store.everything) - redeal.known).each() as piece:
                renamed = redeal.renamed[piece]  # and the store has followed it already
                with ir.when(self._store.places.face_down[self._store.where[renamed]] == 0):
                    array[renamed] = self.starts[name][renamed]

    def fields(self, locate: Locate) -> dict[str, Any]:
        return {"variables": {self.declared[n]: locate(array) for n, array in self.arrays.items()}}


def _shape(variable: Variable) -> object:
    return variable.type, variable.low, variable.high, variable.words, variable.resets
