"""Calling a procedure: its values, its result, and the abilities that wait for it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.language import syntax
from kibitz.language.model import Steps, steps_within
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import joins, saved_values, scopes, triggers
from kibitz.lowering.values import (
    NONE,
    Number,
    Piece,
    Pieces,
    Secret,
    Value,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def name_value(cx: Context, name: Name, value: Value, secrets: list[Secret], where: Expr) -> None:
    cx.secrecy.derive(value, secrets)
    cx.bind(name, value)
    cx.secrecy.hold(secrets, saved_values.registers(cx.scope[name.name]), where.span)


def call(cx: Context, use: Name | syntax.Call, *, is_value: bool = False) -> Value:
    """With `is_value`, gives what it returns."""
    name, arguments = use.name, tuple(use.children())
    procedure, is_called = cx.rules.procedures[name], not is_value and cx.routines.is_called(name)
    if is_value and cx.mode != "steps":
        raise use.error(f'"{name}" runs steps, so it cannot decide what a player is offered')
    given = []
    for position, argument in enumerate(arguments):
        with cx.secrecy.watching() as secrets:
            value = cx.saved.keep(cx, cx.value(argument), argument)
        if is_called and isinstance(value, Number) and not value.decimal:
            usual = cx.routines.sizes.number_range(name, position)
            if value.low in usual and value.high in usual:
                value = Number(ir.frozen(ir.var(value.n)), usual[0], usual[-1])
        given.append((value, tuple(secrets)))
    results: list[Value] = [NONE]

    def lower(values: Sequence[tuple[Value, tuple[Secret, ...]]]) -> None:
        for parameter, (value, secrets), where in zip(
            procedure.parameters, values, arguments, strict=True
        ):
            name_value(cx, parameter, value, list(secrets), where)
        results.append(_run(cx, procedure.steps, use, is_value=is_value))

    def run() -> Value:
        earlier = set(cx.secrecy.path.debts)
        with scopes.calling(cx, use, name):
            if is_called:
                cx.routines.call(name, tuple(given), lower, use.span)
            else:
                lower(given)
        # A procedure that makes a hidden value public is sound in itself, so the call is to blame.
        blamed = {s: e.span for (_, read), e in zip(given, arguments, strict=True) for s in read}
        cx.secrecy.path.debts = {
            (secret, span if (secret, span) in earlier else blamed.get(secret, span)): None
            for secret, span in cx.secrecy.path.debts
        }
        result = cx.saved.keep(cx, results[-1], use)
        cx.claims.carried_out(result)
        triggers.fire(cx, f"after {name}", [value for value, _ in given], use.span)
        return result

    if f"instead {name}" not in cx.catalog.abilities:
        return run()
    join = joins.Join(cx, use)
    with ir.when(triggers.is_replaced(cx, name, [value for value, _ in given], use.span)):
        join.add(NONE)
    with cx.secrecy.alternatives(may_skip=True) as branch, branch():
        join.add(run())
    return join.finish()


def _body(cx: Context, steps: Steps, use: Name | syntax.Call) -> None:
    with cx.within(), cx.narrator.procedure(use.name) if cx.narrator else nullcontext():
        cx.continue_with(steps)


def _run(cx: Context, steps: Steps, use: Name | syntax.Call, *, is_value: bool) -> Value:
    """Lower a body, from which `return` can leave early."""
    if not any(step.part == "return" for step in steps_within(steps)):
        _body(cx, steps, use)
        return NONE
    join, reads = joins.Join(cx, use), list[Secret]()

    def leave(expr: Expr | None) -> None:
        with cx.secrecy.watching() as secrets:
            value = cx.saved.keep(cx, cx.value(expr), expr) if expr else NONE
        reads.extend(secret for secret in secrets if not secret.revealed)
        if isinstance(value, Piece | Pieces):  # what this path has revealed stays so
            hidden = tuple(secret for secret in value.bounds.secrets if not secret.revealed)
            value = replace(value, bounds=replace(value.bounds, secrets=hidden))
        join.add(value if is_value else NONE)
        cx.secrecy.leave(is_over=True)

    with cx.secrecy.reading_only(reads), cx.secrecy.alternatives(may_skip=True) as branch:
        with branch(), cx.within(returning=leave):
            _body(cx, steps, use)
            cx.secrecy.go_on()
    join.add(NONE)
    return join.finish()
