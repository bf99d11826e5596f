"""Reading a file's bytes as text, with one spelling for each character."""

from __future__ import annotations

import re
import stat
import unicodedata
from pathlib import Path

from kibitz.errors import RulesError, Span

MEGABYTE = 1_000_000

# What spreadsheets and editors save. With every known code page to choose from, chardet takes
# many short Western files for something rarer.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"),
    *("cp1250", "cp1251", "koi8-r", "cp1253", "cp932", "gb18030", "cp949"),
)

# Surrogates and the last two are not characters at all, and cannot be printed or saved.
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

_LINE_END = re.compile("\r\n|[\r\x85\u2028\u2029]")
_FIXED_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
_INVISIBLE = re.compile("[\xad\u200b\u2060\ufeff]")
# Normalising a run of accents takes quadratic time, so it is done a stretch at a time.
_STRETCH = re.compile(r"[\x00-\x7f]*+[^\x00-\x7f]{1,200}|[\x00-\x7f]+")


def read_bytes(path: Path, *, limit: int, label: str, span: Span) -> bytes:
    """Read a file of up to `limit` bytes. Errors call it `label` and point at `span`."""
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


def encoding_of(data: bytes) -> str:
    """The name of the codec that the text was most likely saved in."""
    if data.isascii() and b"\0" not in data:  # UTF-16 has those
        return "ascii"
    import chardet  # here, since it takes a tenth of a second to start

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "utf-8"  # it names none for text with many control characters


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), errors="replace")


def tidy(text: str) -> str:
    """Normalise line ends, spaces and accents, so that text that looks the same is equal."""
    text = _FIXED_SPACE.sub(" ", _INVISIBLE.sub("", _LINE_END.sub("\n", text)))
    return "".join(unicodedata.normalize("NFC", part) for part in _STRETCH.findall(text))


def curly(text: str) -> str:
    """A hint to add to an error if the text has curly quotes where straight ones belong."""
    is_curly = re.search(r"[:=,\[] *[\u2018\u201c]", text)
    return '; curly quotes do not count, so type straight ones (")' if is_curly else ""


def describe_control_character(character: str) -> str:
    if character == "\0":
        return "this does not look like text; save the file as plain text in UTF-8"
    return f"there is an invisible control character here (U+{ord(character):04X}); delete it"
