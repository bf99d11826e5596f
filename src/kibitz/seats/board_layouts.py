"""Ways to lay out a board's texts as lines: a grid, a track, a table, or a grid with its edges."""

from __future__ import annotations

import itertools
import math
import string
from collections.abc import Mapping, Sequence

from kibitz.bitsets import members_of
from kibitz.language.boards import Board

Lines = list[str]

_GAP = 4  # between blocks that stand side by side
HEX_LINES, HEX_WIDTH = 4, 9  # the room inside a hex that has edges, under its name


def grid(board: Board, marks: Sequence[str]) -> Lines:
    """One mark for each cell, with the rows' numbers and the columns' letters."""
    is_hex = board.type == "hex"
    pitch = max(map(len, marks)) + 1
    pitch = max(4, pitch + pitch % 2) if is_hex else pitch
    letters = _column_letters(board)

    def line(label: str, entries: list[str], row: int) -> str:
        shift = " " * (pitch // 2 * (is_hex and row % 2))
        return f"{label:>2} {shift}{''.join(each.ljust(pitch) for each in entries)}".rstrip()

    columns = range(board.columns)

    def heading(row: int) -> str:
        return line("", [letters.get(column - board.indent(row), "") for column in columns], row)

    rows = [
        line(
            str(board.row_number(row)),
            [marks[board.at[c, row]] if (c, row) in board.at else "" for c in columns],
            row,
        )
        for row in reversed(range(board.rows))
    ]
    # On a hex grid the columns zigzag: one heading fits the odd rows, and the other the even.
    top = board.rows - 1 if board.slants else 1
    return [*([heading(top)] if is_hex else []), *rows, heading(0)]


def _column_letters(board: Board) -> dict[int, str]:
    pairs = zip(board.cells, board.coordinates, strict=True)
    return {column - 1: cell.rstrip(string.digits) for cell, (column, _) in pairs}


def side_by_side(blocks: Sequence[Lines], width: int) -> Lines:
    """The blocks from left to right, and on further lines where they do not fit."""
    lines, band = Lines(), Lines()
    for block in blocks:
        start = max(map(len, band)) + _GAP if band else 0
        if band and start + max(map(len, block)) > width:
            lines, band, start = [*lines, *band, ""], [], 0
        pairs = itertools.zip_longest(band, block, fillvalue="")
        band = [(left.ljust(start) + right).rstrip() for left, right in pairs]
    return [*lines, *band]


def track(rows: Mapping[str, Sequence[str]], width: int) -> Lines:
    """Labelled rows with an entry for each cell, cut into equal stretches that fit."""
    margin = max(map(len, rows))
    pitch = 1 + max(len(entry) for row in rows.values() for entry in row)
    cells = len(next(iter(rows.values())))
    each = math.ceil(cells / math.ceil(cells / max(1, (width - margin) // pitch)))
    lines = [
        line.rstrip()
        for start in range(0, cells, each)
        for line in (
            *(
                label.ljust(margin) + "".join(e.rjust(pitch) for e in row[start : start + each])
                for label, row in rows.items()
            ),
            "",
        )
    ]
    return lines[:-1]


def table(columns: Sequence[tuple[str, Sequence[str]]], width: int) -> Lines:
    """Headed columns, less those that are blank. A long, narrow table is folded to fit."""
    kept = [[heading, *entries] for heading, entries in columns if any(entries)]
    padded = [[entry.ljust(max(map(len, column))) for entry in column] for column in kept]
    heading, *lines = ("  ".join(row).rstrip() for row in zip(*padded, strict=True))
    across = max(1, (width + _GAP) // (max(map(len, [heading, *lines])) + _GAP))
    down = max(10, math.ceil(len(lines) / across))
    folds = (lines[start : start + down] for start in range(0, len(lines), down))
    return side_by_side([[heading] * bool(heading) + fold for fold in folds], width)


def with_edges(
    board: Board, inside: Sequence[Lines], edges: Sequence[str], corners: Sequence[str]
) -> Lines:
    """A grid with marks on its edges and corners, and some lines of text in each cell.

    An edge's mark may be "-", for a plain line, and a mark of "" leaves the place empty.
    """
    is_hex, points = board.type == "hex", board.layers["corners"].points
    widest = max(len(text) for text in [*itertools.chain(*inside), *edges, *corners])
    across, down = (HEX_WIDTH + 5, 12 / 3**0.5) if is_hex else (2 * max(2, widest + 1), 2)
    spots = [(round(x * across), round(y * down)) for x, y in points]
    texts: list[tuple[int, int, str]] = []
    for ends, mark in zip(board.layers["edges"].touching["corners"], edges, strict=True):
        (x, y), (x2, y2) = sorted(spots[end] for end in members_of(ends))
        stroke = "|" if x == x2 else "-" if y == y2 else "/" if y2 < y else "\\"
        if stroke == "-" and mark:
            mark = mark.center(x2 - x - 1, "-")
        elif mark == "-":
            mark = "###" if is_hex else stroke
        texts.append(((x + x2) // 2, (y + y2) // 2, mark or stroke * is_hex))
    bare = "." if is_hex else "+"
    texts += [(x, y, mark or bare) for (x, y), mark in zip(spots, corners, strict=True)]
    centres = []
    for around, lines in zip(board.touching["corners"], inside, strict=True):
        xs, ys = zip(*(spots[corner] for corner in members_of(around)), strict=True)
        x, y = (min(xs) + max(xs)) // 2, (min(ys) + max(ys)) // 2
        texts += [(x, y - len(lines) // 2 + n, line) for n, line in enumerate(lines)]
        centres.append((x, y))
    if not is_hex:
        left, bottom, letters = min(spots)[0], max(y for _, y in spots), _column_letters(board)
        for (x, y), (column, row) in zip(centres, board.places, strict=True):
            texts += [
                (left - 2 - widest // 2, y, str(board.row_number(row))),
                (x, bottom + 1, letters[column]),
            ]
    return _centred(texts)


def _centred(texts: Sequence[tuple[int, int, str]]) -> Lines:
    """Write each text with its middle at a column and a line."""
    placed = {
        (y, x - len(text) // 2 + n): letter for x, y, text in texts for n, letter in enumerate(text)
    }
    ys, xs = zip(*placed, strict=True)
    lines = (
        "".join(placed.get((y, x), " ") for x in range(min(xs), max(xs) + 1)).rstrip()
        for y in range(min(ys), max(ys) + 1)
    )
    return list(lines)
