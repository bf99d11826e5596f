"""`foresee`: the flow, as far as the seat that answers can tell what will happen.

The position at which it halts is the answer's afterstate: before the dice are rolled, a card is
drawn, or a rival does something that rests on their secrets. It keeps no knowledge, since the seat
learns nothing on the way.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.compiler import look_ahead
from kibitz.ir import Local, Num
from kibitz.lowering.questions import ANSWER, FUEL
from kibitz.lowering.surprises import ACTION_DONE, Surprise
from kibitz.state.layout import CORE, FRAME, LOG, TAIL

if TYPE_CHECKING:
    from kibitz.compiler.derive import CopyOf, FlowFunctions

# The bits of its result. A halted block can be encoded, and nothing else.
HALTED = 1
UNFINISHED = 2  # the action is not over, so the position may not show what was chosen


def write_foresee(derived: FlowFunctions, fuel: int) -> ir.Function:
    """Build a function that is called like `advance`."""
    cx, frames = derived.cx, derived.frames
    function = ir.Function("advance_as_foreseen", (CORE, TAIL, FRAME, LOG, ANSWER))

    def halt() -> None:
        with ir.when(unfinished == 0):  # otherwise the frame still has the picks so far
            frames.clear()
        ir.return_(HALTED | unfinished)

    def halt_unless_asked(seat: Num) -> None:
        with ir.when(seat != asked):
            halt()

    def is_at_hand(seat: Num | None, block: ir.Block) -> bool:
        """Whether a register has its value there: a question keeps only those that play needs."""
        if not isinstance(seat, Local):
            return seat is not None
        return any(each.serial == seat.serial for each in frames.liveness.at(block))

    def before(exit_: ir.Exit) -> None:
        if exit_.kind in ("pause", "try") and cx.has_secrets:
            halt_unless_asked(exit_.operands[0])
        elif exit_.detail is ACTION_DONE:
            unfinished.set(0)
        elif isinstance(surprise := exit_.detail, Surprise):
            seat = surprise.known_to
            halt_unless_asked(seat if seat is not None and is_at_hand(seat, *exit_.targets) else -1)

    def rewrite(exit_: ir.Exit, copy_of: CopyOf) -> bool:
        return derived.play_on(exit_, copy_of, unfinished)

    with ir.building(function.entry):
        asked, unfinished = ir.frozen(cx.layout.asked[0]), ir.var(UNFINISHED)
        FUEL.set(fuel)
        look_ahead.fresh_budget()
        derived.copy_flow(derived.resumes, ir.Block(), rewrite, before=before)
    return function
