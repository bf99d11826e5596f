"""Write a tabletop game's rules once; run it at native speed and train a player for it."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from kibitz.errors import IllegalMove, KibitzError, RulesError

if TYPE_CHECKING:
    from kibitz.runtime.game import Game
    from kibitz.runtime.loading import load
    from kibitz.runtime.positions import State, View
    from kibitz.runtime.shelf import games
    from kibitz.seats import seat

__all__ = [
    "Game",
    "IllegalMove",
    "KibitzError",
    "RulesError",
    "State",
    "View",
    "games",
    "load",
    "seat",
]

# Imported at first use, so that `kibitz --help` does not wait for a compiler.
_HOMES = {
    **{"Game": "runtime.game", "State": "runtime.positions", "View": "runtime.positions"},
    **{"games": "runtime.shelf", "load": "runtime.loading", "seat": "seats"},
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kibitz' has no attribute {name!r}")
    return getattr(importlib.import_module(f"kibitz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
