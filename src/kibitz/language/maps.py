"""A map's cells and links as data: rows of a table, or written in place."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kibitz.errors import RulesError
from kibitz.language import forms
from kibitz.language.boards import MAX_CELLS, Board, plain_name
from kibitz.language.cell_properties import POSITIONS
from kibitz.language.cell_text import fold
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.tables.columns import is_id
from kibitz.language.tables.map_table import MAX_PROBLEMS, MapTable

_FILE = re.compile(r".+\.[A-Za-z]{3,7}")
_NAMES = ("name", "cell", "city", "town", "space", "place", "region", "territory", "location")
_ENDS = (("from", "to"), ("start", "end"), ("a", "b"), ("source", "target"))
_LINKED = ("links", "neighbours", "neighbors", "connections", "adjacent", "borders")


@dataclass(frozen=True)
class CellRow:
    name: Text
    values: dict[str, Text] = field(default_factory=dict)  # by property; none is blank
    table: MapTable | None = None


@dataclass(frozen=True)
class LinkRow:
    ends: tuple[Text, Text]
    values: dict[str, Text] = field(default_factory=dict)
    may_repeat: bool = False  # as where each cell lists its neighbours
    table: MapTable | None = None


def is_table(node: Node) -> bool:
    named = node.values.get("file") if isinstance(node, Fields) else node
    return isinstance(named, Text) and bool(_FILE.fullmatch(named.value.strip()))


def read_cells(node: Node, folder: Path, *, may_repeat: bool = False) -> list[CellRow]:
    """Read `cells`: a table, a list of names, or each name with its properties."""
    if is_table(node):
        table = MapTable(node, folder, "cells", MAX_CELLS)
        key = _name_column(table)
        rows = table.read((key,), (*POSITIONS, *_LINKED))
        found = [CellRow(row.pop(key), row, table) for row in rows]
    elif isinstance(node, Fields):
        found = [CellRow(k, _written(v, k.value)) for k, v in forms.entries(node, '"cells"')]
    else:
        found = [CellRow(word) for word in forms.as_words(node, '"cells"')]
    if not 0 < len(found) <= MAX_CELLS:
        raise RulesError(f"a board has from 1 to {MAX_CELLS} cells", node.span)
    found, seen = _told_apart(found) if may_repeat else found, dict[str, Text]()
    for name in (row.name for row in found):
        if not plain_name(name.value):
            raise RulesError("this cell needs a name", name.span)
        if (earlier := seen.setdefault(plain_name(name.value), name)) is not name:
            raise RulesError(f'"{name.value}" is listed twice; see {_at(earlier)}', name.span)
    return found


def _told_apart(rows: list[CellRow]) -> list[CellRow]:
    """Number the cells that share a name, and keep that name as their property `name`."""
    total, so_far = Counter(plain_name(row.name.value) for row in rows), Counter[str]()
    found = list(rows)
    for position, row in enumerate(rows):
        if (key := plain_name(row.name.value)) and total[key] > 1:
            so_far[key] += 1
            name = Text(f"{row.name.value} {so_far[key]}", row.name.span)
            found[position] = CellRow(name, {"name": row.name, **row.values}, row.table)
    return found


def _name_column(table: MapTable) -> str:
    layout, columns = table.layout, table.columns
    if given := layout.options.text("name"):
        named = (name for name, column in columns.items() if column == layout.column(given))
        if (name := next(named, None)) is None:
            raise RulesError("the column of names needs a heading", given.span)
        return name
    others = [name for name in columns if name not in (*POSITIONS, *_LINKED)]
    if not others:
        first = layout.span(min(columns.values()))
        raise RulesError('this table needs a column of names, such as "Name"', first)
    worded = (name for name in others if not is_id(layout, columns[name]))
    return next((name for name in _NAMES if name in columns), next(worded, others[0]))


def listed_neighbours(cells: Sequence[CellRow]) -> Iterator[LinkRow]:
    """Take out of each cell's row the column that lists what it is linked to."""
    for row in cells:
        for text in (row.values.pop(name) for name in _LINKED if name in row.values):
            for name in filter(None, map(str.strip, re.split(r"[,;\n|]", text.value))):
                yield LinkRow((row.name, Text(name, text.span)), may_repeat=True)


def read_links(node: Node, folder: Path, known: Board | None) -> list[LinkRow]:
    """Read `links`: a table with a row for each, or each cell with those that it touches."""
    if is_table(node):
        table = MapTable(node, folder, "links", MAX_CELLS)
        a, b = _end_columns(table, known, node)
        rows = [LinkRow((row.pop(a), row.pop(b)), row, table=table) for row in table.read((a, b))]
        for end in (end for row in rows for end in row.ends if not end.value):
            raise RulesError("this link needs a cell at each end", end.span)
        return rows
    found = []
    for start, ends in forms.entries(node, '"links"'):
        if not isinstance(ends, Fields):
            words = forms.as_words(ends, "the links")
            found += [LinkRow((start, end), may_repeat=True) for end in words]
            continue
        for end, given in forms.entries(ends, "the links"):
            side_by_side = given.items if isinstance(given, Items) else [given]
            found += [LinkRow((start, end), _written(each, end.value)) for each in side_by_side]
    return found


def numbered(links: Sequence[LinkRow], board: Board) -> list[tuple[tuple[int, int], LinkRow]]:
    """Each link once, with the numbers of its cells."""
    found: dict[object, tuple[tuple[int, int], LinkRow]] = {}
    problems = forms.Problems()
    for link in links:
        if len(problems.found) >= MAX_PROBLEMS:
            break
        with problems.caught():
            a, b = map(board.cell, link.ends)
            if a == b and not link.may_repeat:
                raise RulesError("this links a cell to itself", link.ends[1].span)
            key = frozenset((a, b)), tuple((k, fold(v.value)) for k, v in link.values.items())
            earlier = found.setdefault(key, ((a, b), link))[1]
            if earlier is not link and not (link.may_repeat or earlier.may_repeat):
                message = (
                    f"the link between {board.cells[a]} and {board.cells[b]} is listed twice; see "
                    f"{_at(earlier.ends[0])}. For two side by side, give them a property that "
                    'differs, such as "lane"'
                )
                raise RulesError(message, link.ends[0].span)
    problems.raise_any()
    return list(found.values())


def _at(text: Text) -> str:
    return f"cell {text.span.cell}" if text.span.cell else f"line {text.span.line}"


def _filled(row: dict[str, Text]) -> dict[str, Text]:
    return {name: text for name, text in row.items() if text.value}


def _written(node: Node, whose: str) -> dict[str, Text]:
    entries = forms.entries(node, f'the properties of "{whose}"')
    return _filled({key.value: _joined(value) for key, value in entries})


def _joined(node: Node) -> Text:
    words = forms.as_words(node, "a property") if isinstance(node, Items) else ()
    return (
        Text(", ".join(w.value for w in words), node.span) if words else forms.as_text(node, "it")
    )


def _end_columns(table: MapTable, known: Board | None, node: Node) -> tuple[str, str]:
    """The two that are headed as ends, or mostly name cells, or else come first."""
    columns, layout = table.columns, table.layout
    found = next((list(pair) for pair in _ENDS if set(pair) <= set(columns)), None)
    if found is None and known:
        naming = (
            sum(known.find(v) is not None for v in layout.values(c)) for c in columns.values()
        )
        found = [
            c for c, count in zip(columns, naming, strict=True) if 2 * count > len(layout.body)
        ]
    found = (
        found if found and found[1:] else [n for n, c in columns.items() if not is_id(layout, c)]
    )
    if len(found) < 2:
        raise RulesError('a table of links needs two columns, such as "From" and "To"', node.span)
    return found[0], found[1]
