"""The rules' flow as one graph, with marks where it pauses, changes something or settles."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz import ir
from kibitz.compiler.sizing import too_large
from kibitz.errors import Problem, RulesError
from kibitz.language.model import Rules
from kibitz.lowering import results
from kibitz.lowering.context import MAX_WORK, Context, TooLarge
from kibitz.lowering.places import Holdings, infer_holdings
from kibitz.lowering.questions import CHANGED
from kibitz.lowering.results import Results
from kibitz.lowering.setup import Setup
from kibitz.lowering.values import Player


@dataclass(frozen=True)
class Flow:
    cx: Context
    entry: ir.Block


def find_holdings(rules: Rules, *, fast: bool = True) -> Holdings:
    """A first pass, which finds the pieces that can ever reach each place, and most mistakes."""
    with _within_bounds(rules):
        if span := too_large(rules, MAX_WORK):
            raise TooLarge(span)
        cx = _lower(rules, None, fast).cx
        with ir.building(ir.Block()):
            _check_the_rest(cx)
    cx.problems.raise_any()
    return infer_holdings(cx.places, cx.catalog, cx.shared(Setup).holdings, cx.passages)


def lower_flow(rules: Rules, holdings: Holdings, *, fast: bool = True) -> Flow:
    with _within_bounds(rules):
        flow = _lower(rules, holdings, fast)
    flow.cx.problems.raise_any()
    return flow


@contextlib.contextmanager
def _within_bounds(rules: Rules) -> Iterator[None]:
    try:
        yield
    except TooLarge as failure:
        size = f"with its procedures and definitions written out, it has over {MAX_WORK:,} parts"
        raise RulesError(f"the game is too large: {size}", failure.span) from None
    except RecursionError:
        raise RulesError("steps and expressions are nested too deeply", rules.span) from None


def _lower(rules: Rules, holdings: Holdings | None, fast: bool) -> Flow:
    cx, entry = Context(rules, holdings, fast=fast), ir.Block()
    with cx.problems.caught():
        cx.variables.find_starting_states()
    cx.problems.raise_any()
    cx.shared(Setup)
    with ir.building(entry):
        CHANGED.set(1)
        cx.run(rules.flow)
        with cx.problems.caught():
            cx.shared(Results).finish_by_score()
    return Flow(cx, entry)


def _check_the_rest(cx: Context) -> None:
    """What the flow never reaches is lowered too, for its mistakes."""
    rules, seat = cx.rules, ir.var(0)
    for name, definition in rules.definitions.items():
        if definition.aside and name in cx.used:
            message = f'the rules use "{name}", so it belongs under "definitions", not a strategy'
            cx.problems.found.append(Problem(message, definition.name.span))
    for variable in rules.variables.values():
        with cx.problems.caught():
            cx.variables.restart(variable)
    values = [strategy.value for strategy in rules.strategies.values()]
    for expr in (*values, *(invariant.that for invariant in rules.invariants)):
        with cx.problems.caught(), cx.within(is_paused=True):
            results.thousandths(cx, expr, seat)
    if rules.scoring.score and cx.players == 1:
        if not (rules.scoring.range or cx.shared(Results).names_winners):
            ways = '"win" or "lose" among its steps, or "range" in "scoring"'
            message = f"a solo game needs {ways}, to give it a result"
            cx.problems.found.append(Problem(message, rules.scoring.score.span))
    if cx.problems.found:
        return
    for name, action in rules.actions.items():
        if f"action {name}" not in cx.used:
            message = f'the action "{name}" is never offered; list it under "turns" or "act"'
            cx.problems.found.append(Problem(message, action.span))
    for name, definition in rules.definitions.items():
        if name not in cx.used and not definition.parameters:
            with cx.problems.caught(), cx.within(mode="trial", me=Player(seat)):
                cx.value(definition.name)
