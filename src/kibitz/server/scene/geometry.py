"""Where a board's cells lie. A cell is one unit wide, and y runs down the screen."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

from kibitz.language.boards import Board, Point
from kibitz.server.scene import map_layout

HEX_HEIGHT = 2 / math.sqrt(3)

_LONGEST_ROW = 13  # cells of a track
_LONGEST_CIRCLE = 15
_SHORE = {"grid": 0.2, "hex": 0.42}  # room for what lies on the outer edges
_ROW_PITCH = 1.3  # so that a folded track's rows are not taken for a grid
_POINT_HEIGHT = 5.0  # of a track drawn as points, which is room for five pieces
_POINT_GAP = 0.9  # between its two sides, and between its two halves


@dataclass(frozen=True)
class Layout:
    """The centres of a board's cells, on a field whose top left is `origin`."""

    points: list[Point]
    origin: Point
    width: float
    height: float
    cell_height: float = 1

    def on_field(self, point: Point) -> Point:
        return round(point[0] - self.origin[0], 3), round(point[1] - self.origin[1], 3)


def layout(board: Board, style: str, picture_size: Point | None) -> Layout:
    if style in ("graph", "path"):
        return _map(board, picture_size)
    if style == "triangles":
        return _around(_points(len(board.cells)), 0, _POINT_HEIGHT)
    if board.is_track:
        count = len(board.cells)
        return _around(_ring(count) if board.type == "ring" else _folded(count), 0)
    margin = _SHORE[board.type] if board.layers.keys() - {"cells", "segments"} else 0
    if board.type == "hex":
        rise = HEX_HEIGHT * 0.75
        return _around([(c + r % 2 / 2, -r * rise) for c, r in board.places], margin, HEX_HEIGHT)
    return _around([(column, -row) for column, row in board.places], margin)


def _around(points: list[Point], margin: float, cell_height: float = 1) -> Layout:
    xs, ys = zip(*points, strict=True)
    across, down = 0.5 + margin, cell_height / 2 + margin
    width, height = max(xs) - min(xs) + 2 * across, max(ys) - min(ys) + 2 * down
    return Layout(points, (min(xs) - across, min(ys) - down), width, height, cell_height)


def _map(board: Board, picture_size: Point | None) -> Layout:
    given = board.points or map_layout.positions(board)
    scale = map_layout.scale(board, given)
    points = [(x * scale, y * scale) for x, y in given]
    if board.points and picture_size:
        return Layout(points, (0, 0), picture_size[0] * scale, picture_size[1] * scale)
    return _around(points, 0.9)


def _folded(count: int) -> list[Point]:
    """A track in rows, each of which runs back the way that the last came."""
    rows = 1 if count <= _LONGEST_ROW else max(2, round(math.sqrt(count / 4)))
    length = math.ceil(count / rows)
    places = (divmod(n, length) for n in range(count))
    return [(length - 1 - n if row % 2 else n, row * _ROW_PITCH) for row, n in places]


def _ring(count: int) -> list[Point]:
    """Clockwise: a short ring from the top of a circle, a long one round a rectangle."""
    if count <= _LONGEST_CIRCLE:
        radius = 0.6 / math.sin(math.pi / max(count, 2))
        turns = (math.tau * n / count for n in range(count))
        return [(radius * math.sin(turn), -radius * math.cos(turn)) for turn in turns]
    half = math.ceil(count / 2)
    high = half // 2 if count % 4 == 0 else half * 2 // 5
    wide = half - high
    sides = (
        ((n, 0) for n in range(wide)),
        ((wide, n) for n in range(high)),
        ((wide - n, high) for n in range(wide)),
        ((0, high - n) for n in range(high)),
    )
    return [*itertools.islice(itertools.chain(*sides), count)]


def _points(count: int) -> list[Point]:
    """A track that runs leftwards along the near side, and back along the far one."""
    side = math.ceil(count / 2)
    across = [-n - _POINT_GAP * (n >= side / 2) for n in range(side)]
    far = [(x, -_POINT_HEIGHT - _POINT_GAP) for x in reversed(across)]
    return [*((x, 0.0) for x in across), *far][:count]
