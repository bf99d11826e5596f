"""Card tables, a row a card, from CSV, TSV or .xlsx as people save them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from kibitz.errors import Problem, RulesError, Span, suggest
from kibitz.language import decoding
from kibitz.language.delimited import read_delimited
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.sheets import COPIES_HEADINGS, NAME_HEADINGS, TEXT_HEADINGS, Sheet, heading
from kibitz.language.workbooks import read_workbook

MAX_TEXT_BYTES = 2 * decoding.MEGABYTE
MAX_WORKBOOK_BYTES = 20 * decoding.MEGABYTE  # room for pictures
MAX_PROBLEMS = 20

ALWAYS_READ = ("name", "copies", "tags", "letter")

Troubles = dict[str, list[Problem]]  # by column

_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")
_PROSE_COLUMNS = ("name", "text", "tags")

_FAILED_FORMULA = re.compile(r"#(?:REF!|DIV/0!|VALUE!|NAME\?|N/A|NUM!|NULL!|SPILL!|ERROR!)")
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum):?", re.IGNORECASE)
_NUMBER = re.compile(r"([-+]?[0-9]+)(?:([.,])([0-9]+))?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPACED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?: [0-9]{3})+(?:,[0-9]+)?")
_SCIENTIFIC = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE][-+][0-9]{2}")
_DASHES = ("-", "\u2013", "\u2014")  # for nothing, as accountants write 0
_TO_ASCII = {0x2212: "-"} | {0xFEE0 + ord(c): c for c in "0123456789+-.,"}  # minus; full width


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Fields, ...]  # each has a "name", and lacks its empty cells


def read_table(
    name: Text, folder: Path, spare: Troubles | None = None, mentioned: Collection[str] = ()
) -> Table:
    """The table in the file `name`, which must lie inside `folder`.

    With `spare`, a bad cell of a property is put there and left out, since no rule may read it.
    A column such as `rules_text` is the cards' text, unless it is `mentioned` by that name.
    """
    sheet, header = _sheet_of_cards(_read_sheets(name, folder), name)
    columns = _columns(sheet, header, mentioned)
    reader = _RowReader(sheet, header, columns, spare)
    rows, problems = [], list[Problem]()
    for row in sheet.rows:
        try:
            if row > header and (card := reader.card(row)):
                rows.append(card)
        except RulesError as error:
            problems += error.problems
            if len(problems) >= MAX_PROBLEMS:
                break
    if problems:
        raise RulesError(problems)
    if not rows:
        span = sheet.span(header, reader.name_column)
        raise RulesError("there are no cards below these headings", span)
    return Table(tuple(columns.values()), tuple(rows))


def _read_sheets(name: Text, folder: Path) -> list[Sheet]:
    written = name.value.strip().replace("\\", "/")  # a path typed on Windows
    path = _inside(folder, written, name.span)
    file, suffix = str(folder / written), Path(written).suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise RulesError(f"{suffix} files cannot be read; save this as .xlsx or CSV", name.span)
    limit = MAX_WORKBOOK_BYTES if suffix in _WORKBOOKS else MAX_TEXT_BYTES
    data = decoding.read_bytes(path, limit=limit, label=written, span=name.span)
    if suffix in _WORKBOOKS or data.startswith(b"PK\x03\x04"):
        return read_workbook(data, file, name.span)
    if "\0" in (text := decoding.decode(data)):
        raise RulesError(f'"{written}" is not text; save it as .xlsx or CSV in UTF-8', name.span)
    if garbled := decoding.misread(data):
        message = f'"{written}" is in an encoding that reads as "{garbled}"; save it as CSV UTF-8'
        raise RulesError(message, name.span)
    return [read_delimited(text.removesuffix("\x1a"), file)]  # old programs end a file so


def _inside(folder: Path, written: str, span: Span) -> Path:
    if not written or decoding.CONTROL_CHARACTER.search(written):
        raise RulesError('"table" needs the name of a file, such as cards.csv', span)
    path = Path(os.path.realpath(folder / written))
    # realpath gives up at a loop of links and leaves the rest unresolved, so ask it twice.
    if not path.is_relative_to(folder.resolve()) or os.path.realpath(path) != str(path):
        message = f'"{written}" is outside the folder of the rules file; move the table into it'
        raise RulesError(message, span)
    if not os.path.lexists(path):
        hint = suggest(written, (near.name for near in folder.glob("*.*")))
        raise RulesError(f'there is no file "{written}"{hint}', span)
    return path


def _sheet_of_cards(sheets: list[Sheet], name: Text) -> tuple[Sheet, int]:
    """The one sheet with a column of names, and its row of headings."""
    found = [(sheet, row) for sheet in sheets if (row := sheet.header_row())]
    if len(found) > 1:
        tabs = ", ".join(f'"{sheet.tab}"' for sheet, _ in found)
        fix = "hide all but one, or save each as a file of its own"
        raise RulesError(f'"{name.value}" has cards on several sheets ({tabs}); {fix}', name.span)
    if found:
        return found[0]
    for sheet in sheets:
        if sheet.rows:
            widest = max(sheet.rows, key=lambda row: min(len(sheet.rows[row]), 3))
            message = 'the table needs a row of headings, with "name" above the cards\' names'
            raise RulesError(message, sheet.span(widest, min(sheet.rows[widest])))
    raise RulesError(f'"{name.value}" is empty', name.span)


def _columns(sheet: Sheet, header: int, mentioned: Collection[str]) -> dict[int, str]:
    """What each column holds. One with no heading is the designer's scratch space."""
    headings = {column: heading(text) for column, text in sorted(sheet.rows[header].items())}
    name = next(word for word in NAME_HEADINGS if word in headings.values())
    texts = (word for word in TEXT_HEADINGS if word == "text" or word not in mentioned)
    text = next((word for word in texts if word in headings.values()), "text")
    meanings = dict.fromkeys(COPIES_HEADINGS, "copies") | {name: "name", text: "text"}
    places: dict[str, int] = {}
    for column, word in headings.items():
        _check_cell(sheet, header, column)
        meaning = meanings.get(word, word)
        if meaning in places:
            first = sheet.span(header, places[meaning]).cell
            message = f'the column at {first} already gives "{meaning}"; rename or delete one'
            raise RulesError(message, sheet.span(header, column))
        places[meaning] = column
    return {column: meaning for meaning, column in places.items()}


def _check_cell(sheet: Sheet, row: int, column: int) -> None:
    text = sheet.rows[row][column]
    if fault := sheet.faults.get((row, column)):
        raise RulesError(fault, sheet.span(row, column))
    if _FAILED_FORMULA.fullmatch(text):
        raise RulesError("this cell's formula failed; mend it", sheet.span(row, column))
    if control := decoding.CONTROL_CHARACTER.search(text):
        span = replace(sheet.span(row, column), column=control.start() + 1)
        raise RulesError(decoding.describe_control_character(control[0]), span)


class _RowReader:
    def __init__(
        self, sheet: Sheet, header: int, columns: dict[int, str], spare: Troubles | None
    ) -> None:
        self.sheet = sheet
        self.spare = spare
        self.header, self.last_row = header, max(sheet.rows)
        self.columns = columns
        self.name_column = next(column for column in columns if columns[column] == "name")
        self.keys = {word: Text(word, sheet.span(header, at)) for at, word in columns.items()}

    def card(self, row: int) -> Fields | None:
        """Nothing for a row of scratch work, a comment, or the headings again."""
        cells = self.sheet.rows[row]
        if cells == self.sheet.rows[self.header] or cells.get(1, "").startswith("# "):
            return None
        self.check_width(row)
        used = [column for column in self.columns if column in cells]
        if not used:
            return None
        # There is no use in mending the cells of a row that has to go.
        span = self.sheet.span(row, self.name_column)
        if doubt := self.doubt(row, used):
            raise RulesError(doubt, span)
        values: dict[str, Node] = {}
        for at in used:
            try:
                values[self.columns[at]] = self.text(row, at)
            except RulesError as error:
                if self.spare is None or self.columns[at] in ALWAYS_READ:
                    raise
                self.spare.setdefault(self.columns[at], []).extend(error.problems)
        return Fields(values, span, {word: self.keys[word] for word in values})

    def check_width(self, row: int) -> None:
        """Spreadsheets pad the header, so a longer row was typed with a stray separator."""
        last = max(self.sheet.rows[row])
        if last > self.sheet.widths.get(self.header, last):
            raise RulesError(
                "this row has more cells than there are headings; put quotes around any cell "
                "that holds a comma or a semicolon, or add a heading",
                self.sheet.span(row, last),
            )

    def doubt(self, row: int, used: list[int]) -> str:
        """Why the row may not be a card."""
        cells = self.sheet.rows[row]
        if self.name_column not in used:
            return "this row has no name; give it one, or delete the row if it is not a card"
        others = [column for column in used if column != self.name_column]
        if others and all(self.may_be_sum(row, column) for column in others):
            if _TOTAL.fullmatch(cells[self.name_column]) or self.adds_up(row, used):
                return "this row looks like a total, not a card; delete it, or rename the card"
        set_apart = row - 1 not in self.sheet.rows and len(self.columns) > 1
        if not others and ("copies" in self.keys or set_apart):
            return (
                'this row has only a name; give its "copies" if it is a card, or start it with '
                '"# " if it is a heading or a note'
            )
        return ""

    def may_be_sum(self, row: int, column: int) -> bool:
        """A number, or a formula that has no result or has failed."""
        text = self.sheet.rows[row][column]
        is_unworked = text == "=" and (row, column) in self.sheet.faults
        return is_unworked or bool(_NUMBER.fullmatch(text) or _FAILED_FORMULA.fullmatch(text))

    def adds_up(self, row: int, used: list[int]) -> bool:
        """Whether a last row holds the sums of its columns, whatever it is called."""
        rows = self.sheet.rows
        if row != self.last_row:
            return False
        above = [cells for number, cells in rows.items() if self.header < number < row]
        numbers = [column for column in used if column != self.name_column]
        if len(above) < 3 or len(numbers) < 2:
            return False

        def amount(cells: dict[int, str], column: int) -> Decimal:
            text = cells.get(column, "")
            return Decimal(text.replace(",", ".") if _NUMBER.fullmatch(text) else 0)

        totals = {column: amount(rows[row], column) for column in numbers}
        return all(0 < n == sum(amount(cells, c) for cells in above) for c, n in totals.items())

    def text(self, row: int, column: int) -> Text:
        _check_cell(self.sheet, row, column)
        span = self.sheet.span(row, column)
        if self.columns[column] in _PROSE_COLUMNS:
            return Text(re.sub(r"\A([0-9]+)[.]0\Z", r"\1", span.text), span)
        if span.text in _DASHES:
            return Text("", span)
        if span.text.lower() in ("true", "false"):
            return Text(span.text.lower(), span)
        return Text(_plain_number(span, decimal_comma=self.sheet.decimal_comma), span)


def _plain_number(cell: Span, *, decimal_comma: bool) -> str:
    """3.0 as 3, and 2,50 as 2.5. Any other text stays as it is."""
    text = cell.text.translate(_TO_ASCII)
    if _SCIENTIFIC.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')).normalize():f}"
    if decimal_comma and _SPACED.fullmatch(text):
        text = text.replace(" ", "")
    number = _NUMBER.fullmatch(text)
    if number is None:
        return cell.text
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
    return decimal
