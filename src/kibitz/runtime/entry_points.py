"""A game as functions that compiled searches and learners call by address.

Every entry point takes and returns 64-bit integers. `state` is the address of a block of
`state_bytes`, and a negative result is a failed rule: `error` turns it into the exception.
An observer is a seat, or the number of players for the public.

    setup(state, seed)                 then answer(state, 0, 0) runs up to the first question
    answer(state, answer, log)         `log` may be 0; the answer must be legal
    quiet_answer(state, answer, 0)     faster, but keeps no knowledge: no sample, key or
                                       features may be taken from the state afterwards
    foresee(state, answer) -> flags    quiet, and halts before chance or a secret matters
    quiet_setup, quick_scores          a native game's `setup` and `scores`, for quiet play
    legal(state, out) -> count         uint16, ascending; `quick_legal` is the same, compiled harder
    draw(state, entropy) -> answer     uniform over the legal answers
    playout(state, seed) -> answers    quiet, to the end of the game
    sample(state, observer, seed)      in place: redeals what the observer cannot know, reseeds
    view_key(state, observer) -> hash  of what the observer sees; any value, never an error
    outcome(state, answer) -> hash     where there is a `most`: of the position after an answer
    encode(state, seat, out)           int32, one for each of `features`
    encode_position(state, seat, out)  likewise, those of the encoder `relations` that can change
    scores(state, observer, out)       int64 thousandths by seat; observer -1 counts secrets too
    evaluate(state, which, seat, out)  int64 thousandths: a strategy's value
    invariant(state, which, seat, out)  likewise, whether an invariant holds
"""

from __future__ import annotations

import contextlib
import ctypes
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

from kibitz.compiler import foresight
from kibitz.errors import RulesError
from kibitz.lowering import log
from kibitz.schema.geometry import Meaning
from kibitz.schema.storage import Block, Header
from kibitz.state import sealing

# A log is int32s: a count, and then each entry's kind and numbers. Python gets typed events.
LOG_WORDS, LOG_FIELDS = log.WORDS, log.FIELDS
ACTION_ENTRY, WORD_ENTRY, STOP_ENTRY = map(int, (log.Entry.ACTION, log.Entry.WORD, log.Entry.STOP))
HALTED, UNFINISHED = foresight.HALTED, foresight.UNFINISHED  # the flags that `foresee` gives

_POINTER, _NUMBER = ctypes.c_void_p, ctypes.c_int64
_SIGNATURES = {
    **dict.fromkeys(("setup", "draw", "playout", "view_key", "lose_track", "outcome"), "pn"),
    **{"foresee": "pn", "encode_position": "pnp"},
    **dict.fromkeys(("answer", "quiet_answer", "traced_answer", "encode", "scores"), "pnp"),
    **dict.fromkeys(("legal", "quick_legal", "candidates", "answers_tried"), "pp"),
    **dict.fromkeys(("playouts", "evaluate", "invariant"), "pnnp"),
    **{"sample": "pnn", "put": "pnnn", "score_parts": "pnp", "may_be": "pnnp"},
}
_INT32, _INT16 = struct.Struct("=i").unpack_from, struct.Struct("=h").unpack_from


class Sealing(IntEnum):
    """How far a `simultaneous` step has got."""

    OPEN = sealing.OPEN  # there is none under way
    BEGUN = sealing.BEGUN
    ANSWERED = sealing.ANSWERED  # by some seats, and not yet by all


def callable_at(address: int, like: str) -> Callable[..., int]:
    types = [_POINTER if letter == "p" else _NUMBER for letter in _SIGNATURES[like]]
    return ctypes.CFUNCTYPE(_NUMBER, *types)(address)


class EntryPoints(ABC):
    """A game's entry points. Whatever holds an address must hold this, or the code is freed."""

    feature_unit = 1  # what `encode` writes for a feature that is 1
    most_games = 1 << 20  # that self-play should step at once
    seconds_an_answer: float  # in a playout; estimated and not timed, to be repeatable
    question_at = 0  # where an int32 numbers the pending question, if the game has a schema
    facts_at = range(0)  # bytes that quiet play leaves alone
    chance_at: Sequence[int] = ()  # where the int32s lie that change when chance is used

    def __init__(self, players: int, header: Header, most_legal: int) -> None:
        self.players, self.state_bytes, self.win_value = players, header.size, header.win_value
        self.most_legal = most_legal  # room enough for `legal`
        # All that a kernel may read of a state. `Header` gives the types.
        self.seat_at, self.moves_at, self.returns_at = header.asked, header.moves, header.returns
        self.unsettled_at, self.cut_off_at = header.unsettled, header.cut_off
        self._returns = struct.Struct(f"={header.returns}x{players}q").unpack_from
        self._functions: dict[str, Callable[..., int]] = {}

    @abstractmethod
    def address(self, name: str, *, draft: bool = False) -> int:
        """Compiles the entry point at its first use. A `draft` compiles sooner and runs slower."""

    @abstractmethod
    def error(self, code: int, reached: str = "") -> RulesError:
        """The error for an entry point's negative result."""

    @abstractmethod
    def code_for(self, message: str) -> int:
        """A result for the caller's own callback to fail with."""

    @abstractmethod
    def meanings(self, encoder: str = "encode") -> Sequence[Meaning]:
        """What each number that this entry point writes is about."""

    def features(self, encoder: str = "encode") -> list[str]:
        return [each.name for each in self.meanings(encoder)]

    def for_learning(self) -> EntryPoints:
        """Entry points whose answers are the rows of a network."""
        return self

    def rows(self, block: bytes, legal: list[int]) -> list[int]:
        """A network's row for each of these answers."""
        return legal

    def running(self) -> contextlib.AbstractContextManager[None]:
        """A context to hold while a kernel calls entry points."""
        return contextlib.nullcontext()

    def function(self, name: str) -> Callable[..., int]:
        """An entry point to call with bytes, buffers or addresses. It releases the GIL."""
        if name not in self._functions:
            self._functions[name] = callable_at(self.address(name, draft=True), name)
        return self._functions[name]

    def fast_function(self, name: str) -> Callable[..., int]:
        """Like `function`, but compiled well, for a loop that does little else."""
        if (key := f"fast {name}") not in self._functions:
            self._functions[key] = callable_at(self.address(name), name)
        return self._functions[key]

    def checked(self, code: int) -> int:
        if code < 0:
            raise self.error(code)
        return code

    def changed(self, name: str, block: bytes, *arguments: Any) -> tuple[bytes, int]:
        """An entry point's work on a copy of the block, and its result."""
        copy = ctypes.create_string_buffer(block, self.state_bytes)
        result = self.function(name)(copy, *arguments)
        return copy.raw, result

    @abstractmethod
    def listed(self, block: bytes, entry: str = "legal") -> tuple[list[int], int]:
        """The answers that an entry point lists, and its result."""

    def seat(self, block: Block) -> int | None:
        asked: int = _INT32(block, self.seat_at)[0]
        return None if asked < 0 else asked

    def move_count(self, block: Block) -> int:
        count: int = _INT32(block, self.moves_at)[0]
        return count

    def mid_move(self, block: Block) -> bool:
        return bool(_INT16(block, self.unsettled_at)[0])

    def cut_off(self, block: Block) -> bool:
        return bool(block[self.cut_off_at])

    def returns(self, block: Block) -> list[float]:
        return [stored / self.win_value for stored in self._returns(block)]

    def sealing(self, block: Block) -> Sealing:
        return Sealing.OPEN


class Buffer:
    """A state that entry points change in place, for loops that cannot afford a `State`."""

    __slots__ = ("_moves", "_seat", "_unsettled", "address", "block")

    def __init__(self, points: EntryPoints) -> None:
        memory = (ctypes.c_int64 * (points.state_bytes // 8))()
        self.address, self.block = ctypes.addressof(memory), memoryview(memory).cast("B")
        self._seat = self.block[points.seat_at :].cast("i")
        self._moves = self.block[points.moves_at :].cast("i")
        self._unsettled = self.block[points.unsettled_at :].cast("h")

    def seat(self) -> int:
        """Who is asked; -1 once the game is over."""
        return self._seat[0]

    def move_count(self) -> int:
        return self._moves[0]

    def mid_move(self) -> int:
        return self._unsettled[0]
