"""A user's own network or encoder, which an agent carries as Python source.

Agents get passed around, so source is only ever run from a copy in the user's data folder. Training
with a file puts it there, and so does seating an agent with `trust=yes`.
"""

from __future__ import annotations

import sys
import tokenize
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from kibitz import user_code
from kibitz.errors import KibitzError


def is_named_by(option: str) -> bool:
    return ".py:" in option or option.endswith(".py")


def adopt(option: str) -> tuple[str, str]:
    """Read and trust the file in FILE.py:NAME. Gives the name and the source."""
    file, _, name = option.rpartition(":")
    if not file.endswith(".py") or not name.isidentifier():
        raise KibitzError(f'"{option}" should name something in the file, as in FILE.py:NAME')
    try:
        with tokenize.open(Path(file).expanduser()) as opened:
            source = opened.read()
    except (OSError, SyntaxError, UnicodeError) as error:
        raise KibitzError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from None
    user_code.trust(source)
    find(source, name, file)
    return name, source


def find(source: str, name: str, origin: str = "the agent's code") -> Callable[..., Any]:
    path = user_code.trusted_copy(source)
    module = sys.modules.get(path.stem) or user_code.imported(path, path.stem, origin)
    found: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(found):
        raise KibitzError(f'{origin} has no function or class "{name}"')
    return found


def blamed(what: str) -> AbstractContextManager[None]:
    return user_code.blamed(what, lambda file: file.parent.name == "trusted")
