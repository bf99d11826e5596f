"""A user's own network or encoder, which an agent carries as Python source.

Agents get passed around, so source is only ever run from a copy in the user's data folder. Training
with a file puts it there, and so does seating an agent with `trust=yes`.
"""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import os
import sys
import tokenize
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import platformdirs

from kibitz.errors import KibitzError
from kibitz.writing import write_atomically


def data_folder() -> Path:
    return Path(os.environ.get("KIBITZ_CACHE") or platformdirs.user_data_dir("kibitz"))


def _path_of(source: str) -> Path:
    digest = hashlib.sha256(source.encode(errors="replace")).hexdigest()
    return data_folder() / "trusted" / f"own_{digest}.py"


def is_trusted(source: str) -> bool:
    return _path_of(source).is_file()


def trust(source: str) -> None:
    try:
        write_atomically(_path_of(source), source.encode(errors="replace"))
    except OSError as error:
        raise KibitzError(f"cannot write to {_path_of(source).parent}: {error.strerror}") from None


def is_named_by(option: str) -> bool:
    return ".py:" in option or option.endswith(".py")


def adopt(option: str) -> tuple[str, str]:
    """From FILE.py:NAME, the name and the file's source."""
    file, _, name = option.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise KibitzError(f'"{option}" should name something in the file, as in FILE.py:NAME')
    try:
        with tokenize.open(Path(file).expanduser()) as opened:
            source = opened.read()
    except (OSError, SyntaxError, UnicodeError) as error:
        raise KibitzError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    trust(source)
    find(source, name, file)
    return name, source


def find(source: str, name: str, origin: str = "the agent's code") -> Callable[..., Any]:
    path = _path_of(source)
    if path.stem not in sys.modules:
        spec = importlib.util.spec_from_file_location(path.stem, path)
        assert spec is not None and spec.loader is not None
        sys.modules[path.stem] = module = importlib.util.module_from_spec(spec)
        try:
            with blamed(origin):
                spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[path.stem]
            raise
    found: Callable[..., Any] | None = getattr(sys.modules[path.stem], name, None)
    if not callable(found):
        raise KibitzError(f'{origin} has no function or class "{name}"')
    return found


@contextlib.contextmanager
def blamed(what: str) -> Iterator[None]:
    try:
        yield
    except KibitzError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename).parent.name == "trusted"]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
        why = error.msg if isinstance(error, SyntaxError) else error
        where = f" at line {line}" if line else ""
        raise KibitzError(f"{what} failed{where}: {type(error).__name__}: {why}") from error
