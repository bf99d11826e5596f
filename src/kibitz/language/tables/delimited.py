"""CSV and TSV: find which mark separates the cells, and cut the text into a sheet."""

from __future__ import annotations

import csv
import io
import re
from contextlib import suppress
from itertools import compress, count

from kibitz.errors import RulesError
from kibitz.language.tables import header
from kibitz.language.tables.sheets import CELL_TOO_LONG, Sheet

_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 20_000
_DECLARED_SEPARATOR = re.compile(r'"?sep=([,;\t|])"?[,;\t ]*(?:\r\n?|\n)', re.IGNORECASE)
_BAD_QUOTE = (
    "this cell starts with a quote but does not end with one; put the whole cell in quotes, and "
    'write each quote inside it twice ("")'
)


def read_delimited(text: str, file: str) -> Sheet:
    # Excel hides its "sep=" line, so the row after that line is row 1.
    if declared := _DECLARED_SEPARATOR.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(_SEPARATORS, key=lambda mark: _fit(text[:_SAMPLE_CHARACTERS], mark))
    # Spreadsheets separate with semicolons exactly where the comma is the decimal mark.
    sheet = Sheet(file, decimal_comma=separator == ";")
    _fill(sheet, text, separator)
    return sheet


def _fit(sample: str, separator: str) -> tuple[tuple[int, ...], int]:
    """How well a separator splits the headings. Other rows are full of commas and semicolons."""
    sheet = Sheet("")
    with suppress(RulesError):
        _fill(sheet, sample, separator)
    row = header.find_header(sheet)
    if row is None:
        return (), sheet.size
    width = sheet.widths.get(row, 0)
    if score := header.name_score(sheet, row):
        return (1, *score), width
    return (0, sum(1 < each == width for each in sheet.widths.values())), width


def _fill(sheet: Sheet, text: str, separator: str) -> None:
    lines = io.StringIO(text, newline="")
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    row = start = 0
    try:
        for row, cells in enumerate(records, 1):
            if any(cells):
                sheet.widths[row] = len(cells)
                for column in compress(count(1), cells):
                    sheet.put(row, column, cells[column - 1])
            start = lines.tell()
    except csv.Error:
        raise _unreadable_cell(sheet, text[start:], row + 1, separator) from None


def _unreadable_cell(sheet: Sheet, rest: str, row: int, separator: str) -> RulesError:
    """The error for the cell at which the csv module stopped, which it does not report."""
    mark = re.escape(separator)
    sound = re.compile(rf' *+(?:"(?:[^"]|"")*+"|(?!")[^{mark}\r\n]*+){mark}')
    column, start = 1, 0
    while (cell := sound.match(rest, start)) and len(cell[0]) <= csv.field_size_limit():
        column, start = column + 1, cell.end()
    written = re.split(r"[\r\n]", rest[start : start + 120])[0].lstrip()
    sheet.put(row, column, written)
    message = _BAD_QUOTE if written.startswith('"') else CELL_TOO_LONG
    return RulesError(message, sheet.span(row, column))
