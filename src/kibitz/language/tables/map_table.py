"""Reading a table whose rows are a board's cells, or a map's links."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from kibitz.errors import Problem, RulesError, suggest_or_list
from kibitz.language import cell_text, forms
from kibitz.language.cell_text import NUMERAL, fold
from kibitz.language.headings import identifier
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.tables import header
from kibitz.language.tables.cells import CellReader
from kibitz.language.tables.columns import is_id
from kibitz.language.tables.files import read_sheets
from kibitz.language.tables.layout import SheetLayout
from kibitz.language.tables.options import TableOptions
from kibitz.language.tables.row_classifier import RowClassifier
from kibitz.language.usage import WordUsage

MAX_PROBLEMS = 20

_KEYS = ("file", "sheet", "encoding", "headings", "name", "columns", "replace")
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "description", "todo")
_TOO_WIDE = (
    "this row has more cells than there are headings; put quotes around any cell that holds a "
    "comma or a semicolon, or add a heading"
)

Row = dict[str, Text]  # by column, without those that are blank


class MapTable:
    """A table of "cells" or of "links". `most` is how many rows it may have."""

    def __init__(self, node: Node, folder: Path, what: str, most: int) -> None:
        if isinstance(node, Fields):
            forms.as_fields(node, f'the table of "{what}"', _KEYS)
        self.layout = layout = _layout(TableOptions.read(node), folder, what)
        self.columns: dict[str, int] = {}  # by property
        for column, text in layout.headings.items():
            name = identifier(text) * (column not in layout.aliases.values())
            if name and self.columns.setdefault(name, column) != column:
                raise RulesError(f'two columns are headed "{text}"', layout.span(column))
        self.columns |= layout.aliases
        if not self.columns or not layout.body:
            raise RulesError(f"this table needs a row of headings, and {what} below it", node.span)
        if len(layout.body) > most + 1:  # one may be a total
            raise RulesError(f"a board has {most} {what} at most", node.span)
        self._reader = CellReader(layout, self.columns)
        self.keys: tuple[str, ...] = ()  # the columns that name cells
        self.left_out: list[str] = []  # the columns of remarks and of row numbers
        self.totals: list[int] = []
        self.rows: list[Row] = []
        self._bad_cells: dict[str, list[Problem]] = {}  # errors only if a rule reads the column

    def read(self, keys: tuple[str, ...], needed: Collection[str] = ()) -> list[Row]:
        """The rows. Each has the `keys`, even where they are blank. `needed` must be readable."""
        layout, self.keys, problems = self.layout, keys, forms.Problems()
        others = {n: c for n, c in self.columns.items() if n not in (*keys, *layout.aliases)}
        self.left_out = [n for n, c in others.items() if n in _REMARKS or is_id(layout, c)]
        columns = {name: c for name, c in self.columns.items() if name not in self.left_out}
        rows = RowClassifier(layout, self.columns[keys[0]], columns.values(), ())
        for row in layout.body:
            cells = layout.sheet.rows[row]
            with problems.caught():
                if max(cells) > layout.sheet.widths.get(layout.header, max(cells)):
                    raise RulesError(_TOO_WIDE, layout.sheet.span(row, max(cells)))
                if rows.is_total(row):
                    self.totals.append(row)
                elif not (cells.keys().isdisjoint(columns.values()) or rows.is_filled_down(row)):
                    self.rows.append(self._row(row, columns, needed))
        del problems.found[MAX_PROBLEMS:]
        problems.raise_any()
        for name in columns.keys() - {*keys, *needed}:
            self._settle(name)
        return [dict(row) for row in self.rows]

    def _row(self, row: int, columns: dict[str, int], needed: Collection[str]) -> Row:
        found = Row()
        for name, column in columns.items():
            try:
                text = self._reader.text(row, column, name)
            except RulesError as error:
                if name in (*self.keys, *needed):
                    raise
                self._bad_cells.setdefault(name, []).extend(error.problems)
                continue
            if name in self.keys:
                found[name] = Text(" ".join(text.value.split()), text.span)
            elif text.value:
                found[name] = text
        return found

    def _settle(self, name: str) -> None:
        """Read Y and N, or ticks, as true and false; and N/A among numbers as a blank."""
        rows = [row for row in self.rows if name in row]
        words = {row[name].value for row in rows if not NUMERAL.fullmatch(row[name].value)}
        truths = cell_text.truths(row[name].value for row in rows)
        if len(words) < len(truths) and all(map(cell_text.is_nothing, words)):
            for row in (row for row in rows if row[name].value in words):
                del row[name]
        elif None not in truths.values() and any(truths.values()):
            for row in rows:
                row[name] = Text(str(truths[row[name].value]).lower(), row[name].span)

    def problems(self, usage: WordUsage) -> list[Problem]:
        """The bad cells that the rules read. A word among numbers is one, unless they name it."""
        found = []
        for name in sorted(self.columns.keys() & usage.properties - set(self.keys)):
            cells = [row[name] for row in self.rows if name in row]
            words = [cell for cell in cells if not NUMERAL.fullmatch(cell.value)]
            found += self._bad_cells.get(name, [])
            if 2 * len(words) < len(cells) and not any(
                fold(w.value) in usage.values for w in words
            ):
                fault = f'is not a number, as the other cells under "{name}" are'
                found += [Problem(f'"{cell.value}" {fault}', cell.span) for cell in words]
        return found[:MAX_PROBLEMS]


def _layout(options: TableOptions, folder: Path, what: str) -> SheetLayout:
    sheets = [sheet for sheet in read_sheets(options, folder) if sheet.rows]
    sheets = [sheet for sheet in sheets if identifier(sheet.tab) == what] or sheets
    if len(sheets) != 1:
        file, tabs = options.file.value, suggest_or_list("", [sheet.tab for sheet in sheets])
        fix = f"write  {what}: {{file: {file}, sheet: ...}}{tabs}"
        message = f'"{file}" has several sheets; {fix}' if sheets else f'"{file}" is empty'
        raise RulesError(message, options.file.span)
    sheet, stated = sheets[0], options.text("headings")
    top = header.find_header(sheet)
    if stated and not (stated.value.isdecimal() and (top := int(stated.value[:9])) in sheet.rows):
        raise RulesError('"headings" should be the number of the row that holds them', stated.span)
    return SheetLayout(sheet, top or min(sheet.rows), options, WordUsage())
