"""Writing the files that Kibitz makes for a project, and knowing them again."""

from __future__ import annotations

import hashlib
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.language import decoding
from kibitz.writing import write_atomically


def as_committed(path: Path) -> str:
    """Git and editors change line ends and add a byte-order mark, and that is no edit."""
    return decoding.decode(path.read_bytes()).replace("\r\n", "\n")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def replace(path: Path, text: str) -> None:
    """Whole or not at all."""
    try:
        write_atomically(path, text.encode(errors="replace"))
    except OSError as error:
        raise KibitzError(f"cannot write {path}: {error.strerror}") from None
