"""Where a board's cells lie. A cell is one unit wide, and y runs down the screen."""

from __future__ import annotations

import math
import string

from kibitz.bitsets import members_of
from kibitz.language.boards import Board
from kibitz.language.model import Rules
from kibitz.text.looks.naming import Json, badge, icon_named, present, seat_id

Point = tuple[float, float]

_HEX_HEIGHT = 2 / math.sqrt(3)
_ZONE_COLOURS = ("green", "blue", "orange", "purple", "pink", "teal")
_SPACING = 1.5  # of a graph's nearest cells
_RELAXATIONS = 40_000  # pairs of cells, over all rounds


def board_plan(rules: Rules, board: Board) -> Json:
    points = _grid(board) if board.places else _spread(board)
    height = _HEX_HEIGHT if board.type == "hex" else 1
    left, top = min(x for x, _ in points) - 0.5, min(y for _, y in points) - height / 2
    points = [(round(x - left, 3), round(y - top, 3)) for x, y in points]
    hinted = rules.display.styling(board.name).show
    style = hinted or "squares" if board.type == "grid" else board.type
    cells = [
        {
            "name": name,
            "x": x,
            "y": y,
            **present(
                zones=[zone for zone, members in board.zones.items() if members >> n & 1],
                dark=style == "chequered" and sum(board.places[n]) % 2 == 0,
            ),
        }
        for n, (name, (x, y)) in enumerate(zip(board.cells, points, strict=True))
    ]
    return {
        "style": style,
        "width": round(max(x for x, _ in points) + 0.5, 3),
        "height": round(max(y for _, y in points) + height / 2, 3),
        "cells": cells,
        "links": _links(board) if style in ("points", "graph") else [],
        "zones": {name: _zone(rules, name, n) for n, name in enumerate(board.zones)},
        **_rulers(board, points),
        "turned_for": _turned_for(rules, board),
    }


def _grid(board: Board) -> list[Point]:
    if board.type == "hex":
        return [(c + r % 2 / 2, -r * _HEX_HEIGHT * 0.75) for c, r in board.places]
    return [(column, -row) for column, row in board.places]


def _links(board: Board) -> list[tuple[int, int]]:
    pairs = ((a, b) for a, others in enumerate(board.neighbours) for b in members_of(others))
    return sorted({(min(pair), max(pair)) for pair in pairs})


def _zone(rules: Rules, name: str, position: int) -> Json:
    colour = _ZONE_COLOURS[position % len(_ZONE_COLOURS)]
    return {"colour": colour, **present(icon=icon_named(name)), **badge(rules, name)}


def _rulers(board: Board, points: list[Point]) -> Json:
    """The letters and numbers round a square grid. Other cells carry their own names."""
    if board.type != "grid":
        return {"columns": [], "rows": []}
    placed = list(zip(board.cells, points, strict=True))
    columns = {name.rstrip(string.digits): x for name, (x, _) in placed}
    rows = {name[len(name.rstrip(string.digits)) :]: y for name, (_, y) in placed}
    return {"columns": list(columns.items()), "rows": list(rows.items())}


def _turned_for(rules: Rules, board: Board) -> list[str]:
    """The seats whose pieces start at the far side, and who would sit there."""
    if board.start is None or not board.places or rules.players != 2:
        return []
    return [seat_id(1)] if board.forward[1] in ("south", "west") else []


def _spread(board: Board) -> list[Point]:
    """Lays out a graph: from a circle, each pair of cells is pulled to its distance by links."""
    count = len(board.cells)
    radius = max(1.0, count / math.tau)
    order = _walked(board)
    turns = [math.tau * order[cell] / count for cell in range(count)]
    points = [complex(math.sin(turn), -math.cos(turn)) * radius for turn in turns]
    rounds = min(60, _RELAXATIONS // count**2)
    seen = [_steps_from(board, cell) for cell in range(count)] if rounds else []
    steps = [[max(n, seen[b][a]) for b, n in enumerate(row)] for a, row in enumerate(seen)]
    for _ in range(rounds):
        for a in range(count):
            pulls = [
                (points[b] + steps[a][b] * _unit(points[a] - points[b]), steps[a][b] ** -2)
                for b in range(count)
                if b != a
            ]
            if pulls:
                points[a] = sum(to * weight for to, weight in pulls) / sum(w for _, w in pulls)
    gaps = (abs(a - b) for n, a in enumerate(points) for b in points[:n])
    scale = _SPACING / max(min(gaps, default=1.0), 0.4)
    return [(point.real * scale, point.imag * scale) for point in points]


def _walked(board: Board) -> dict[int, int]:
    """Each cell's place in a depth-first walk, which starts the circle with few links crossed."""
    order: dict[int, int] = {}
    waiting = sorted(range(len(board.cells)), key=lambda n: -board.neighbours[n].bit_count())
    while waiting:
        if (cell := waiting.pop()) not in order:
            order[cell] = len(order)
            waiting += members_of(board.neighbours[cell])
    return order


def _unit(offset: complex) -> complex:
    return offset / abs(offset) if offset else 1


def _steps_from(board: Board, start: int) -> list[int]:
    """Each cell's distance by links. One that cannot be reached is just beyond the farthest."""
    found, queue = {start: 0}, [start]
    for cell in queue:
        for other in members_of(board.neighbours[cell]):
            if other not in found:
                found[other] = found[cell] + 1
                queue.append(other)
    beyond = max(found.values()) + 1
    return [found.get(cell, beyond) for cell in range(len(board.cells))]
