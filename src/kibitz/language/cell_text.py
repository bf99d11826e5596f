"""What people type in a cell to mean yes, no, nothing, or several things."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable

NUMERAL = re.compile(r"[-+]?[0-9]{1,9}(\.[0-9]{1,3})?")

_YES = frozenset(
    "true yes y t 1 ✓ ✔ ☑ ✅ 🗸 √ ● • ○ ◯ 〇 ⭕ * ★ ja j oui si sí sì sim tak ano да はい "  # noqa: SIM905, RUF001
    "wahr vrai verdadero vero waar prawda pravda истина".split()
)
_NO = frozenset(
    "false no n f 0 ☐ □ ⬜ nein nee nej non não nie ne нет いいえ "  # noqa: SIM905
    "falsch faux falso onwaar fałsz nepravda ложь".split()
)
_NOTHING = frozenset(["none", "n/a", "n.a", "na", "nil", "null", "--", "---", "なし"])
_BOX_MARKS = frozenset(["x", "☒"])  # yes in a column of boxes, but no beside ticks
_CROSSES = frozenset("×✗✘✕✖❌❎")
_TICKS = frozenset("✓✔☑✅🗸√○◯〇⭕")  # noqa: RUF001
_SEPARATOR = re.compile(r"\s*[,;/|+&\n、，；・·•]\s*|\s+[-\u2013\u2014]\s+")  # noqa: RUF001


def fold(text: str) -> str:
    """A key that is equal for words that differ only in case, width, spacing or a trailing stop."""
    plain = " ".join(unicodedata.normalize("NFKC", text).replace("\ufe0f", "").casefold().split())
    return plain.rstrip(".。 ") or plain


def is_nothing(text: str) -> bool:
    return fold(text) in _NOTHING


def truths(column: Iterable[str]) -> dict[str, bool | None]:
    """What each of a column's values says, with None for one that says neither yes nor no."""
    folded = {text: fold(text) for text in column}
    marks = set(folded.values())
    has_yes, has_no = bool(marks & _YES), bool(marks & _NO)

    def truth(mark: str) -> bool | None:
        if mark in _BOX_MARKS:
            return False if marks & _TICKS else None if has_yes else True
        if mark in _CROSSES:
            return False if has_yes else True if has_no else None
        return True if mark in _YES else False if mark in _NO or mark in _NOTHING else None

    return {text: truth(mark) for text, mark in folded.items()}


def split(text: str) -> tuple[str, ...]:
    """Split a cell such as `Action, Attack` into its values."""
    if is_nothing(text):
        return (text,)
    return tuple(filter(None, _SEPARATOR.split(text))) or (text,)


def lists_in(column: Collection[str], named: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The cells of a column that hold several values, with those values.

    `Paris, France` is one value, unless a part of some such cell also stands alone in the column,
    or is among the folded words that the rules have `named`.
    """
    several = {text: parts for text in column if len(parts := split(text)) > 1}
    alone = {fold(text) for text in column if text not in several}
    parts_seen = {fold(part) for parts in several.values() for part in parts}
    is_listing = any(part in alone or part in named for part in parts_seen)
    return several if is_listing else {}
