"""A short digest of each card, so that a stored file can say which cards have been edited since."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping

from kibitz.runtime.game import Game

_MOST_NAMED = 6


def cards_of(game: Game) -> dict[str, str]:
    """A short digest of each kind. A Python game has none: its cards are among its numbers."""
    found = {}
    for kind in game.rules.catalog.kinds if game.has_rules else ():
        cells = {**kind.properties, **{key: text for key, (text, _) in kind.effects.items()}}
        printed = [kind.copies, sorted(kind.tags), sorted((k, t.value) for k, t in cells.items())]
        found[kind.name] = hashlib.sha256(ascii(printed).encode()).hexdigest()[:6]
    return found


def card_changes(old: Mapping[str, object], game: Game, said: str = "") -> list[str]:
    """Say which cards were changed, added or removed, but for cells that `said` names."""
    new, said = cards_of(game), said.lower()
    cards = {
        "changed": [
            n for n in new if old.get(n, new[n]) != new[n] and f"[{n.lower()}]" not in said
        ],
        "added": [name for name in new if old and name not in old],
        "removed": [name for name in old if name not in new],
    }
    return [f"{how}: {_some(names)}" for how, names in cards.items() if names]


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
