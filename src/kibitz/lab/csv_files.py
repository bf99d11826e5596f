"""Tables as CSV files, in which a name is always text."""

from __future__ import annotations

import csv
import io
import itertools
import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.writing import write_new

# With the full-width forms, which some spreadsheets also take for the start of a formula.
_FORMULA = (*"=+-@", *"\uff1d\uff0b\uff0d\uff20")

CsvTable = tuple[list[str], list[list[object]]]  # a header and rows


def cell(value: object) -> object:
    """Make a value safe for a cell: text that a spreadsheet would run gets an apostrophe."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, int | float):
        return value
    text = str(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA) or text[:1] in ("\t", "\r") else text


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # All text is quoted, so a reader that splits at semicolons finds no cell inside a name.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([cell(value) for value in row] for row in (header, *rows))
    return text.getvalue()


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    text = csv_text(header, rows)
    # Without the mark, Excel misreads anything but ASCII.
    write_new(path, text.encode("ascii" if text.isascii() else "utf-8-sig", "replace"))


def must_be_new(*paths: Path | None) -> None:
    """Refuse paths that exist or cannot be written, before any work is wasted on them."""
    for path in filter(None, paths):
        if os.path.lexists(path):
            raise KibitzError(f"{path} already exists; name a new file")
        nearest = next(folder for folder in path.absolute().parents if os.path.lexists(folder))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise KibitzError(f"cannot write {path}: {nearest} is not a folder open to writing")


def unused(stem: Path, suffix: str = "") -> Path:
    """The first of NAME, NAME-2, NAME-3 and so on that does not exist yet."""
    names = (f"{stem}{f'-{number}' * (number > 1)}{suffix}" for number in itertools.count(1))
    return Path(next(name for name in names if not os.path.lexists(name)))


def must_be_new_and_apart(out: Path | None, csv: Path | None) -> None:
    must_be_new(out, csv)
    if out and csv and out.resolve() == csv.resolve():
        raise KibitzError(f"--out and --csv both name {out}")
