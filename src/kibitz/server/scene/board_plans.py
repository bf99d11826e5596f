"""A board's plan: where each cell, edge, corner and link is drawn, and what is printed on it."""

from __future__ import annotations

import math
import string
from collections.abc import Iterator
from dataclasses import replace

from kibitz.bitsets import members_of
from kibitz.language.boards import Board, Point
from kibitz.language.model import Rules
from kibitz.language.shapes import takes_shapes
from kibitz.runtime.game import Game
from kibitz.schema import Schema, Spot
from kibitz.server.scene import geometry, map_layout
from kibitz.text.looks import printed_cells
from kibitz.text.looks.naming import Json, badge, icon_named, present, seat_id
from kibitz.text.looks.pictures import board_picture, picture_size

_ZONE_COLOURS = ("green", "blue", "orange", "purple", "pink", "teal")
_SORTS = {"cells": "", "edges": "edge", "corners": "corner", "links": "link"}
_SIDE_BY_SIDE = 0.5  # between two links that join the same cells
_MOST_SEGMENTS = 12  # a longer link is drawn whole, with its number


def board_plans(game: Game) -> Json:
    """Each board's plan, by its label: `island`, or `wall[p1]`."""
    rules, found = game.rules, {}
    for board in (each for each in rules.boards.values() if each.role == "cells"):
        planner = _Planner(game, board)
        for spot in game.schema.spots_of(rules.containers[board.name]):
            found[spot.label] = planner.plan(spot)
    return found


def cell_labels(schema: Schema, spot: Spot) -> list[str]:
    """What events call each cell of a board. It is also the cell's id."""
    assert spot.board is not None
    cells = range(spot.first_cell, spot.first_cell + len(spot.board.cells))
    return [schema.locations[-1 - cell].label for cell in cells]


def _style(rules: Rules, board: Board) -> str:
    hinted = rules.display.styling(board.name).show
    if board.type == "grid":
        return hinted or "squares"
    if not board.is_track:
        return board.type
    if board.points:
        return "path"
    return "triangles" if hinted == "points" else "track"


class _Planner:
    def __init__(self, game: Game, board: Board) -> None:
        self.game, self.rules, self.board = game, game.rules, board
        self.style = _style(game.rules, board)
        size = picture_size(board.picture) if board.picture else None
        # Each scene has the cells of a board that grows. Here it has only its centre.
        drawn = replace(board, places=[(0, 0)], layers={}) if board.grows else board
        self.layout = geometry.layout(drawn, self.style, size)
        self.points = list(map(self.layout.on_field, self.layout.points))

    def plan(self, spot: Spot) -> Json:
        board, schema, places = self.board, self.game.schema, []
        for layer in (each for each in board.layers.values() if not each.varies):
            own = schema.spots_of(self.rules.containers[layer.name])[spot.instance]
            labelled = zip(cell_labels(schema, own), self._places(layer), strict=True)
            places += [{"id": label, **place} for label, place in labelled]
        zones = [name for layer in board.layers.values() for name in layer.zones]
        is_joined = self.style in ("points", "graph", "path", "track") and not board.grows
        return {
            "style": self.style,
            "width": round(self.layout.width, 3),
            "height": round(self.layout.height, 3),
            "cells": places,
            "links": map_layout.pairs(board) if is_joined and "links" not in board.layers else [],
            "zones": {name: _zone(self.rules, name, n) for n, name in enumerate(zones)},
            **_rulers(board, self.points),
            "turned_for": _turned_for(self.rules, board, self.style),
            **present(
                picture=board_picture(board),
                wraps=self.style == "graph" and bool(board.points),
                stacks=board.stacks,
                layered=len(board.layers) > 1,
                grows=board.grows,
                takes_shapes=bool(spot.holds & self.rules.catalog.shaped) and takes_shapes(board),
                hides=board.is_screened,
            ),
        }

    def _places(self, layer: Board) -> Iterator[Json]:
        length = map_layout.length_property(layer) if layer.role == "links" else ""
        for n, (name, position) in enumerate(zip(layer.cells, self._positions(layer), strict=True)):
            segments = round(float(layer.properties[length][n] or 0)) if length else 0
            segments *= 0 < segments <= _MOST_SEGMENTS
            yield {
                "name": name,
                **position,
                **present(
                    sort=_SORTS[layer.role],
                    zones=[zone for zone, members in layer.zones.items() if members >> n & 1],
                    dark=layer is self.board and self._is_dark(n),
                    segments=segments,
                    **printed_cells.printed(self.rules, layer, n, length if segments else ""),
                ),
            }

    def _is_dark(self, cell: int) -> bool:
        is_striped = self.style in ("chequered", "triangles")
        return is_striped and sum(self.board.places[cell]) % 2 == 0

    def _positions(self, layer: Board) -> list[Json]:
        if layer.ends:
            ends = layer.layers[layer.ends]
            points = self._points(ends)
            lines = _lines([[points[n] for n in members_of(e)] for e in layer.touching[ends.role]])
            for line, cells in zip(lines, layer.touching["cells"], strict=True):
                if layer.role == "edges" and cells.bit_count() == 1:
                    x, y = self.points[cells.bit_length() - 1]
                    line["outward"] = round(math.degrees(math.atan2(line["y"] - y, line["x"] - x)))
            return lines
        return [{"x": x, "y": y} for x, y in self._points(layer)]

    def _points(self, layer: Board) -> list[Point]:
        return self.points if layer is self.board else list(map(self.layout.on_field, layer.points))


def _lines(ends: list[list[Point]]) -> list[Json]:
    """Each line's middle, angle and length. Those with the same ends run side by side."""
    found = []
    for n, each in enumerate(ends):
        (x, y), (to_x, to_y) = min(each), max(each)
        angle = math.atan2(to_y - y, to_x - x)
        aside = (ends[:n].count(each) - (ends.count(each) - 1) / 2) * _SIDE_BY_SIDE
        found.append(
            {
                "x": round((x + to_x) / 2 - aside * math.sin(angle), 3),
                "y": round((y + to_y) / 2 + aside * math.cos(angle), 3),
                "angle": round(math.degrees(angle), 1),
                "length": round(math.hypot(to_x - x, to_y - y), 3),
            }
        )
    return found


def _zone(rules: Rules, name: str, position: int) -> Json:
    look = printed_cells.word_look(rules, name)
    colour = look.colour or _ZONE_COLOURS[position % len(_ZONE_COLOURS)]
    return {"colour": colour, **present(icon=look.icon or icon_named(name)), **badge(rules, name)}


def _rulers(board: Board, points: list[Point]) -> Json:
    """The letters and numbers round a square grid. Other cells carry their own names."""
    if board.type != "grid" or board.grows:
        return {"columns": [], "rows": []}
    placed = list(zip(board.cells, points, strict=True))
    columns = {name.rstrip(string.digits): x for name, (x, _) in placed}
    rows = {name[len(name.rstrip(string.digits)) :]: y for name, (_, y) in placed}
    return {"columns": list(columns.items()), "rows": list(rows.items())}


def _turned_for(rules: Rules, board: Board, style: str) -> list[str]:
    """The seats whose pieces start at the far side, and who would sit there."""
    if style == "triangles":  # each has the end of their course on the near side
        return [seat_id(n) for n, way in enumerate(board.forward) if way == "up"]
    if board.start is None or not board.places or rules.players != 2:
        return []
    if board.per_player or board.picture or len(board.layers) > 1:
        return []
    return [seat_id(1)] if board.forward[1] in ("south", "west") else []
