"""The files that make up a game, found without running any of them."""

from __future__ import annotations

import ast
import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from kibitz.errors import KibitzError
from kibitz.language.nodes import Items, Node, Text
from kibitz.language.reader import read_rules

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
