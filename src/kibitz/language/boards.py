"""A board's shape: its cells, the steps between them, and what is printed on them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kibitz.errors import RulesError, suggest_or_list
from kibitz.ir import mask_of
from kibitz.language import forms, growing
from kibitz.language.cell_text import NUMERAL
from kibitz.language.nodes import Node, Text
from kibitz.language.seats import seat_numbered
from kibitz.language.tables.map_table import MapTable
from kibitz.language.tiles import Face

MAX_SIDE = 26
MAX_CELLS = MAX_SIDE * MAX_SIDE  # of one board, or of its edges, corners or links
MAX_CELLS_IN_ALL = 4096  # counting each player's board

# Clockwise, as (columns, rows). On a hex grid a column is half a cell wide.
COMPASS = {
    "grid": {
        **{"north": (0, 1), "north_east": (1, 1), "east": (1, 0), "south_east": (1, -1)},
        **{"south": (0, -1), "south_west": (-1, -1), "west": (-1, 0), "north_west": (-1, 1)},
    },
    "hex": {
        **{"north_east": (1, 1), "east": (2, 0), "south_east": (1, -1)},
        **{"south_west": (-1, -1), "west": (-2, 0), "north_west": (-1, 1)},
    },
}
DIRECTIONS = tuple(COMPASS["grid"])
ROLES = ("cells", "edges", "corners", "links")

Point = tuple[float, float]


class TileCopy(NamedTuple):
    """One copy of a tile, among a board's segments."""

    kind: str
    first: int  # the number of its first segment
    face: Face


@dataclass(eq=False)
class Board:
    """A board's cells and the steps between them. A grid's go by rows, from the bottom left.

    A board's edges, corners or links are a graph of their own, called a layer, whose cells they
    are. `layers` leads from any of these to the others.
    """

    name: str
    type: str  # grid, hex, graph, track or ring
    cells: list[str]
    neighbours: list[int]  # for each cell, the set that touches it along an edge
    places: list[tuple[int, int]] = field(default_factory=list)  # (column, row), from 0
    columns: int = 0
    rows: int = 0
    counts_down: bool = False  # whether its rows are numbered from the top
    slants: bool = False  # a rhombus of hexes: each row starts half a cell right of the one before
    steps: dict[str, list[int]] = field(default_factory=dict)  # by direction; -1 is off the board
    forward: list[str] = field(default_factory=list)  # for each seat
    zones: dict[str, int] = field(default_factory=dict)
    start: Node | None = None
    per_player: bool = False
    stacks: bool = False  # whether a cell holds any number of pieces
    keeps_order: bool = False  # and they lie one on another
    seen_by: str = "everyone"  # or owner, or nobody
    holds: tuple[Text, ...] = ()  # of a layer, or of cells beside one
    properties: dict[str, list[str]] = field(default_factory=dict)  # by cell; "" is none
    is_data: bool = False  # whether its cells were listed, so that kinds can be named after them
    aliases: dict[str, int] = field(default_factory=dict)  # other names, in lower case
    points: list[Point] = field(default_factory=list)  # where the file puts them; y runs down
    picture: Path | None = None
    tables: dict[str, MapTable] = field(default_factory=dict, repr=False)  # of "cells" and "links"
    role: str = "cells"
    # By role, this one included. That is a cycle, which printing and walking must leave out.
    layers: dict[str, Board] = field(default_factory=dict, repr=False)
    touching: dict[str, list[int]] = field(default_factory=dict)  # by role, a set for each cell
    first: int = 0  # the number of its first cell among those of all boards
    grows: bool = False  # its cells are then slots, with no `places`; see `growing`
    copies: list[TileCopy] = field(default_factory=list)  # where its cells are tiles' segments

    def __post_init__(self) -> None:
        self.layers = self.layers or {self.role: self}

    @property
    def everywhere(self) -> int:
        return (1 << len(self.cells)) - 1

    @property
    def varies(self) -> bool:
        """Whether only a position can say where its cells are, and what touches what."""
        return self.grows or self.role == "segments"

    @property
    def is_screened(self) -> bool:
        """Whether only the player whose board it is sees where its pieces lie."""
        return self.per_player and self.seen_by == "owner"

    @property
    def is_face_down(self) -> bool:
        """Whether everyone sees where its pieces lie, but not which they are."""
        return self.seen_by != "everyone" and not self.is_screened

    @property
    def is_track(self) -> bool:
        return self.type in ("track", "ring")

    @property
    def first_number(self) -> int:
        """The number of a track's first cell: 1, unless its cells are a range such as `0..25`."""
        return 1 if self.is_data else int(self.cells[0])

    @property
    def ends(self) -> str:
        """Of edges or links: the role of what they run between."""
        return {"edges": "corners", "links": "cells"}.get(self.role, "")

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {} if self.varies else {name.lower(): n for n, name in enumerate(self.cells)}

    @cached_property
    def at(self) -> dict[tuple[int, int], int]:
        return {place: cell for cell, place in enumerate(self.places)}

    def find(self, name: str) -> int | None:
        found = self._by_name.get(name.lower())
        return self.aliases.get(plain_name(name)) if found is None and self.aliases else found

    def cell(self, text: Text) -> int:
        """The cell that a text names. On a board that grows, that is its position."""
        if self.varies:
            return self._position(text)
        found = self.find(text.value)
        if found is None:
            span = f"; the cells run from {self.cells[0]} to {self.cells[-1]}"
            if self.layers["cells"].is_data:
                span = suggest_or_list(text.value, self.cells) or f' on "{self.name}"'
            raise RulesError(f'no cell "{text.value}"{span}', text.span)
        return found

    def _position(self, text: Text) -> int:
        if not self.grows:
            raise RulesError("a piece gets to a segment only in play", text.span)
        if (found := growing.position_named(text.value, self.type)) is None:
            names = "the cells of a board that grows are named like centre, n1 and s2e3"
            raise RulesError(f'no cell "{text.value}"; {names}', text.span)
        return found

    def layer_with(self, node: Node) -> Board:
        """The layer that the first of some written cells is in, or else this one."""
        words = forms.as_words(node, "the cells")
        name = words[0].value.rpartition("*")[2].partition("..")[0].strip() if words else ""
        return next((each for each in self.layers.values() if each.find(name) is not None), self)

    def cell_set(self, node: Node) -> list[int]:
        """Read a set of cells with commas between them; `a1..c2` is a rectangle."""
        if self.varies:
            return list(map(self.cell, forms.as_words(node, "the cells")))
        found: list[int] = []
        for word in forms.as_words(node, "the cells"):
            corners = [self.cell(Text(each.strip(), word.span)) for each in word.value.split("..")]
            if len(corners) == 1 or not self.places:
                found += range(corners[0], corners[-1] + 1)
                continue
            columns, rows = zip(*(self.coordinates[corner] for corner in corners), strict=True)
            found += [
                cell
                for cell, (column, row) in enumerate(self.coordinates)
                if min(columns) <= column <= max(columns) and min(rows) <= row <= max(rows)
            ]
        return found

    def property_type(self, name: str) -> str:
        """Whether a property is a "number", a "truth" or a "word"."""
        values = list(filter(None, self.properties[name]))
        if values and all(map(NUMERAL.fullmatch, values)):
            return "number"
        return "truth" if all(forms.truth_of(each) is not None for each in values) else "word"

    @property
    def words(self) -> list[str]:
        """Its directions, and the words that are printed on its cells."""
        printed = (v for name, v in self.properties.items() if self.property_type(name) == "word")
        return [*self.steps, *(word for values in printed for word in values if word)]

    def row_number(self, row: int) -> int:
        """The number that people and rules give to a row of `places`."""
        return self.rows - row if self.counts_down else row + 1

    def indent(self, row: int) -> int:
        """Which column of `places` is a row's first."""
        if self.counts_down and self.slants:
            return (self.rows - 1 - row + (self.rows - 1) % 2) // 2
        return row // 2 * self.slants

    @property
    def width(self) -> int:
        """How many columns people and rules count. A rhombus takes up more of `places`."""
        return self.columns - max(self.indent(0), self.indent(self.rows - 1))

    @cached_property
    def coordinates(self) -> list[tuple[int, int]]:
        """Each cell's column and row as people and rules count them, from 1."""
        return [(c - self.indent(r) + 1, self.row_number(r)) for c, r in self.places]

    def lanes(self, which: str) -> list[int]:
        """The cells of each of the "columns" or "rows"."""
        axis, number = (0, self.width) if which == "columns" else (1, self.rows)
        places = list(enumerate(self.coordinates))
        return [mask_of(c for c, p in places if p[axis] == n + 1) for n in range(number)]

    def ray(self, cell: int, direction: str) -> list[int]:
        """The cells in a direction, nearest first. Round a ring, they stop short of the start."""
        found, onward = [], self.steps[direction][cell]
        while onward not in (-1, cell):
            found.append(onward)
            onward = self.steps[direction][onward]
        return found

    def steps_to_edge(self, direction: str) -> list[int]:
        """For each cell of a grid, how far the last cell in a direction is, across any gaps."""
        points = dict.fromkeys(
            (2 * c + r % 2 if self.type == "hex" else c, r) for c, r in self.places
        )
        (across, up), steps = COMPASS[self.type][direction], range(max(self.rows, self.columns))
        return [max(n for n in steps if (x + n * across, y + n * up) in points) for x, y in points]

    def turned(self, direction: str, clockwise: int) -> str:
        compass = list(self.steps)
        return compass[(compass.index(direction) + clockwise) % len(compass)]

    def opposite(self, direction: str) -> str:
        return self.turned(direction, len(self.steps) // 2)


def plain_name(name: str) -> str:
    """A cell's name as an expression can have it: "St. Louis" is `St_Louis`, in any case."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def board_called(boards: Mapping[str, Board], written: str) -> Board | None:
    """The board or layer that is written like `island` or `island.corners`."""
    name, _, role = written.partition(".")
    return boards[name].layers.get(role) if role and name in boards else boards.get(written)


def neighbours_from(size: int, pairs: Iterable[tuple[int, int]]) -> list[int]:
    found = [0] * size
    for a, b in pairs:
        found[a] |= 1 << b
        found[b] |= 1 << a
    return found


def find_seat(text: Text, seat_names: tuple[str, ...]) -> int:
    """Find a seat by name or as p1, p2, ...; this player count may leave it out."""
    if text.value in seat_names:
        return seat_names.index(text.value)
    if (seat := seat_numbered(text.value)) is not None:
        return seat
    raise RulesError(f'no seat "{text.value}"{suggest_or_list(text.value, seat_names)}', text.span)
