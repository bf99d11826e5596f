"""Expressions and steps that nobody wrote, by which one part asks for what another does."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from kibitz.errors import Span
from kibitz.ir import Bits, Num
from kibitz.language.model import Step
from kibitz.language.syntax import Expr, name_at
from kibitz.lowering.values import (
    Number,
    Piece,
    Truth,
    Value,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


@dataclass(frozen=True, eq=False)
class Computed(Expr):
    """An expression whose value a part works out itself, each time that it is lowered."""

    lower: Callable[[], Value]

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset({"it"})  # so that a condition is tested for each option


def computed(text: str, span: Span, lower: Callable[[], Value]) -> Computed:
    return Computed(name_at(text, span).source, 0, len(text), lower)


def choose(
    cx: Context,
    name: str,
    span: Span,
    prompt: str,
    source: Callable[[], Value],
    *,
    amount: tuple[Number, Number] | None = None,
    where: Callable[[Value], Num] | None = None,
    among: int | None = None,
    optional: bool = False,
) -> Value:
    """Ask the acting player to choose, and give what they chose.

    `among` are the only pieces that can pass, which keeps the answers few.
    """

    def test(passes: Callable[[Value], Num]) -> Computed:
        return computed(name, span, lambda: Truth(passes(cx.scope["it"])))

    def is_among(piece: Value) -> Num:
        assert isinstance(piece, Piece) and among is not None
        return Bits.of(among).has(piece.n)

    def fixed(number: Number) -> Computed:
        return computed(name, span, lambda: number)

    arguments = {
        **{"id": name_at(name, span), "from": (computed(name, span, source),), "text": prompt},
        **{"what": None if among is None else test(is_among), "where": where and test(where)},
        **{
            "amount": amount and tuple(map(fixed, amount)),
            "optional": optional,
            "if_possible": False,
        },
    }
    # As in a procedure, the choice is no part of the notation of the action under way.
    with cx.within(calls=(*cx.calls, f"choice {name}")):
        cx.questions.choose(Step("choose", arguments, span))
        return cx.scope[name]
