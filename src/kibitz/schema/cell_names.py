"""Names for the cells that come and go: those of a growing board, and tiles' segments.

The log has such a cell as its number among all cells, plus a multiple of `CELLS` that says where
it is: its *whereabouts*. That is a position, or a fixed cell, and then how the tile is turned.
"""

from __future__ import annotations

import bisect

from kibitz.language import growing
from kibitz.language.boards import MAX_CELLS_IN_ALL, Board

CELLS = MAX_CELLS_IN_ALL
TURNS = 1 << 16  # what a turn adds to the whereabouts


def cell_name(board: Board, cell: int, whereabouts: int) -> str:
    main, (turns, at) = board.layers["cells"], divmod(whereabouts, TURNS)
    if not at:
        return board.cells[cell]
    place = growing.name_of(at, main.type) if main.grows else main.cells[at - 1]
    if board is main:
        return place
    _, first, face = board.copies[face_of(board, cell)]
    return f"{place}_{face.segment_name(cell - first, turns)}"


def face_of(layer: Board, segment: int) -> int:
    return bisect.bisect(layer.copies, segment, key=lambda each: each[1]) - 1
