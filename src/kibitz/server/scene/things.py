"""The things on one observer's screen, each with an id that says only where it is drawn."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kibitz.bitsets import members_of
from kibitz.language.boards import Board
from kibitz.language.model import Holding, Indexed
from kibitz.runtime.contents import Contents
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.schema import Location, Spot
from kibitz.server.scene.good_sources import GoodSources
from kibitz.text.looks.clues import Clues
from kibitz.text.looks.naming import Json, seat_id
from kibitz.text.looks.values import goods_in_hand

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
        return piece_id(self.spot.label, position)


def piece_id(place: str, position: int) -> str:
    return f"piece:{place}:{position}"


def cell_labels_of(
    game: Game, thing: Indexed, instance: int, cell: tuple[Board, int] | None = None
) -> list[str]:
    """The cell that an instance is kept for, or else `cell`, on each board that it belongs on."""
    pairs = zip(thing.axes, thing.coordinates(instance), strict=True)
    board, n = cell or next((axis.board, n) for axis, n in pairs if axis.board)
    owner, spots = thing.owner(instance), game.schema.spots_of(game.rules.containers[board.name])
    own = (spot for spot in spots if owner is None or spot.owner in (None, owner))
    return [game.schema.locations[-1 - spot.first_cell - n].label for spot in own]


def good_id(holding: Holding, owner: int | None, good: str) -> str:
    return f"good:{holding.name}{'' if owner is None else f'[{seat_id(owner)}]'}:{good}"


class Things:
    def __init__(self, view: View, known: Json) -> None:
        self.game = game = view.game
        self.observer = view.observer
        self.contents = game.contents(view.block, view.observer_index)
        self.drafted: Contents | None = None  # after the clicks so far, if they mean one thing
        self.clues = Clues(view)
        seen, self.variables = known["containers"], known["variables"]
        self.on_cells: dict[str, list[Json]] = {}  # by a cell's label, top first
        for spot in game.schema.boards:
            self.on_cells |= self._stacks(spot, seen[spot.label]["cells"])
        # To their owner, hidden goods are drawn as any others are, and not as a hand of cards.
        self.own_goods = goods_in_hand(game.rules, seen, view.observer)
        hands = {holding.hand for holding in self.own_goods}
        self.drawn = {
            spot.id: DrawnContainer(
                spot, seen[spot.label]["pieces"], seen[spot.label].get("also_known", [])
            )
            for spot in game.schema.spots[1:]
            if not spot.board
            and game.rules.display.styling(spot.container.name).show != "nothing"
            and not (spot.container.name in hands and spot.owner == view.observer)
        }

    def _stacks(self, spot: Spot, cells: Json) -> dict[str, list[Json]]:
        return {
            label: each if isinstance(each, list) else [each]
            for name, label in self.labels(spot).items()
            if (each := cells.get(name))
        }

    def labels(self, spot: Spot) -> dict[str, str]:
        """The label of each cell that a board now has, by its name."""
        cells = (self.contents.cell(spot, n) for n in self.contents.cells(spot))
        return {cell.cell_name: cell.label for cell in cells}

    def piece(self, piece: int) -> Target:
        """The ids of a piece and those just like it. None if it is face down or not drawn."""
        at = self.contents.location(piece)
        face = self.contents.piece(piece)
        if at.cell is not None:
            # A cell stands for its pieces, unless they differ.
            stack = self.on_cells.get(at.label, [])
            alike = [piece_id(at.label, n) for n, each in enumerate(stack) if each == face]
            return frozenset(alike) if 0 < len(alike) < len(stack) else self.place(at)
        if at.spot.id not in self.drawn or face["kind"] is None:
            return NOTHING
        drawn = self.drawn[at.spot.id]
        if drawn.is_queue and not at.spot.secret_bit:  # where it lies tells it from its twins
            return frozenset([drawn.piece_id(self.contents.pieces_in(at.spot).index(piece))])
        return frozenset(drawn.piece_id(n) for n, each in enumerate(drawn.pieces) if each == face)

    def position(self, spot: int, position: int) -> Target:
        """The piece at a position in a hand or row, counted from 1."""
        drawn = self.drawn.get(spot)
        return frozenset([drawn.piece_id(len(drawn.pieces) - position)]) if drawn else NOTHING

    def cells(self, cells: Iterable[int]) -> Target:
        """Cells, by their numbers among those of all boards."""
        locations = self.game.schema.locations
        return frozenset(f"cell:{locations[-1 - cell].label}" for cell in cells)

    def lane(self, board: int, which: str, number: int) -> Target:
        """The cells of a row or a column of the board that is this spot."""
        spot = self.game.schema.spots[board]
        assert spot.board is not None
        return self.cells(spot.first_cell + n for n in members_of(spot.board.lanes(which)[number]))

    def place(self, at: Location) -> Target:
        if at.cell is not None:
            return frozenset([f"cell:{at.label}"])
        if at.spot.container.is_per_cell:
            labels = cell_labels_of(self.game, at.spot.container, at.spot.instance)
            return frozenset(f"cell:{label}" for label in labels)
        return frozenset([self.drawn[at.spot.id].id]) if at.spot.id in self.drawn else NOTHING

    @cached_property
    def good_sources(self) -> GoodSources:
        return GoodSources(self.game.rules)

    def good(self, holding: Holding | None, good: str) -> Target:
        """A good in a shared holding, or in the observer's own."""
        if holding is None or self.game.rules.display.styling(holding.name).show:
            return NOTHING
        owner = self.observer if holding.is_per_player else None
        return frozenset([good_id(holding, owner, good)])

    def seat(self, seat: int) -> Target:
        return frozenset([f"seat:{seat_id(seat)}"])
