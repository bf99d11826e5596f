"""The filled cells of a spreadsheet, whichever format it was saved in, and how many may be read."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from kibitz.errors import RulesError, Span
from kibitz.language import decoding

MAX_ROWS = 5_000  # that are not blank
MAX_COLUMNS = 200
MAX_CELLS = 100_000  # that are not blank
MAX_CELL_CHARACTERS = 10_000
HEADER_WITHIN_ROWS = 30

CELL_TOO_LONG = f"this cell is longer than the limit of {MAX_CELL_CHARACTERS:,} characters"

NAME_HEADINGS = ("name", "card_name", "card", "title")  # the first that a table has is the name
COPIES_HEADINGS = ("copies", "count", "qty", "qty.", "quantity")
TEXT_HEADINGS = ("text", "rules_text", "card_text")  # the first that a table has is the text


@dataclass
class Sheet:
    file: str
    tab: str = ""  # its name in a workbook
    decimal_comma: bool = False
    rows: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column, from 1
    widths: dict[int, int] = field(default_factory=dict)  # of each row of a text file, with blanks
    faults: dict[tuple[int, int], str] = field(default_factory=dict)  # errors if the cell is used
    size: int = 0

    def span(self, row: int, column: int) -> Span:
        text = self.rows.get(row, {}).get(column, "")
        return Span(self.file, row, 1, text, f"{column_letters(column)}{row}")

    def put(self, row: int, column: int, text: str) -> None:
        if len(text) > MAX_CELL_CHARACTERS:
            raise RulesError(CELL_TOO_LONG, self.span(row, column))
        text = decoding.tidy(text).replace("\v", "\n").strip()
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

    def header_row(self) -> int | None:
        """The row of headings, which may have a title or notes above it."""
        top = islice(self.rows, HEADER_WITHIN_ROWS)
        likely = [row for row in top if self.likeness_to_header(row)]
        return max(likely, key=self.likeness_to_header, default=None)

    def likeness_to_header(self, row: int) -> tuple[int, ...]:
        """Larger is likelier, and empty rules it out. "Card" or "Title" alone proves little."""
        words = {heading(text) for text in self.rows[row].values()}
        if words.isdisjoint(NAME_HEADINGS):
            return ()
        proofs = sum(not words.isdisjoint(sure) for sure in (NAME_HEADINGS[:2], COPIES_HEADINGS))
        if not proofs and any(map(str.isdigit, words)):
            return ()
        return proofs, min(len(words), 3)


def heading(text: str) -> str:
    return re.sub(r"\s+|(?<=\w)-(?=\w)", "_", text.lower())


def as_headed(written: str, known: Collection[str]) -> str:
    """`When Played` as `when_played`, if that is known and it is not."""
    return heading(written) if written not in known and heading(written) in known else written


def column_letters(column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return letters
