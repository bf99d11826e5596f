"""Which Kibitz this is. Two that differ in one line may give different figures."""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]


@functools.cache
def exact_version() -> str:
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*")):
        if path.suffix in (".py", ".lark") or path.name == "origin.json":  # a shipped agent's
            digest.update(path.read_bytes())
    try:
        version = importlib.metadata.version("kibitz")
    except importlib.metadata.PackageNotFoundError:
        version = "not installed"
    return f"{version} (sources {digest.hexdigest()[:12]})"
