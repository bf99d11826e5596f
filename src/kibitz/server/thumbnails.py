"""The lobby's pictures of the shelf's games. Drawing one loads the game, so it is cached."""

from __future__ import annotations

import functools
import hashlib
import json
from pathlib import Path

from kibitz.compiler import cache
from kibitz.errors import KibitzError
from kibitz.runtime import loading
from kibitz.runtime.game import Source
from kibitz.server.refusals import Json
from kibitz.server.scene import cover


@functools.cache
def _code_hash() -> str:
    sources = sorted((Path(__file__).parent / "scene").glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def thumbnail(folder: Path, snapshot: str) -> Json | None:
    if not (drawn := cache.read(key := f"cover {snapshot} {_code_hash()}")):
        try:
            game = loading.build(Source(folder / snapshot, None, {}))
            cache.write(key, drawn := json.dumps(cover(game)).encode())
        except KibitzError:
            return None
    found: Json = json.loads(drawn)
    return found
