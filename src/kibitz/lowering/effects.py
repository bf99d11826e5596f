"""Running the steps that are written on a piece."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import Span
from kibitz.language.components import Kind
from kibitz.language.syntax import name_at
from kibitz.lowering import convert
from kibitz.lowering.values import (
    Effect,
    Piece,
    Word,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def run(
    cx: Context,
    effect: Effect,
    bearer: Piece | None,
    span: Span,
    allowed: int,
    too_deep: str = "",
) -> None:
    """Run it, with `allowed` effects under way at most. `too_deep` is the error past that."""
    if bearer is not None:
        cx.saved.piece(bearer)
    having = tuple(n for n in effect.kind.options if effect.name in cx.catalog.kinds[n].effects)
    kind, name = Word(effect.kind.n, having), f"effect {effect.name}"
    is_too_deep = cx.effects >= allowed
    inside = {"effects": cx.effects + 1, "repeats": 1, "calls": (*cx.calls, name)}
    has_one = convert.truth(cx, effect, name_at(effect.name, span))
    may_lack = effect.kind.optional or len(having) < len(effect.kind.options)
    with cx.secrecy.alternatives(may_skip=may_lack) as branch, ir.when(has_one), branch():
        message = f'effects go more than {allowed} deep; raise "max_depth" if that is meant'
        cx.fail_if(is_too_deep, too_deep or message, span)
        with cx.within(scope={}, this=bearer, returning=None, **inside):
            if cx.routines.calls_effects and having:
                cx.routines.call(
                    name, kind, functools.partial(_by_kind, cx, effect.name), span, allowed
                )
            elif is_too_deep is not True:
                _by_kind(cx, effect.name, kind)


def _by_kind(cx: Context, name: str, kind: Word) -> None:
    # Kinds whose effects read the same share one copy of the code.
    alike: dict[str, list[Kind]] = {}
    for each in (cx.catalog.kinds[option] for option in kind.options):
        alike.setdefault(each.effects[name][0].value, []).append(each)
    with ir.switch(kind.n) as by_kind, cx.secrecy.alternatives() as branch:
        for kinds in alike.values():
            with by_kind.case(*(each.index for each in kinds)), branch():
                for each in kinds:
                    cx.trace(each.effects[name][0].span, kind.n == each.index)
                cx.run(kinds[0].effects[name][1])
