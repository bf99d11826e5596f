"""Writing the files that Kibitz generates for a project, and telling whether they were edited."""

from __future__ import annotations

import hashlib
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.language import decoding
from kibitz.writing import write_atomically


def read_normalised(path: Path) -> str:
    """A file's text, ignoring the line ends and byte-order mark that git and editors change."""
    return decoding.decode(path.read_bytes()).replace("\r\n", "\n")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def replace(path: Path, text: str) -> None:
    """Write a file atomically."""
    try:
        write_atomically(path, text.encode(errors="replace"))
    except OSError as error:
        raise KibitzError(f"cannot write {path}: {error.strerror}") from None
