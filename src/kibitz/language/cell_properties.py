"""What is printed on a board's cells, and where they lie on its picture."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from kibitz.errors import RulesError, Span
from kibitz.language import forms
from kibitz.language.boards import ROLES, Board
from kibitz.language.cell_text import NUMERAL, fold
from kibitz.language.nodes import Fields, Node, Text

_RESERVED = ("piece", "pieces", "count", "top", "owner", "ends", *ROLES)
# Each with whether y runs down.
_AXES = {("x", "y"): 1, ("longitude", "latitude"): -1} | {
    (x, "lat"): -1 for x in ("lon", "lng", "long")
}
POSITIONS = frozenset(name for pair in _AXES for name in pair)


def set_from_rows(board: Board, rows: Sequence[Mapping[str, Text]], spans: Sequence[Span]) -> None:
    """Take each cell's row. Positions are for drawing, and so are no properties."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    for (x, y), down in _AXES.items():
        if x in names and y in names and board.role == "cells":
            places = zip(rows, spans, strict=True)
            board.points = [(_position(r, x, at), down * _position(r, y, at)) for r, at in places]
            names = [name for name in names if name not in (x, y)]
    for name in names:
        for cell, row in enumerate(rows):
            if name in row:
                _set(board, Text(name, row[name].span), cell, row[name])


def _position(row: Mapping[str, Text], axis: str, where: Span) -> float:
    text = row.get(axis, Text("", where))
    if not re.fullmatch(r"[-+]?[0-9]{1,9}(\.[0-9]+)?", text.value):
        raise RulesError(f'this needs a number for "{axis}", as other cells have', text.span)
    return float(text.value)


def read_properties(board: Board, node: Node | None) -> None:
    """Read `properties`: each as rows like the board's, or as each value with its cells."""
    for key, given in forms.entries(node, '"properties"'):
        forms.as_name(key, "a property's name")
        if not isinstance(given, Fields):
            _read_rows(board, key, given)
            continue
        for value, cells in forms.entries(given, f'"{key.value}"'):
            layer = board.layer_with(cells)
            for cell in layer.cell_set(cells):
                _set(layer, key, cell, value)


def respell(board: Board, named: Collection[str]) -> None:
    """Make Red and red one word, as in a card table, and spell it as the rules have `named` it."""
    by_key = {fold(word): word for word in sorted(named)}
    for values in board.properties.values():
        spelt = {fold(value): value for value in reversed(values)}
        for key in spelt.keys() & by_key.keys():
            spelt[key] = spelt[key] if spelt[key] in named else by_key[key]
        values[:] = [spelt[fold(value)] for value in values]


def _read_rows(board: Board, key: Text, node: Node) -> None:
    lines = [forms.as_text(item, "a row") for item in forms.as_items(node)]
    rows = [
        (text, found)
        for text in lines
        for found in re.finditer(r"[^/\n]*[^/\s][^/\n]*", text.value)
    ]
    if not board.places:
        raise RulesError(f'list each value with its cells, as in "red: {board.cells[0]}"', key.span)
    if board.is_track:
        words = [w for text, row in rows for w in _words(text, row)]
        _fill(board, key, list(range(len(board.cells))), words, node)
        return
    if len(rows) != board.rows:
        raise RulesError(f'this needs {board.rows} rows with "/" between them', node.span)
    for number, (text, row) in zip(reversed(range(board.rows)), rows, strict=True):
        cells = [cell for cell, place in enumerate(board.places) if place[1] == number]
        _fill(board, key, cells, _words(text, row), Text("", text.at(row.start())))


def _words(text: Text, row: re.Match[str]) -> list[Text]:
    found = re.finditer(r"[^\s,]+", row[0])
    return [Text(word[0], text.at(row.start() + word.start())) for word in found]


def _fill(board: Board, key: Text, cells: list[int], words: list[Text], row: Node) -> None:
    if len(words) != len(cells):
        fix = 'write "." for a cell that has none'
        raise RulesError(f"this has {len(words)} values for {len(cells)} cells; {fix}", row.span)
    for cell, word in zip(cells, words, strict=True):
        if word.value not in (".", "-"):
            _set(board, key, cell, word)


def _set(board: Board, key: Text, cell: int, value: Text) -> None:
    if key.value in _RESERVED:
        raise RulesError(f'every cell has a "{key.value}" already; pick another name', key.span)
    if key.value not in board.properties:
        board.properties[key.value] = [""] * len(board.cells)
    values = board.properties[key.value]
    if values[cell]:
        raise RulesError(f"{board.cells[cell]} already has a {key.value}", value.span)
    values[cell] = value.value.lstrip("+") if NUMERAL.fullmatch(value.value) else value.value
