"""The things on one observer's screen, each with an id that says only where it is drawn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kibitz.bitsets import members_of
from kibitz.language.model import Holding
from kibitz.runtime.positions import View
from kibitz.schema import Location, Spot
from kibitz.server.scene.good_sources import GoodSources
from kibitz.text.looks.clues import Clues
from kibitz.text.looks.naming import Json, seat_id

Target = frozenset[str]  # things that mean the same; a click on any one will do

NOTHING: Target = frozenset()


@dataclass(frozen=True)
class DrawnContainer:
    """A container that is drawn, with its pieces as the view gives them."""

    spot: Spot
    pieces: list[Json]
    also_known: list[str]

    @property
    def id(self) -> str:
        return f"zone:{self.spot.label}"

    @property
    def is_queue(self) -> bool:
        """Whether it is an ordered row or hand, which is drawn from the piece that came first."""
        return self.spot.container.counts_from_oldest

    def piece_id(self, position: int) -> str:
        return f"piece:{self.spot.label}:{position}"


def good_id(holding: Holding, owner: int | None, good: str) -> str:
    return f"good:{holding.name}{'' if owner is None else f'[{seat_id(owner)}]'}:{good}"


class Things:
    def __init__(self, view: View, known: Json) -> None:
        self.game = game = view.game
        self._board, self._observer = game.board, view.observer
        self._contents = game.contents(view.block, view.observer_index)
        self.clues = Clues(view)
        seen, self.variables = known["containers"], known["variables"]
        self.on_board: Json = seen[self._board.name]["cells"] if self._board else {}
        self.drawn = {
            spot.id: DrawnContainer(
                spot, seen[spot.label]["pieces"], seen[spot.label].get("also_known", [])
            )
            for spot in game.schema.spots[1:]
            if spot is not game.schema.board
            and game.rules.display.styling(spot.container.name).show != "nothing"
        }

    def piece(self, piece: int) -> Target:
        """The ids of a piece and those just like it. None if it is face down or not drawn."""
        at = self._contents.location(piece)
        if at.cell is not None:
            return self.place(at)
        face = self._contents.piece(piece)
        if at.spot.id not in self.drawn or face["kind"] is None:
            return NOTHING
        drawn = self.drawn[at.spot.id]
        if drawn.is_queue and not at.spot.secret_bit:  # where it lies tells it from its twins
            return frozenset([drawn.piece_id(self._contents.pieces_in(at.spot).index(piece))])
        return frozenset(drawn.piece_id(n) for n, each in enumerate(drawn.pieces) if each == face)

    def position(self, spot: int, position: int) -> Target:
        """The piece at a position in a hand or row, counted from 1."""
        drawn = self.drawn.get(spot)
        return frozenset([drawn.piece_id(len(drawn.pieces) - position)]) if drawn else NOTHING

    def cells(self, cells: Iterable[int]) -> Target:
        assert self._board is not None
        return frozenset(f"cell:{self._board.cells[cell]}" for cell in cells)

    def lane(self, which: str, number: int) -> Target:
        assert self._board is not None
        return self.cells(members_of(self._board.lanes(which)[number]))

    def place(self, at: Location) -> Target:
        if at.cell is not None:
            return self.cells([at.cell])
        return frozenset([self.drawn[at.spot.id].id]) if at.spot.id in self.drawn else NOTHING

    @cached_property
    def good_sources(self) -> GoodSources:
        return GoodSources(self.game.rules)

    def good(self, holding: Holding | None, good: str) -> Target:
        """A good in a shared holding, or in the observer's own."""
        if holding is None or self.game.rules.display.styling(holding.name).show:
            return NOTHING
        owner = self._observer if holding.is_per_player else None
        return frozenset([good_id(holding, owner, good)])

    def seat(self, seat: int) -> Target:
        return frozenset([f"seat:{seat_id(seat)}"])
