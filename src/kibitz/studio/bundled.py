"""Files of the repository that the package also needs. `setup.py` copies them into a wheel."""

from __future__ import annotations

import re
from pathlib import Path

_HERE = Path(__file__).parent
_REFERENCE = ("file", "steps", "expressions", "goods", "abilities", "secrets", "tables", "engine")


def read(name: str) -> str:
    root = _HERE / "bundle" if (_HERE / "bundle").is_dir() else _HERE.parents[2]
    return (root / name).read_text("utf-8")


def language_reference() -> str:
    """The language reference as one page, with its links as plain text."""
    pages = "\n".join(read(f"docs/language/{name}.md") for name in _REFERENCE)
    return re.sub(r"\[([^\[\]]+)\]\([\w./-]*(?:\.md|#)[\w#-]*\)", r"\1", pages)
