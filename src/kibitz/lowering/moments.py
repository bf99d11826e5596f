"""The narrated build's log, which also keeps copies of the state at moments within a move."""

from __future__ import annotations

from enum import IntEnum

from kibitz import ir
from kibitz.ir import Num
from kibitz.lowering import log
from kibitz.lowering.log import Entry, Log
from kibitz.state.layout import CORE, KNOWING, LOG, Layout

COPIES = 128  # in one answer; the changes at later moments are told together
_FOR_ROUNDS = 32  # of those, kept for the ends of rounds
COUNT_AT = log.WORDS * 4 + 4  # in bytes, behind the log's entries; the copies follow it
COPIES_AT = COUNT_AT + 8

_COUNT = ir.Array("copies", LOG, COUNT_AT, ir.I64, 1)


class Cause(IntEnum):
    """What comes next, at a moment."""

    EVENT = 0
    LINE = 1
    TURN_END = 2
    TIDIED = 3  # variables have just gone back to their start, after a turn or a round
    ROUND_END = 4
    RESET = 5


class MomentLog(Log):
    def __init__(self, layout: Layout) -> None:
        self._layout, self._most = layout, ir.parameter()
        self._copy = ir.Function("copy_state", (CORE, LOG, self._most), inline=False)

    def write(self, entry: Entry, *numbers: Num) -> None:
        if entry is Entry.ABILITY:
            self.moment(Cause.EVENT, numbers[2])
        elif entry in (Entry.ROLL, Entry.TURN, Entry.ROUND_BEGAN):
            self.moment(Cause.EVENT)
        super().write(entry, *numbers)
        if entry is Entry.ROUND_ENDED:
            self.moment(Cause.ROUND_END)

    def moment(self, cause: Cause, seers: Num = -1) -> None:
        most = COPIES - _FOR_ROUNDS * (cause < Cause.ROUND_END)
        with ir.when(ir.flag(KNOWING)):
            self.write(Entry.MOMENT, int(cause), ir.call(self._copy, CORE, LOG, most), seers)

    def complete(self) -> None:
        """Write the function that makes a copy, once it is known how large a state is."""
        size = self._layout.bytes
        with ir.building(self._copy.entry):
            ir.return_if(ir.is_set(LOG) == 0, -1)
            used = _COUNT[0]
            ir.return_if(used >= self._most, -1)
            ir.copy(ir.offset(LOG, COPIES_AT + used * size), CORE, size)
            _COUNT[0] = used + 1
            ir.return_(used)
