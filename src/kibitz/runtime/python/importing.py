"""Importing a private copy of a module, and of what it imports from its own folder."""

from __future__ import annotations

import ast
import builtins
import contextlib
import hashlib
import itertools
import sys
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from kibitz.errors import KibitzError, RulesError, Span, suggest_or_list
from kibitz.runtime.python import tuning

_serials = itertools.count()


class Modules:
    """One load's modules. Neither `sys.path` nor any other load is touched."""

    def __init__(self, path: Path, overrides: Mapping[str, str]) -> None:
        self.path, self._folder = path, path.parent.resolve()
        self._prefix = f"_kibitz_game_{next(_serials)}_"
        self._settings = tuning.settings(overrides)
        self._loaded: dict[str, ModuleType] = {}
        self._packages: dict[str, list[str]] = {}  # where each module's relative imports start
        self.lines: dict[str, list[str]] = {}  # by file
        self._hash = hashlib.sha256()
        self._builtins = {**vars(builtins), "__import__": self._import, "__tune__": self._tune}
        try:
            tunable = [self._module("config")] if self._file_of("config") else []
            self.main = self._module(path.stem, path)
        except KibitzError:
            raise
        except (Exception, SystemExit) as error:
            raise self.failure("importing it", error) from error
        self.namespaces = [vars(module) for module in (*tunable, self.main)]
        self.digest = self._hash.hexdigest()  # of the code, without comments or layout
        known = [name for each in self.namespaces for name in tuning.constants(each)]
        for setting in self._settings:
            if setting.name not in known:
                hint = suggest_or_list(setting.name, dict.fromkeys(known))
                raise KibitzError(f'{path.name} has no constant "{setting.written}"{hint}')

    def span(self, file: str, line: int, column: int | None = None) -> Span | None:
        if file not in self.lines:
            return None
        text = "".join(self.lines[file][line - 1 : line])
        return Span(file, line, column or 1 + len(text) - len(text.lstrip()), text)

    def failure(self, doing: str, error: BaseException, span: Span | None = None) -> RulesError:
        """An error for an exception, at the innermost line that is the game's own."""
        for frame in traceback.extract_tb(error.__traceback__):
            span = self.span(frame.filename, frame.lineno or 1) or span
        said = f": {error}" if str(error) else ""
        return RulesError(f"{doing} raised {type(error).__name__}{said}", span)

    def forget(self) -> None:
        for module in self._loaded.values():
            sys.modules.pop(module.__name__, None)

    def _file_of(self, name: str) -> Path | None:
        """The file of a module or package beside the game. An `__init__.py` may be missing."""
        if not all(part.isidentifier() for part in name.split(".")):
            return None
        stem = self._folder.joinpath(*name.split("."))
        if stem.with_suffix(".py").is_file():
            return stem.with_suffix(".py")
        return stem / "__init__.py" if any(stem.glob("*.py")) else None

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        importer = (globals or {}).get("__name__")
        within = self._packages.get(importer or "", [])
        parts = [
            *(within[: len(within) + 1 - level] if level else ()),
            *filter(None, name.split(".")),
        ]
        # A game called chess.py that imports chess means the library.
        if parts and (
            not self._file_of(parts[0]) or (importer == self._name_of(parts[0]) and not within)
        ):
            return __import__(name, globals, locals, fromlist or (), level)
        module = folder = ModuleType("the game's folder")
        for depth in range(len(parts)):
            module = self._inner(module, parts[: depth + 1])
        for wanted in fromlist or ():
            if not hasattr(module, wanted) and self._file_of(".".join([*parts, wanted])):
                self._inner(module, [*parts, wanted])
        return module if fromlist else vars(folder)[parts[0]]

    def _inner(self, parent: ModuleType, parts: Sequence[str]) -> ModuleType:
        name = ".".join(parts)
        if not self._file_of(name):
            raise ModuleNotFoundError(f"No module named {name!r}")
        setattr(parent, parts[-1], self._module(name))
        return self._loaded[name]

    def _name_of(self, stem: str) -> str:
        return self._prefix + stem.replace(".", "_")

    def _module(self, stem: str, path: Path | None = None) -> ModuleType:
        if stem in self._loaded:
            return self._loaded[stem]
        path = path or self._file_of(stem)
        assert path is not None
        is_package = path.name == "__init__.py" and path != self.path
        inside = stem.split(".") if is_package else stem.split(".")[:-1]
        self._packages[self._name_of(stem)] = [] if path == self.path else inside
        tree = ast.parse("") if is_package and not path.exists() else self._parsed(path)
        self._hash.update(ascii(_shape(tree)).encode())
        is_tunable = stem in ("config", self.path.stem)
        if is_tunable:
            tree.body = [each for statement in tree.body for each in self._tuned(statement)]
        module = self._loaded[stem] = ModuleType(self._name_of(stem))
        vars(module).update(__file__=str(path.resolve()), __builtins__=self._builtins)
        sys.modules[module.__name__] = module  # where pickle and dataclasses look for its classes
        exec(compile(tree, str(path), "exec", dont_inherit=True), vars(module))
        for setting in self._settings:
            if is_tunable and setting.name in tuning.constants(vars(module)):
                setting.apply(vars(module))
        return module

    def _parsed(self, path: Path) -> ast.Module:
        try:
            source = path.read_bytes()
        except OSError as error:
            raise KibitzError(f"cannot read {path}: {error.strerror}") from None
        self.lines[str(path)] = [line.decode(errors="replace") for line in source.splitlines()]
        try:
            return ast.parse(source, str(path))
        except SyntaxError as error:
            span = self.span(str(path), max(error.lineno or 1, 1), max(error.offset or 1, 1))
            raise RulesError(f"this is not valid Python: {error.msg}", span) from None

    def _tuned(self, statement: ast.stmt) -> list[ast.stmt]:
        """A statement, then the change to any constant that it sets, so derived values follow."""
        stored = {
            node.id
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
        names = [setting.name for setting in self._settings if setting.name in stored]
        return [statement, *ast.parse(f"__tune__(globals(), {names})" * bool(names)).body]

    def _tune(self, namespace: tuning.Namespace, names: Sequence[str]) -> None:
        for setting in self._settings:
            if setting.name in names and setting.name in tuning.constants(namespace):
                with contextlib.suppress(KibitzError):  # a table may not be filled in yet
                    setting.apply(namespace)


def _shape(node: object) -> object:
    """Like `ast.dump`, but the same in every Python, since fingerprints are stored.

    New versions add fields, which old code leaves empty, and some pad f-strings with empty text.
    """
    if isinstance(node, list):
        return [_shape(each) for each in node]
    if not isinstance(node, ast.AST):
        return node
    fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
    if isinstance(node, ast.JoinedStr):
        fields["values"] = [each for each in node.values if getattr(each, "value", None) != ""]
    return type(node).__name__, [(name, _shape(fields[name])) for name in sorted(fields)]
