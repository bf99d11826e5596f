"""Running a user's own Python file, and saying where in it a failure lies."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

import platformdirs

from kibitz.errors import KibitzError
from kibitz.writing import write_atomically


def imported(path: Path, name: str, what: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None or not path.is_file():
        raise KibitzError(f"there is no Python file {path}")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        with blamed(what, lambda file: file.name == path.name):
            spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


@contextlib.contextmanager
def blamed(what: str, is_theirs: Callable[[Path], bool]) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if is_theirs(Path(frame.filename))]
        if isinstance(error, KibitzError) and not lines:
            raise
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
        why = error.msg if isinstance(error, SyntaxError) else error
        where = f" at line {line}" if line else ""
        raise KibitzError(f"{what} failed{where}: {type(error).__name__}: {why}") from error


def data_folder() -> Path:
    return Path(os.environ.get("KIBITZ_CACHE") or platformdirs.user_data_dir("kibitz"))


def trusted_copy(source: str) -> Path:
    digest = hashlib.sha256(source.encode(errors="replace")).hexdigest()
    return data_folder() / "trusted" / f"own_{digest}.py"


def is_trusted(source: str) -> bool:
    return trusted_copy(source).is_file()


def trust(source: str) -> None:
    try:
        write_atomically(trusted_copy(source), source.encode(errors="replace"))
    except OSError as error:
        raise KibitzError(
            f"cannot write to {trusted_copy(source).parent}: {error.strerror}"
        ) from None
