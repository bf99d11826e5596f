"""Recognising rows that are not cards: totals, section titles and filled-down formulas."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from functools import cached_property

from kibitz.language.tables.cells import DASHES, FAILED_FORMULA
from kibitz.language.tables.header import is_number
from kibitz.language.tables.layout import SheetLayout

_IS_TOTAL = "this row looks like a total, not a card; delete it, or rename the card"
_NO_NAME = "this row has no name; give it one, or delete the row if it is not a card"
_ONLY_A_NAME = (
    'this row has only a name; give its "copies" or any other cell if it is a card, or start it '
    'with "# " if it is a heading or a note'
)

_TOTAL = re.compile(
    r"(?:grand |sub-? ?|deck )?(?:totals?|sum|summe|gesamt|totale|razem|celkem|итого|всего|合計)"
    r"(?: cards| copies| count)? ?:?",
    re.IGNORECASE,
)
_DECORATED = re.compile(r"[-=*#_~]{2}.*|.*:")


class RowClassifier:
    """Must be shown a table's rows in order, since it keeps running sums to recognise totals."""

    def __init__(
        self, layout: SheetLayout, name: int | None, columns: Collection[int], ids: Collection[int]
    ) -> None:
        self._layout, self._rows, self._name = layout, layout.sheet.rows, name
        self._columns, self._ids = sorted(columns), ids
        self.label = name or self._columns[0]  # where a total or a title would be written
        self._sums: list[Counter[int]] = [Counter(), Counter()]  # in all, and since the last total
        self._summed = 0

    def is_filled_down(self, row: int) -> bool:
        """Whether the row has only what formulas and tick boxes show when they are filled down."""
        cells = self._rows[row]
        if self._name in cells and not FAILED_FORMULA.fullmatch(cells[self._name]):
            return False
        texts = [cells[c] for c in self._columns if c in cells and c not in self._ids]
        if self._name is None and len(texts) + len(self._ids) >= len(self._columns):
            return not texts and len(self._columns) > len(self._ids)
        if self._name in cells and not any(texts[1:]):
            return False
        empty = ("0", "false", *DASHES)
        return all(text.lower() in empty or FAILED_FORMULA.fullmatch(text) for text in texts)

    def is_total(self, row: int) -> bool:
        """Whether the row is called a total, or nothing, and does add up those above it."""
        cells = self._rows[row]
        amounts = {c: _thousandths(cells[c]) for c in self._columns if is_number(cells.get(c, ""))}
        texts = [cells[c] for c in self._columns if c in cells and c not in amounts]
        is_labelled = any(map(_TOTAL.fullmatch, texts))
        if self._name:
            is_bare = self._name not in cells and not texts
            is_labelled = is_labelled and (self._name not in cells or self._is_called_total(row))
        else:
            is_bare = not texts and self.label not in cells and row == self._layout.body[-1]
        adds_up = any(n and n == sums[c] for c, n in amounts.items() for sums in self._sums)
        if adds_up and self._summed > 1 and (is_labelled or is_bare):
            self._sums[1].clear()
            return True
        for sums in self._sums:
            sums.update(amounts)
        self._summed += bool(amounts)
        return False

    def doubt(self, row: int, *, has_copies: bool) -> str:
        """Why a row may not be a card, or "" if it is one."""
        cells = self._rows[row]
        if self._name and self._name not in cells:
            return _NO_NAME
        others = [c for c in self._columns if c in cells and c != self.label]
        filled = [cells[column] for column in self._columns if column in cells]
        # Without a heading of names, nothing shows that a lone word is a card.
        if len(filled) == 1 and not (self._layout.has_names or is_number(filled[0])):
            if len(self._columns) > 2 or self._is_label_numeric:
                return _ONLY_A_NAME
        if self.label not in cells:
            return ""
        if others and all(self._may_be_sum(row, column) for column in others):
            if self._is_called_total(row) or self._adds_up(row, others):
                return _IS_TOTAL
        if others or len(self._columns) == 1 or (not self._name and is_number(cells[self.label])):
            return ""
        set_apart = row - 1 not in self._rows
        is_title = not self._layout.usage.lenient and self._looks_like_a_title(cells[self.label])
        return _ONLY_A_NAME if has_copies or set_apart or is_title else ""

    def starts_another_table(self, row: int) -> bool:
        """Whether the row has the heading of names again, beside other headings."""
        cells, headings = self._rows[row], self._layout.headings
        is_heading = cells.get(self.label, "").lower() == headings.get(self.label, "?").lower()
        is_text = len(cells) > 1 and not any(map(is_number, cells.values()))
        return is_heading and is_text and self._layout.has_names

    def excluding(self, rows: Collection[int], written: str) -> str:
        """A condition that leaves these rows out. `written` is how it writes the label's column."""
        labels = dict.fromkeys(self._rows[row].get(self.label) for row in rows)
        listed = [_quoted(text) if text else "none" for text in labels]
        if len(listed) == 1:
            return f"{written} is not {listed[0]}"
        return f"{written} not in [{', '.join(listed)}]"

    def _is_called_total(self, row: int) -> bool:
        return bool(_TOTAL.fullmatch(self._rows[row][self.label]))

    def _looks_like_a_title(self, name: str) -> bool:
        is_in_capitals = name.isupper() and len(name) > 3 and not self._are_names_in_capitals
        return is_in_capitals or bool(_DECORATED.fullmatch(name) or _TOTAL.fullmatch(name))

    @cached_property
    def _is_label_numeric(self) -> bool:
        values = self._layout.values(self.label)
        return 2 * sum(map(is_number, values)) > len(values)

    @cached_property
    def _are_names_in_capitals(self) -> bool:
        rows = (self._rows[row] for row in self._layout.body)
        return any(cells.get(self.label, "").isupper() for cells in rows if len(cells) > 1)

    def _may_be_sum(self, row: int, column: int) -> bool:
        """Whether a cell is a number, or a formula that has no result or has failed."""
        text = self._rows[row][column]
        is_uncalculated = text == "=" and (row, column) in self._layout.sheet.faults
        return is_uncalculated or is_number(text) or bool(FAILED_FORMULA.fullmatch(text))

    def _adds_up(self, row: int, columns: list[int]) -> bool:
        """Whether a last row holds the sums of its columns, whatever it is called."""
        *above, last = self._layout.body
        if row != last or len(above) < 3 or len(columns) < 2:
            return False

        def amount(row: int, column: int) -> int:
            return _thousandths(text) if is_number(text := self._rows[row].get(column, "")) else 0

        return all(0 < amount(row, c) == sum(amount(each, c) for each in above) for c in columns)


def _thousandths(number: str) -> int:
    return round(Decimal(number[:30].replace(",", ".").rstrip(".")) * 1000)


def _quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"'{text}'" if '"' in text else f'"{text}"'
