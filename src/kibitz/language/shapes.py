"""The shapes of pieces that cover several cells, and the ways round that a piece can lie.

A *way* is a number: the piece's clockwise turns, plus a full circle of turns if it was flipped
left to right first. A circle is four turns on a grid and six on hexes.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Hashable
from typing import TYPE_CHECKING

from kibitz.errors import RulesError
from kibitz.language.boards import COMPASS, Board
from kibitz.language.nodes import Text

if TYPE_CHECKING:
    from kibitz.language.components import Kind

SHAPE, TURNED, FLIPPED = "shape", "turned", "flipped"
MAX_SHAPE_SIDE = 10
EXAMPLE = '"##/#."'

# Across, up and the square's number, which is 0 for a plain one. On hexes a cell is 2 across.
Square = tuple[int, int, int]
Squares = tuple[Square, ...]
ONE_SQUARE: Squares = ((0, 0, 0),)


def read_shape(text: Text, tilings: Collection[str], *, is_joined: bool) -> tuple[str, ...]:
    """Check a shape such as `##/#.` for boards of these types, and give its rows, top first."""
    written = (row.replace(" ", "") for row in re.split(r"[/\n]", text.value.strip()))
    rows = tuple(re.sub("[Xx]", "#", row) for row in written)
    if stray := re.search(r"[^#.1-9]", "".join(rows)):
        fix = f'write "#" for a square, "." for a gap and "/" between rows, as in {EXAMPLE}'
        raise RulesError(f'a shape cannot have "{stray[0]}"; {fix}', text.span)
    if not "".join(rows).strip("."):
        raise RulesError(f'this shape is empty; write "#" for one square, or {EXAMPLE}', text.span)
    if max(len(rows), *map(len, rows)) > MAX_SHAPE_SIDE:
        raise RulesError(f"a shape has {MAX_SHAPE_SIDE} rows and columns at most", text.span)
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            lengths = f"row {number} of this shape is {len(row)} long, but row 1 is {len(rows[0])}"
            raise RulesError(f'{lengths}; fill the gaps with "."', text.span)
    if is_joined and not any(_is_joined(_squares(rows, each, 0), each) for each in tilings):
        fix = 'if that is meant, give its component "joined: false"'
        raise RulesError(f"the squares of this shape do not all touch; {fix}", text.span)
    return rows


def _is_joined(squares: Squares, tiling: str) -> bool:
    steps = [step for name, step in COMPASS[tiling].items() if tiling == "hex" or "_" not in name]
    left = {(x, y) for x, y, _ in squares}
    reached = [left.pop()]
    for x, y in reached:
        touching = left.intersection((x + across, y + up) for across, up in steps)
        left -= touching
        reached += touching
    return not left


@functools.lru_cache(maxsize=1 << 14)
def _squares(rows: tuple[str, ...], tiling: str, way: int) -> Squares:
    found, is_hex = [], tiling == "hex"
    flipped, turns = divmod(way, 6 if is_hex else 4)
    for row, marks in enumerate(reversed(rows)):
        for column, mark in enumerate(marks):
            if mark == ".":
                continue
            x, y = (2 * column + row % 2 if is_hex else column) * (-1 if flipped else 1), row
            for _ in range(turns):
                x, y = ((x + 3 * y) // 2, (y - x) // 2) if is_hex else (y, -x)
            found.append((y, x, 0 if mark == "#" else int(mark)))
    bottom, left, _ = min(found)
    return tuple((x - left, y - bottom, number) for y, x, number in sorted(found))


def takes_shapes(board: Board) -> bool:
    """Whether a shape covers several cells here. Elsewhere it lies on one, like any piece."""
    return board.type in COMPASS and not (board.stacks or board.grows)


def why_barred(board: Board) -> str:
    """Why no shape may lie on this grid or hex board; "" if one may."""
    if board.type not in COMPASS or takes_shapes(board):
        return ""
    if board.grows:
        return "a shape cannot lie on a board that grows; give it columns and rows"
    return 'a shape cannot lie on a board with "stack: true"'


def turns_on(board: Board) -> int:
    """How many turns make a full circle."""
    return 6 if board.type == "hex" else 4


def squares(kind: Kind, board: Board, way: int) -> Squares:
    """A piece's squares, measured from its first: the leftmost of its bottom row."""
    return (
        _squares(kind.shape, board.type, way) if kind.shape and takes_shapes(board) else ONE_SQUARE
    )


def look(kind: Kind, board: Board, way: int) -> Hashable:
    """Something that is equal for two ways just if the piece looks the same in both."""
    if kind.face and kind.face.corners == turns_on(board):
        return kind.face.look(way)
    return squares(kind, board, way) if kind.shape else way


def ways_round(kind: Kind, board: Board) -> list[int]:
    """The ways that a piece can lie; of those that look the same, only the first."""
    circle, component, found = turns_on(board), kind.component, dict[Hashable, int]()
    for flipped in range(1 + component.flips):
        for turned in range(circle if component.turns else 1):
            way = flipped * circle + turned
            found.setdefault(look(kind, board, way), way)
    return list(found.values())


def plainest(kind: Kind, board: Board, way: int) -> int:
    """The one of `ways_round` that looks like this way."""
    wanted = look(kind, board, way)
    return next(each for each in ways_round(kind, board) if look(kind, board, each) == wanted)


def as_states(board: Board, way: int) -> dict[str, int]:
    flipped, turned = divmod(way, turns_on(board))
    return {TURNED: turned, FLIPPED: flipped}


def way_names(board: Board) -> list[str]:
    """Each way as a move says it: in degrees, such as `90` or `90 flipped`."""
    degrees = range(0, 360, 360 // turns_on(board))
    return [f"{each}{side}" for side in ("", f" {FLIPPED}") for each in degrees]


def cell_from(board: Board, cell: int, across: int, up: int) -> int:
    """The cell so far from another, or -1."""
    if (across, up) == (0, 0):
        return cell
    column, row = board.places[cell]
    if board.type == "hex":
        across = (across + row % 2 - (row + up) % 2) // 2
    return board.at.get((column + across, row + up), -1)


def covered(kind: Kind, board: Board, cell: int, way: int) -> list[int]:
    """The cells under a piece whose first square is on `cell`; -1 for any off the board."""
    return [cell_from(board, cell, across, up) for across, up, _ in squares(kind, board, way)]
