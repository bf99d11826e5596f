"""What each question keeps while its seat thinks, and where in the frame it is kept."""

from __future__ import annotations

from dataclasses import dataclass, field

from kibitz import ir
from kibitz.compiler.flow import Flow
from kibitz.compiler.liveness import Liveness
from kibitz.errors import RulesError
from kibitz.ir import Bits, Local
from kibitz.lowering import keeping
from kibitz.lowering.layout import CORE, FRAME, KNOWING, LOG, TAIL
from kibitz.lowering.questions import ANSWER, FUEL, OFFERED, OFFERS, Question
from kibitz.lowering.redeal import References
from kibitz.lowering.values import Value

# Each function that runs part of the flow sets these for itself.
AMBIENT = (CORE, TAIL, FRAME, LOG, ANSWER, FUEL, OFFERED, OFFERS.base)


@dataclass
class _Kept:
    numbers: list[Local] = field(default_factory=list)
    pieces: list[Local] = field(default_factory=list)
    sets: list[Bits] = field(default_factory=list)


class Frames:
    def __init__(self, flow: Flow) -> None:
        cx = self.cx = flow.cx
        self.liveness = Liveness(flow.entry, {register.serial for register in AMBIENT})
        cx.claims.fill_gaps(self.liveness.at)
        exits = (block.exit for block in ir.reachable(flow.entry))
        self.questions: list[Question] = list(
            dict.fromkeys(e.detail for e in exits if e.kind in ("pause", "try"))
        )
        self._kept = {question: self._sort(question) for question in self.questions}
        frame, kept = cx.layout.frame, self._kept.values()

        def most(sort: str) -> int:
            return max((len(getattr(each, sort)) for each in kept), default=0)

        self.numbers = frame.array("kept_numbers", ir.I64, most("numbers"))
        sets = frame.array("kept_sets", ir.I64, most("sets") * cx.store.words)
        pieces = frame.array("kept_pieces", ir.I16, most("pieces"))
        self.references = self._references(pieces, sets, pieces.length + most("sets"))
        if cx.sealing:
            cx.sealing.opening = cx.layout.tail.array("opening_frame", ir.U8, frame.bytes)

    def _references(self, pieces: ir.Array, sets: ir.Array, width: int) -> References:
        cx, rows = self.cx, width * (len(self.cx.questions.all) + 1)
        identified, possible = [0] * rows, [cx.knowledge.hideable] * rows
        for question, kept in self._kept.items():
            words = (next(w for w in bits.words if isinstance(w, Local)) for bits in kept.sets)
            for slot, register in (*enumerate(kept.pieces), *enumerate(words, pieces.length)):
                row = question.number * width + slot
                identified[row] = cx.keeper.is_identified(register, question.after_stops)
                if not identified[row]:
                    possible[row] &= cx.keeper.stock_of(register).possible
        is_narrow = any(each != cx.knowledge.hideable for each in possible)
        limits = ir.BitsTable(possible) if is_narrow else None
        return References(pieces, sets, ir.Table(identified), limits)

    def _sort(self, question: Question) -> _Kept:
        kept, keeper = _Kept(), self.cx.keeper
        for register in self.liveness.at(question.offer, question.resume):
            if register.is_pointer:
                raise RulesError("a question cannot be put in the middle of this", question.span)
            if register.serial in keeper.pieces:
                kept.pieces.append(register)
            elif register.serial not in keeper.sets:
                kept.numbers.append(register)
            elif not any(each is keeper.sets[register.serial] for each in kept.sets):
                kept.sets.append(keeper.sets[register.serial])
        return kept

    def save(self, question: Question, seat: ir.Num, frame: Local) -> None:
        layout, kept, words = self.cx.layout, self._kept[question], self.cx.store.words
        pieces = self.references.pieces.on(frame)
        # What an earlier question kept may be a secret, and a sample must not find it.
        with ir.when(ir.flag(KNOWING)):
            ir.clear(frame, layout.frame.bytes)
            for slot in range(len(kept.pieces), pieces.length):
                pieces[slot] = -1
        layout.question.on(frame)[0], layout.asked.on(frame)[0] = question.number, seat
        for slot, register in enumerate(kept.numbers):
            self.numbers.on(frame)[slot] = register
        for slot, register in enumerate(kept.pieces):
            pieces[slot] = register
        for slot, bits in enumerate(kept.sets):
            bits.store(self.references.sets.on(frame), slot * words, words)

    def clear(self) -> None:
        """For a game that is over."""
        ir.clear(FRAME, self.cx.layout.frame.bytes)
        self.cx.layout.asked[0] = -1
        for slot in range(self.references.pieces.length):
            self.references.pieces[slot] = -1

    def restore(self, question: Question) -> None:
        kept, words = self._kept[question], self.cx.store.words
        for array, registers in (
            (self.numbers, kept.numbers),
            (self.references.pieces, kept.pieces),
        ):
            for slot, register in enumerate(registers):
                ir.assign(register, array[slot])
        for slot, bits in enumerate(kept.sets):
            for index, word in bits.used():
                if isinstance(word, Local):
                    ir.assign(word, self.references.sets[slot * words + index])

    def recall(self, question: Question) -> dict[str, Value]:
        """Load a paused question's registers, and give the names that they make up."""
        if question not in self._kept:
            return {}
        self.restore(question)
        live = {each.serial for each in self.liveness.at(question.offer, question.resume)}
        return {
            name: value
            for name, value in question.names.items()
            if (used := keeping.registers(value)) and all(each.serial in live for each in used)
        }
