"""The `outcome` entry point, by which moves that lead to one position are listed once.

It plays an answer only as far as the next question or stop, so nothing that chance or a hidden
piece decides afterwards can make two moves look alike.
"""

from __future__ import annotations

import itertools

from kibitz import ir
from kibitz.compiler import look_ahead
from kibitz.compiler.derive import LOOP_FUEL, CopyOf, FlowFunctions
from kibitz.compiler.slots import Kept
from kibitz.ir import Bits, Local, Num
from kibitz.lowering.context import Context
from kibitz.lowering.questions import ANSWER, FUEL
from kibitz.state.chance import GOLDEN, mix
from kibitz.state.layout import CORE, FRAME, LOG, routine


class _Hashing:
    """Hashes a position whichever copy of a kind is which, of those that the asked seat knows."""

    def __init__(self, cx: Context) -> None:
        self.cx, self.store = cx, cx.store

    def of_piece(self, piece: Num) -> Num:
        return self._of_piece(piece, self.cx.layout.asked[0])

    @routine
    def _of_piece(self, piece: Num, seat: Num) -> Num:
        cx, found = self.cx, ir.var(0)
        with ir.when(piece >= 0):
            is_known = cx.knowledge.follows(seat, piece)
            name = ir.select(is_known, self.store.identity[piece], mix(piece))
            found.set(mix(name + cx.state.likeness(piece)))
        return found

    def of_set(self, pieces: Bits) -> Num:
        total = ir.var(0)
        with pieces.each() as piece:
            total.add(self.of_piece(piece))
        return total

    def of_core(self, start: Num) -> Num:
        return self._of_core(start, FRAME)

    @routine
    def _of_core(self, start: Num, frame: Local) -> Num:
        """Hash the pieces, then wipe all that is by their numbers, and hash the rest as it is."""
        cx, store = self.cx, self.store
        total = ir.var(start)
        FRAME.set(frame)

        def add(part: Num) -> None:
            total.set(total * GOLDEN + mix(part))

        def one(array: ir.Array, slot: Num, _: Num) -> None:
            add(self.of_piece(array[slot]) + slot)
            array[slot] = 0

        def several(array: ir.Array, slot: Num, _: Num) -> None:
            add(self.of_set(Bits.load(array, slot, store.everything)) + slot)
            Bits().store(array, slot, store.words)

        add(self.of_set(Bits.of(store.everything)))
        for kind in cx.state.kinds:
            for kept in (each for each in kind.references() if each.pieces.base is CORE):
                kept.each(store.words, one, several, lambda entry: 0)
        store.wipe()
        for array in cx.piece_states.arrays.values():
            array.clear()
        words = ir.Array("core", CORE, 0, ir.I64, cx.layout.core.bytes // 8)
        with ir.count(words.length) as index:
            add(words[index])
        return mix(total) >> 1


def outcome(derived: FlowFunctions) -> ir.Function:
    """Build `outcome(state, answer)`, which spoils the state. It is negative if a rule fails."""
    cx, state, numbers = derived.cx, ir.pointer(), itertools.count(1)
    hashing = _Hashing(cx)

    def rewrite(exit_: ir.Exit, copy_of: CopyOf) -> bool:
        match exit_.kind:
            case "change" | "write":
                ir.jump(copy_of(exit_.targets[0]))
            case "refuse" | "idle":
                ir.return_(exit_.detail)
            case "stop" | "pause" | "over":
                live = derived.frames.liveness.at(*exit_.targets)
                kept = Kept.of(cx, (each for each in live if not each.is_pointer), 0, cx.rules.span)
                ir.return_(hashing.of_core(_of_registers(hashing, kept, next(numbers))))
            case _:
                return False
        return True

    with ir.function("outcome", state, ANSWER) as function:
        cx.layout.point_at(state)
        LOG.set(ir.null())
        FUEL.set(LOOP_FUEL)
        look_ahead.fresh_budget()
        derived.copy_flow(derived.resumes, ir.Block(), rewrite)
    return function


def _of_registers(hashing: _Hashing, kept: Kept, point: int) -> Num:
    total = mix(point)
    for part in (
        *kept.numbers,
        *map(hashing.of_piece, kept.pieces),
        *map(hashing.of_set, kept.sets),
    ):
        total = total * GOLDEN + mix(part)
    return total
