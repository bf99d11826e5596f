"""Calling a procedure."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz import ir
from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import registry, scopes
from kibitz.lowering.context import Context
from kibitz.lowering.values import Number, Secret, Value
from kibitz.parts.assignment import name_value
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import as_named
from kibitz.semantics.meanings import StepMeaning


def _check(checker: Checker, step: Step) -> None:
    call, rules = step["procedure"], checker.rules
    if not isinstance(call, syntax.Name | syntax.Call):
        checker.report(call, "this should name a procedure")
    elif call.name in rules.procedures:
        given = (as_named(checker, checker.value(each)) for each in call.children())
        checker.procedure(call, call.name, tuple(given))
    else:
        hint = suggest(call.name, [*rules.procedures, *registry.STEPS])
        if call.name in rules.actions:
            hint = f'; to let a player take this action, write "act: {call.name}"'
        elif call.name in rules.definitions:
            hint = "; that is a definition, which gives a value and does nothing"
        checker.report(call, f'no step or procedure "{call.name}"{hint}')


@registry.step(
    "do",
    Syntax({"procedure": Form.VALUE}, ("procedure",), main="procedure"),
    StepMeaning(check=_check),
    lambda words, step: words.procedure(step["procedure"]),
)
def do(cx: Context, step: Step) -> None:
    call, procedures = step["procedure"], cx.rules.procedures
    procedure, is_called = procedures[call.name], cx.routines.is_called(call.name)
    arguments = call.arguments if isinstance(call, syntax.Call) else ()
    given = []
    for position, argument in enumerate(arguments):
        with cx.secrecy.watching() as secrets:
            value = cx.saved.keep(cx, cx.value(argument), argument)
        if is_called and isinstance(value, Number) and not value.decimal:
            usual = cx.routines.sizes.number_range(call.name, position)
            if value.low in usual and value.high in usual:
                value = Number(ir.frozen(ir.var(value.n)), usual[0], usual[-1])
        given.append((value, tuple(secrets)))

    def lower(values: Sequence[tuple[Value, tuple[Secret, ...]]]) -> None:
        for name, (value, secrets), where in zip(
            procedure.parameters, values, arguments, strict=True
        ):
            name_value(cx, name, value, list(secrets), where)
        cx.run(procedure.steps)

    earlier = set(cx.secrecy.path.debts)
    with scopes.calling(cx, call, call.name):
        if is_called:
            cx.routines.call(call.name, tuple(given), lower, call.span)
        else:
            lower(given)
    # A procedure that makes a hidden value public is sound in itself, so the call is to blame.
    blamed = {s: each.span for (_, read), each in zip(given, arguments, strict=True) for s in read}
    cx.secrecy.path.debts = {
        (secret, span if (secret, span) in earlier else blamed.get(secret, span)): None
        for secret, span in cx.secrecy.path.debts
    }
