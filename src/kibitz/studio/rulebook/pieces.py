"""The pieces, laid out on sheets to print and cut."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kibitz.language.display import COLOURS
from kibitz.language.nodes import Text
from kibitz.language.tables.copies import MAX_PIECES
from kibitz.runtime.game import Game
from kibitz.server.scene.geometry import HEX_HEIGHT
from kibitz.studio.citing import CitationFiller
from kibitz.studio.design import Design, ModuleDesign
from kibitz.studio.rulebook.board_sheets import PAGE, cut_to_fit, printed_boards
from kibitz.text.looks.faces import faces
from kibitz.text.looks.naming import Json
from kibitz.wording.english import capital, spaced

_CARDS = 3, 3  # columns and rows: cards are 63 by 88 mm, and nine fit on both A4 and Letter
_TOKEN, _LEAST_TOKEN = 31.5, 9  # mm
_SEAT_COLOURS = ("red", "blue", "green", "yellow", "purple", "orange", "teal", "pink")


@dataclass(frozen=True)
class PrintSheet:
    shape: str  # "card", "token", or "shape" for those that cover several cells
    pieces: Sequence[Json | None]  # None leaves a gap
    are_backs: bool = False
    size: float = _TOKEN  # the width of a token
    columns: int = 0


def sheets(design: Design) -> Iterator[PrintSheet]:
    """The sheets for the most players. Backs follow their fronts, mirrored for duplex."""
    game = design.games[-1]
    groups: dict[tuple[str, float, bool], list[Json]] = {}
    for piece in _from_constants(design) if isinstance(design, ModuleDesign) else _from_rules(game):
        is_card = piece["shape"] == "card" and "size" not in piece
        shape = "card" if is_card else "shape" if "squares" in piece else "token"
        size = _TOKEN if shape == "card" else max(piece.get("size", _TOKEN), _LEAST_TOKEN)
        groups.setdefault((shape, size, "back" in piece and shape != "shape"), []).append(piece)
    for key in sorted(groups, key=lambda key: (key[0], -key[1], key[2])):
        (shape, size, has_back), alike = key, groups[key]
        is_tall = any(piece.get("outline") == "hexagon" for piece in alike)
        columns, rows = int(PAGE[0] / size), int((PAGE[1] + 7) / (size * HEX_HEIGHT**is_tall))
        columns, rows = {"card": _CARDS, "shape": (1, len(alike))}.get(shape, (columns, rows))
        for start in range(0, len(alike), columns * rows):
            fronts = alike[start : start + columns * rows]
            yield PrintSheet(shape, fronts, False, size, columns)
            if has_back:
                lines = itertools.zip_longest(*[iter(fronts)] * columns)
                backs = [piece for line in lines for piece in line[::-1]]
                yield PrintSheet(shape, backs, True, size, columns)


def _from_rules(game: Game) -> Iterator[Json]:
    rules, printed, citer = game.rules, faces(game), CitationFiller(game)
    boards = printed_boards(game)
    for group in rules.catalog.groups:
        kind, face = group.kind, dict(printed[group.kind.name])
        face["text"] = citer.filled(Text(face.get("text", ""), kind.span))[0]
        face |= cut_to_fit(game, boards, kind, face["shape"])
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
