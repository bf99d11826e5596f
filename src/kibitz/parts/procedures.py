"""Calling a procedure."""

from __future__ import annotations

from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import expressions, registry
from kibitz.lowering.context import Context
from kibitz.parts.assignment import name_value


@registry.step("do", Syntax({"procedure": Form.VALUE}, ("procedure",), main="procedure"))
def do(cx: Context, step: Step) -> None:
    call, procedures = step["procedure"], cx.rules.procedures
    if not isinstance(call, syntax.Name | syntax.Call):
        raise call.error("this should name a procedure")
    if call.name not in procedures:
        hint = suggest(call.name, [*procedures, *registry.STEPS])
        if call.name in cx.rules.actions:
            hint = f'; to let a player take this action, write "act: {call.name}"'
        raise call.error(f'no step or procedure "{call.name}"{hint}')
    procedure = procedures[call.name]
    given = []
    for argument in call.arguments if isinstance(call, syntax.Call) else ():
        with cx.secrecy.watching() as secrets:
            value = cx.keeper.keep(cx, cx.value(argument), argument)
        given.append((value, secrets, argument))
    with expressions.calling(cx, call, call.name, procedure.parameters, len(given)):
        for parameter, (value, secrets, argument) in zip(procedure.parameters, given, strict=True):
            name_value(cx, parameter, value, secrets, argument)
        cx.run(procedure.steps)
