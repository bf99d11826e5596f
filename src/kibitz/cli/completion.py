"""What the shell offers for a half-typed word. It runs at every Tab, so it loads no game."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable

_SEATS = ("random", "human", "mcts:1000", "agent:shelf", "policy:", "cmd:", "gtp:", "uci:", "llm:")
_BOTS = ("bot:rookie", "bot:scholar", "bot:natural", "bot:master")


def games(incomplete: str) -> list[str]:
    from kibitz.runtime import shelf

    paths = sorted(glob.glob(glob.escape(incomplete) + "*"))
    files = [path for path in paths if path.lower().endswith((".grim", ".py"))]
    named = [name for name in shelf.games() if name.startswith(incomplete)]
    # With nothing else to offer, the shell lists the folders itself, and goes on into one.
    folders = [path + os.sep for path in paths if os.path.isdir(path) and (named or files)]
    return [*named, *files, *folders]


def among(*words: str) -> Callable[[], list[str]]:
    return lambda: list(words)


seats = among(*_SEATS, *_BOTS)
