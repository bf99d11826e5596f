"""The squares of a piece with a shape, as they are drawn."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from kibitz.language import shapes
from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.language.display import BLANK
from kibitz.language.model import Rules
from kibitz.text.looks.naming import Json, present
from kibitz.wording.english import spaced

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


def way_of(piece: Mapping[str, Any], board: Board) -> int:
    """Which way round a piece of a view lies."""
    state, circle = piece.get("state", {}), shapes.turns_on(board)
    return int(state.get(shapes.TURNED, 0) % circle + circle * state.get(shapes.FLIPPED, False))


def on_squares(rules: Rules, kind: Kind) -> list[list[str]]:
    """The words that the hint `squares` prints on square 1, 2 and so on. A 0 is left off."""
    properties, hint = rules.catalog.properties(kind), rules.display.look(kind.name).squares

    def filled(part: str) -> list[str]:
        words = (BLANK.sub(lambda blank: properties.get(blank[1], ""), w) for w in part.split())
        return [word for word in words if word not in ("", "0")]

    return list(map(filled, hint.split("/"))) if hint else []


def square_texts(rules: Rules, piece: Mapping[str, Any], board: Board) -> dict[str, str]:
    """For each cell under a piece of a view, what its numbered square there says."""
    if piece["kind"] is None or "covers" not in piece:
        return {}
    kind = next(each for each in rules.catalog.kinds if each.name == piece["kind"])
    way, first = way_of(piece, board), board.cells.index(piece["covers"][0])
    printed = dict(enumerate(on_squares(rules, kind), 1))
    return {
        board.cells[shapes.cell_from(board, first, across, up)]: (
            ",".join(map(spaced, printed.get(number, [str(number)])))
        )
        for across, up, number in shapes.squares(kind, board, way)
        if number
    }
