"""The files that workers need, read once on the driver and written out on each machine."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from kibitz import user_code
from kibitz.compiler.cache import cache_folder
from kibitz.runtime.files import files_of
from kibitz.workers.path_map import PathMap
from kibitz.writing import write_atomically

_KEPT_SECONDS = 24 * 3600  # a worker is killed at the end of a run, so a later run clears up
_RUN = re.compile(r"[0-9a-f]{24}")  # an executor's key; any other folder there is not ours


@dataclass
class FileBundle:
    working_folder: Path = field(default_factory=Path.cwd)
    files: dict[Path, bytes] = field(default_factory=dict)  # by their whole paths on the driver
    programs: set[Path] = field(default_factory=set)  # those of them that can be run
    named: dict[str, tuple[str, Path]] = field(default_factory=dict)  # as in `PathMap`
    trusted: set[str] = field(default_factory=set)  # agents' own code, if the driver would run it

    def name(self, spec: str, written: str) -> Path:
        self.named[spec] = written, Path(written).expanduser()
        return self.named[spec][1]

    def add_with_its_files(self, path: Path) -> None:
        folder = path.parent.resolve()
        self.add(path.parent / each.relative_to(folder) for each in files_of(folder / path.name))

    def add(self, files: Iterable[Path]) -> None:
        for path in filter(os.path.isfile, files):
            if (whole := Path(os.path.abspath(path))) not in self.files:
                self.files[whole] = path.read_bytes()
                self.programs.update([whole] * os.access(path, os.X_OK))

    def unpack(self, run: str) -> PathMap:
        """Write the files out on this machine. Other workers may be writing the same ones."""
        paths = PathMap(cache_folder().resolve() / "sent" / run, self.working_folder, self.named)
        paths.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        _clear_up(paths.root.parent)
        for path, content in self.files.items():
            if not (copy := paths.copy_of(path)).exists():
                write_atomically(copy, content, durable=False)
            if path in self.programs:
                copy.chmod(0o700)
        for source in self.trusted:
            user_code.trust(source)
        return paths


def _clear_up(runs: Path) -> None:
    for run in runs.iterdir():
        with contextlib.suppress(OSError):
            if _RUN.fullmatch(run.name) and time.time() - run.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(run)
