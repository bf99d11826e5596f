"""A map's cells and links as data: rows of a table, or written in place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms
from kibitz.language.boards import MAX_CELLS, Board, plain_name
from kibitz.language.headings import identifier
from kibitz.language.nodes import Fields, Items, Node, Text
from kibitz.language.tables import header
from kibitz.language.tables.cells import CellReader
from kibitz.language.tables.files import read_sheets
from kibitz.language.tables.layout import SheetLayout
from kibitz.language.tables.options import TableOptions
from kibitz.language.usage import WordUsage

_FILE = re.compile(r".+\.[A-Za-z]{3,7}")
_TABLE_KEYS = ("file", "sheet", "encoding", "headings", "name", "columns", "replace")
_NAMES = ("name", "cell", "city", "town", "space", "place", "region", "territory", "location")
_ENDS = (("from", "to"), ("start", "end"), ("a", "b"), ("source", "target"))
_LINKED = ("links", "neighbours", "neighbors", "connections", "adjacent", "borders")


@dataclass(frozen=True)
class CellRow:
    name: Text
    values: dict[str, Text] = field(default_factory=dict)  # by property; none is blank


@dataclass(frozen=True)
class LinkRow:
    ends: tuple[Text, Text]
    values: dict[str, Text] = field(default_factory=dict)
    may_repeat: bool = False  # as where each cell lists its neighbours


def is_table(node: Node) -> bool:
    named = node.values.get("file") if isinstance(node, Fields) else node
    return isinstance(named, Text) and bool(_FILE.fullmatch(named.value.strip()))


def read_cells(node: Node, folder: Path) -> list[CellRow]:
    """Read `cells`: a table, a list of names, or each name with its properties."""
    if is_table(node):
        layout, columns, rows = _table(node, folder, "cells")
        if given := layout.options.text("name"):
            key = next(name for name, n in columns.items() if n == layout.column(given))
        else:
            key = next((name for name in _NAMES if name in columns), next(iter(columns)))
        found = [CellRow(row.pop(key), _filled(row)) for row in rows]
    elif isinstance(node, Fields):
        found = [CellRow(k, _written(v, k.value)) for k, v in forms.entries(node, '"cells"')]
    else:
        found = [CellRow(word) for word in forms.as_words(node, '"cells"')]
    if not 0 < len(found) <= MAX_CELLS:
        raise RulesError(f"a board has from 1 to {MAX_CELLS} cells", node.span)
    seen: dict[str, Text] = {}
    for name in (row.name for row in found):
        if not plain_name(name.value):
            raise RulesError("this cell needs a name", name.span)
        if (earlier := seen.setdefault(plain_name(name.value), name)) is not name:
            raise RulesError(f'"{name.value}" is listed twice; see {_at(earlier)}', name.span)
    return found


def listed_neighbours(cells: Sequence[CellRow]) -> Iterator[LinkRow]:
    """Take out of each cell's row the column that lists what it is linked to."""
    for row in cells:
        for text in (row.values.pop(name) for name in _LINKED if name in row.values):
            for name in filter(None, map(str.strip, re.split(r"[,;\n|]", text.value))):
                yield LinkRow((row.name, Text(name, text.span)), may_repeat=True)


def read_links(node: Node, folder: Path, known: Board | None) -> list[LinkRow]:
    """Read `links`: a table with a row for each, or each cell with those that it touches."""
    if is_table(node):
        _, columns, rows = _table(node, folder, "links")
        a, b = _end_columns(list(columns), rows, known, node)
        return [LinkRow((row.pop(a), row.pop(b)), _filled(row)) for row in rows]
    found = []
    for start, ends in forms.entries(node, '"links"'):
        if not isinstance(ends, Fields):
            words = forms.as_words(ends, "the links")
            found += [LinkRow((start, end), may_repeat=True) for end in words]
            continue
        for end, links in forms.entries(ends, "the links"):
            side_by_side = links.items if isinstance(links, Items) else [links]
            found += [LinkRow((start, end), _written(each, end.value)) for each in side_by_side]
    return found


def numbered(links: Sequence[LinkRow], board: Board) -> list[tuple[tuple[int, int], LinkRow]]:
    """Each link once, with the numbers of its cells."""
    found: dict[object, tuple[tuple[int, int], LinkRow]] = {}
    problems = forms.Problems()
    for link in links:
        with problems.caught():
            a, b = map(board.cell, link.ends)
            if a == b and not link.may_repeat:
                raise RulesError("this links a cell to itself", link.ends[1].span)
            key = frozenset((a, b)), tuple((k, v.value.lower()) for k, v in link.values.items())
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


def _table(
    node: Node, folder: Path, what: str
) -> tuple[SheetLayout, dict[str, int], list[dict[str, Text]]]:
    """A table's columns by their properties' names, and its rows."""
    if isinstance(node, Fields):
        forms.as_fields(node, f'the table of "{what}"', _TABLE_KEYS)
    options = TableOptions.read(node)
    sheets = [sheet for sheet in read_sheets(options, folder) if sheet.rows]
    sheets = [sheet for sheet in sheets if identifier(sheet.tab) == what] or sheets
    if len(sheets) != 1:
        file, tabs = options.file.value, suggest_or_list("", [sheet.tab for sheet in sheets])
        fix = f"write  {what}: {{file: {file}, sheet: ...}}{tabs}"
        message = f'"{file}" has several sheets; {fix}' if sheets else f'"{file}" is empty'
        raise RulesError(message, options.file.span)
    sheet, stated = sheets[0], options.text("headings")
    top = header.find_header(sheet, [*_NAMES, *(end for pair in _ENDS for end in pair)])
    if stated and not (stated.value.isdecimal() and (top := int(stated.value[:9])) in sheet.rows):
        raise RulesError('"headings" should be the number of the row that holds them', stated.span)
    layout = SheetLayout(sheet, top or min(sheet.rows), options, WordUsage())
    columns: dict[str, int] = {}
    for column, text in layout.headings.items():
        if (name := identifier(text)) and columns.setdefault(name, column) != column:
            raise RulesError(f'two columns are headed "{text}"', layout.span(column))
    columns |= layout.aliases
    if not columns or not layout.body:
        raise RulesError(f"this table needs a row of headings, and {what} below it", node.span)
    if len(layout.body) > MAX_CELLS:
        raise RulesError(f"a board has {MAX_CELLS} {what} at most", node.span)
    reader = CellReader(layout, columns)
    rows = [{name: reader.text(row, n, name) for name, n in columns.items()} for row in layout.body]
    return layout, columns, [row for row in rows if _filled(row)]


def _end_columns(
    columns: list[str], rows: Sequence[dict[str, Text]], known: Board | None, node: Node
) -> tuple[str, str]:
    """The two that are headed as ends, or mostly name cells, or else come first."""
    found = next((list(pair) for pair in _ENDS if set(pair) <= set(columns)), None)
    if found is None and known:
        naming = (sum(known.find(r[c].value) is not None for r in rows) for c in columns)
        found = [c for c, count in zip(columns, naming, strict=True) if 2 * count > len(rows)]
    found = found if found and found[1:] else columns
    if len(found) < 2:
        raise RulesError('a table of links needs two columns, such as "From" and "To"', node.span)
    for end in (row[column] for row in rows for column in found[:2]):
        if not end.value:
            raise RulesError("this link needs a cell at each end", end.span)
    return found[0], found[1]
