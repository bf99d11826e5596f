"""What the checker knows of each step, function, built-in name and attribute. Parts fill it in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import TYPE_CHECKING

from kibitz.language.model import Step
from kibitz.language.syntax import Call
from kibitz.semantics.types import Sort, Type, Want

if TYPE_CHECKING:
    from kibitz.semantics.checker import Checker


class Does(Flag):
    """What running something may do, besides changing the position."""

    NOTHING = 0
    ASK = auto()
    STOP = auto()  # end the move, so that nothing later can refuse it
    REFUSE = auto()
    USE_CHANCE = auto()
    READ_SECRETS = auto()


@dataclass(frozen=True)
class StepMeaning:
    wants: Mapping[str, Want] = field(default_factory=dict)  # by key
    does: Does = Does.NOTHING
    fills: str = ""  # the key of the containers that it adds to or shuffles
    check: Callable[[Checker, Step], None] | None = None  # in place of checking each key


@dataclass(frozen=True)
class FunctionMeaning:
    usage: str  # like "clamp(a, b, c?)": "?" may be left out, and "..." is any number more
    gives: Type | Callable[[Checker, Call], Type]  # a function checks the arguments itself
    takes: tuple[Want, ...] = ()
    does: Does = Does.NOTHING

    def accepts(self, arguments: int) -> bool:
        inside = self.usage.rstrip(")").partition("(")[2]
        given = [word.strip() for word in inside.split(",") if word]
        least = sum(not word.endswith(("?", "...")) for word in given)
        return least <= arguments <= (99 if "..." in given else len(given))


LATER: set[str] = set()  # the parts added since the first release, which give way to a file's names
STEPS: dict[str, StepMeaning] = {}
FUNCTIONS: dict[str, FunctionMeaning] = {}
NAMES: dict[str, Type] = {}
ATTRIBUTES: dict[Sort, dict[str, Type]] = {
    sort: {} for sort in (Sort.PIECE, Sort.PLAYER, Sort.CELL, Sort.CELLS, Sort.PLACE, Sort.LANE)
}
LATER_ATTRIBUTES: set[tuple[Sort, str]] = set()  # which give way to pieces' properties


READS_SECRETS = Does.READ_SECRETS | Does.STOP  # a move cannot be taken back once it has
