"""Writing the files that Kibitz makes for a project, and knowing them again."""

from __future__ import annotations

import hashlib
import os
import secrets
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.language import decoding


def as_committed(path: Path) -> str:
    """Git and editors change line ends and add a byte-order mark, and that is no edit."""
    return decoding.decode(path.read_bytes()).replace("\r\n", "\n")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def replace(path: Path, text: str) -> None:
    """Whole or not at all."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(text.encode(errors="replace"))
        os.replace(partial, path)
    except OSError as error:
        if os.path.lexists(partial):
            partial.unlink()
        raise KibitzError(f"cannot write {path}: {error.strerror}") from None
