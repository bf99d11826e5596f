"""A record's named values: their hash, their changes, and how two sets of them differ."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from kibitz.language.seats import SEAT_LABELS
from kibitz.runtime.plain_data import OTHER
from kibitz.runtime.value_readers import Values, canonical

_MAX_LISTED = 8


class HashedValues:
    """The latest of each value, and a hash over them all."""

    def __init__(self, names: Collection[str]) -> None:
        self.values: Values = {}
        self._entries = dict.fromkeys(sorted(names), "")
        self._keys = {name: f"{canonical(name)}:" for name in names}

    def update(self, read: Mapping[str, Any]) -> Values:
        """Takes new values, and gives what changed: of a board, only cells, None if emptied."""
        changed = Values()
        for name, value in read.items():
            old = self.values.get(name, ...)
            if value == old or name not in self._keys:
                continue
            self.values[name] = changed[name] = value
            self._entries[name] = self._keys[name] + canonical(value)
            if isinstance(value, dict) and isinstance(old, dict):
                cells = sorted(cell for cell in old | value if old.get(cell) != value.get(cell))
                changed[name] = {cell: value.get(cell) for cell in cells}
        return changed

    @property
    def hash(self) -> str:
        """SHA-256 of the canonical JSON of all the values."""
        text = f"{{{','.join(self._entries.values())}}}"
        return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def patched(values: Mapping[str, Any], changed: Mapping[str, Any]) -> Values:
    found = dict(values)
    for name, value in changed.items():
        if isinstance(value, dict) and isinstance(found.get(name), dict):
            value = {cell: v for cell, v in (found[name] | value).items() if v is not None}
        found[name] = value
    return found


def differences(recorded: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name, then in recorded.items():
        if name not in now:
            yield f"{_spoken(name)}: {_shown(then)} recorded, but the rules no longer have it"
        elif isinstance(then, dict) and isinstance(now[name], dict):
            for cell in sorted(then | now[name]):
                before, after = then.get(cell, "empty"), now[name].get(cell, "empty")
                if before != after:
                    where = _spoken_path(name, cell) if cell[:1] == "." else f"{name} {cell}"
                    yield f"{where}: {_contrast(before, after)}"
        elif then != now[name]:
            yield f"{_spoken(name)}: {_contrast(then, now[name])}"


def _spoken(name: str) -> str:
    """A value's name in words: `ore[p2]` is "p2's ore"."""
    stem, _, inside = name.removesuffix("]").partition("[")
    indexes = inside.split(", ")
    seat = next((i for i in indexes if len(i) == 2 and i[0] == "p" and i[1].isdigit()), None)
    if seat is None:
        return name
    rest = ", ".join(index for index in indexes if index != seat)
    return f"{seat}'s {stem}" + (f"[{rest}]" if rest else "")


def _spoken_path(name: str, path: str) -> str:
    """A serialised state's path in words: `ore.p2` and `players.p2.ore` are "p2's ore"."""
    keys = [key for key in (name + path).split(".") if key != OTHER]
    seat = next((key for key in keys if key in SEAT_LABELS), None)
    rest = ".".join(key for key in keys if key not in (seat, "players", "seats"))
    return f"{seat}'s {rest}" if seat and rest else ".".join(keys)


def _contrast(then: Any, now: Any) -> str:
    lists = isinstance(then, list) and isinstance(now, list)
    if not lists or max(len(then), len(now)) <= _MAX_LISTED:
        return f"{_shown(then)} recorded, {_shown(now)} now"
    before, after = Counter(map(str, then)), Counter(map(str, now))
    if before == after:
        at = next(n for n, (old, new) in enumerate(zip(then, now, strict=True)) if old != new)
        return f"{then[at]} recorded, {now[at]} now, at place {at + 1} from the top"
    kinds = list((before - after) + (after - before))[:_MAX_LISTED]
    counts = [", ".join(f"{kind} x{each[kind]}" for kind in kinds) for each in (before, after)]
    return f"{counts[0]} recorded, {counts[1]} now"


def _shown(value: Any) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"[{', '.join(map(str, value))}]" if value else "empty"
    return value if isinstance(value, str) else "none" if value is None else canonical(value)
