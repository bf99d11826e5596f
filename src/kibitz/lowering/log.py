"""What happened during one answer, for the text that people read."""

from __future__ import annotations

from enum import IntEnum

from kibitz import ir
from kibitz.ir import Num
from kibitz.state.layout import KNOWING, LOG, routine

CAPACITY = 4096
FIELDS = 5
WORDS = 1 + CAPACITY * FIELDS

_ENTRIES = ir.Array("log", LOG, 0, ir.I32, WORDS)  # how many, then the entries


class Entry(IntEnum):
    """A kind of log entry, which four numbers follow.

    `seers` has a bit a seat, then the public's.
    """

    ACTION = 0  # action
    WORD = 1  # mention, value, seers, qualifier
    STOP = 2
    MOVE = 3  # piece, source, destination, seers
    SHOW = 4  # piece, place, seers
    SHUFFLE = 5  # place
    ROLL = 6  # sides, face, the acting seat or -1
    SEALED = 7
    STEP = 8  # step, when tracing
    RESET = 9
    UNSEALED = 10  # mention, value, seers, seat
    TURN = 11  # one begins, so what follows is not the doing of the move that led to it
    LOOK = 12  # a rule read pieces that the mover cannot see
    ABILITY = 13  # piece, its holder or -1, seers, depth
    ROUND_BEGAN = 14  # which name
    ROUND_ENDED = 15
    TOLD = 16  # mention, value, seers, the acting seat or -1
    FACT_LOST = 17  # step, when tracing
    # Only the narrated build has these.
    MOMENT = 18  # cause, which copy of the state or -1, seers
    NARRATED = 19  # line, seers; the words that fill its blanks come just before
    DECIDED = 20  # mention of a condition that ends the game, its truth, the acting seat or -1
    LINE_FAILED = 21  # line


class Log:
    def write(self, entry: Entry, *numbers: Num) -> None:
        with ir.when(ir.flag(KNOWING)):
            self._append(int(entry), *numbers, *[0] * (FIELDS - 1 - len(numbers)))

    def look(self) -> None:
        with ir.when(ir.flag(KNOWING)):
            self._look()

    @routine
    def _look(self) -> None:
        """Log a look at hidden pieces, once an answer, so that a loop cannot fill the log."""
        ir.return_if(ir.is_set(LOG) == 0)
        with ir.count(_ENTRIES[0]) as index:
            ir.return_if(_ENTRIES[1 + index * FIELDS] == int(Entry.LOOK))
        self.write(Entry.LOOK)

    @routine
    def _append(self, *fields: Num) -> None:
        ir.return_if(ir.is_set(LOG) == 0)
        used = _ENTRIES[0]
        ir.return_if(used >= CAPACITY)
        for position, number in enumerate(fields):
            _ENTRIES[1 + used * FIELDS + position] = number
        _ENTRIES[0] = used + 1
