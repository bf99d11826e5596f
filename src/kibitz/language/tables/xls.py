"""Reading the sheets of an .xls workbook, as Excel saved them until 2007."""

from __future__ import annotations

import io
from typing import Any

from kibitz.language.tables.sheets import INVENTED_DATE, Sheet, SheetFilter, displayed


def read_xls(data: bytes, file: str, is_wanted: SheetFilter) -> list[Sheet]:
    import xlrd

    options = {"formatting_info": True, "ragged_rows": True, "logfile": io.StringIO()}
    book = xlrd.open_workbook(file_contents=data, **options)
    return [_sheet(book, t, file) for t in book.sheets() if is_wanted(t.name, t.visibility > 0)]


def _sheet(book: Any, tab: Any, file: str) -> Sheet:
    import xlrd

    sheet, empty_results = Sheet(file, tab.name), []
    for row, cells in enumerate(tab.get_rows(), 1):
        for column, cell in enumerate(cells, 1):
            value = cell.value
            if cell.ctype == xlrd.XL_CELL_BOOLEAN:
                value = bool(value)
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                value = xlrd.error_text_from_code[value]
            elif cell.ctype == xlrd.XL_CELL_DATE:
                value = xlrd.xldate_as_datetime(value, book.datemode)
                style = book.format_map[book.xf_list[cell.xf_index].format_key]
                if "y" not in style.format_str.lower():
                    sheet.faults[row, column] = INVENTED_DATE
            elif cell.ctype == xlrd.XL_CELL_TEXT and not value:
                empty_results.append((row, column))
            sheet.put(row, column, displayed(value))
    # A script stores "" for every formula's result, and unlike a spreadsheet it names no user.
    for row, column in empty_results if book.user_name.strip() in ("", "None") else ():
        sheet.put_uncalculated(row, column)
    sheet.rows = dict(sorted(sheet.rows.items()))
    for top, bottom, left, _ in tab.merged_cells:
        sheet.fill_merged(top + 1, bottom, left + 1)
    return sheet
