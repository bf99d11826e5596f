"""How a part makes itself known. Nothing else has to be edited to add one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from kibitz.ir import Bits
from kibitz.language.loader import Vocabulary
from kibitz.language.model import Step
from kibitz.language.steps import Syntax
from kibitz.language.syntax import Call, Name
from kibitz.lowering.values import Value

if TYPE_CHECKING:
    from kibitz.lowering.context import Context
    from kibitz.lowering.questions import Choice

Lower = TypeVar("Lower", bound=Callable[..., Any])


@dataclass(frozen=True)
class StepPart:
    syntax: Syntax
    lower: Callable[[Context, Step], None]


@dataclass(frozen=True)
class FunctionPart:
    usage: str
    least: int
    most: int
    lower: Callable[[Context, Call], Value]


STEPS: dict[str, StepPart] = {}
FUNCTIONS: dict[str, FunctionPart] = {}
NAMES: dict[str, Callable[[Context, Name], Value]] = {}
CELL_TESTS: dict[str, Callable[[Context, Call], Bits]] = {}
CHOICES: dict[str, Callable[[Context, Step], Choice]] = {}  # steps that can open an action


def _entering(
    table: dict[str, Any], name: str, wrap: Callable[[Any], Any]
) -> Callable[[Lower], Lower]:
    def register(lower: Lower) -> Lower:
        assert name not in table, name
        table[name] = wrap(lower)
        return lower

    return register


def step(name: str, syntax: Syntax) -> Callable[[Lower], Lower]:
    return _entering(STEPS, name, lambda lower: StepPart(syntax, lower))


def function(usage: str) -> Callable[[Lower], Lower]:
    """`usage` is like "clamp(a, b, c?)": "?" may be left out, and "..." is any number more."""
    name, _, inside = usage.rstrip(")").partition("(")
    given = [word.strip() for word in inside.split(",") if word]
    least = sum(not word.endswith(("?", "...")) for word in given)
    most = 99 if "..." in given else len(given)
    return _entering(FUNCTIONS, name, lambda lower: FunctionPart(usage, least, most, lower))


def builtin(name: str) -> Callable[[Lower], Lower]:
    return _entering(NAMES, name, lambda lower: lower)


def choice(name: str, syntax: Syntax) -> Callable[[Lower], Lower]:
    """A step that asks a question, given as the way to build its `Choice`."""
    step(name, syntax)(lambda cx, asking: cx.questions.choose(asking))
    return _entering(CHOICES, name, lambda build: build)


def vocabulary() -> Vocabulary:
    return Vocabulary({name: part.syntax for name, part in STEPS.items()}, FUNCTIONS, NAMES)
