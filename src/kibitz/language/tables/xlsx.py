"""Reading an .xlsx workbook's sheets."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from collections.abc import Mapping
from typing import Any

from kibitz.errors import Span
from kibitz.language.tables.sheets import INVENTED_DATE, Sheet, SheetFilter, displayed, too_large

_MAX_AREA = 3_000_000  # rows and cells stepped over, blank ones included

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_FORMULA = re.compile(rb'<(?:\w+:)?c (?:[^<>]* )?r="([A-Z]+[0-9]+)"[^<>]*>\s*<(?:\w+:)?f[ >/]')
_TO_BE_WORKED_OUT = re.compile(rb'fullCalcOnLoad="(?:1|true)"')
_ESCAPED_CONTROL = re.compile("_x00[01][0-9A-F]_")


def read_xlsx(
    parts: Mapping[str, bytes], file: str, span: Span, is_wanted: SheetFilter, lenient: bool
) -> list[Sheet]:
    """Read the wanted sheets. If `lenient`, a 0 that a script stored for a formula is believed."""
    import openpyxl  # slow to import, and most games have no workbook

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    # A script cannot work formulas out. It stores 0, and asks the spreadsheet to do so.
    is_scripted = bool(_TO_BE_WORKED_OUT.search(parts.get("xl/workbook.xml", b"")))
    reader = _SheetReader(file, span, doubts_zeros=is_scripted and not lenient)
    with warnings.catch_warnings(action="ignore"):  # about features that a table never needs
        book = openpyxl.load_workbook(copy, read_only=True, data_only=True, keep_links=False)
        tabs = book.worksheets
        return [reader.sheet(t) for t in tabs if is_wanted(t.title, t.sheet_state != "visible")]


class _SheetReader:
    def __init__(self, file: str, span: Span, *, doubts_zeros: bool) -> None:
        self.file, self.span, self.doubts_zeros = file, span, doubts_zeros
        self.area = 0

    def sheet(self, tab: Any) -> Sheet:
        from openpyxl.worksheet.cell_range import CellRange

        # In its streaming mode openpyxl tells nothing of merged cells or of formulas' results.
        with tab._get_source() as source:  # noqa: SLF001
            xml = source.read()
        formulas = {cell.decode() for cell in _FORMULA.findall(xml)}
        sheet, results = Sheet(self.file, tab.title), dict[tuple[int, int], object]()
        tab.reset_dimensions()  # some programs write them wrong
        for row, cells in enumerate(tab.iter_rows(), 1):
            self.area += 1 + len(cells)
            if self.area > _MAX_AREA:
                raise too_large(self.file, self.span)
            for column, cell in enumerate(cells, 1):
                is_formula = bool(formulas) and getattr(cell, "coordinate", "") in formulas
                if cell.value is not None:
                    sheet.put(row, column, _unescaped(displayed(cell.value)))
                    if cell.data_type == "d" and "y" not in cell.number_format.lower():
                        sheet.faults[row, column] = INVENTED_DATE
                    if is_formula:
                        results[row, column] = cell.value
                elif cell.data_type == "n" and is_formula:
                    sheet.put_uncalculated(row, column)
        if self.doubts_zeros:
            # A script that gave one of a column's results gave them all.
            worked = {column for (_, column), value in results.items() if str(value) != "0"}
            for row, column in results:
                if column not in worked:
                    sheet.put_uncalculated(row, column)
        for merged in (CellRange(each.decode()) for each in _MERGED.findall(xml)):
            sheet.fill_merged(merged.min_row, merged.max_row, merged.min_col)
        return sheet


def _unescaped(text: str) -> str:
    return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[0][2:6], 16)), text)
