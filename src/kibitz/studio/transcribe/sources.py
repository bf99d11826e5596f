"""Reading a manual, and the list of what is in the box."""

from __future__ import annotations

import csv
import io
import logging
import re
import unicodedata
import warnings
from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import KibitzError, RulesError, Span
from kibitz.language import decoding
from kibitz.language.nodes import Text
from kibitz.language.tables.card_table import read_table

MOST_CHARACTERS = 400_000

_MOST_BYTES = 200 * decoding.MEGABYTE  # a PDF is mostly pictures
_LEAST_ON_A_PAGE = 20  # letters; a scan may still carry a page number
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers")


@dataclass(frozen=True)
class ComponentList:
    text: str
    table: Path | None = None  # if it is one that the rules can read


def read_manual(path: Path) -> str:
    span = Span(str(path), 1, 1, "")
    try:
        data = decoding.read_bytes(path, limit=_MOST_BYTES, label=str(path), span=span)
    except RulesError as error:
        raise KibitzError(error.problems[0].message) from None
    if b"%PDF-" in data[:1024] or path.suffix.lower() == ".pdf":
        text = _from_pdf(path, data)
    elif "\0" in (text := decoding.decode(data)) or text.startswith("{\\rtf"):
        raise KibitzError(f"{path} is not text, Markdown or PDF; save or print it as one of those")
    text = decoding.CONTROL_CHARACTER.sub(" ", decoding.tidy(text)).strip()
    if not text:
        raise KibitzError(f"{path} is empty")
    if len(text) > MOST_CHARACTERS:
        raise KibitzError(
            f"{path} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}; "
            "cut it down to the rules of one game"
        )
    return text


def _from_pdf(path: Path, data: bytes) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except pypdf.errors.FileNotDecryptedError:
        raise KibitzError(f"{path} is locked; print it to a new PDF with no password") from None
    except Exception as error:  # a damaged file can raise almost anything
        raise KibitzError(f"{path} cannot be read as a PDF: {error}") from None
    bare = [n for n, page in enumerate(pages, 1) if sum(map(str.isalpha, page)) < _LEAST_ON_A_PAGE]
    if len(bare) == len(pages):
        raise KibitzError(
            f"{path} has no text, so it is probably a scan. Put it through text recognition (OCR), "
            "as ocrmypdf does, or type the rules into a text file"
        )
    if bare:
        listed = f"page{'s' * (len(bare) > 1)} {', '.join(map(str, bare))}"
        warnings.warn(
            f"there is no text on {listed} of {path}; pictures are not read", stacklevel=1
        )
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), "\n\n".join(pages))


def read_components(path: Path) -> ComponentList:
    """Read the list of components: a spreadsheet as a card table, and anything else as text."""
    if path.suffix.lower() not in _TABLES:
        return ComponentList(read_manual(path))
    real = path.resolve()
    try:
        table = read_table(Text(real.name, Span(str(path), 1, 1, "")), real.parent)
    except RulesError as error:
        if path.suffix.lower() not in (".csv", ".tsv"):
            raise
        plain, why = ComponentList(read_manual(path)), error.problems[0].message
        warnings.warn(f"{path} is sent as a list, and not as a card table: {why}", stacklevel=1)
        return plain
    text = io.StringIO()
    writer = csv.DictWriter(text, table.columns, lineterminator="\n")
    writer.writeheader()
    for row in table.rows:
        writer.writerow({key: getattr(cell, "value", "") for key, cell in row.values.items()})
    return ComponentList(text.getvalue().strip(), path)
