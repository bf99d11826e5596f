"""Names for places whose coordinates are hidden by tiles: "a corner of forest 10 and hills 8"."""

from __future__ import annotations

from dataclasses import dataclass
from weakref import WeakKeyDictionary

from kibitz.bitsets import members_of
from kibitz.runtime.contents import Contents
from kibitz.runtime.game import Game
from kibitz.schema import Location
from kibitz.text.looks.faces import faces
from kibitz.wording.english import listed, one, spaced


@dataclass(frozen=True)
class _Scenery:
    """The words for the kinds that a cell can be known by."""

    tiles: dict[str, str]
    tokens: dict[str, str]  # what is printed on each


_sceneries: WeakKeyDictionary[Game, _Scenery] = WeakKeyDictionary()


def _scenery(game: Game) -> _Scenery:
    if game not in _sceneries:
        every = faces(game).items()
        _sceneries[game] = _Scenery(
            {kind: spaced(kind) for kind, face in every if face["shape"] == "tile"},
            {kind: face.get("corner", "") for kind, face in every if face["shape"] == "token"},
        )
    return _sceneries[game]


@dataclass(frozen=True)
class Landmarks:
    game: Game
    contents: Contents  # as the observer knows them

    def is_scenery(self, kind: str | None) -> bool:
        scenery = _scenery(self.game)
        return kind in scenery.tiles or bool(scenery.tokens.get(kind or ""))

    def name(self, at: Location) -> str:
        """A place on a shared board of hexes, by the tiles there; "" unless each has one."""
        layer = at.spot.board
        if layer is None or at.cell is None or layer.per_player or layer.varies:
            return ""
        board = layer.layers["cells"]
        if board.type != "hex":
            return ""
        spot = next(each for each in self.game.schema.boards if each.board is board)
        stacks = self.contents.on_board(spot)
        if layer is board:
            return self._of_stack(stacks.get(at.cell, []))
        round_it = members_of(layer.touching["cells"][at.cell])
        names = [self._of_stack(stacks.get(cell, [])) for cell in round_it]
        return f"{one(layer.role.removesuffix('s'))} of {listed(names)}" if all(names) else ""

    def of_word(self, word: str) -> str:
        """The name of the place that a move's word spells, or else the word."""
        schema = self.game.schema
        for spot in schema.boards:
            if spot.board and (cell := spot.board.find(word)) is not None:
                return self.name(schema.locations[-1 - spot.first_cell - cell]) or word
        return word

    def _of_stack(self, stack: list[int]) -> str:
        scenery, catalog = _scenery(self.game), self.game.rules.catalog
        kinds = [catalog.group(n).kind.name for n in stack if self.contents.known >> n & 1]
        tile = next((scenery.tiles[kind] for kind in kinds if kind in scenery.tiles), "")
        token = next(filter(None, map(scenery.tokens.get, kinds)), "")
        return f"{tile} {token}".strip() if tile else ""
