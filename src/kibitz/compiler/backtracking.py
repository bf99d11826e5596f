"""A playout's random move, made without look-ahead: it goes back from an answer that is refused.

`draw` tries a question's candidates in a random order, and takes the first that look-ahead can
finish. A depth-first search in the same order ends at the same move. It plays each answer once,
where look-ahead plays the rest of the move again for every answer.
"""

from __future__ import annotations

from kibitz import ir
from kibitz.compiler import look_ahead
from kibitz.compiler.derive import QUIET, FlowFunctions
from kibitz.ir import Num
from kibitz.lowering.questions import OFFERS
from kibitz.state.chance import GOLDEN, mix

_MOST_LEVELS, _MOST_BYTES = 16, 8192  # of stack
_MOST_TRIED = 1000  # answers; then look-ahead, which has a budget and reports it, takes over


def levels(derived: FlowFunctions) -> int:
    """How many answers it can go back by; 0 where a position is too large to be worth copying."""
    layout = derived.cx.layout
    each = layout.core.bytes + layout.frame.bytes + OFFERS.element.bytes * derived.most_offers
    found = min(_MOST_LEVELS, _MOST_BYTES // each)
    return found if found > 2 and derived.cx.fast else 0


def random_move(derived: FlowFunctions, answer: ir.Function) -> ir.Function:
    """Build a function of a state and a random stream's state, which returns its answers' count.

    It may stop short of the move's end where nothing more can be refused. If it gives up, it
    returns 0 and the state is as it was.
    """
    layout, state, stream = derived.cx.layout, ir.pointer(), ir.parameter()
    depth, size = levels(derived), layout.core.bytes + layout.frame.bytes
    codes = range(-1, min(derived.cx.refusals, default=0) - 2, -1)
    is_refusal = ir.Table(code in derived.cx.refusals for code in codes)
    with ir.function("random_move", state, stream) as function:
        layout.point_at(state)
        copies, offers = ir.room(depth * size), ir.room(depth * derived.most_offers * 2)
        left, bits = (ir.scratch(name, ir.I64, depth) for name in ("left", "bits"))
        level, tried, begun = ir.var(0), ir.var(0), layout.unsettled[0]
        listing, trying, going_back, giving_up = (ir.Block() for _ in range(4))

        def candidates() -> ir.Array:
            row = ir.offset(offers, level * derived.most_offers * 2)
            return ir.Array(OFFERS.name, row, 0, OFFERS.element, derived.most_offers)

        def drawn() -> Num:
            return (bits[level] >> 32) * left[level] >> 32

        def restore() -> None:
            ir.copy(state, ir.offset(copies, level * size), size)
            layout.unsettled[0] = begun + level

        ir.land(listing)
        look_ahead.fresh_budget()
        count = derived.list_offers(candidates())
        ir.return_if((count <= 0) & (level == 0))
        ir.jump_if(count < 0, giving_up)
        left[level], bits[level] = count, mix(stream + (level + 1) * GOLDEN)
        ir.jump_if(count == 0, going_back)
        is_safe = derived.by_question(derived.is_safe)[layout.question[0]]
        ir.return_if(is_safe & (level > 0), level)
        with ir.when((count > 1) | (level == 0)):
            ir.copy(ir.offset(copies, level * size), state, size)

        ir.land(trying)
        code = ir.call(answer, state, candidates()[drawn()], 0, flags=QUIET)
        with ir.when((layout.unsettled[0] == 0) | (layout.asked[0] < 0)):
            ir.return_(ir.select(code < 0, code, level + 1))
        with ir.when(code >= 0):
            level.add(1)
            ir.branch(level < depth, listing, giving_up)
        tried.add(1)
        is_refused = is_refusal[ir.minimum(-1 - code, len(codes) - 1)]
        ir.jump_if((is_refused == 0) | (tried > _MOST_TRIED), giving_up)

        ir.land(going_back)
        with ir.loop() as exhausted:
            exhausted.stop_if(left[level] > 1)
            ir.jump_if(level == 0, giving_up)
            level.add(-1)
        candidates()[drawn()] = candidates()[left[level] - 1]
        left.add(level, -1)
        bits[level] = mix(bits[level] + 1)
        restore()
        ir.jump(trying)

        ir.begin(giving_up)
        level.set(0)
        restore()
        ir.return_(0)
    return function
