"""Calling a procedure."""

from __future__ import annotations

from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import registry
from kibitz.lowering.context import Context
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.expressions import as_named
from kibitz.semantics.meanings import StepMeaning
from kibitz.wording.phrases import Phrase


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
    cx.call(step["procedure"])


def _check_return(checker: Checker, step: Step) -> None:
    value = checker.value(checker.allow_calls(step["value"])) if "value" in step else types.NONE
    if checker.returned is None:
        checker.report(step, '"return" ends a procedure, and this is not in one')
    else:
        checker.returned.append(as_named(checker, value))


@registry.step(
    "return",
    Syntax({"value": Form.VALUE}, main="value"),
    StepMeaning(check=_check_return),
    Phrase("stop here", {"value": ", with the result {}"}),
    later=True,
)
def return_(cx: Context, step: Step) -> None:
    if cx.returning is None:
        raise step.error('"return" ends a procedure, and this is not in one')
    cx.returning(step.get("value"))


@registry.step("nothing", Syntax(), StepMeaning(), Phrase("nothing happens"), later=True)
def nothing(cx: Context, step: Step) -> None:
    """For an ability that only prevents something."""
