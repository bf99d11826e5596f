"""A board as lines of text: a square grid, a hex grid or a graph."""

from __future__ import annotations

import string
from collections.abc import Mapping
from typing import Any

from kibitz.language.boards import Board
from kibitz.language.components import Kind
from kibitz.language.model import Rules
from kibitz.text.looks.values import shown_state

Piece = Mapping[str, Any]  # as in a view's JSON

_SEAT_MARKS = "XO#@%&$*+=?!<>^~"
_ZONE_MARKS = "~^:+=,'`"


def piece_name(rules: Rules, piece: Piece) -> str:
    owner = f"{piece['owner']}'s " if "owner" in piece else ""
    marks = [
        name.replace("_", " ") + ("" if value is True else f" {value_text(rules, value)}")
        for name, value in shown_state(piece).items()
    ]
    return f"{owner}{piece['kind']}" + (f" [{', '.join(marks)}]" if marks else "")


def value_text(rules: Rules, value: Any) -> str:
    if isinstance(value, Mapping):
        return "hidden" if value["kind"] is None else piece_name(rules, value)
    if isinstance(value, list):
        return " ".join(value_text(rules, each) for each in value) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def draw_board(rules: Rules, cells: Mapping[str, Piece]) -> list[str]:
    board = rules.board
    assert board is not None
    if not board.places:
        return _graph(rules, board, cells)
    glyphs = _glyphs(rules)
    faces = {cell: (piece["kind"], piece.get("owner")) for cell, piece in cells.items()}
    zones = dict(zip(board.zones, _ZONE_MARKS * len(board.zones), strict=False))
    ground = {
        cell: [zone for zone, members in board.zones.items() if members >> number & 1]
        for number, cell in enumerate(board.cells)
    }
    marks = [
        glyphs[faces[cell]] if cell in faces else zones[ground[cell][0]] if ground[cell] else "."
        for cell in board.cells
    ]
    present = set(faces.values())
    key: dict[str, list[str]] = {}
    for (kind, owner), glyph in glyphs.items():
        if (kind, owner) in present:
            key.setdefault(f"{owner}: " if owner else "", []).append(f"{glyph} {kind}")
    for zone, mark in zones.items():
        key.setdefault("", []).append(f"{mark} {zone}")
    details = [
        f"  {cell}: {name}" + "".join(f", on {zone}" for zone in ground[cell])
        for cell, piece in sorted(cells.items(), key=lambda each: each[1].get("owner", ""))
        if (name := piece_name(rules, piece)).endswith("]")
    ]
    owners = sorted(key, key=lambda whose: (len(whose), whose))  # p2 before p10
    legend = [f"  {whose}{', '.join(key[whose])}" for whose in owners]
    return [*_grid(board, marks), *legend, *details]


def _glyphs(rules: Rules) -> dict[tuple[str, str | None], str]:
    """Each kind and owner's mark. With two seats the first has capitals, as in a position."""
    groups = rules.catalog.groups
    letters = _letters(list(dict.fromkeys(group.kind for group in groups)))
    one_each = len({group.kind for group in groups if group.owner is not None}) == 1
    found: dict[tuple[str, str | None], str] = {}
    for group in groups:
        letter = rules.display.look(group.kind.name).glyph or letters[group.kind]
        owner = group.owner
        if owner is None:
            glyph = letter.lower()
        elif one_each:
            glyph = _SEAT_MARKS[owner % len(_SEAT_MARKS)]
        elif rules.players == 2 and letter.upper() != letter.lower():
            glyph = letter.lower() if owner else letter.upper()
        else:
            glyph = f"{letter.upper()}{owner + 1}"
        found[group.kind.name, None if owner is None else f"p{owner + 1}"] = glyph
    return found


def _letters(kinds: list[Kind]) -> dict[Kind, str]:
    """A kind's own `letter`, or else the shortest start of its name that no other has taken."""
    found = {kind: kind.properties["letter"].value for kind in kinds if "letter" in kind.properties}
    taken = {letter.lower() for letter in found.values()}
    for kind in sorted(kinds, key=lambda kind: not kind.component.owned):
        if kind not in found:
            name = kind.name.lower()
            choices = [name[0], *(name[0] + letter for letter in name[1:] if letter.isalnum())]
            found[kind] = next((each for each in choices if each not in taken), name)
            taken.add(found[kind])
    return found


def _grid(board: Board, marks: list[str]) -> list[str]:
    is_hex = board.type == "hex"
    pitch = max(map(len, marks)) + 1
    pitch = max(4, pitch + pitch % 2) if is_hex else pitch
    letters = {
        column: cell.rstrip(string.digits)
        for cell, (column, _) in zip(board.cells, board.places, strict=True)
    }

    def line(label: str, entries: list[str], row: int) -> str:
        shift = " " * (pitch // 2 * (is_hex and row % 2))
        return f"  {label:>2} {shift}{''.join(each.ljust(pitch) for each in entries)}".rstrip()

    columns = range(board.columns)
    heading = [letters.get(column, "") for column in columns]
    rows = [
        line(
            str(row + 1),
            [marks[board.at[c, row]] if (c, row) in board.at else "" for c in columns],
            row,
        )
        for row in reversed(range(board.rows))
    ]
    # On a hex grid the columns zigzag: one heading fits the odd rows, and the other the even.
    return [*([line("", heading, 1)] if is_hex else []), *rows, line("", heading, 0)]


def _graph(rules: Rules, board: Board, cells: Mapping[str, Piece]) -> list[str]:
    standing = [piece_name(rules, cells[cell]) if cell in cells else "." for cell in board.cells]
    names = [
        cell + "".join(f" ({zone})" for zone, members in board.zones.items() if members >> n & 1)
        for n, cell in enumerate(board.cells)
    ]
    widths = max(map(len, names)), max(map(len, standing))
    return [
        f"  {name:<{widths[0]}}  {piece:<{widths[1]}}  joins "
        + (", ".join(cell for n, cell in enumerate(board.cells) if links >> n & 1) or "nothing")
        for name, piece, links in zip(names, standing, board.neighbours, strict=True)
    ]
