"""Steps that run again and again: `while`, `repeat` and `round`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from kibitz import ir
from kibitz.language.implied import round_name
from kibitz.language.model import Rules, Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import name_at
from kibitz.lowering import (
    operators,
    triggers,
)
from kibitz.lowering.context import Context
from kibitz.lowering.log import Entry
from kibitz.lowering.registry import step
from kibitz.lowering.values import (
    Number,
)
from kibitz.parts.control import head
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_WHOLE_NUMBER,
)
from kibitz.wording.english import spaced
from kibitz.wording.phrases import Phrase
from kibitz.wording.steps import Wording

_LOOP = {"while": Form.VALUE, "until": Form.VALUE, "times": Form.VALUE, "steps": Form.STEPS}
_LABELLED = {**_LOOP, "round": Form.TEXT}


def _check_loop(checker: Checker, loop: Step) -> None:
    checker.keys(loop, "times", "while")
    with checker.within():
        checker.continue_with(loop["steps"])
        checker.keys(loop, "until")


_LOOPING = StepMeaning({"times": A_WHOLE_NUMBER}, check=_check_loop)


@step(
    "while",
    Syntax(_LABELLED, ("while", "steps"), head=head("while")),
    _LOOPING,
    Phrase(
        "while {while}", {"times": ", {} times at most", "until": ", until {}", "steps": ", {}"}
    ),
)
@step(
    "repeat",
    Syntax(_LABELLED, ("steps",), main="steps", head=head("times")),
    _LOOPING,
    Phrase(
        "repeat",
        {"times": " {} times", "while": " while {}", "until": " until {}", "steps": ": {}"},
    ),
)
def repeat(cx: Context, loop: Step) -> None:
    _repeat(cx, loop, lambda: _announced(cx, loop.get("round", "")))


def _repeat(
    cx: Context,
    loop: Step,
    each_round: Callable[[], AbstractContextManager[None]],
    tidy: Callable[[], None] = lambda: None,
) -> None:
    times = cx.whole(loop["times"]) if "times" in loop else None
    left = ir.var(times.n) if times else None
    repeats = cx.repeats * (max(times.low, 1) if times and cx.actor else 1)
    since = len(cx.inner_loops)
    is_certain = "while" not in loop and (times is None or times.low > 0)
    with ir.loop() as rounds, cx.secrecy.looping(loop, is_certain=is_certain):
        if left is not None:
            rounds.stop_if(left <= 0)
            left.add(-1)
        if "while" in loop:
            with cx.problems.caught():
                rounds.stop_if(cx.deductions.branch_on(loop["while"]) == 0)
        end = cx.loops_end or rounds.after
        with cx.within(loops_end=end, loops=cx.loops + 1, repeats=repeats):
            with each_round():
                cx.continue_with(loop["steps"])
            is_last = cx.deductions.branch_on(loop["until"]) if "until" in loop else 0
            tidy()
            rounds.stop_if(is_last)
        cx.go_round(loop, since)


@contextmanager
def _announced(cx: Context, name: str) -> Iterator[None]:
    """Tell people where a round of this name begins and ends."""
    number = cx.round_names.setdefault(name, len(cx.round_names)) if name else None
    if number is not None:
        cx.log.write(Entry.ROUND_BEGAN, number)
    yield
    if number is not None:
        cx.log.write(Entry.ROUND_ENDED, number)


def _events(rules: Rules, step: Step) -> list[str]:
    """What abilities may call this round."""
    return list(dict.fromkeys([round_name(step), *["round"] * (step not in rules.inner_rounds)]))


def _check_round(checker: Checker, step: Step) -> None:
    for name in _events(checker.rules, step):
        checker.fire(f"start {name}", ())
        checker.fire(f"end {name}", ())
    _check_loop(checker, step)


def _round_in_words(words: Wording, step: Step) -> str:
    name, is_loop = (
        spaced(round_name(step)),
        not {"times", "while", "until"}.isdisjoint(step.arguments),
    )
    at_most = " at most," * ("while" in step or "until" in step)
    start = (
        f"play {{times}} {name}s{at_most}"
        if "times" in step
        else f"play {name}s"
        if is_loop
        else f"play a {name}"
    )
    return words.phrase(
        step, Phrase(start, {"while": " while {}", "until": " until {}", "steps": ": {}"})
    )


@step(
    "round",
    Syntax({**_LOOP, "name": Form.NAME}, ("steps",), main="steps"),
    StepMeaning(_LOOPING.wants, Does.STOP, check=_check_round),
    _round_in_words,
    later=True,
)
def round_(cx: Context, step: Step) -> None:
    rules, name = cx.rules, round_name(step)
    counter = rules.variables[name] if name in rules.round_counters else None
    where, is_inner = name_at(name, step.span), step in rules.inner_rounds

    @contextmanager
    def one_round() -> Iterator[None]:
        cx.stop()
        if counter:
            counted = operators.apply(
                cx, "+", cx.variables.read(counter, 0), Number.of(1), where, where
            )
            cx.variables.write(counter, 0, counted, where)
        with _announced(cx, name):
            for event in _events(rules, step):
                _fire_for_all(cx, f"start {event}", step)
            yield
            for event in _events(rules, step):
                _fire_for_all(cx, f"end {event}", step)
        cx.stop()

    def tidy() -> None:
        if not is_inner:
            cx.variables.reset_after("round")

    if {"times", "while", "until"}.isdisjoint(step.arguments):
        with cx.within(), one_round():
            cx.continue_with(step["steps"])
        tidy()
        return
    if counter and is_inner:
        cx.variables.write(counter, 0, Number.of(0), where)
    _repeat(cx, step, one_round, tidy)


def _fire_for_all(cx: Context, event: str, step: Step) -> None:
    """A round is nobody's doing."""
    with cx.within(me=None):
        triggers.fire(cx, event, (), step.span)
