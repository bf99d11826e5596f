"""Boards that grow: how their cells are named, and how many a position has room for.

Such a board keeps only the cells that have a piece or touch one. Each gets a numbered slot when it
is first needed, so people know a cell by its *position*, which packs its row and column.

>>> name_of(position(3, -2, "grid"), "grid"), position_named("centre", "hex") == CENTRE
('s2e3', True)
"""

from __future__ import annotations

import re
from collections.abc import Collection

MAX_DISTANCE = 126  # from the centre to a piece
MAX_COORDINATE = 191  # which a column reaches only on hexes
ORIGIN, ROW = 128, 256
CENTRE = ORIGIN * ROW + ORIGIN
SPARE_CELLS = 12
UNLIMITED_COPIES = 64  # of a component that gives no number

# Clockwise, what a step adds to a position. A hex board's columns lean, so that these are fixed.
STEPS = {
    "grid": {
        **{"north": ROW, "north_east": ROW + 1, "east": 1, "south_east": 1 - ROW},
        **{"south": -ROW, "south_west": -ROW - 1, "west": -1, "north_west": ROW - 1},
    },
    "hex": {
        **{"north_east": ROW, "east": 1, "south_east": 1 - ROW},
        **{"south_west": -ROW, "west": -1, "north_west": ROW - 1},
    },
}
# Clockwise, the directions in which cells share an edge.
SIDES = {"grid": ("north", "east", "south", "west"), "hex": tuple(STEPS["hex"])}

ANY_NAME = r"centre|[ns][0-9]+(?:[ew][0-9]+)?|[ew][0-9]+"
_NAME = re.compile(r"(?:([ns])([1-9][0-9]{0,2}))?(?:([ew])([1-9][0-9]{0,2}))?")


def position(column: int, row: int, type_: str) -> int:
    return CENTRE + row * ROW + column - (row // 2 if type_ == "hex" else 0)


def coordinates(at: int, type_: str) -> tuple[int, int]:
    """A position's column and row, which are 0 at the centre."""
    row, across = (each - ORIGIN for each in divmod(at, ROW))
    return across + (row // 2 if type_ == "hex" else 0), row


def name_of(at: int, type_: str) -> str:
    column, row = coordinates(at, type_)
    north = f"{'n' if row > 0 else 's'}{abs(row)}" if row else ""
    east = f"{'e' if column > 0 else 'w'}{abs(column)}" if column else ""
    return north + east or "centre"


def position_named(name: str, type_: str) -> int | None:
    if name.lower() in ("centre", "center"):
        return CENTRE
    if not name or not (found := _NAME.fullmatch(name.lower())):
        return None
    row = int(found[2] or 0) * (-1 if found[1] == "s" else 1)
    column = int(found[4] or 0) * (-1 if found[3] == "w" else 1)
    across = column - (row // 2 if type_ == "hex" else 0)
    return position(column, row, type_) if max(abs(row), abs(across)) <= MAX_DISTANCE else None


def cells_for(pieces: int) -> int:
    """Room for so many pieces that hang together, and all that touches them. A line needs most."""
    return 3 * pieces + SPARE_CELLS


def cells_round(positions: Collection[int], type_: str) -> int:
    """How many slots some pieces need, with the centre's and one to spare."""
    steps = [0, *(STEPS[type_][side] for side in SIDES[type_])]
    return len({CENTRE, *(at + step for at in positions for step in steps)}) + 1


def slot_names(count: int) -> list[str]:
    """What answers and features call the slots."""
    return [f"#{slot + 1}" for slot in range(count)]
