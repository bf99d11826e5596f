"""Reading a card table's cells, with numbers in one spelling."""

from __future__ import annotations

import re
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Context, Decimal

from kibitz.errors import RulesError, Span
from kibitz.language import forms
from kibitz.language.cell_text import fold
from kibitz.language.nodes import Text
from kibitz.language.tables.layout import SheetLayout

DASHES = ("-", "\u2013", "\u2014", "\u2212", "\uff0d")  # for nothing, as accountants write 0
FAILED_FORMULA = re.compile(r"#(?:REF!|DIV/0!|VALUE!|NAME\?|N/A|NUM!|NULL!|SPILL!|ERROR!)")

_PROSE_COLUMNS = ("name", "text", "tags")
_NUMBER = re.compile(r"([-+]?[0-9]+)(?:([.,])([0-9]+))?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPACED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?: [0-9]{3})+(?:,[0-9]+)?")
_SCIENTIFIC = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE][-+][0-9]{2}")
_TO_ASCII = {0x2212: "-"} | {0xFEE0 + ord(c): c for c in "0123456789+-.,"}  # minus; full width


class CellReader:
    """Reads cells, after the changes that `replace` asks for."""

    def __init__(self, layout: SheetLayout, properties: Mapping[str, int]) -> None:
        self.layout, self.sheet, aliases = layout, layout.sheet, layout.aliases
        self._replacements: dict[int | str, dict[str, str]] = {}  # by column, or by its own name
        for key, node in layout.options.entries("replace"):
            changes = forms.entries(node, f'what to replace under "{key.value}"')
            self._replacements.setdefault(
                key.value if key.value in aliases else layout.column(key), {}
            ).update({fold(old.value): forms.as_text(new, "a cell").value for old, new in changes})
        # A second name for a column keeps what was typed, so that rules can tell an X from a 0.
        for alias in aliases:
            if list(properties.values()).count(properties[alias]) > 1:
                self._replacements.setdefault(alias, {})

    def written(self, row: int, column: int, name: str = "") -> Text:
        """The cell as it was typed or replaced. `name` is the property that it is read for."""
        span = self.sheet.span(row, column)
        changes = self._replacements.get(name, self._replacements.get(column))
        if changes and fold(span.text) in changes:
            return Text(changes[fold(span.text)], span)
        if span.text and (fault := self.sheet.faults.get((row, column))):
            raise RulesError(fault, span)
        if FAILED_FORMULA.fullmatch(span.text):
            raise RulesError("this cell's formula failed; mend it", span)
        return Text(span.text, span)

    def text(self, row: int, column: int, name: str = "") -> Text:
        cell = self.written(row, column, name)
        if name in _PROSE_COLUMNS:
            return Text(re.sub(r"\A([0-9]+)[.]0\Z", r"\1", cell.value), cell.span)
        if cell.value in DASHES:
            return Text("", cell.span)
        if cell.value.lower() in ("true", "false"):
            return Text(cell.value.lower(), cell.span)
        # What the rules file puts in a cell's place has a point, whatever the sheet has.
        has_comma = self.sheet.decimal_comma and cell.value == cell.span.text
        return Text(_plain_number(cell.value, cell.span, decimal_comma=has_comma), cell.span)


def _plain_number(written: str, cell: Span, *, decimal_comma: bool) -> str:
    """3.0 as 3, 2,50 as 2.5, and 0.66667 as 0.667. Any other text stays as it is."""
    text = re.sub(r"\A([-+]?)(?=\.[0-9])", r"\g<1>0", written.translate(_TO_ASCII))
    if _SCIENTIFIC.fullmatch(text):
        return _rounded(f"{Decimal(text.replace(',', '.')).normalize():f}")
    if decimal_comma and _SPACED.fullmatch(text):
        text = text.replace(" ", "")
    number = _NUMBER.fullmatch(text)
    if number is None:
        return written
    whole, mark, fraction = number.groups("")
    decimal = f"{whole}.{fraction}".rstrip("0").removesuffix(".")
    if _GROUPED.fullmatch(text) and (decimal_comma or mark == ","):
        # A fourth decimal is a way to write it that cannot be thousands.
        small = f"{decimal}0" if _GROUPED.fullmatch(decimal) else decimal
        message = f"this could be thousands or a decimal; write {whole}{fraction} or {small}"
        raise RulesError(message, cell)
    if mark == "," and not decimal_comma and fraction.strip("0"):
        message = f'this could be one number or two; write {decimal} or "{whole}, {fraction}"'
        raise RulesError(message, cell)
    return _rounded(decimal)


def _rounded(decimal: str) -> str:
    """To the three places that the language's numbers have."""
    if len(decimal.partition(".")[2]) <= 3:
        return decimal
    exact = Context(prec=len(decimal), rounding=ROUND_HALF_UP)
    rounded = exact.quantize(Decimal(decimal), Decimal("0.001"))
    return f"{rounded:f}".rstrip("0").removesuffix(".") if rounded else "0"
