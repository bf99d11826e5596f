"""The call stack: a call pushes its live registers, and the routine's exits pop them and go back.

It lies in the core, so a paused game keeps it and look-ahead works on a copy of it. Its height is
the longest chain of calls that the rules allow, so it cannot overflow.
"""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable

from kibitz import ir
from kibitz.compiler.flow import LEVEL, Flow
from kibitz.compiler.slots import Kept, Slots
from kibitz.ir import Local
from kibitz.ir.liveness import Liveness
from kibitz.lowering.questions import CHANGED
from kibitz.lowering.routines import CallSite, Routine
from kibitz.state.layout import CORE, KNOWING, routine


class Stack:
    def __init__(self, flow: Flow, calls: dict[CallSite, ir.Block], liveness: Liveness) -> None:
        """Rewrites the flow's graph. `liveness` is of it as it was, less `set_by_routines`."""
        cx = flow.cx
        marks = functools.cache(_marks)
        # Each call, the registers that it pushes, and the kinds of mark that it may come to.
        self.pushes = [(c, liveness.at(*c.resume.values()), marks(c.routine)) for c in calls]
        self._numbers = {call: number for number, call in enumerate(calls, 1)}
        kept = {
            self._numbers[call]: Kept.of(cx, pushed, call.after_stops, call.span)
            for call, pushed, _ in self.pushes
        }
        points = cx.layout.core.array("calls", ir.Element.holding(0, len(calls)), _height(calls))
        self.slots = Slots(cx, cx.layout.core, points, kept)
        callers: dict[Routine, list[CallSite]] = defaultdict(list)
        for call, block in calls.items():
            callers[call.routine].append(call)
            self._push(call, block)
        for callee, its_calls in callers.items():
            for exit_, block in callee.exits.items():
                self._pop({self._numbers[call]: call.resume[exit_] for call in its_calls}, block)

    def _push(self, call: CallSite, block: ir.Block) -> None:
        entering = block.exit.targets[0]
        with ir.building(block):
            ir.mark("write")
            self.slots.save(self._numbers[call], CORE, LEVEL)
            LEVEL.add(1)
            ir.jump(entering)

    def _pop(self, resume: dict[int, ir.Block], block: ir.Block) -> None:
        cases = {number: ir.Block() for number in resume}
        with ir.building(block):
            LEVEL.add(-1)
            first, *others = cases
            ir.dispatch(self.slots.points[LEVEL], {n: cases[n] for n in others}, cases[first])
            for number, case in cases.items():
                ir.begin(case)
                self.slots.restore(number, LEVEL)
                with ir.when(ir.flag(KNOWING)):
                    self._clear(LEVEL)
                ir.jump(resume[number])

    @routine
    def _clear(self, level: ir.Num) -> None:
        self.slots.clear(level)


def reachable_calls(entry: ir.Block) -> dict[CallSite, ir.Block]:
    """Each call that can run, with its block. Some were lowered only to be thrown away."""
    blocks = ir.reachable(entry)
    return {block.exit.detail: block for block in blocks if block.exit.kind == "call"}


def set_by_routines(calls: Iterable[CallSite]) -> set[int]:
    """The registers that a routine leaves for its caller, which must not be pushed and popped."""
    results = (bits for callee in {call.routine for call in calls} for bits in callee.results)
    words = (word for bits in results for word in bits.words if isinstance(word, Local))
    return {CHANGED.serial, *(word.serial for word in words)}


def _marks(callee: Routine) -> set[str]:
    exits = (block.exit for block in ir.reachable(callee.entry))
    return {exit_.kind for exit_ in exits if exit_.detail}


def _height(calls: dict[CallSite, ir.Block]) -> int:
    made_by: dict[Routine | None, set[tuple[Routine, int | None]]] = defaultdict(set)
    for call in calls:
        made_by[call.caller].add((call.routine, call.max_depth))

    @functools.cache
    def above(caller: Routine | None, effects: int) -> int:
        heights = (
            1 + above(callee, effects + (limit is not None))
            for callee, limit in made_by[caller]
            if limit is None or effects < limit
        )
        return max(heights, default=0)

    return above(None, 0)
