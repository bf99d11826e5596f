"""The uploaded records that are kept on disk, so that their reviews outlive the server."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import time
from pathlib import Path

from kibitz.server.refusals import Refusal
from kibitz.writing import write_atomically

_RECORD = re.compile(r"[0-9a-f]{32}\.jsonl")


def file_name(token: str) -> str:
    """A token's file. It is a hash, so that no token names a path and no listing gives one away."""
    return f"{hashlib.sha256(token.encode(errors='replace')).hexdigest()[:32]}.jsonl"


class UploadFolder:
    """A few records, by token. To make room, the one that was opened longest ago is removed."""

    def __init__(self, folder: Path, most: int) -> None:
        self._folder, self._most = folder, most
        for partial in folder.glob(".*.jsonl.*"):  # left by a server that was killed
            with contextlib.suppress(OSError):
                partial.unlink()
        files = (path for path in folder.glob("*") if _RECORD.fullmatch(path.name))
        self.names = [path.name for path in sorted(files, key=lambda p: p.stat().st_mtime_ns)]
        self._make_room()

    def __contains__(self, token: str) -> bool:
        return file_name(token) in self.names

    def write(self, token: str, data: bytes) -> None:
        """Store a record, which `touch` then lists. This waits for the disk."""
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # a record shows every hand
            write_atomically(self._folder / file_name(token), data)
        except OSError as error:
            raise Refusal("failed", f"It could not be stored: {error.strerror}.") from None

    def read(self, token: str) -> bytes:
        try:
            return (self._folder / file_name(token)).read_bytes()
        except OSError:
            raise Refusal("not_found", "This record is no longer kept; upload it again.") from None

    def touch(self, token: str) -> None:
        """Make a stored record the latest."""
        if self.names[-1:] != [name := file_name(token)]:
            self.names = [*(each for each in self.names if each != name), name]
            with contextlib.suppress(OSError):
                os.utime(self._folder / name, ns=(time.time_ns(),) * 2)
            self._make_room()

    def _make_room(self) -> None:
        while len(self.names) > self._most:
            with contextlib.suppress(OSError):
                (self._folder / self.names.pop(0)).unlink()
