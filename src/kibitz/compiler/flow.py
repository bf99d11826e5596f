"""The rules' flow as one graph, with marks where it pauses, changes something or settles."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from kibitz import ir
from kibitz.errors import Problem, RulesError
from kibitz.language.forms import in_order
from kibitz.language.model import Rules
from kibitz.lowering import results
from kibitz.lowering.boards import BoardFound
from kibitz.lowering.context import MAX_WORK, Context, TooLarge
from kibitz.lowering.questions import CHANGED
from kibitz.lowering.setup import Setup
from kibitz.semantics.analysis import analyse
from kibitz.semantics.sizes import Sizes
from kibitz.state.places import Holdings, infer_holdings

LEVEL = ir.Local(mutable=True)  # the calls that are under way


@dataclass(frozen=True)
class Flow:
    cx: Context
    entry: ir.Block


def find_holdings(rules: Rules, *, fast: bool = True) -> Holdings:
    """Check the rules, and then lower them once to find the pieces that can reach each place."""
    with _within_bounds(rules):
        analysis = analyse(rules)
        if analysis.problems and not rules.lenient:
            raise RulesError(in_order(analysis.problems))
        sizes = Sizes(rules, analysis.summaries)
        for name, definition in rules.definitions.items():
            if sizes.of_definition(name) > MAX_WORK:
                raise TooLarge(definition.name.span)
        cx = _lower(rules, None, fast).cx
        with ir.building(ir.Block()):
            _check_the_rest(cx)
    cx.problems.raise_any()
    found = infer_holdings(cx.places, cx.catalog, cx.shared(Setup).holdings, cx.transfers)
    return replace(found, has_facts=cx.deductions.are_needed)


def lower_flow(
    rules: Rules, holdings: Holdings, *, fast: bool = True, narrated: bool = False
) -> Flow:
    with _within_bounds(rules):
        flow = _lower(rules, holdings, fast, narrated)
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


def _lower(rules: Rules, holdings: Holdings | None, fast: bool, narrated: bool = False) -> Flow:
    while True:
        with contextlib.suppress(BoardFound):
            return _lower_once(rules, holdings, fast, narrated)


def _lower_once(rules: Rules, holdings: Holdings | None, fast: bool, narrated: bool) -> Flow:
    cx, entry = Context(rules, holdings, fast=fast, narrated=narrated), ir.Block()
    with cx.problems.caught():
        cx.variables.find_starting_states()
    cx.problems.raise_any()
    cx.shared(Setup)
    with ir.building(entry):
        CHANGED.set(1)
        LEVEL.set(0)
        with cx.within():
            cx.continue_with(rules.flow)
            if cx.narrator:
                cx.narrator.ending("end")
                cx.narrator.finish()
        with cx.problems.caught():
            cx.results.finish_by_score()
    cx.deductions.finish()
    return Flow(cx, entry)


def _check_the_rest(cx: Context) -> None:
    """Lower the expressions that are in no step, for the mistakes that rest on bounds."""
    rules, seat = cx.rules, ir.var(0)
    for name, definition in rules.definitions.items():
        if definition.aside and name in cx.used:
            message = f'the rules use "{name}", so it belongs under "definitions", not a strategy'
            cx.problems.found.append(Problem(message, definition.name.span))
    for variable in rules.variables.values():
        with cx.problems.caught():
            cx.variables.restart(variable)
    for expr in (*rules.strategy_values, *(invariant.that for invariant in rules.invariants)):
        with cx.problems.caught(), cx.within(is_paused=True):
            results.thousandths(cx, expr, seat)
    if rules.scoring.score and cx.players == 1:
        if not (rules.scoring.range or cx.results.names_winners):
            ways = '"win" or "lose" among its steps, or "range" in "scoring"'
            message = f"a solo game needs {ways}, to give it a result"
            cx.problems.found.append(Problem(message, rules.scoring.score.span))
