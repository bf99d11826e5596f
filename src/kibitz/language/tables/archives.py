"""Unpacking a zipped workbook within limits."""

from __future__ import annotations

import io
import zipfile

from kibitz.errors import Span
from kibitz.language.decoding import MEGABYTE
from kibitz.language.tables.sheets import too_large

MAX_UNPACKED_BYTES = 10 * MEGABYTE  # pictures aside
MAX_ELEMENTS = 150_000  # of XML; a filled cell takes two to four
MAX_PARTS = 1_000
_STYLE_COST = 4  # openpyxl reads styles this many times more slowly than cells


def unpack(data: bytes, file: str, span: Span) -> dict[str, bytes]:
    """A workbook's XML parts by name. Only these are parsed later, so the limits hold."""
    parts, room, elements = {}, MAX_UNPACKED_BYTES, 0
    if data.count(b"PK\x01\x02") > MAX_PARTS:  # before zipfile spends seconds listing them
        raise too_large(file, span)
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        for part in packed.infolist():
            if not part.filename.endswith((".xml", ".rels")):
                continue
            if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("only deflate can be unpacked a little at a time")
            with packed.open(part) as stream:
                xml = stream.read(room + 1)
            # Older OpenOffice files name a DTD in parts that are never parsed.
            if part.filename.startswith(("META-INF/", "Basic/", "Dialogs/", "Configurations2/")):
                parts[part.filename] = b""
            elif b"<!DOCTYPE" in xml.replace(b"\0", b""):
                raise ValueError("entities could expand beyond any limit")
            cost = _STYLE_COST if part.filename.endswith("styles.xml") else 1
            elements += cost * (xml.count(b"<") - xml.count(b"</"))
            room -= len(xml)
            if room < 0 or elements > MAX_ELEMENTS:
                raise too_large(file, span)
            parts.setdefault(part.filename, xml)
    return parts
