"""Entering a definition or a procedure, which sees its parameters and no other local names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kibitz.language import syntax
from kibitz.language.syntax import Expr, Name
from kibitz.lowering.values import (
    Value,
)
from kibitz.semantics.names import refuse_recursion

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def defined(cx: Context, use: Name | syntax.Call, given: Sequence[Value]) -> Value:
    """A definition's value, with the changes that abilities make to it."""
    with inside_definition(cx, use, use.name, given) as body:
        return cx.changed_by_abilities(use, given, cx.value(body))


@contextmanager
def inside_definition(cx: Context, use: Expr, name: str, given: Sequence[Value]) -> Iterator[Expr]:
    """Bind a definition's parameters, and yield its body."""
    definition = cx.rules.definitions[name]
    with calling(cx, use, name):
        cx.scope.update(zip((each.name for each in definition.parameters), given, strict=True))
        yield definition.value


@contextmanager
def calling(cx: Context, use: Expr, name: str) -> Iterator[None]:
    # Effects nest to a depth of their own, so a procedure may come round again through one.
    effects = (n for n, each in enumerate(cx.calls) if each.startswith("effect "))
    refuse_recursion(use, name, cx.calls[max(effects, default=0) :])
    cx.used.add(name)
    with cx.within(scope={}, calls=(*cx.calls, name), returning=None):
        yield
