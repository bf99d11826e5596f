"""Finding a version of the rules: a game as it stands, or as git has it at some revision."""

from __future__ import annotations

import contextlib
import os
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from kibitz.errors import KibitzError, suggest
from kibitz.runtime import shelf
from kibitz.runtime.game import Game, Source
from kibitz.runtime.loading import build, load


@dataclass(frozen=True)
class Named:
    game: str | None  # None for a bare revision, which means the other version's game
    revision: str | None = None


@dataclass(frozen=True)
class Version:
    path: Path  # of the rules, which for a revision are a temporary copy
    word: str  # what to type for it, with the revision as a hash that will not move
    home: Path  # the game's folder in the working tree
    is_revision: bool = False

    def load(self, players: int | None, overrides: Mapping[str, str]) -> Game:
        if self.is_revision:  # nobody can edit it, so it is read as a stored file is
            return build(Source(self.path.absolute(), players, dict(overrides), stored=True))
        return load(str(self.path.absolute()), players=players, numbers=overrides)


def _is_game(word: str) -> bool:
    return word in shelf.games() or os.path.exists(word)


def _is_path(word: str) -> bool:
    return _is_game(word) or Path(word).suffix.lower() in (".grim", ".py")


def read(word: str) -> Named:
    """Parse GAME, GAME@REVISION, git's own REVISION:FILE, or a revision alone."""
    if _is_game(word):
        return Named(word)
    for at in (index for index, letter in enumerate(word) if letter == "@"):
        if at and _is_path(word[:at]):
            return Named(word[:at], word[at + 1 :])
    revision, _, file = word.partition(":")
    if file and _is_path(file):
        return Named(file, revision)
    return Named(word) if _is_path(word) else Named(None, word)


@contextlib.contextmanager
def found(named: Named, game: str) -> Iterator[Version]:
    """Locate a version, exporting a revision for the block. A bare revision is of `game`."""
    game = named.game or game
    if named.revision is None:
        path = shelf.locate(game)
        yield Version(path, game, path.parent)
        return
    path = shelf.locate(game) if game in shelf.games() else Path(game)
    home = path if path.is_dir() else path.parent
    try:
        top, commit = _commit(home, named.revision)
    except KibitzError as error:
        if named.game:
            raise
        why = suggest(named.revision, shelf.games()) or f": {error}"
        raise KibitzError(f'"{named.revision}" is neither a game nor a revision{why}') from None
    inside = "/".join(home.resolve().relative_to(top.resolve()).parts)
    with tempfile.TemporaryDirectory(prefix="kibitz-") as scratch:
        copy = Path(scratch, home.resolve().name)  # a Python game may be named for its folder
        _export(top, f"{commit}:{inside}", copy)
        rules = copy if path.is_dir() else copy / path.name
        if not rules.exists():
            raise KibitzError(f'there is no {path} in the revision "{named.revision}"')
        try:
            yield Version(shelf.locate(rules), f"{game}@{commit[:12]}", home, is_revision=True)
        except KibitzError as error:
            error.args = (str(error).replace(str(copy), f"{named.revision}:{home}"),)
            raise


@contextlib.contextmanager
def both(
    first: str,
    second: str | None,
    game: str | None,
    *,
    is_changed: bool,
    usual: Callable[[], str | None],
) -> Iterator[tuple[Version, Version]]:
    """Find A and B. Bare revisions are of `game`, of `usual()`, or of the game in this folder."""
    one, other = read(first), read(second) if second else Named(None)
    try:
        game = game or one.game or other.game or usual() or str(shelf.locate(Path()))
    except KibitzError:
        hint = suggest(first, shelf.games()) or "; if it is a git revision, add --game GAME"
        raise KibitzError(f'no game "{first}"{hint}') from None
    if second is None and one.revision is None and not is_changed:
        raise KibitzError("there is nothing to compare: name a second version, or give --set")
    with found(one, game) as a, found(other, game) as b:
        yield a, b


def _git(folder: Path, *words: str) -> subprocess.Popen[bytes]:
    try:
        command = ["git", "-C", str(folder), *words]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except FileNotFoundError:
        raise KibitzError("reading a revision needs git, which is not installed") from None


def _answer(folder: Path, *words: str) -> str:
    with _git(folder, *words) as process:
        printed = os.fsdecode(process.communicate()[0]).removesuffix("\n")
    return "" if process.returncode else printed


def _commit(home: Path, revision: str) -> tuple[Path, str]:
    """The top of the repository, and the revision's hash. Only the hash is used after this."""
    nearest = next(
        folder for folder in (home.resolve(), *home.resolve().parents) if folder.is_dir()
    )
    if not (top := _answer(nearest, "rev-parse", "--show-toplevel")):
        raise KibitzError(f"{home.resolve()} is not in a git repository")
    verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
    named = _answer(nearest, *verify, revision) if revision.isprintable() else ""
    if not named.isalnum() or not (commit := _answer(nearest, *verify, f"{named}^{{commit}}")):
        raise KibitzError(f'git has no revision "{revision}" in {top}')
    return Path(top), commit


def _export(top: Path, tree: str, copy: Path) -> None:
    """Copy a folder out of git, with its card tables and modules, but without links."""
    with _git(top, "archive", "--format=tar", tree) as process:
        assert process.stdout is not None
        # A folder that the revision lacks gives no archive, and the caller finds no rules.
        with contextlib.suppress(tarfile.ReadError):
            with tarfile.open(fileobj=process.stdout, mode="r|") as archive:
                for member in archive:
                    target = copy / member.name
                    if member.isfile() and target.resolve().is_relative_to(copy.resolve()):
                        target.parent.mkdir(parents=True, exist_ok=True)
                        content = archive.extractfile(member)
                        target.write_bytes(content.read() if content else b"")
