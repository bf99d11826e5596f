"""The search for a way to finish a move: whether a paused question has any legal answer.

It recurses while the stack has room, with a copy of the core at each level. Deeper than that it
keeps one copy and the answers that led to it, and plays those again to go back a level.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Local, Num
from kibitz.lowering.questions import BUDGET, OFFERS
from kibitz.state.layout import CORE, FRAME, TAIL

if TYPE_CHECKING:
    from kibitz.compiler.derive import FlowFunctions

MAX_ANSWERS_A_MOVE = 250
LOOK_AHEAD_BUDGET = 200_000  # answers tried to find one legal move
LOOK_AHEAD_STACK = 400_000  # bytes; some systems give a thread little more

ILLEGAL, LEGAL, UNKNOWN = range(3)
_PAUSED = 3

# How many searches are under way. Below 0, `probe` changes the core that it is given, and stops
# at the next question.
DEPTH = Local(mutable=True)
_ONE_STEP, _TOO_DEEP_TO_RECURSE = -2, MAX_ANSWERS_A_MOVE + 1
_REPLAYS_AN_ANSWER = 16  # playing an answer again lists nothing, so it is charged less


def fresh_budget() -> None:
    BUDGET.base.set(ir.room(BUDGET.bytes))
    BUDGET[0] = LOOK_AHEAD_BUDGET
    DEPTH.set(0)


def depth_of_new_search() -> Num:
    """The depth to begin at for `can` and `if_stuck`, which always need a whole search."""
    return ir.select(DEPTH < 0, _TOO_DEEP_TO_RECURSE, DEPTH + 1)


def write_any_legal(derived: FlowFunctions) -> None:
    """Write `any_legal`. A rule that fails counts as LEGAL: playing the move says why."""
    layout = derived.cx.layout
    with ir.when(DEPTH < 0):
        ir.copy(ir.offset(CORE, layout.core.bytes), FRAME, layout.frame.bytes)
        ir.return_(_PAUSED)
    level = _stack(derived, derived.probe) + _stack(derived, derived.offers)
    level += OFFERS.element.bytes * derived.most_offers
    with ir.when(min(MAX_ANSWERS_A_MOVE, LOOK_AHEAD_STACK // level - 2) < DEPTH):
        ir.return_(ir.call(_by_replaying(derived), CORE, TAIL, FRAME, BUDGET.base))
    offers, outcome = ir.scratch(OFFERS.name, ir.U16, derived.most_offers), ir.var(ILLEGAL)
    with ir.count(_listed(derived, offers)) as index:
        outcome.set(outcome | _tried(derived, offers[index]))
    ir.return_(outcome)


def _listed(derived: FlowFunctions, offers: ir.Array) -> Num:
    count = derived.list_offers(offers)
    ir.return_if(count < 0, ir.select(BUDGET[0] < 0, UNKNOWN, LEGAL))
    return count


def _tried(derived: FlowFunctions, answer: Num, cost: Num = 1) -> Num:
    """Try an answer. The search returns if that settles it, or if the budget has run out."""
    BUDGET.add(0, -cost)
    with ir.when(BUDGET[0] < 0):
        BUDGET[1] = derived.cx.layout.question[0]
        ir.return_(UNKNOWN)
    result = derived.completable(answer)
    ir.return_if(BUDGET[0] < 0, UNKNOWN)
    ir.return_if((result < 0) | (result == LEGAL), LEGAL)
    return result


def _by_replaying(derived: FlowFunctions) -> ir.Function:
    layout, given = derived.cx.layout, (CORE, TAIL, FRAME, BUDGET.base)
    with ir.function("search_by_replaying", *given, inline=False) as function:
        offers = ir.scratch(OFFERS.name, ir.U16, derived.most_offers)
        path, tried, counts = (
            ir.scratch(name, ir.U16, MAX_ANSWERS_A_MOVE) for name in ("path", "tried", "counts")
        )
        go_back = _work_on_a_copy(derived)
        level, outcome = ir.var(0), ir.var(ILLEGAL)
        tried[0] = 0
        with ir.loop():
            go_back()
            DEPTH.set(_ONE_STEP)
            with ir.count(level) as earlier:
                _tried(derived, path[earlier], earlier % _REPLAYS_AN_ANSWER == 0)
            with ir.loop() as descending:
                counts[level] = _listed(derived, offers)
                descending.stop_if(counts[level] == 0)
                path[level] = offers[tried[level]]
                tried.add(level, 1)
                descending.stop_if(_tried(derived, path[level]) != _PAUSED)
                with ir.when(level + 1 == MAX_ANSWERS_A_MOVE):
                    BUDGET[1] = layout.question[0]
                    outcome.set(UNKNOWN)
                    ir.jump(descending.after)
                level.add(1)
                tried[level] = 0
            with ir.loop() as exhausted:
                exhausted.stop_if(tried[level] < counts[level])
                ir.return_if(level == 0, outcome)
                level.add(-1)
    return function


def _work_on_a_copy(derived: FlowFunctions) -> Callable[[], None]:
    """Point the core and the frame at a scratch block. Gives what makes it as they were."""
    layout, core, frame = derived.cx.layout, ir.frozen(CORE), ir.frozen(FRAME)
    assert isinstance(core, Local) and isinstance(frame, Local)
    CORE.set(ir.room(layout.core.bytes + layout.frame.bytes))
    FRAME.set(ir.offset(CORE, layout.core.bytes))

    def restore() -> None:
        ir.copy(CORE, core, layout.core.bytes)
        ir.copy(FRAME, frame, layout.frame.bytes)

    return restore


def _stack(derived: FlowFunctions, function: ir.Function) -> int:
    """Roughly the bytes that a call takes, were all that it calls written out in place."""
    instructions = [each for block in ir.reachable(function.entry) for each in block.instructions]
    rooms = {each.detail for each in instructions if each.op == "room"}
    callees = {each.detail[0] for each in instructions if each.op == "call"} - {derived.any_legal}
    return 256 + sum(room.bytes for room in rooms) + sum(_stack(derived, each) for each in callees)
