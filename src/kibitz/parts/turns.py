"""Whose go it is: `turns`, `act`, `end_turn` and `can`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from kibitz import ir
from kibitz.errors import suggest_or_list
from kibitz.ir import Bits
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Call, Expr, Name
from kibitz.lowering import actions, triggers
from kibitz.lowering.context import Context
from kibitz.lowering.log import Entry
from kibitz.lowering.registry import function, step
from kibitz.lowering.values import Player, Truth
from kibitz.parts.control import among
from kibitz.parts.repetition import PositionHistory
from kibitz.parts.turn_order import TurnOrder
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_PLAYER,
    A_WHOLE_NUMBER,
    SOME_PLAYERS,
    Type,
)
from kibitz.wording.phrases import Phrase

_ACTING = {"actions": Form.NAMES, "times": Form.VALUE, "if_stuck": Form.STEPS}
_TURNS = {
    **dict.fromkeys(("first", "among", "next", "while", "until", "limit"), Form.VALUE),
    **{"once": Form.FLAG, "before": Form.STEPS, "steps": Form.STEPS, **_ACTING},
}


_WANTS = {"first": A_PLAYER, "next": A_PLAYER, "among": SOME_PLAYERS, "limit": A_WHOLE_NUMBER}
_ACT_WORDS = {"times": ", {} times", "if_stuck": " (with none to take, {})"}
_TURN_WORDS = {
    **{"among": " among {}", "once": ", one each", "first": ", starting with {}"},
    **{"next": ", passing to {}", "while": ", while {}", "until": ", until {}"},
    **{"limit": ", for {} turns at most", "before": "; first in a turn, {}"},
    **{"steps": "; in a turn, {}", "actions": "; in a turn, take an action ({})", **_ACT_WORDS},
}


def _check_turns(checker: Checker, taking: Step) -> None:
    checker.keys(taking, "first", "among", "limit")
    with checker.within(is_acting=True):
        checker.keys(taking, "while", "until", "next")
        checker.fire("start turn", ())
        checker.fire("end turn", ())
        checker.continue_with(taking.get("before", ()))
        checker.keys(taking, "steps")
        _check_act(checker, taking)


def _check_act(checker: Checker, acting: Step) -> None:
    if "times" in acting and acting["times"].text != "any":
        checker.expect(acting["times"], A_WHOLE_NUMBER)
    check_actions(checker, acting.get("actions", ()), checker.scope)
    checker.keys(acting, "if_stuck")


def check_actions(checker: Checker, names: Iterable[Expr], scope: Mapping[str, Type]) -> None:
    known = checker.rules.actions
    for name in names:
        if name.text in known:
            checker.action(known[name.text], scope)
        elif isinstance(name, Name):
            checker.report(name, f'no action "{name.name}"{suggest_or_list(name.name, known)}')
        else:
            checker.report(name, '"can" takes the names of actions')


@step(
    "turns",
    Syntax(_TURNS, main="actions"),
    StepMeaning(_WANTS, Does.ASK | Does.STOP, check=_check_turns),
    Phrase("take turns", _TURN_WORDS, "your"),
)
def turns(cx: Context, taking: Step) -> None:
    if ("actions" in taking) == ("steps" in taking):
        raise taking.error('"turns" needs either "actions" or "steps"')
    for key in ("times", "if_stuck") if "steps" in taking else ():
        if key in taking:
            raise taking.error(f'"{key}" goes with "actions"; put it on the "act" step')
    order, been = TurnOrder(cx, taking), Bits([ir.var(0)] * taking.get("once", False))
    left = ir.var(cx.whole(taking["limit"]).n) if "limit" in taking else None
    since = len(cx.inner_loops)
    with ir.loop() as playing, cx.secrecy.looping(taking, by_player=True):
        if left is not None:
            playing.stop_if(left <= 0)
            left.add(-1)
        seat = order.next_among(among(cx, taking) - been)
        playing.stop_if(seat < 0)
        me = Player(max(seat, 0) if isinstance(seat, int) else seat)
        been.set(been | Bits([1 << me.n]))
        outermost = not cx.in_turn
        with cx.within(me=me, in_turn=True, loops=cx.loops + 1):
            if "while" in taking:
                playing.stop_if(cx.deductions.branch_on(taking["while"]) == 0)
            _turn(cx, taking, outermost)
            with cx.problems.caught():
                if "until" in taking:
                    with ir.when(cx.deductions.branch_on(taking["until"])):
                        _tidy(cx, outermost)
                        ir.jump(playing.after)
                order.pass_on(me)
            _tidy(cx, outermost)
        cx.go_round(taking, since)


def _turn(cx: Context, taking: Step, outermost: bool) -> None:
    over = ir.Block()
    cx.log.write(Entry.TURN)
    if outermost and cx.narrator:
        cx.narrator.say("start turn")
    with cx.within(end_turn=lambda: ir.jump(over), loops_end=None):
        if outermost:
            triggers.fire(cx, "start turn", (), taking.span)
        cx.continue_with(taking.get("before", ()))
        if outermost and cx.rules.repetition:
            cx.stop()
            cx.shared(PositionHistory).record(cx)
        if "actions" in taking:
            act(cx, taking)
        else:
            cx.run(taking["steps"])
    ir.land(over)
    cx.secrecy.go_on()
    if outermost:
        with cx.within(end_turn=None):
            triggers.fire(cx, "end turn", (), taking.span)


def _tidy(cx: Context, outermost: bool) -> None:
    if outermost:
        cx.stop()
        cx.variables.reset_after("turn")


@step(
    "act",
    Syntax(_ACTING, ("actions",), "actions"),
    StepMeaning(does=Does.ASK | Does.STOP, check=_check_act),
    Phrase("take an action ({actions})", _ACT_WORDS),
)
def act(cx: Context, acting: Step) -> None:
    if not acting["actions"]:
        raise acting.error("this needs at least one action")
    times = acting.get("times")
    count = cx.whole(times) if times and times.text != "any" else None
    left, stuck = ir.var(count.n) if count else None, ir.Block() if "if_stuck" in acting else None
    with cx.secrecy.alternatives(may_skip=count is not None and count.low <= 0) as branch:
        with branch(), ir.loop() as again:
            if left is not None:
                again.stop_if(left <= 0)
                left.add(-1)
            ended = cx.loops_end if cx.in_turn and cx.loops_end else again.after
            with cx.within(loops=cx.loops + 1):
                actions.ask(cx, acting, acting["actions"], ended, stuck)
            again.stop_if(times is None)
        if stuck is not None:
            with ir.building(stuck), branch():
                cx.secrecy.path.shown.clear()  # a question may have come first
                cx.run(acting["if_stuck"])
                ir.jump(again.after)


@step("end_turn", Syntax(), StepMeaning(does=Does.STOP), Phrase("the turn ends"))
def end_turn(cx: Context, ending: Step) -> None:
    if cx.end_turn is None:
        raise ending.error("there is no turn to end here")
    cx.end_turn()
    cx.secrecy.leave(is_over=False)


def _check_can(checker: Checker, call: Call) -> Type:
    began_with = checker.action_scope
    check_actions(checker, call.arguments, checker.scope if began_with is None else began_with)
    return types.TRUTH


@function(
    "can(action, ...)", _check_can, words=lambda words, call: words.filled("you can {}", call, "or")
)
def can(cx: Context, call: Call) -> Truth:
    names = [each for each in call.arguments if isinstance(each, Name)]
    if cx.mode == "trial":
        return Truth(ir.var(0))
    if cx.mode == "query":
        raise call.error('"can" works in steps and their conditions, but not here')
    return Truth(actions.is_possible(cx, Step("can", {}, call.span), names))
