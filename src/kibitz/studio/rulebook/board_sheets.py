"""The boards on paper: how large each is printed, on how many pages, and the pieces that fit it."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

from kibitz.language import shapes
from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.runtime.game import Game
from kibitz.server.scene.board_plans import board_plans
from kibitz.server.scene.geometry import HEX_HEIGHT
from kibitz.text.looks.naming import Json, label

PAGE = 189, 245  # mm that fit on both A4 and Letter
_MARGIN = 0.35  # of a cell, round a board, for its letters and numbers
_SMALLEST_CELL, _LARGEST_CELL, _OWN_CELL, _TILE = 16, 42, 22, 45  # mm
_SMALLEST_ON_A_MAP, _SMALLEST_WITH_CORNERS = 13, 28
_MOST_PAGES_ALONG = 8
_WORTH_SIDEWAYS = 0.85  # so that a board is turned only if that makes it clearly larger
_SHARE_OF_A_CELL = {"corners": 0.4, "edges": 0.6, "links": 0.9, "segments": 0.35}


@dataclass(frozen=True)
class PrintedBoard:
    board: Board
    name: str
    plan: Json  # as the browser table has it, in widths of a cell
    cell: int  # mm
    is_sideways: bool

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Its left, top, width and height, with its margin."""
        return -_MARGIN, -_MARGIN, *_size(self.plan)

    @property
    def pages(self) -> list[tuple[float, float, float, float]]:
        """The part that each page has, row by row, once a sideways board is turned."""
        width, height = _size(self.plan)[:: -1 if self.is_sideways else 1]
        across, down = (
            math.ceil(n * self.cell / most) for n, most in zip((width, height), PAGE, strict=True)
        )
        wide, high = width / across, height / down
        return [(x * wide, y * high, wide, high) for y in range(down) for x in range(across)]


def _size(plan: Json) -> tuple[float, float]:
    return plan["width"] + 2 * _MARGIN, plan["height"] + 2 * _MARGIN


def printed_boards(game: Game) -> list[PrintedBoard]:
    """Each board that has a fixed shape, as large as it can be on the fewest pages."""
    rules, plans, found = game.rules, board_plans(game) if game.board else {}, []
    for board in (b for b in rules.boards.values() if b.role == "cells") if plans else ():
        if not (plan := plans[rules.containers[board.name].label(0)])["cells"]:
            continue
        found.append(PrintedBoard(board, label(rules, board.name), plan, *_fit(board, plan)))
    return found


def _fit(board: Board, plan: Json) -> tuple[int, bool]:
    """The width of a cell in mm, and whether the board lies sideways."""
    least = _SMALLEST_ON_A_MAP if plan["style"] in ("graph", "path") else _SMALLEST_CELL
    least = _SMALLEST_WITH_CORNERS if "corners" in board.layers and board.type == "hex" else least
    most = max(least, _OWN_CELL if board.per_player else _LARGEST_CELL)
    options = []
    for across, down in itertools.product(range(1, _MOST_PAGES_ALONG + 1), repeat=2):
        for is_sideways in (False, True):
            width, height = _size(plan)[:: -1 if is_sideways else 1]
            cell = int(min(most, across * PAGE[0] / width, down * PAGE[1] / height))
            worth = cell * (_WORTH_SIDEWAYS if is_sideways else 1)
            options.append((max(least - cell, 0), across * down, -worth, cell, is_sideways))
    return min(options)[-2:]


def cut_to_fit(game: Game, boards: list[PrintedBoard], kind: Kind, form: str) -> Json:
    """The `size` in mm and the `outline` of a piece that goes on a board; nothing for another.

    `form` is its shape at the browser table.
    """
    cells = {each.board: each.cell for each in boards}
    homes = [spot.board for spot in game.schema.boards if spot.board and spot.holds & kind.mask]
    form = "tile" if kind.face else form
    if not homes or (form == "card" and not kind.shape):
        return {}

    def room(board: Board) -> float:
        main = board.layers["cells"]
        is_shared = board.stacks and (not board.keeps_order or len(main.layers) > 1)
        share = 1 if form == "tile" or not is_shared else 0.45 if main.places else 0.7
        return cells.get(main, _TILE) * _SHARE_OF_A_CELL.get(board.role, share)

    board = min(homes, key=room)
    if kind.shape and shapes.takes_shapes(board):
        return {"size": round(room(board)), "outline": "shape", **_squares(kind, board)}
    outline = "square" if form in ("tile", "cube") else "disc"
    if board.ends or (form == "tile" and board.type == "hex"):
        outline = "stick" if board.ends else "hexagon"
    return {"size": round(room(board)), "outline": outline}


def _squares(kind: Kind, board: Board) -> Json:
    """The centres of a shape's squares or hexagons, and its width and height, in cells."""
    is_hex = board.type == "hex"
    wide, high, rise = (0.5, HEX_HEIGHT, 0.75 * HEX_HEIGHT) if is_hex else (1, 1, 1)
    centres = [(x * wide, -y * rise) for x, y, _ in shapes.squares(kind, board, 0)]
    (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*centres, strict=True))
    return {
        "squares": [(x - left + 0.5, y - top + high / 2) for x, y in centres],
        "extent": (right - left + 1, bottom - top + high),
        "is_hex": is_hex,
    }
