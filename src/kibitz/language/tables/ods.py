"""Reading the sheets of an OpenDocument (.ods) workbook.

The libraries for this format hide whether a formula has a result, so its XML is read here.
"""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from kibitz.language.tables.sheets import INVENTED_DATE, MAX_COLUMNS, Sheet, SheetFilter, displayed

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "table", "text", "style")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_BLANKS = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def read_ods(content: bytes, file: str, is_wanted: SheetFilter) -> list[Sheet]:
    root = ElementTree.fromstring(content)
    hidden = {
        style.get(f"{_STYLE}name")
        for style in root.iter(f"{_STYLE}style")
        if any(each.get(f"{_TABLE}display") == "false" for each in style)
    }
    sheets = []
    for table in root.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        name = table.get(f"{_TABLE}name", "")
        if is_wanted(name, table.get(f"{_TABLE}style-name", "") in hidden):
            sheets.append(_fill(Sheet(file, name), table))
    return sheets


def _fill(sheet: Sheet, table: Element) -> Sheet:
    row, merged = 1, []
    for line in table.iter(f"{_TABLE}table-row"):
        repeats = int(line.get(f"{_TABLE}number-rows-repeated", 1))
        cells = list(_filled_cells(line))
        for number in range(row, row + repeats) if cells else ():
            for column, cell, text in cells:
                _put(sheet, number, column, cell, text)
                if (height := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    merged.append((number, number + height - 1, column))
            if number not in sheet.rows:  # they were all invisible characters
                break
        row += repeats
    for top, bottom, column in merged:
        sheet.fill_merged(top, bottom, column)
    return sheet


def _filled_cells(line: Element) -> Iterator[tuple[int, Element, str | None]]:
    column = 1
    for cell in line:
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        text = _value(cell) if cell.tag == f"{_TABLE}table-cell" else ""
        if text is None or text.strip():
            # One past the limit is enough for the sheet to refuse.
            yield from ((column + n, cell, text) for n in range(min(repeats, MAX_COLUMNS + 1)))
        column += repeats


def _value(cell: Element) -> str | None:
    """A cell's text, or None for a formula that has no result."""
    lines = ["".join(_text(each)) for each in cell.iterfind(f"{_TEXT}p")]
    type_, number = cell.get(f"{_OFFICE}value-type"), cell.get(f"{_OFFICE}value")
    if cell.get(f"{_CALC}value-type") == "error":
        return "#VALUE!"
    # A spreadsheet stores what it shows as well as the value. A script has nothing to show.
    if f"{_TABLE}formula" in cell.attrib and not lines and not float(number or 0):
        if type_ != "boolean" and f"{_OFFICE}string-value" not in cell.attrib:
            return None
    if type_ in ("float", "percentage", "currency") and number:
        return displayed(float(number))
    if type_ == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "")
    if type_ == "date":
        return cell.get(f"{_OFFICE}date-value", "").replace("T", " ").removesuffix(" 00:00:00")
    return "\n".join(lines) or cell.get(f"{_OFFICE}string-value", "")


def _text(element: Element) -> Iterator[str]:
    yield _BLANKS.get(element.tag, "") * min(int(element.get(f"{_TEXT}c", 1)), 100)
    yield element.text or ""
    for child in element:
        yield from _text(child)
        yield child.tail or ""


def _put(sheet: Sheet, row: int, column: int, cell: Element, text: str | None) -> None:
    if text is None:
        sheet.put_uncalculated(row, column)
        return
    sheet.put(row, column, text)
    type_, seen = cell.get(f"{_OFFICE}value-type"), "".join(cell.itertext())
    if type_ == "time" or (type_ == "date" and seen and text[2:4] not in seen):  # no year shows
        sheet.faults[row, column] = INVENTED_DATE
