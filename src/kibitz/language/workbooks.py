"""An .xlsx workbook's visible sheets, with each cell as the text that its owner sees."""

from __future__ import annotations

import datetime
import io
import re
import warnings
import zipfile
from typing import Any

from kibitz.errors import RulesError, Span
from kibitz.language.decoding import MEGABYTE
from kibitz.language.sheets import Sheet

MAX_UNPACKED_BYTES = 10 * MEGABYTE  # pictures aside
MAX_ELEMENTS = 150_000  # of XML; a filled cell takes two to four
MAX_PARTS = 1_000
_STYLE_COST = 4  # openpyxl reads styles this many times more slowly than cells
_MAX_AREA = 3_000_000  # rows and cells stepped over, blank ones included

_TOO_LARGE = "is too large once unpacked; copy the cards to a new workbook, or save them as CSV"
_NO_RESULT = (
    "this formula was saved without its result; open the file in a spreadsheet and save it again"
)
_DATE = (
    "the spreadsheet has turned this into a date or a time; format the cell as text and type it "
    "again"
)
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_FORMULA = re.compile(rb'<(?:\w+:)?c (?:[^<>]* )?r="([A-Z]+[0-9]+)"[^<>]*>\s*<(?:\w+:)?f[ >/]')
_ESCAPED_BLANK = re.compile("_x000[9ABD]_")


def read_workbook(data: bytes, file: str, span: Span) -> list[Sheet]:
    """`span` is where the rules name the file."""
    import openpyxl  # slow to import, and most games have no workbook

    try:
        with warnings.catch_warnings(action="ignore"):  # about features that a table never needs
            archive = _unpack(data, file, span)
            book = openpyxl.load_workbook(archive, read_only=True, data_only=True, keep_links=False)
            reader = _SheetReader(file, span)
            return [reader.sheet(tab) for tab in book.worksheets if tab.sheet_state == "visible"]
    except RulesError:
        raise
    except Exception as error:  # openpyxl meets a damaged file with any kind of exception
        message = f'"{file}" is damaged or is not an .xlsx workbook; save it again as .xlsx or CSV'
        raise RulesError(message, span) from error


def _unpack(data: bytes, file: str, span: Span) -> io.BytesIO:
    """A copy of the XML parts alone, so that openpyxl reads nothing that was not measured."""
    copy = io.BytesIO()
    room, elements = MAX_UNPACKED_BYTES, 0
    if data.count(b"PK\x01\x02") > MAX_PARTS:  # before zipfile spends seconds listing them
        raise RulesError(f'"{file}" {_TOO_LARGE}', span)
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        for part in packed.infolist():
            if not part.filename.endswith((".xml", ".rels")):
                continue
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("only deflate can be unpacked a little at a time")
            with packed.open(part) as stream:
                xml = stream.read(room + 1)
            if b"<!DOCTYPE" in xml.replace(b"\0", b""):
                raise ValueError("entities could expand beyond any limit")
            cost = _STYLE_COST if part.filename.endswith("styles.xml") else 1
            elements += cost * (xml.count(b"<") - xml.count(b"</"))
            room -= len(xml)
            if room < 0 or elements > MAX_ELEMENTS:
                raise RulesError(f'"{file}" {_TOO_LARGE}', span)
            unpacked.writestr(part.filename, xml)
    return copy


class _SheetReader:
    def __init__(self, file: str, span: Span) -> None:
        self.file = file
        self.span = span
        self.area = 0

    def step_over(self, area: int) -> None:
        self.area += area
        if self.area > _MAX_AREA:
            raise RulesError(f'"{self.file}" {_TOO_LARGE}', self.span)

    def sheet(self, tab: Any) -> Sheet:
        # In its streaming mode openpyxl tells nothing of merged cells or of formulas' results.
        with tab._get_source() as source:
            xml = source.read()
        formulas = {cell.decode() for cell in _FORMULA.findall(xml)}
        sheet = Sheet(self.file, tab.title)
        tab.reset_dimensions()  # some programs write them wrong
        for row, cells in enumerate(tab.iter_rows(), 1):
            self.step_over(1 + len(cells))
            for column, cell in enumerate(cells, 1):
                if cell.value is not None:
                    sheet.put(row, column, _shown(cell.value))
                    # A date with no year was typed as something like 1/2, 2-4 or 2:1.
                    if cell.data_type == "d" and "y" not in cell.number_format.lower():
                        sheet.faults[row, column] = _DATE
                elif cell.data_type == "n" and getattr(cell, "coordinate", "") in formulas:
                    sheet.put(row, column, "=")
                    sheet.faults[row, column] = _NO_RESULT
        _spread_merged(sheet, [cells.decode() for cells in _MERGED.findall(xml)])
        return sheet


def _spread_merged(sheet: Sheet, merged: list[str]) -> None:
    """A value merged down several cards is each card's. One merged across is just wide."""
    from openpyxl.worksheet.cell_range import CellRange

    for cells in map(CellRange, merged):
        top, column = cells.min_row, cells.min_col
        if text := sheet.rows.get(top, {}).get(column):
            for row in [row for row in sheet.rows if top < row <= cells.max_row]:
                sheet.put(row, column, text)
                if fault := sheet.faults.get((top, column)):
                    sheet.faults[row, column] = fault


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as many digits as a spreadsheet keeps, so 0.1 + 0.2 is 0.3
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return _ESCAPED_BLANK.sub(lambda escape: chr(int(escape[0][2:6], 16)), str(value))
