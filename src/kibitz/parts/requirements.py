"""Steps that only refuse moves: `require` and `most`."""

from __future__ import annotations

from kibitz import ir
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import actions
from kibitz.lowering.context import Context
from kibitz.lowering.questions import BUDGET, HIGHEST_REFUSED
from kibitz.lowering.registry import step
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_TRUTH,
    A_WHOLE_NUMBER,
)
from kibitz.wording.phrases import Phrase


@step(
    "require",
    Syntax({"that": Form.VALUE, "else": Form.TEXT}, ("that",), "that"),
    StepMeaning({"that": A_TRUTH}, Does.REFUSE),
    Phrase("this needs that {that}"),
)
def require(cx: Context, rule: Step) -> None:
    fails = cx.truth(rule["that"]) == 0
    cx.requirements.add(cx.code(actions.requirement(rule), rule["that"].span))
    cx.refuse_if(fails, actions.requirement(rule), rule["that"].span)
    cx.deductions.holds(rule["that"])


_MOST = {"value": Form.VALUE, "of": Form.VALUE, "else": Form.TEXT}


def _check_most(checker: Checker, step: Step) -> None:
    own = (action for action in checker.rules.actions.values() if step in action.steps)
    if (action := next(own, None)) is None or "when" in step:
        checker.report(
            step, '"most" belongs among an action\'s own steps, outside any "if" or loop'
        )
    elif step is not action.most:
        checker.report(step, 'an action has one "most"; to rank by two numbers, write 100 * a + b')
    checker.keys(step, "value")
    with checker.within(scope=dict(checker.action_scope or {})):  # it is needed before the move
        checker.keys(step, "of")


@step(
    "most",
    Syntax(_MOST, ("value",), "value", {"of": "of"}),
    StepMeaning(dict.fromkeys(("value", "of"), A_WHOLE_NUMBER), Does.REFUSE, check=_check_most),
    Phrase("{value} must be as high as it can be"),
    later=True,
)
def most(cx: Context, rule: Step) -> None:
    action = next(call for call in reversed(cx.calls) if call.startswith("action "))
    needed, where = (
        cx.thresholds.get(action.removeprefix("action "), actions.ANY_VALUE),
        rule["value"],
    )
    reason = str(rule.get("else") or f"another move makes {where.text} higher")
    cx.requirements.add(cx.code(reason, where.span))
    value = cx.whole(where).n
    with ir.when(value < needed):
        BUDGET[HIGHEST_REFUSED] = ir.maximum(BUDGET[HIGHEST_REFUSED], value)
        cx.refuse_if(1, reason, where.span)
