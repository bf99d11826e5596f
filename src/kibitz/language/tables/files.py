"""Reading a card table's file into sheets, whatever its format."""

from __future__ import annotations

import os
from pathlib import Path

from kibitz.errors import RulesError, Span, suggest, suggest_or_list
from kibitz.language import decoding
from kibitz.language.cell_text import fold
from kibitz.language.tables.archives import unpack
from kibitz.language.tables.delimited import read_delimited
from kibitz.language.tables.ods import read_ods
from kibitz.language.tables.options import TableOptions
from kibitz.language.tables.sheets import Sheet
from kibitz.language.tables.xls import read_xls
from kibitz.language.tables.xlsx import read_xlsx

MAX_TEXT_BYTES = 2 * decoding.MEGABYTE
MAX_WORKBOOK_BYTES = 20 * decoding.MEGABYTE  # room for pictures

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_OTHER_SPREADSHEETS = (".xlsb", ".numbers", ".fods", ".gsheet")
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_sheets(options: TableOptions, folder: Path, *, lenient: bool = False) -> list[Sheet]:
    """The sheet that is named, or else all that are visible. The file must lie inside `folder`."""
    name = options.file
    written = name.value.strip().replace("\\", "/")  # a path typed on Windows
    path = inside(folder, written, name.span)
    file, suffix = str(folder / written), Path(written).suffix.lower()
    if suffix in _OTHER_SPREADSHEETS:
        raise RulesError(f"{suffix} files cannot be read; save this as .xlsx or CSV", name.span)
    limit = MAX_WORKBOOK_BYTES if suffix in _WORKBOOKS else MAX_TEXT_BYTES
    data = decoding.read_bytes(path, limit=limit, label=written, span=name.span)
    is_workbook = suffix in _WORKBOOKS or data.startswith((_ZIP, _OLE))
    if stray := options.text("encoding" if is_workbook else "sheet"):
        why = "a workbook needs no encoding" if is_workbook else "only a workbook has sheets"
        raise RulesError(f"{why}; delete this", stray.span)
    return _workbook(data, file, options, lenient) if is_workbook else [_text(data, file, options)]


def inside(folder: Path, written: str, span: Span) -> Path:
    """The path of a file that is in the rules' folder."""
    if not written or decoding.CONTROL_CHARACTER.search(written):
        raise RulesError('"table" needs the name of a file, such as cards.csv', span)
    path = Path(os.path.realpath(folder / written))
    # realpath gives up at a loop of links and leaves the rest unresolved, so ask it twice.
    if not path.is_relative_to(folder.resolve()) or os.path.realpath(path) != str(path):
        message = f'"{written}" is outside the folder of the rules file; move it there'
        raise RulesError(message, span)
    if not os.path.lexists(path):
        hint = suggest(written, (near.name for near in folder.glob("*.*")))
        raise RulesError(f'there is no file "{written}"{hint}', span)
    return path


def _text(data: bytes, file: str, options: TableOptions) -> Sheet:
    # Old programs end a file with Ctrl+Z.
    encoding = options.encoding() or decoding.encoding_of(data.removesuffix(b"\x1a"))
    try:
        text = data.decode(encoding)
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        fix = 'save it as .xlsx or CSV UTF-8, or give the right "encoding" under "table"'
        name = options.file
        raise RulesError(f'"{name.value}" is not text in {encoding}; {fix}', name.span)
    sheet = read_delimited(text.removeprefix("\ufeff").removesuffix("\x1a"), file)
    sheet.encoding = encoding
    return sheet


def _workbook(data: bytes, file: str, options: TableOptions, lenient: bool) -> list[Sheet]:
    span, wanted, names = options.file.span, options.text("sheet"), []

    def is_wanted(name: str, is_hidden: bool) -> bool:
        names.append(name)
        return fold(name) == fold(wanted.value) if wanted else not is_hidden

    try:
        if data.startswith(_OLE):
            sheets = read_xls(data, file, is_wanted)
        elif "content.xml" in (parts := unpack(data, file, span)):
            sheets = read_ods(parts["content.xml"], file, is_wanted)
        else:
            sheets = read_xlsx(parts, file, span, is_wanted, lenient)
    except RulesError:
        raise
    except Exception as error:  # the libraries meet a damaged file with any kind of exception
        raise RulesError(
            f'"{file}" is damaged, has a password, or is not an .xlsx, .xls or .ods workbook; '
            "save it again as .xlsx or CSV",
            span,
        ) from error
    if wanted and not sheets:
        hint = suggest_or_list(wanted.value, names)
        raise RulesError(f'"{options.file.value}" has no sheet "{wanted.value}"{hint}', wanted.span)
    exact = [sheet for sheet in sheets if wanted and sheet.tab == wanted.value]
    return exact or sheets
