"""How a part makes itself known: its syntax, meaning, words and lowering, all in one place.

A part that is `later` than the first release gives way to a file's own names, so that adding it
breaks no file.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from kibitz.ir import Bits, Num
from kibitz.language.model import Step
from kibitz.language.sections import Vocabulary
from kibitz.language.steps import Syntax
from kibitz.language.syntax import Call, Name
from kibitz.lowering import properties
from kibitz.lowering.values import Value
from kibitz.semantics import meanings
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, FunctionMeaning, StepMeaning
from kibitz.semantics.types import Type, Want
from kibitz.state.boards import BoardState
from kibitz.wording import phrases

if TYPE_CHECKING:
    from kibitz.lowering.context import Context
    from kibitz.lowering.questions import Choice

Lower = TypeVar("Lower", bound=Callable[..., Any])

SYNTAX: dict[str, Syntax] = {}
STEPS: dict[str, Callable[[Context, Step], None]] = {}
FUNCTIONS: dict[str, Callable[[Context, Call], Value]] = {}
NAMES: dict[str, Callable[[Context, Name], Value]] = {}
CELL_TESTS: dict[str, Callable[[Context, Call, BoardState], Bits]] = {}
# Functions of a cell and of other things: for the same others, all the cells where they are true.
SET_TESTS: dict[str, Callable[[Context, Call, BoardState], Bits]] = {}
# Functions that give a cell further along a track: how far up that is.
TRACK_STEPS: dict[str, Callable[[Context, Call, BoardState], Num]] = {}
CHOICES: dict[str, Callable[[Context, Step], Choice]] = {}  # steps that can open an action


def _entering(table: dict[str, Any], *names: str) -> Callable[[Lower], Lower]:
    def register(lower: Lower) -> Lower:
        assert table.keys().isdisjoint(names), names
        table.update(dict.fromkeys(names, lower))
        return lower

    return register


def step(
    name: str,
    syntax: Syntax,
    meaning: StepMeaning,
    words: phrases.StepWords,
    *,
    later: bool = False,
) -> Callable[[Lower], Lower]:
    meanings.LATER.update([name] * later)
    SYNTAX[name], meanings.STEPS[name], phrases.STEPS[name] = syntax, meaning, words
    return _entering(STEPS, name)


def choice(
    name: str, syntax: Syntax, meaning: StepMeaning, words: phrases.StepWords
) -> Callable[[Lower], Lower]:
    """Register a step that asks a question, given as the way to build its `Choice`."""
    step(name, syntax, meaning, words)(lambda cx, asking: cx.questions.choose(asking))
    return _entering(CHOICES, name)


def function(
    usage: str,
    gives: Type | Callable[[Checker, Call], Type],
    *takes: Want,
    does: Does = Does.NOTHING,
    words: phrases.CallWords = "",
    later: bool = False,
) -> Callable[[Lower], Lower]:
    """Register a function. Without `words`, a call is told as its name and then its values."""
    name = usage.partition("(")[0]
    meanings.FUNCTIONS[name] = FunctionMeaning(usage, gives, takes, does)
    phrases.CALLS[name] = words
    meanings.LATER.update([name] * later)
    return _entering(FUNCTIONS, name)


def builtin(gives: Type, *names: str, later: bool = False) -> Callable[[Lower], Lower]:
    meanings.LATER.update(names * later)
    meanings.NAMES.update(dict.fromkeys(names, gives))
    return _entering(NAMES, *names)


def attribute(
    owner: type[Value], gives: Type, *names: str, later: bool = False
) -> Callable[[Lower], Lower]:
    meanings.LATER_ATTRIBUTES.update((owner.sort, name) for name in names * later)
    meanings.ATTRIBUTES[owner.sort].update(dict.fromkeys(names, gives))
    return _entering(properties.ATTRIBUTES[owner], *names)


def vocabulary() -> Vocabulary:
    return Vocabulary(SYNTAX, FUNCTIONS, NAMES, meanings.LATER)
