"""The names by which the rules know a card table's columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection


def heading(text: str) -> str:
    """A heading as a property's name: `On build` is `on_build`."""
    return re.sub(r"\s+|(?<=\w)-(?=\w)", "_", text.lower())


def identifier(text: str) -> str:
    """A heading without its punctuation: `Cost (gold)` is `cost_gold`, and `Card #` `card_no`."""
    plain = re.sub("['\u2019]", "", unicodedata.normalize("NFKC", text).lower())
    return "_".join(re.findall(r"[^\W_]+", plain.replace("#", " no ")))


def in_expression(name: str, known: Collection[str] = ()) -> str:
    """How to write a property after a dot: `cost_(gold)` as `cost_gold`, and `3+` in quotes."""
    if name.isidentifier():
        return name
    plain = identifier(name)
    is_shared = any(identifier(other) == plain for other in known if other != name)
    if plain.isidentifier() and not is_shared:
        return plain
    return f'"{name}"' if "'" in name else f"'{name}'"


def as_headed(written: str, known: Collection[str]) -> str:
    """The known property that `written` stands for, as `When Played?` does for `when_played`."""
    for name in (written, heading(written)):
        if name in known:
            return name
    plain = identifier(written)
    alike = [name for name in known if plain and identifier(name) == plain]
    return alike[0] if len(alike) == 1 else written
