"""Writing files so that a full disk or a killed process leaves no part of one in its place."""

from __future__ import annotations

import contextlib
import os
import re
import secrets
import time
from pathlib import Path

from kibitz.errors import KibitzError

# Seconds. Windows replaces no file that a reader or a virus scanner has open.
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1.0) if os.name == "nt" else ()


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Write a file so that readers see the old one or the new. `durable` waits for the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(6)}")
    try:
        with partial.open("wb") as stream:
            stream.write(content)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        _replace(partial, path)
    except OSError as error:
        # Another writer that finished meanwhile has cleared this part away, and its file stands.
        if not (isinstance(error, FileNotFoundError) and os.path.isfile(path)):
            raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    with contextlib.suppress(OSError):
        for left in parts_of(path):
            left.unlink()


def _replace(partial: Path, path: Path) -> None:
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(partial, path)
        time.sleep(pause)
    os.replace(partial, path)


def parts_of(path: Path) -> list[Path]:
    """Find the partial copies of this file that killed writers left behind."""
    part = re.compile(rf"\.{re.escape(path.name)}\.[0-9a-f]{{12}}")
    return [path.with_name(name) for name in os.listdir(path.parent) if part.fullmatch(name)]


def write_new(path: Path, content: bytes) -> None:
    """Create a file that must not exist yet. If it cannot be written whole, it is removed."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        stream = path.open("xb")
        try:
            with stream:
                stream.write(content)
        except OSError:
            path.unlink()
            raise
    except OSError as error:
        raise KibitzError(f"cannot write {path}: {error.strerror}") from None
