"""How it ends: `win`, `lose`, `tie`, `end` and `eliminate`."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.model import Step
from kibitz.language.steps import Form, Syntax
from kibitz.lowering import convert
from kibitz.lowering.context import Context
from kibitz.lowering.registry import step
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    SOME_PLAYERS,
)
from kibitz.wording.phrases import Phrase

_WHO = Syntax({"players": Form.VALUE}, main="players")
_ENDS = StepMeaning({"players": SOME_PLAYERS, "winner": SOME_PLAYERS}, Does.STOP)


def _named(cx: Context, ending: Step, key: str = "players") -> Bits:
    if key not in ending:
        return Bits([1 << cx.acting(ending).n])
    return convert.players(cx, cx.value(ending[key]), ending[key]).bits


@step("win", _WHO, _ENDS, Phrase("the game ends in a win", {"players": " for {}"}))
def win(cx: Context, ending: Step) -> None:
    cx.results.finish(_named(cx, ending))


@step("lose", _WHO, _ENDS, Phrase("the game ends in a loss", {"players": " for {}"}))
def lose(cx: Context, ending: Step) -> None:
    results = cx.results
    results.finish(
        results.with_partners(cx.eliminations.remaining())
        - results.with_partners(_named(cx, ending))
    )


@step("tie", Syntax(), _ENDS, Phrase("the game is a draw"))
def tie(cx: Context, ending: Step) -> None:
    cx.results.finish(None)


@step(
    "end",
    Syntax({"winner": Form.VALUE, "draw": Form.FLAG}),
    _ENDS,
    Phrase("the game ends", {"winner": " in a win for {}", "draw": " in a draw"}),
)
def end(cx: Context, ending: Step) -> None:
    results = cx.results
    if "winner" in ending or ending.get("draw"):
        results.finish(_named(cx, ending, "winner") if "winner" in ending else None)
    else:
        results.finish_by_score()


@step("eliminate", _WHO, StepMeaning(_ENDS.wants), Phrase("eliminate", {"players": " {}"}))
def eliminate(cx: Context, ending: Step) -> None:
    out, leaving = cx.eliminations.out, _named(cx, ending).word(0)
    with ir.when(leaving & ~out[0]):
        cx.change()
        out[0] = out[0] | leaving
