"""The things on one observer's screen, each with an id that says only where it is drawn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from kibitz.engine.contents import Contents
from kibitz.engine.looks.naming import Json, seat_id
from kibitz.engine.view import View
from kibitz.ir import members_of
from kibitz.lowering.places import Spot

Target = frozenset[str]  # things that mean the same; a click on any one will do

NOTHING: Target = frozenset()


@dataclass(frozen=True)
class Laid:
    """A container that is drawn, with its pieces as the view gives them."""

    spot: Spot
    pieces: list[Json]
    also_known: list[str]

    @property
    def id(self) -> str:
        return f"zone:{self.spot.label}"

    def piece_id(self, position: int) -> str:
        return f"piece:{self.spot.label}:{position}"


class Things:
    def __init__(self, view: View, known: Json) -> None:
        self.game = game = view.game
        self._places, self._board = game._cx.places, game._rules.board
        self._contents = Contents(game, view._block, view._observer)
        seen, self.variables = known["containers"], known["variables"]
        self.on_board: Json = seen[self._board.name]["cells"] if self._board else {}
        self.laid = {
            spot.id: Laid(spot, seen[spot.label]["pieces"], seen[spot.label].get("also_known", []))
            for spot in self._places.spots[1:]
            if spot.id != self._places.board
            and game._rules.display.styling(spot.container.name).show != "nothing"
        }

    def piece(self, piece: int) -> Target:
        """It and its twins. A piece that is not drawn, or lies face down, has none."""
        store, read = self.game._cx.store, self._contents.read
        place = read(store.where)[piece]
        if place == self._places.board:
            return self.cells([read(store.cell_of)[piece]])
        face = self._contents.piece(piece)
        if place not in self.laid or face["kind"] is None:
            return NOTHING
        laid = self.laid[place]
        return frozenset(laid.piece_id(n) for n, each in enumerate(laid.pieces) if each == face)

    def cells(self, cells: Iterable[int]) -> Target:
        assert self._board is not None
        return frozenset(f"cell:{self._board.cells[cell]}" for cell in cells)

    def lane(self, which: str, number: int) -> Target:
        assert self._board is not None
        return self.cells(members_of(self._board.lanes(which)[number]))

    def place(self, place: int) -> Target:
        """A container, or in a log a cell, which is -1 less its number."""
        if place < 0:
            return self.cells([-1 - place])
        return frozenset([self.laid[place].id]) if place in self.laid else NOTHING

    def seat(self, seat: int) -> Target:
        return frozenset([f"seat:{seat_id(seat)}"])
