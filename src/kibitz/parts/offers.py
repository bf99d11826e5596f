"""`offer`: each of some players in turn may react with an action."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz import ir
from kibitz.language import syntax
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Call, Expr, Name
from kibitz.lowering import (
    actions,
    convert,
)
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function, step
from kibitz.lowering.values import (
    NONE,
    Player,
)
from kibitz.parts.turns import check_actions
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.names import declared_names
from kibitz.semantics.types import (
    SOME_PLAYERS,
    Type,
)
from kibitz.wording.english import listed, spaced
from kibitz.wording.expressions import Phrasing
from kibitz.wording.steps import Wording


def _check(checker: Checker, names: Sequence[Expr]) -> None:
    for name in names:
        if name.text == actions.DECLINE:
            checker.report(name, "every offer can be declined, so give this action another name")
    asker = {} if "asker" in checker.declared else {"asker": types.PLAYER}
    check_actions(checker, names, {**checker.scope, **asker})


def _check_step(checker: Checker, offering: Step) -> None:
    checker.keys(offering, "to", "else")
    _check(checker, offering["actions"])


_KEYS = {
    "actions": Form.NAMES,
    "to": Form.VALUE,
    "each": Form.FLAG,
    "else": Form.STEPS,
    "text": Form.TEXT,
}


def _in_words(words: Wording, offering: Step) -> str:
    until = "" if offering.get("each") else ", until one does"
    otherwise = f"; if nobody does, {words.steps(offering['else'])}" if "else" in offering else ""
    who, what = words.key(offering, "to"), words.key(offering, "actions")
    return f"{who} may {what} in turn{until}{otherwise}"


@step(
    "offer",
    Syntax(_KEYS, ("actions", "to"), "actions", {"to": "to"}),
    StepMeaning({"to": SOME_PLAYERS}, Does.ASK | Does.STOP, check=_check_step),
    _in_words,
    later=True,
)
def offer(cx: Context, offering: Step) -> None:
    taker = _go_round(cx, offering, offering["actions"], offering["to"])
    with cx.secrecy.alternatives(may_skip=True) as branch, ir.when(taker.n < 0), branch():
        cx.run(offering.get("else", ()))


def _names(call: Call) -> Sequence[Expr]:
    given = call.arguments[0]
    return given.items if isinstance(given, syntax.Listed) else [given]


def _check_call(checker: Checker, call: Call) -> Type:
    checker.expect(call.arguments[1], SOME_PLAYERS)
    _check(checker, _names(call))
    return types.PLAYER


def _call_in_words(words: Phrasing, call: Call) -> str:
    wanted = listed((spaced(name.text) for name in _names(call)), "or")
    return f"the first of {words.value(call.arguments[1])} who chooses to {wanted}"


@function(
    "offer(actions, players)",
    _check_call,
    does=Does.ASK | Does.STOP,
    words=_call_in_words,
    later=True,
)
def taker_of(cx: Context, call: Call) -> Player:
    if cx.mode != "steps":
        raise call.error('"offer" asks a question, so it cannot decide what a player is offered')
    names = [name for name in _names(call) if isinstance(name, Name)]
    with cx.secrecy.reading_only([]):  # everyone sees who acts
        return _go_round(cx, Step("offer", {}, call.span), names, call.arguments[1])


def _go_round(cx: Context, offering: Step, names: Sequence[Name], players: Expr) -> Player:
    """Gives the last player who acted, or none."""
    seats = convert.players(cx, cx.value(players), players).bits & cx.eliminations.remaining()
    asker, taker, done = cx.me, ir.var(-1), ir.Block()
    scope = cx.scope | ({} if "asker" in declared_names(cx.rules) else {"asker": asker or NONE})
    cx.stop()
    with ir.count(cx.players) as offset:
        seat, declined = ((asker.n + 1 if asker else 0) + offset) % cx.players, ir.Block()
        inside = {"me": Player(seat), "actor": None, "end_turn": None, "loops": cx.loops + 1}
        with ir.when(seats.has(seat)), cx.within(scope=scope, **inside):
            with cx.secrecy.alternatives(may_skip=True) as branch, branch():
                actions.ask_or_decline(cx, offering, names, declined)
            taker.set(seat)
            ir.jump_if(not offering.get("each"), done)
            ir.land(declined)
    ir.land(done)
    return Player(ir.frozen(taker), optional=True)
