"""The pieces and the board, laid out on sheets to print and cut."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.language.display import COLOURS
from kibitz.language.nodes import Text
from kibitz.language.tables.copies import MAX_PIECES
from kibitz.runtime.game import Game
from kibitz.studio.citing import CitationFiller
from kibitz.studio.design import Design, ModuleDesign
from kibitz.text.looks.faces import faces
from kibitz.text.looks.naming import Json
from kibitz.wording.english import capital, spaced

# Columns and rows. Cards are 63 by 88 mm, and nine fit on both A4 and Letter.
_GRIDS = {"card": (3, 3), "token": (6, 8)}
_SEAT_COLOURS = ("red", "blue", "green", "yellow", "purple", "orange", "teal", "pink")
_ZONE_COLOURS = ("green", "blue", "brown", "yellow", "purple", "red", "teal", "pink")
_HEX_ROW = math.sqrt(3) / 2


@dataclass(frozen=True)
class PrintSheet:
    shape: str
    pieces: Sequence[Json | None]  # None leaves a gap
    are_backs: bool = False


def sheets(design: Design) -> Iterator[PrintSheet]:
    """The sheets for the most players. Backs follow their fronts, mirrored for duplex."""
    game = design.games[-1]
    pieces = list(
        _from_constants(design) if isinstance(design, ModuleDesign) else _from_rules(game)
    )
    for (shape, (columns, rows)), has_back in itertools.product(_GRIDS.items(), (False, True)):
        alike = [
            piece
            for piece in pieces
            if (piece["shape"] == "card") == (shape == "card") and ("back" in piece) == has_back
        ]
        for start in range(0, len(alike), columns * rows):
            fronts = alike[start : start + columns * rows]
            yield PrintSheet(shape, fronts)
            if has_back:
                lines = itertools.zip_longest(*[iter(fronts)] * columns)
                yield PrintSheet(shape, [piece for line in lines for piece in line[::-1]], True)


def _from_rules(game: Game) -> Iterator[Json]:
    rules, printed, citer = game.rules, faces(game), CitationFiller(game)
    for group in rules.catalog.groups:
        kind, face = group.kind, dict(printed[group.kind.name])
        face["text"] = citer.filled(Text(face.get("text", ""), kind.span))[0]
        if group.owner is not None:
            seat = rules.seat_names[group.owner]
            named = seat if seat in COLOURS else _SEAT_COLOURS[group.owner % len(_SEAT_COLOURS)]
            face["colour"] = face["colour"] or rules.display.styling(seat).colour or named
            face["owner"] = capital(seat)
        if back := kind.component.back:
            value = rules.catalog.properties(kind).get(back, "")
            face["back"] = capital(spaced(value if back == "component" else f"{back} {value}"))
        yield from [face] * kind.copies


def _from_constants(design: ModuleDesign) -> Iterator[Json]:
    """A Python game's cards: the rows of its tables that give `copies`."""
    for title, cells in (row for table in design.tables.values() for row in table.items()):
        if isinstance(cells.get("copies"), int):
            facts = {key: value for key, value in cells.items() if key not in ("copies", "text")}
            stats = [{"label": capital(spaced(key)), "value": v} for key, v in facts.items() if v]
            face = {"shape": "card", "title": title, "colour": "grey", "stats": stats}
            yield from [face | {"text": cells.get("text", "")}] * min(cells["copies"], MAX_PIECES)


def board(design: Design) -> dict[str, Any] | None:
    """The board's drawing, in units of a cell's width. A graph's cells stand in a ring."""
    found = design.game.board
    if found is None:
        return None
    count, is_hex = len(found.cells), found.type == "hex"
    centres = [
        (column + is_hex * (row % 2) / 2, -row * (_HEX_ROW if is_hex else 1))
        for column, row in found.places
    ] or [
        (radius * math.sin(math.tau * n / count), -radius * math.cos(math.tau * n / count))
        for radius in [max(1, count / 4)]
        for n in range(count)
    ]
    zones = dict(zip(found.zones, itertools.cycle(_ZONE_COLOURS)))
    xs, ys = zip(*centres, strict=True)
    return {
        "type": found.type,
        "box": [min(xs) - 0.6, min(ys) - 0.6, max(xs) - min(xs) + 1.2, max(ys) - min(ys) + 1.2],
        "cells": [
            {"name": name, "x": round(x, 3), "y": round(y, 3)}
            | {"zones": [zone for zone, cells in found.zones.items() if cells >> n & 1]}
            for n, (name, (x, y)) in enumerate(zip(found.cells, centres, strict=True))
        ],
        "links": [
            pair
            for pair in itertools.combinations(range(count * (not found.places)), 2)
            if found.neighbours[pair[0]] >> pair[1] & 1
        ],
        "zones": {z: design.game.rules.display.styling(z).colour or c for z, c in zones.items()},
    }
