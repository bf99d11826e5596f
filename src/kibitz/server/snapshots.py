"""Copies of rules and agents, so that a table keeps them whatever becomes of the originals."""

from __future__ import annotations

import hashlib
import math
import os
import re
import secrets
import shutil
from collections.abc import Collection
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.writing import write_atomically


def draft_of(snapshot: str) -> str:
    """A short name for the files in a copy, which any edit changes."""
    return snapshot[:6]


class Snapshots:
    """A folder of copies, each in a folder named by the hash of what it holds."""

    def __init__(self, folder: Path, most_bytes: float = math.inf) -> None:
        self.folder, self._most_bytes = folder, most_bytes

    def take(self, rules: Path, files: Collection[Path]) -> str:
        """Copies the files, and gives the path from this folder to the copy of `rules`."""
        # A Python game may take its name from its folder, so that is kept too.
        top = Path(rules.parent.name or "game")
        if not rules.is_file():
            raise KibitzError(f"there is no file {rules.name}")
        present = [path for path in files if os.path.isfile(path)]
        if sum(path.stat().st_size for path in present) > self._most_bytes:
            most = f"{self._most_bytes / 2**20:g} MB"
            raise KibitzError(f"{rules.name} and its files take more than {most}")
        contents = {top / path.relative_to(rules.parent): path.read_bytes() for path in present}
        listed = sorted((str(p), hashlib.sha256(data).digest()) for p, data in contents.items())
        name = hashlib.sha256(ascii(listed).encode()).hexdigest()[:24]
        if not (self.folder / name).is_dir():
            self._write(name, contents)
        return (name / top / rules.name).as_posix()

    def _write(self, name: str, contents: dict[Path, bytes]) -> None:
        # Named so that `prune` clears it after a kill.
        partial = self.folder / secrets.token_hex(12)
        try:
            for path, data in contents.items():
                write_atomically(partial / path, data)
            partial.rename(self.folder / name)
        except OSError:
            if not (self.folder / name).is_dir():  # another process may have made it meanwhile
                raise
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def prune(self, kept: Collection[str]) -> None:
        """Removes the copies that no table was made from."""
        names = {snapshot.partition("/")[0] for snapshot in kept}
        for folder in self.folder.glob("*"):
            if re.fullmatch(r"[0-9a-f]{24}", folder.name) and folder.name not in names:
                shutil.rmtree(folder, ignore_errors=True)
