"""The learners. Every module here is one, and its name, with hyphens, is what `--learner` takes."""

from __future__ import annotations

import importlib
import pkgutil
from typing import TYPE_CHECKING, Protocol, cast

from kibitz.errors import KibitzError, suggest_or_list

if TYPE_CHECKING:
    from kibitz.learn.bodies import Body
    from kibitz.learn.hardware import Hardware, LearnerPool
    from kibitz.learn.learner import Learner, Method
    from kibitz.runtime.game import Game


class LearnerModule(Protocol):
    TAKES: tuple[str, ...]  # those of `methods.SPECIAL_FLAGS` that it heeds; the others are refused

    def default_body(self, game: Game, hardware: Hardware, seconds: float) -> Body: ...

    def make(self, method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> Learner: ...


def names() -> list[str]:
    """List the learners, without importing any of them."""
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def named(name: str) -> LearnerModule:
    if name not in names():
        raise KibitzError(f'there is no learner "{name}"{suggest_or_list(name, names())}')
    return cast(LearnerModule, importlib.import_module(f"{__name__}.{name.replace('-', '_')}"))


def check_takes(name: str, flag: str) -> None:
    if flag not in named(name).TAKES:
        others = ", ".join(other for other in names() if flag in named(other).TAKES)
        raise KibitzError(f"{name} takes no {flag}, which is for {others}")
