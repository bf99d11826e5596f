"""A module's own values: copying them, and writing them as text in only one way."""

from __future__ import annotations

import ast
import copy
import dataclasses
import enum
import json
import math
import pickle
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

OTHER = "(other)"  # the name for entries that the opening state did not have

_strict = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
).encode


def copied(value: Any) -> Any:
    try:
        return pickle.loads(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    except (pickle.PicklingError, AttributeError):  # several times slower, but it takes a lambda
        return copy.deepcopy(value)


def plain(value: Any) -> Any:
    """A value as JSON would hold it. TypeError names whatever has no such form."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {_key(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | range | deque):
        return [plain(each) for each in value]
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value), key=_strict)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {
            field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)
        }
    if hasattr(value, "tolist") and not isinstance(value, type):
        return plain(value.tolist())
    raise TypeError(f"JSON cannot hold a value of type {type(value).__name__}")


def _key(key: Any) -> str:
    found = plain(key)
    return found if isinstance(found, str) else _strict(found)


def canonical(value: Any) -> str:
    try:
        return _strict(value)
    except (TypeError, ValueError):
        return _strict(plain(value))


def move_text(action: Any) -> str:
    """An action's text: a string itself if it can be typed on a line, or else compact JSON."""
    if isinstance(action, str) and action and action.isprintable() and action == action.strip():
        return str.__str__(action)
    return _strict(action)


def parsed(text: str) -> Any:
    """The JSON or Python literal that the text spells, or else the text."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return text


def entries(serialised: str) -> dict[str, Any]:
    """The top level of a serialised state, or all of it under one name."""
    try:
        value = plain(parsed(serialised))
    except TypeError:
        value = serialised
    return value if isinstance(value, dict) else {"state": value}


def flattened(value: Any) -> Any:
    """Make anything nested one dict by path, such as `.p2.ore`, to be compared by entry."""
    return dict(_leaves("", value)) if _is_nested(value) else value


def _is_nested(value: Any) -> bool:
    if isinstance(value, list):
        return any(isinstance(each, dict | list) for each in value)
    return isinstance(value, dict)


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if _is_nested(value):
        for key, each in sorted(value.items()) if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{path}.{_strict(key) if '.' in str(key) else key}", each)
    elif value is not None:
        yield path, value


def brief(value: Any, length: int = 60) -> str:
    text = repr(value)
    return text if len(text) <= length else f"{text[:length]}..."
