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

STEPS: dict[str, StepWords] = {}
CALLS: dict[str, CallWords] = {}
