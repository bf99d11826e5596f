"""Command lines as this system's shell writes them."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable

_IS_WINDOWS = os.name == "nt"


def join(words: Iterable[str]) -> str:
    """Quote words as a command line. On Windows only double quotes quote, and not backslashes."""
    if not _IS_WINDOWS:
        return shlex.join(words)
    return " ".join(
        word if re.fullmatch(r"[\w+=:./\\-]+", word) else '"{}"'.format(word.replace('"', '""'))
        for word in words
    )


def split(line: str) -> list[str]:
    """Split a command line into words. Raises ValueError if a quote is left open."""
    reader = shlex.shlex(line, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    if _IS_WINDOWS:
        reader.escape, reader.quotes = "", '"'
    return list(reader)
