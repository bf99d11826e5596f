"""Copies of a game's files, so that a table keeps its rules whatever becomes of the originals."""

from __future__ import annotations

import ast
import contextlib
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.language.nodes import Items, Node, Text
from kibitz.language.reader import read_rules

MOST_BYTES = 1 << 27
_FILE_NAME = re.compile(r"[^\0\n]{1,200}\.\w{2,5}")


def files_of(rules: Path) -> list[Path]:
    """The file, and all in its folder that it may read, whether or not they are there yet."""
    found, folder = {rules}, rules.parent
    # A file that cannot be parsed names nothing, and loading it will say why.
    with contextlib.suppress(KibitzError, OSError, SyntaxError, ValueError, RecursionError):
        if rules.suffix.lower() == ".py":
            _add_module(rules, folder, found)
            _add_import("config", folder, found)
        else:
            found.update(_named(read_rules(rules), folder))
    return sorted(found)


def _within(folder: Path, written: str) -> list[Path]:
    path = Path(os.path.normpath(folder / written.strip().replace("\\", "/")))
    inside = path.is_relative_to(folder) and Path(os.path.realpath(path)).is_relative_to(folder)
    return [path] if inside and path != folder else []


def _named(node: Node, folder: Path) -> Iterator[Path]:
    if isinstance(node, Text):
        yield from _within(folder, node.value) if _FILE_NAME.fullmatch(node.value.strip()) else ()
        return
    for each in node.items if isinstance(node, Items) else node.values.values():
        yield from _named(each, folder)


def _add_module(module: Path, folder: Path, found: set[Path]) -> None:
    for node in ast.walk(ast.parse(module.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = node.module if isinstance(node, ast.ImportFrom) else None
            for name in [package] if package else [alias.name for alias in node.names]:
                _add_import(name.partition(".")[0], folder, found)
        elif isinstance(node, ast.Constant) and isinstance(text := node.value, str):
            if _FILE_NAME.fullmatch(text):
                found.update(_within(folder, text), _within(module.parent, text))
            elif text.isidentifier() and os.path.isdir(folder / text):  # as in HERE / "data"
                found.update(filter(Path.is_file, (folder / text).glob("*.*")))


def _add_import(name: str, folder: Path, found: set[Path]) -> None:
    for module in (folder / f"{name}.py", *(folder / name).rglob("*.py")):
        if module not in found:
            found.add(module)
            if module.is_file():
                _add_module(module, folder, found)


class Snapshots:
    """Each is a folder named by the hash of what it holds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def take(self, rules: Path, files: Collection[Path]) -> str:
        """Gives the path of the copy of `rules`, from this folder."""
        # A Python game may take its name from its folder, so that is kept too.
        top = Path(rules.parent.name or "game")
        if not rules.is_file():
            raise KibitzError(f"there is no file {rules.name}")
        present = [path for path in files if os.path.isfile(path)]
        if sum(path.stat().st_size for path in present) > MOST_BYTES:
            raise KibitzError(f"{rules.name} and its files take more than {MOST_BYTES >> 20} MB")
        contents = {top / path.relative_to(rules.parent): path.read_bytes() for path in present}
        listed = sorted((str(p), hashlib.sha256(data).digest()) for p, data in contents.items())
        name = hashlib.sha256(ascii(listed).encode()).hexdigest()[:24]
        if not (self.folder / name).is_dir():
            self._write(name, contents)
        return (name / top / rules.name).as_posix()

    def _write(self, name: str, contents: dict[Path, bytes]) -> None:
        self.folder.mkdir(exist_ok=True)
        partial = Path(tempfile.mkdtemp(dir=self.folder))
        for path, data in contents.items():
            (partial / path).parent.mkdir(parents=True, exist_ok=True)
            with (partial / path).open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
        partial.rename(self.folder / name)

    def prune(self, kept: Collection[str]) -> None:
        """Removes drafts that no table was made from."""
        names = {snapshot.partition("/")[0] for snapshot in kept}
        for folder in self.folder.glob("*"):
            if re.fullmatch(r"[0-9a-f]{24}", folder.name) and folder.name not in names:
                shutil.rmtree(folder, ignore_errors=True)
