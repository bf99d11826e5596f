"""The words for each step and function. Parts fill these tables in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kibitz.language.model import Step
from kibitz.language.syntax import Call

if TYPE_CHECKING:
    from kibitz.wording.expressions import Phrasing
    from kibitz.wording.steps import Wording


@dataclass(frozen=True)
class Phrase:
    """A step's words, in which `{key}` stands for that key's."""

    start: str
    optional: Mapping[str, str] = field(default_factory=dict)  # added for each key that is given
    whose: str = ""  # where the step passes the turn: "their" or "your", for a bare `hand` in it


StepWords = Phrase | Callable[["Wording", Step], str]
CallWords = str | Callable[["Phrasing", Call], str]  # `{}` stands for the values; "" for no words


def by_values(*forms: str) -> CallWords:
    """A call's words: the first of these forms that uses its last value. `{0}` is its first."""

    def words(phrasing: Phrasing, call: Call) -> str:
        values = list(map(phrasing.value, call.arguments))
        fitting = (form for form in forms if f"{{{len(values) - 1}}}" in form)
        return next(fitting, "").format(*values)

    return words


STEPS: dict[str, StepWords] = {}
CALLS: dict[str, CallWords] = {}
