"""`--setting NAME=VALUE`: changes to any field of a learner's settings dataclass.

A learner passes its defaults through `tuned`, and keeps the result as its `settings`. A field's
type says which values it takes. A number whose type gives no range may not be negative.
"""

from __future__ import annotations

import dataclasses
import math
import typing
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from kibitz.errors import KibitzError, suggest_or_list

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Settings = TypeVar("Settings", bound="DataclassInstance")

Count = Annotated[int, Field(ge=1, le=2**20)]
Capacity = Annotated[int, Field(ge=1)]  # an upper limit, which costs nothing until it is reached
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(ge=0, le=1)]
BelowOne = Annotated[float, Field(ge=0, lt=1)]


def read_changes(words: Iterable[str]) -> dict[str, str]:
    """Split each NAME=VALUE. The values stay text until a learner's types are known."""
    changes: dict[str, str] = {}
    for word in words:
        name, _, value = (part.strip() for part in word.partition("="))
        if not (name and value):
            raise KibitzError(f'--setting takes NAME=VALUE, not "{word}"')
        if changes.setdefault(name, value) != value:
            raise KibitzError(f"--setting gives {name} two values: {changes[name]} and {value}")
    return changes


def tuned(defaults: Settings, changes: Mapping[str, str]) -> Settings:
    """A copy of a settings dataclass, with the user's changes checked and made."""
    names = [field.name for field in dataclasses.fields(defaults)]
    types = typing.get_type_hints(type(defaults), include_extras=True)
    values = {}
    for name, text in changes.items():
        if name not in names:
            hint = suggest_or_list(name, names)
            raise KibitzError(f'this learner has no setting "{name}"{hint}')
        try:
            values[name] = _read(text, types[name], getattr(defaults, name))
        except ValueError as error:
            usual = spelled(getattr(defaults, name))
            raise KibitzError(
                f"--setting {name}={text}: {error}; by default it is {usual}"
            ) from None
    return dataclasses.replace(defaults, **values)


def values_in_force(settings: Any, changes: Mapping[str, str]) -> dict[str, Any]:
    """Give a learner's settings as JSON, having checked that it heeded these changes."""
    if settings is None:
        if changes:
            raise KibitzError("this learner has no settings, so it takes no --setting")
        return {}
    wanted = tuned(settings, changes)
    for name, text in changes.items():
        if (used := getattr(settings, name)) != getattr(wanted, name):
            raise KibitzError(
                f"--setting {name}={text} would have no effect: "
                f"with this game and these options, the learner uses {spelled(used)}"
            )
    return dict(TypeAdapter(Any).dump_python(dataclasses.asdict(settings), mode="json"))


def _read(text: str, kind: Any, default: object) -> object:
    parts: list[object] = [_spelled_out(part.strip()) for part in text.split(",")]
    if isinstance(default, tuple):
        if ... not in typing.get_args(kind) and len(parts) != len(default):
            raise ValueError(f"it should be {len(default)} values, with commas between them")
        given: object = parts
    else:
        given = parts[0] if len(parts) == 1 else text
    adapter = TypeAdapter(kind)
    try:
        value = adapter.validate_python(given)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].partition(", unable")[0].partition(", got")[0]
        raise ValueError(reason.replace("Input", "it").replace("a valid", "of the type")) from None
    has_floor = "inimum" in str(adapter.json_schema())  # a minimum, or an exclusiveMinimum
    for number in value if isinstance(value, tuple) else [value]:
        if isinstance(number, int | float):
            if not abs(number) < 2**63:
                raise ValueError("it should be a finite number, below 2**63")
            if number < 0 and not has_floor:
                raise ValueError("it should not be negative")
    return value


def _spelled_out(text: str) -> str | None:
    """Let "none" stand for None, and 1e6 for a whole number."""
    try:
        number = float(text)
    except ValueError:
        return None if text.lower() == "none" else text
    is_whole = "e" in text.lower() and math.isfinite(number) and number.is_integer()
    return str(int(number)) if is_whole else text


def spelled(value: object) -> str:
    """A setting's value, as `--setting` takes it."""
    if isinstance(value, tuple | list):
        return ",".join(map(spelled, value))
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)
