"""A project on the disk. Each part is read when it is first asked for."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path

import pathspec

from kibitz.errors import KibitzError
from kibitz.runtime import manifest
from kibitz.runtime.game import Game
from kibitz.runtime.manifest import Manifest
from kibitz.studio.design import Design
from kibitz.studio.pages import Page, pages_in, read_text

MECHANICS, RULEBOOK, RULINGS, PLAYTESTS = "mechanics", "rulebook", "rulings", "playtests"
KB, REPORTS = "kb", "reports"

_NEVER_TRACKED = (".git/", "__pycache__/", ".venv/", ".DS_Store", "Thumbs.db")

Commands = Mapping[str, Collection[str]]


class Project:
    """A project's files. `commands` are those that its guide may name, with their options."""

    def __init__(self, found: Manifest, commands: Commands | None = None) -> None:
        self.manifest, self.root, self.game = found, found.root, found.game
        self.commands = commands or {}
        self.is_python = found.game.suffix.lower() == ".py"

    @staticmethod
    def around(place: Path = Path(), commands: Commands | None = None) -> Project:
        if not os.path.exists(place):
            raise KibitzError(f"there is no folder {place}")
        if found := manifest.around(place):
            return Project(found, commands)
        raise KibitzError(
            f"{os.path.abspath(place)} is not in a Kibitz project: there is no {manifest.FILE} in "
            'it or above it. "kibitz init DIR" starts one, and "kibitz init --adopt" fits one '
            "round the files that are there"
        )

    @staticmethod
    def of(game: Game) -> Project | None:
        """The project whose game this is, if any."""
        found = manifest.around(path := game.source.path)
        return Project(found) if found and found.game.resolve() == path.resolve() else None

    @cached_property
    def design(self) -> Design:
        return Design.load(self.game)

    @cached_property
    def notes(self) -> list[Page]:
        return pages_in(self.root / MECHANICS)

    @cached_property
    def rulings(self) -> list[Page]:
        return pages_in(self.root / RULINGS)

    @cached_property
    def records(self) -> list[Path]:
        return sorted((self.root / PLAYTESTS).rglob("*.jsonl"))

    @cached_property
    def tracked(self) -> list[str]:
        """The files that git has or would add. Without git, those that `.gitignore` allows."""
        names = list(filter(None, _from_git(self.root))) or self._walked()
        return sorted({name for name in names if os.path.isfile(self.root / name)})

    def _walked(self) -> Iterator[str]:
        ignore = self.root / ".gitignore"
        lines = read_text(ignore).splitlines() if ignore.is_file() else []
        ignored = pathspec.GitIgnoreSpec.from_lines([*_NEVER_TRACKED, *lines])
        for folder, folders, files in os.walk(self.root):
            inside = (self.manifest.inside(Path(folder, name)) for name in files)
            yield from (name for name in inside if not ignored.match_file(name))
            folders[:] = (
                name
                for name in folders
                if not ignored.match_file(f"{self.manifest.inside(Path(folder, name))}/")
            )


def _from_git(root: Path) -> list[str]:
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    # A downloaded repository's own settings could otherwise name a program to run.
    command = ["git", "-C", str(root), "-c", "core.fsmonitor=false", *listing]
    try:
        return os.fsdecode(subprocess.run(command, capture_output=True).stdout).split("\0")
    except OSError:
        return []
