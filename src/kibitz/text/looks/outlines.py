"""The squares of a piece with a shape, as they are drawn."""

from __future__ import annotations

import math

from kibitz.language import shapes
from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.language.model import Rules
from kibitz.text.looks.naming import Json, present

_HEX_ROW = math.sqrt(3) / 2  # from one row of hexagons to the next, which are 1 wide


def outline(kind: Kind, board: Board, way: int = 0) -> Json:
    """Each square's centre, in cells from the first and with y running down, and its number."""
    wide, high = (0.5, _HEX_ROW) if board.type == "hex" else (1, 1)
    squares = [[x * wide, round(-y * high, 3), n] for x, y, n in shapes.squares(kind, board, way)]
    return {"squares": squares, **present(hexagons=board.type == "hex")}


def home_of(rules: Rules, kind: Kind) -> Board | None:
    """The board that a kind's shape is drawn for, while it is on none."""
    able = (board for board in rules.boards.values() if kind.shape and shapes.takes_shapes(board))
    words = {kind.name, kind.component.name, *kind.tags}
    return next((b for b in able if not b.holds or words & {w.value for w in b.holds}), None)


def way_of(piece: Json, board: Board) -> int:
    """Which way round a piece of a view lies."""
    state, circle = piece.get("state", {}), shapes.turns_on(board)
    return int(state.get(shapes.TURNED, 0) % circle + circle * state.get(shapes.FLIPPED, False))
