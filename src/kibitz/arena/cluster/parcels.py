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

from kibitz import shell
from kibitz.agents import own_code, shipped
from kibitz.agents.files import DESCRIPTION, WEIGHTS, read_description
from kibitz.arena.lodging import Lodging
from kibitz.compiler.cache import cache_folder
from kibitz.errors import KibitzError
from kibitz.runtime.files import files_of
from kibitz.runtime.game import Game
from kibitz.seats import agent
from kibitz.writing import write_atomically

_KEPT_SECONDS = 24 * 3600  # a worker is killed at the end of a run, so a later run clears up
_RUN = re.compile(r"[0-9a-f]{24}")  # an executor's key; any other folder there is not ours


@dataclass
class Parcel:
    working_folder: Path = field(default_factory=Path.cwd)
    files: dict[Path, bytes] = field(default_factory=dict)  # by their whole paths on the driver
    programs: set[Path] = field(default_factory=set)  # those of them that can be run
    named: dict[str, tuple[str, Path]] = field(default_factory=dict)  # as in `Lodging`
    trusted: set[str] = field(default_factory=set)  # agents' own code, if the driver would run it

    def add_game(self, game: Game) -> None:
        self._add_with_its_files(game.source.path)

    def add_seat(self, spec: str, game: Game) -> None:
        """For a spec that has been seated here, and so is sound."""
        kind, _, argument = spec.strip().partition(":")
        if kind == "agent" and (written := agent.path_and_options(argument)[0]) != "shelf":
            path = self._name(spec, written)
            self._add_agent(path.parent if path.name in (DESCRIPTION, WEIGHTS) else path)
        elif kind in ("agent", "bot"):
            with contextlib.suppress(KibitzError, KeyError):  # a bot can do without
                self._add_agent(shipped.by_players(game)[game.players])
        elif kind == "policy" and argument not in (*game.strategies, "first"):
            written = argument.rpartition(":")[0]
            beside = game.source.path.parent / "policies.py"
            self._add_with_its_files(self._name(spec, written) if written else beside)
        elif kind == "cmd":  # what has a whole path, or is found on the PATH, is taken as installed
            words = map(Path, shell.split(argument))
            self._add(word for word in words if not word.is_absolute())

    def _name(self, spec: str, written: str) -> Path:
        self.named[spec] = written, Path(written).expanduser()
        return self.named[spec][1]

    def _add_agent(self, folder: Path) -> None:
        self._add(folder / name for name in (DESCRIPTION, WEIGHTS, shipped.ORIGIN))
        self.trusted.update(filter(own_code.is_trusted, read_description(folder).code.values()))

    def _add_with_its_files(self, path: Path) -> None:
        folder = path.parent.resolve()
        self._add(path.parent / each.relative_to(folder) for each in files_of(folder / path.name))

    def _add(self, paths: Iterable[Path]) -> None:
        for path in filter(os.path.isfile, paths):
            if (whole := Path(os.path.abspath(path))) not in self.files:
                self.files[whole] = path.read_bytes()
                self.programs.update([whole] * os.access(path, os.X_OK))

    def unpack(self, run: str) -> Lodging:
        """Other workers on this machine may be doing the same, and the parcel may have grown."""
        lodging = Lodging(cache_folder().resolve() / "sent" / run, self.working_folder, self.named)
        lodging.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        _clear_up(lodging.root.parent)
        for path, content in self.files.items():
            if not (copy := lodging.copy_of(path)).exists():
                write_atomically(copy, content, durable=False)
            if path in self.programs:
                copy.chmod(0o700)
        for source in self.trusted:
            own_code.trust(source)
        return lodging


def _clear_up(runs: Path) -> None:
    for run in runs.iterdir():
        with contextlib.suppress(OSError):
            if _RUN.fullmatch(run.name) and time.time() - run.stat().st_mtime > _KEPT_SECONDS:
                shutil.rmtree(run)
