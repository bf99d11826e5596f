"""Boards: square grids, hex grids and plain graphs, as cells and the steps between them."""

from __future__ import annotations

import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from kibitz.errors import RulesError, suggest_or_list
from kibitz.ir import mask_of
from kibitz.language import forms
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.seats import seat_numbered

MAX_SIDE = 26
MAX_CELLS = MAX_SIDE * MAX_SIDE

KEYS = {
    "grid": ("columns", "rows", "letters", "without", "forward", "zones"),
    "hex": ("columns", "rows", "letters", "without", "forward", "zones"),
    "graph": ("links", "zones"),
}
# Clockwise, as (columns, rows). On a hex grid a column is half a cell wide.
_COMPASS = {
    "grid": {
        **{"north": (0, 1), "north_east": (1, 1), "east": (1, 0), "south_east": (1, -1)},
        **{"south": (0, -1), "south_west": (-1, -1), "west": (-1, 0), "north_west": (-1, 1)},
    },
    "hex": {
        **{"north_east": (1, 1), "east": (2, 0), "south_east": (1, -1)},
        **{"south_west": (-1, -1), "west": (-2, 0), "north_west": (-1, 1)},
    },
}
DIRECTIONS = tuple(_COMPASS["grid"])


@dataclass(eq=False)
class Board:
    """A board's cells and the steps between them. A grid's go by rows, from the bottom left."""

    name: str
    type: str
    cells: list[str]
    neighbours: list[int]  # for each cell, the set that touches it along an edge
    places: list[tuple[int, int]] = field(default_factory=list)  # (column, row), from 0
    columns: int = 0
    rows: int = 0
    steps: dict[str, list[int]] = field(default_factory=dict)  # by direction; -1 is off the board
    forward: list[str] = field(default_factory=list)  # for each seat
    zones: dict[str, int] = field(default_factory=dict)
    start: Node | None = None

    @property
    def everywhere(self) -> int:
        return (1 << len(self.cells)) - 1

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name.lower(): cell for cell, name in enumerate(self.cells)}

    @cached_property
    def at(self) -> dict[tuple[int, int], int]:
        return {place: cell for cell, place in enumerate(self.places)}

    def find(self, name: str) -> int | None:
        return self._by_name.get(name.lower())

    def cell(self, text: Text) -> int:
        found = self.find(text.value)
        if found is None:
            span = f"{self.cells[0]} to {self.cells[-1]}"
            raise RulesError(f'no cell "{text.value}"; the cells run from {span}', text.span)
        return found

    def cell_set(self, node: Node) -> list[int]:
        """Read a set of cells with commas between them; `a1..c2` is a rectangle."""
        found: list[int] = []
        for word in forms.as_words(node, "the cells"):
            corners = [self.cell(Text(each.strip(), word.span)) for each in word.value.split("..")]
            if len(corners) == 1 or not self.places:
                found += range(corners[0], corners[-1] + 1)
                continue
            columns, rows = zip(*(self.places[corner] for corner in corners), strict=True)
            found += [
                cell
                for cell, (column, row) in enumerate(self.places)
                if min(columns) <= column <= max(columns) and min(rows) <= row <= max(rows)
            ]
        return found

    def lanes(self, which: str) -> list[int]:
        """The cells of each of the "columns" or "rows"."""
        axis, number = (0, self.columns) if which == "columns" else (1, self.rows)
        return [
            mask_of(c for c, p in enumerate(self.places) if p[axis] == n) for n in range(number)
        ]

    def ray(self, cell: int, direction: str) -> list[int]:
        found = []
        while (cell := self.steps[direction][cell]) >= 0:
            found.append(cell)
        return found

    def turned(self, direction: str, clockwise: int) -> str:
        compass = list(self.steps)
        return compass[(compass.index(direction) + clockwise) % len(compass)]

    def opposite(self, direction: str) -> str:
        return self.turned(direction, len(self.steps) // 2)


def read_board(name: str, type_: str, fields: Fields, numbers: Numbers) -> Board:
    what = f'the board "{name}"'
    forms.as_fields(fields, what, needs=("links",) if type_ == "graph" else ("columns", "rows"))
    values = fields.values
    board = (
        _graph(name, values["links"]) if type_ == "graph" else _grid(name, type_, values, numbers)
    )
    for key, cells in forms.entries(values.get("zones"), '"zones"'):
        board.zones[forms.as_name(key, "a zone's name").name] = mask_of(board.cell_set(cells))
    board.start = values.get("start")
    return board


def set_forward(board: Board, node: Node | None, seat_names: tuple[str, ...]) -> None:
    compass = list(board.steps)
    if compass:
        facing = "north" if board.type == "grid" else "east"
        sides = (facing, board.opposite(facing))
        board.forward = [sides[seat % 2] for seat in range(len(seat_names))]
    for key, value in forms.entries(node, '"forward"'):
        seat = find_seat(key, seat_names)
        if seat < len(seat_names):
            board.forward[seat] = forms.as_one_of(value, "a direction", compass)


def find_seat(text: Text, seat_names: tuple[str, ...]) -> int:
    """Find a seat by name or as p1, p2, ...; this player count may leave it out."""
    if text.value in seat_names:
        return seat_names.index(text.value)
    if (seat := seat_numbered(text.value)) is not None:
        return seat
    raise RulesError(f'no seat "{text.value}"{suggest_or_list(text.value, seat_names)}', text.span)


def _grid(name: str, type_: str, values: Mapping[str, Node], numbers: Numbers) -> Board:
    columns = numbers.whole(values["columns"], '"columns"', 1, MAX_SIDE)
    rows = numbers.whole(values["rows"], '"rows"', 1, MAX_SIDE)
    letters = string.ascii_lowercase
    if "letters" in values:
        letters = forms.as_text(values["letters"], '"letters"').value
        if not letters.isalpha() or len(set(letters[:columns].lower())) < columns:
            raise RulesError(f"this needs {columns} different letters", values["letters"].span)

    def board_of(places: list[tuple[int, int]]) -> Board:
        cells = [f"{letters[column]}{row + 1}" for column, row in places]
        return Board(name, type_, cells, [], places, columns, rows)

    board = board_of([(column, row) for row in range(rows) for column in range(columns)])
    if "without" in values:
        gone = set(board.cell_set(values["without"]))
        board = board_of([place for cell, place in enumerate(board.places) if cell not in gone])
        if not board.cells:
            raise RulesError("this leaves no cells", values["without"].span)
    # Every second row of a hex grid sits half a cell to the right.
    points = [(2 * c + r % 2 if type_ == "hex" else c, r) for c, r in board.places]
    at = {point: cell for cell, point in enumerate(points)}
    for direction, (across, up) in _COMPASS[type_].items():
        board.steps[direction] = [at.get((x + across, y + up), -1) for x, y in points]
    touching = [steps for d, steps in board.steps.items() if type_ == "hex" or "_" not in d]
    board.neighbours = [
        mask_of(steps[cell] for steps in touching if steps[cell] >= 0)
        for cell in range(len(points))
    ]
    return board


def _graph(name: str, node: Node) -> Board:
    links = {
        key.value: [word.value for word in forms.as_words(value, "the links")]
        for key, value in forms.entries(node, '"links"')
    }
    cells = list(dict.fromkeys([*links, *(end for ends in links.values() for end in ends)]))
    if not 0 < len(cells) <= MAX_CELLS:
        raise RulesError(f"a board has from 1 to {MAX_CELLS} cells", node.span)
    number = {cell: index for index, cell in enumerate(cells)}
    neighbours = [0] * len(cells)
    for start, ends in links.items():
        for end in ends:
            neighbours[number[start]] |= 1 << number[end]
            neighbours[number[end]] |= 1 << number[start]
    return Board(name, "graph", cells, neighbours)
