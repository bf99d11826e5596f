"""What each question keeps while its seat thinks, and where in the frame it is kept."""

from __future__ import annotations

from collections.abc import Callable

from kibitz import ir
from kibitz.compiler.flow import Flow
from kibitz.compiler.flow_features import write_turn
from kibitz.compiler.slots import Kept, Slots
from kibitz.compiler.stack import Stack, reachable_calls, set_by_routines
from kibitz.ir import Local
from kibitz.ir.liveness import Liveness
from kibitz.lowering import saved_values
from kibitz.lowering.questions import ANSWER, BUDGET, FUEL, OFFERED, OFFERS, QuestionSite
from kibitz.lowering.values import Value
from kibitz.state.features import FeatureWriter
from kibitz.state.kind import References, StateKind
from kibitz.state.layout import CORE, FRAME, KNOWING, LOG, TAIL

# Each function that runs part of the flow sets these for itself.
AMBIENT = (CORE, TAIL, FRAME, LOG, ANSWER, FUEL, OFFERED, OFFERS.base, BUDGET.base)


class Frames(StateKind):
    def __init__(self, flow: Flow) -> None:
        cx = self.cx = flow.cx
        ambient = {register.serial for register in AMBIENT}
        calls = reachable_calls(flow.entry)
        self.liveness = Liveness(flow.entry, ambient | set_by_routines(calls) if calls else ambient)
        cx.claims.fill_gaps(self.liveness.at)
        self.stack = Stack(flow, calls, self.liveness) if calls else None
        if calls:
            self.liveness = Liveness(flow.entry, ambient)
        exits = (block.exit for block in ir.reachable(flow.entry))
        self.questions: list[QuestionSite] = list(
            dict.fromkeys(e.detail for e in exits if e.kind in ("pause", "try"))
        )
        kept = {
            q.number: Kept.of(cx, self.liveness.at(q.offer, q.resume), q.after_stops, q.span)
            for q in self.questions
        }
        self._slots = Slots(cx, cx.layout.frame, cx.layout.question, kept)
        cx.state.add(self)
        if cx.sealing:
            cx.sealing.opening = cx.layout.tail.array("opening_frame", ir.U8, cx.layout.frame.bytes)

    def references(self) -> list[References]:
        every = [self._slots, self.stack.slots] if self.stack else [self._slots]
        return [slots.references() for slots in every]

    def hash(self, observer: ir.Num, add: Callable[[ir.Num], None]) -> None:
        add(self.cx.layout.question[0])
        add(self.cx.layout.asked[0])
        if self.stack:  # the calls under way say how the game goes on after the question
            with ir.count(self.stack.slots.points.length) as level:
                add(self.stack.slots.points[level])

    def features(self, writer: FeatureWriter) -> None:
        write_turn(self.cx, writer, self.recall)

    def save(self, question: QuestionSite, seat: ir.Num, frame: Local) -> None:
        # What an earlier question kept may be a secret, and a sample must not find it.
        with ir.when(ir.flag(KNOWING)):
            ir.clear(frame, self.cx.layout.frame.bytes)
        self.cx.layout.asked.on(frame)[0] = seat
        self._slots.save(question.number, frame)

    def clear(self) -> None:
        """Clear the frame and the stack, for a game that is over."""
        ir.clear(FRAME, self.cx.layout.frame.bytes)
        self.cx.layout.asked[0] = -1
        if self.stack:
            self.stack.slots.clear()

    def restore(self, question: QuestionSite) -> None:
        self._slots.restore(question.number)

    def recall(self, question: QuestionSite) -> dict[str, Value]:
        """Load a paused question's registers, and give the names that they make up."""
        if question.number not in self._slots.kept:
            return {}
        self.restore(question)
        live = {each.serial for each in self.liveness.at(question.offer, question.resume)}
        return {
            name: value
            for name, value in question.names.items()
            if (used := saved_values.registers(value)) and all(each.serial in live for each in used)
        }
