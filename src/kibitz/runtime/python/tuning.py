"""A module's upper-case constants: listing them, and changing them for `--set`."""

from __future__ import annotations

import copy
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.errors import KibitzError, suggest_or_list
from kibitz.runtime.plain_data import brief, canonical, parsed, plain

Namespace = dict[str, Any]

_TUNABLE = (int, float, str, list, tuple, dict, set, frozenset, range, type(None))
_LONGEST_SHOWN = 120
_STEP = re.compile(r"\[([^\]]+)\]|\.(\w+)")


def constants(namespace: Namespace) -> Namespace:
    named = ((name, value) for name, value in namespace.items() if name.isupper())
    return {name: value for name, value in named if name[0] != "_" and isinstance(value, _TUNABLE)}


def numbers(namespaces: Iterable[Namespace]) -> dict[str, str]:
    """The constants as text, with a table given cell by cell."""
    found = {name: value for each in namespaces for name, value in constants(each).items()}
    return dict(pair for name, value in found.items() for pair in _cells(name, value))


def _cells(name: str, value: Any) -> Iterator[tuple[str, str]]:
    try:
        value = plain(value)
    except (TypeError, RecursionError):  # it holds code, which the fingerprint covers
        return
    if isinstance(value, dict):
        for key, each in sorted(value.items()):
            yield from _cells(f"{name}.{key}" if name.endswith("]") else f"{name}[{key}]", each)
    elif len(text := canonical(value)) <= _LONGEST_SHOWN:
        yield name, text
    else:
        yield name, f"{text[:40]}... ({hashlib.sha256(ascii(text).encode()).hexdigest()[:8]})"


@dataclass(frozen=True)
class Setting:
    """A change to a constant, `ROUNDS=7`, or to one cell, `BUILDINGS[Keep].points=13`."""

    written: str
    name: str
    path: tuple[str, ...]
    text: str

    def apply(self, namespace: Namespace) -> None:
        namespace[self.name] = self._changed(namespace[self.name], self.path)

    def _changed(self, old: Any, path: tuple[str, ...]) -> Any:
        if not path:
            return self._like(old)
        keys: dict[str, Any] = {}
        if isinstance(old, dict | list | tuple):
            keys = {str(key): key for key in (old if isinstance(old, dict) else range(len(old)))}
        if path[0] not in keys:
            hint = suggest_or_list(path[0], keys)
            raise KibitzError(f'cannot set {self.written}: there is no entry "{path[0]}"{hint}')
        new = list(old) if isinstance(old, tuple) else copy.copy(old)
        new[keys[path[0]]] = self._changed(old[keys[path[0]]], path[1:])
        return getattr(old, "_make", tuple)(new) if isinstance(old, tuple) else new

    def _like(self, old: Any) -> Any:
        new = parsed(self.text)
        if isinstance(old, str):
            return new if isinstance(new, str) else self.text
        if old is None or type(new) is type(old):
            return new
        if isinstance(old, bool) and new in (0, 1):
            return bool(new)
        if isinstance(old, float) and type(new) is int:
            return float(new)
        if isinstance(new, list | tuple | set):
            if type(old) in (list, tuple, range):
                return list(new) if isinstance(old, list) else tuple(new)
            if isinstance(old, set | frozenset) and all(each.__hash__ for each in new):
                return type(old)(new)
        raise KibitzError(
            f'cannot set {self.written} to "{self.text}": '
            f"it needs a value of type {type(old).__name__}, like {brief(old)}"
        )


def settings(overrides: Mapping[str, str]) -> list[Setting]:
    found: dict[object, Setting] = {}
    # In one order, since a record sorts them.
    for written, text in sorted(overrides.items(), key=lambda pair: pair[0].upper()):
        parts = re.fullmatch(rf"(\w+)((?:{_STEP.pattern})*)", written)
        if not parts:
            raise KibitzError(f'"{written}" should name a constant, as ROUNDS or COST[Mill].ore do')
        path = tuple((key or word).strip("\"' ") for key, word in _STEP.findall(parts[2]))
        found[parts[1].upper(), path] = Setting(written, parts[1].upper(), path, text)
    return list(found.values())
