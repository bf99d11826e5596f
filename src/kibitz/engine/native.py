"""A game's machine code, for Python and for compiled searches.

Every entry point takes and returns 64-bit integers. `state` is the address of a block of
`state_bytes`, and a negative result is a failed rule: `error` turns it into the exception.
An observer is a seat, or the number of players for the public.

    setup(state, seed)                 then answer(state, 0, 0) runs up to the first question
    answer(state, answer, log)         `log` may be 0; the answer must be legal
    quiet_answer(state, answer, 0)     faster, but keeps no knowledge: no sample, key or
                                       features may be taken from the state afterwards
    legal(state, out) -> count         uint16, ascending; `quick_legal` is the same, compiled harder
    draw(state, entropy) -> answer     uniform over the legal answers
    playout(state, seed) -> answers    quiet, to the end of the game
    sample(state, observer, seed)      in place: redeals what the observer cannot know, reseeds
    view_key(state, observer) -> hash  of what the observer sees; any value, never an error
    encode(state, seat, out)           int32, one for each of `features`
    scores(state, observer, out)       int64 thousandths by seat; observer -1 counts secrets too
    evaluate(state, which, seat, out)  int64 thousandths: a strategy's value
    invariant(state, which, seat, out)  likewise, whether an invariant holds
"""

from __future__ import annotations

import contextlib
import ctypes
import struct
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from kibitz.compiler.program import Program
from kibitz.errors import Problem, RulesError
from kibitz.ir import Array
from kibitz.lowering import log, results

Entries = tuple[tuple[int, ...], ...]  # of the log

_POINTER, _NUMBER = ctypes.c_void_p, ctypes.c_int64
_SIGNATURES = {
    **dict.fromkeys(("setup", "draw", "playout", "view_key", "blur"), "pn"),
    **dict.fromkeys(("answer", "quiet_answer", "traced_answer", "encode", "scores"), "pnp"),
    **dict.fromkeys(("legal", "quick_legal", "candidates"), "pp"),
    **{"sample": "pnn", "playouts": "pnnp", "evaluate": "pnnp", "put": "pnnn"},
}


def _callable(address: int, signature: str, *, locked: bool = False) -> Callable[..., int]:
    types = [_POINTER if letter == "p" else _NUMBER for letter in signature]
    return (ctypes.PYFUNCTYPE if locked else ctypes.CFUNCTYPE)(_NUMBER, *types)(address)


class Native:
    """Whatever holds one of its addresses must hold this too, or the code may be freed."""

    feature_unit = 1  # what `encode` writes for a feature that is 1
    most_games = 1 << 20  # that self-play should step at once

    def __init__(self, program: Program) -> None:
        self.program, layout = program, program.layout
        self.players = program.rules.players
        self.state_bytes = layout.bytes  # a multiple of 8
        self.answers: Sequence[str] = program.cx.questions.answers
        self.most_legal = program.derived.most_offers  # room enough for `legal`
        self.win_value = results.win_value(program.rules)  # what a return of +1 is stored as
        # Where a state keeps these, in bytes. Each is aligned to its size.
        self.seat_at = self._at(layout.asked)  # int32; -1 once the game is over
        self.returns_at = self._at(layout.returns)  # int64 by seat
        self.moves_at = self._at(layout.moves)  # int32
        self.unsettled_at = self._at(layout.unsettled)  # int16; 0 between moves
        self.cut_off_at = self._at(layout.cut_off)  # uint8
        self._functions: dict[str, Callable[..., int]] = {}
        self._extents: dict[Array, tuple[slice, Any]] = {}
        self._unpackers: dict[str, struct.Struct] = {}
        self._buffers = threading.local()

    @cached_property
    def features(self) -> Sequence[str]:
        return self.program.encoding("encode").features

    def _at(self, array: Array) -> int:
        return self.program.layout.origin(array.base) + array.offset

    @property
    def seconds_an_answer(self) -> float:
        """In a playout; judged from the state's size and not by the clock, to be repeatable."""
        return min(max(self.state_bytes * 1.3e-10, 1e-7), 4e-7)

    def for_learning(self) -> Native:
        """Entry points whose answers are the rows of a network."""
        return self

    def rows(self, block: bytes, legal: list[int]) -> list[int]:
        """A network's row for each of these answers."""
        return legal

    def running(self) -> contextlib.AbstractContextManager[None]:
        """Held while a kernel calls entry points."""
        return contextlib.nullcontext()

    def address(self, name: str) -> int:
        """Compiles the entry point if this is its first use."""
        return self.program.address(name)

    def function(self, name: str) -> Callable[..., int]:
        """Takes bytes, ctypes buffers or addresses. It runs without the interpreter's lock."""
        if name not in self._functions:
            self._functions[name] = _callable(self._draft(name), _SIGNATURES[name])
        return self._functions[name]

    def fast_function(self, name: str) -> Callable[..., int]:
        """The same, but compiled well, for a loop that does little else."""
        return _callable(self.address(name), _SIGNATURES[name])

    def _draft(self, name: str) -> int:
        return self.program.address(name, draft=True)

    def keep_lock(self, *names: str) -> None:
        """For brief calls amid busy threads, where getting the lock back would take far longer."""
        for name in names:
            self._functions[name] = _callable(self._draft(name), _SIGNATURES[name], locked=True)

    def error(self, code: int, reached: str = "") -> RulesError:
        problem = self.program.problem(code)
        return RulesError([problem, *[Problem(reached)] * bool(reached)])

    def is_refusal(self, code: int) -> bool:
        return code in self.program.cx.refusals

    def is_giving_up(self, code: int) -> bool:
        """Whether it says that look-ahead could not tell."""
        return code in self.program.derived.giving_up

    def checked(self, code: int) -> int:
        if code < 0:
            raise self.error(code)
        return code

    def read(self, block: bytes | bytearray, array: Array) -> memoryview:
        extent, code = self._extents.get(array) or self._extent(array)
        found: memoryview = memoryview(block)[extent].cast(code)
        return found

    def number(self, block: bytes, name: str) -> int:
        """One of the layout's own, such as "asked"."""
        if name not in self._unpackers:
            array = getattr(self.program.layout, name)
            self._unpackers[name] = struct.Struct(f"={self._at(array)}x{array.element.code}")
        found: int = self._unpackers[name].unpack_from(block)[0]
        return found

    def _extent(self, array: Array) -> tuple[slice, Any]:
        start = self._at(array)
        self._extents[array] = slice(start, start + array.bytes), array.element.code
        return self._extents[array]

    def _buffer(self, name: str, element: Any, length: int) -> Any:
        buffers = self._buffers.__dict__
        if name not in buffers:
            buffers[name] = (element * length)()
        return buffers[name]

    def changed(self, name: str, block: bytes, *arguments: Any) -> tuple[bytes, int]:
        """An entry point's work on a copy of the block, and its result."""
        copy = ctypes.create_string_buffer(block, self.state_bytes)
        result = self.function(name)(copy, *arguments)
        return copy.raw, result

    def answered(
        self, block: bytes, answer: int, entry: str = "answer"
    ) -> tuple[bytes, int, Entries]:
        written = self._buffer("log", ctypes.c_int32, log.WORDS)
        written[0] = 0
        block, code = self.changed(entry, block, answer, written)
        numbers = iter(written[1 : 1 + written[0] * log.FIELDS])
        return block, code, tuple(zip(*[numbers] * log.FIELDS, strict=True))

    def listed(self, block: bytes, entry: str = "legal") -> tuple[list[int], int]:
        out = self._buffer("answers", ctypes.c_uint16, self.most_legal)
        count = self.function(entry)(block, out)
        return out[: max(count, 0)], count

    def scores(self, block: bytes, observer: int) -> list[float]:
        out = self._buffer("scores", ctypes.c_int64, self.players)
        self.checked(self.function("scores")(block, observer, out))
        return [from_thousandths(score) for score in out]

    def evaluate(self, block: bytes, which: int, seat: int, address: int) -> float:
        """`address` is of `invariant`, or of another evaluator."""
        out = self._buffer("value", ctypes.c_int64, 1)
        self.checked(_callable(address, "pnnp")(block, which, seat, out))
        return from_thousandths(out[0])


def from_thousandths(number: int) -> float:
    return number // 1000 if number % 1000 == 0 else number / 1000
