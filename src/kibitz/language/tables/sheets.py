"""The filled cells of a spreadsheet, whichever format it was saved in, and how many may be read."""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from kibitz.errors import RulesError, Span
from kibitz.language import decoding

MAX_ROWS = 5_000  # that are not blank
MAX_COLUMNS = 200
MAX_CELLS = 100_000  # that are not blank
MAX_CELL_CHARACTERS = 10_000

CELL_TOO_LONG = f"this cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters"

_UNCALCULATED = (
    "this formula has not been worked out, and was saved without its result; open the file in a "
    "spreadsheet, recalculate it (Ctrl+Shift+F9) and save it again"
)
# A date with no year was typed as something like 1/2, 2-4 or 2:1.
INVENTED_DATE = (
    "the spreadsheet has turned this into a date or a time; format the cell as text and type it "
    "again"
)

SheetFilter = Callable[[str, bool], bool]  # given a sheet's name, and whether it is hidden

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


@dataclass
class Sheet:
    file: str
    tab: str = ""  # its name in a workbook
    encoding: str = ""  # of a text file
    decimal_comma: bool = False
    rows: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column, from 1
    widths: dict[int, int] = field(default_factory=dict)  # of each row of a text file, with blanks
    faults: dict[tuple[int, int], str] = field(default_factory=dict)  # errors if the cell is used
    size: int = 0

    def span(self, row: int, column: int) -> Span:
        text = self.rows.get(row, {}).get(column, "")
        return Span(self.file, row, 1, text, f"{column_letters(column)}{row}", self.tab)

    def put(self, row: int, column: int, text: str) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise RulesError(CELL_TOO_LONG, self.span(row, column))
        text = _TERMINAL_CODE.sub("", decoding.tidy(text).replace("\v", "\n"))
        text = decoding.CONTROL_CHARACTER.sub("", text).strip()
        if not text:
            return
        self.rows.setdefault(row, {})[column] = text
        self.size += 1
        for count, limit, unit in (
            (len(self.rows), MAX_ROWS, "rows"),
            (column, MAX_COLUMNS, "columns"),
            (self.size, MAX_CELLS, "cells"),
        ):
            if count > limit:
                message = f"the table has more than the limit of {limit:,} {unit}"
                raise RulesError(message, self.span(row, column))

    def fill_merged(self, top: int, bottom: int, column: int) -> None:
        """Give a value that is merged down several rows to each of them."""
        if text := self.rows.get(top, {}).get(column):
            for row in [row for row in self.rows if top < row <= bottom]:
                self.put(row, column, text)
                if fault := self.faults.get((top, column)):
                    self.faults[row, column] = fault

    def put_uncalculated(self, row: int, column: int) -> None:
        """Record a formula that was saved without its result."""
        self.put(row, column, "=")
        self.faults[row, column] = _UNCALCULATED


def displayed(value: object) -> str:
    """A workbook's value as the text that its owner sees."""
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet keeps, so 0.1 + 0.2 is 0.3
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def too_large(file: str, span: Span) -> RulesError:
    fix = "copy the cards to a new workbook, or save them as CSV"
    return RulesError(f'"{file}" is too large once unpacked; {fix}', span)


def column_letters(column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return letters
