"""A file as people save it, turned into plain text with one spelling for each character."""

from __future__ import annotations

import codecs
import re
import stat
import unicodedata
from pathlib import Path

from kibitz.errors import RulesError, Span

MEGABYTE = 1_000_000

# Surrogates and the last two are not characters at all, and cannot be printed or saved.
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

_LINE_END = re.compile("\r\n|[\r\x85\u2028\u2029]")
_FIXED_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
# Normalising a run of accents takes quadratic time, so it is done a stretch at a time.
_STRETCH = re.compile(r"[\x00-\x7f]*+[^\x00-\x7f]{1,200}|[\x00-\x7f]+")


def read_bytes(path: Path, *, limit: int, label: str, span: Span) -> bytes:
    """The whole of a file. Messages call it `label` and point at `span`."""
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "not an ordinary file"
            raise RulesError(f'"{label}" is {kind}; give the name of a file', span)
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise RulesError(f'there is no file "{label}"', span) from None
    except OSError as error:
        raise RulesError(f'"{label}" cannot be read: {error.strerror}', span) from None
    if len(data) > limit:
        raise RulesError(f'"{label}" is larger than the limit of {limit / MEGABYTE:g} MB', span)
    return data


def decode(data: bytes) -> str:
    """UTF-16 by its byte-order mark, UTF-8 where it is valid, and otherwise Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


def misread(data: bytes) -> str:
    """Text that only another script's code page would give, where Windows-1252 had to be tried."""
    text = decode(data)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ""
    is_utf8 = text.encode() == data.removeprefix(codecs.BOM_UTF8)
    found = None if is_utf8 else re.search("[\xc0-\xff]{4,}|\\w*\ufffd\\w*", text)
    return found[0] if found else ""


def tidy(text: str) -> str:
    """Make text that looks the same be the same: line ends, spaces and accents."""
    text = _FIXED_SPACE.sub(" ", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))
    return "".join(unicodedata.normalize("NFC", part) for part in _STRETCH.findall(text))


def curly(text: str) -> str:
    """The end of a message about some text, if a word processor has been at its quotes."""
    is_curly = re.search(r"[:=,\[] *[\u2018\u201c]", text)
    return '; curly quotes do not count, so type straight ones (")' if is_curly else ""


def describe_control_character(character: str) -> str:
    if character == "\0":
        return "this does not look like text; save the file as plain text in UTF-8"
    return f"there is an invisible control character here (U+{ord(character):04X}); delete it"
