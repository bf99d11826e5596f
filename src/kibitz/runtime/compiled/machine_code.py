"""The entry points of a compiled game, and the calls that Python makes to them."""

from __future__ import annotations

import ctypes
import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any

from kibitz.compiler.program import Program
from kibitz.errors import Problem, RulesError
from kibitz.lowering import log, moments
from kibitz.runtime.compiled.log import decoded
from kibitz.runtime.entry_points import EntryPoints, Sealing
from kibitz.runtime.events import Events, Overflowed
from kibitz.schema.geometry import Meaning
from kibitz.schema.storage import Block


class MachineCode(EntryPoints):
    def __init__(self, program: Program) -> None:
        self._program, storage = program, program.storage
        super().__init__(program.rules.players, storage.header, program.most_legal)
        # A choice compares the state of every copy of each kind that it offers.
        stateful = sum(each.copies for each in program.rules.catalog.kinds if each.component.state)
        by_size = min(max(self.state_bytes * 1.3e-10, 1e-7), 4e-7)
        self.seconds_an_answer = max(by_size, stateful * 2.3e-9)
        self.question_at, self._sealing = storage.question.start, storage.sealing
        counters = storage.chance_counters.values()
        self.chance_at = [at for each in counters for at in range(each.start, each.stop, 4)]
        if storage.facts:
            self.facts_at = range(storage.facts.start, storage.facts.stop)
        self._buffers = threading.local()
        # The same few events come up again and again.
        self._event = functools.lru_cache(1 << 14)(functools.partial(decoded, program.schema))

    def address(self, name: str, *, draft: bool = False) -> int:
        return self._program.address(name, draft=draft)

    def error(self, code: int, reached: str = "") -> RulesError:
        return RulesError([self._program.problem(code), *[Problem(reached)] * bool(reached)])

    def code_for(self, message: str) -> int:
        return self._program.failure(message)

    def meanings(self, encoder: str = "encode") -> Sequence[Meaning]:
        return self._program.encoding(encoder).meanings

    def sealing(self, block: Block) -> Sealing:
        return Sealing(block[self._sealing.start]) if self._sealing else Sealing.OPEN

    def _buffer(self, name: str, element: Any, length: int) -> Any:
        buffers = self._buffers.__dict__
        if name not in buffers:
            buffers[name] = (element * length)()
        return buffers[name]

    def answered(
        self, block: bytes, answer: int, entry: str = "answer"
    ) -> tuple[bytes, int, Events]:
        if self._program.cx.narrator:  # it writes past the end of a plain log
            return self.narrated(block, answer)[:3]
        return self._logged(block, answer, entry, self._buffer("log", ctypes.c_int32, log.WORDS))

    def narrated(self, block: bytes, answer: int) -> tuple[bytes, int, Events, list[bytes]]:
        """Like `answered`, for the narrated build, with the copies that its moments name."""
        size, first, count = self.state_bytes, moments.COPIES_AT, moments.COUNT_AT // 4
        written = self._buffer("story", ctypes.c_int32, (first + moments.COPIES * size) // 4)
        written[count] = 0
        block, code, events = self._logged(block, answer, "answer", written)
        kept = memoryview(written).cast("B")[first:]
        return block, code, events, [bytes(kept[n * size :][:size]) for n in range(written[count])]

    def _logged(
        self, block: bytes, answer: int, entry: str, written: Any
    ) -> tuple[bytes, int, Events]:
        written[0] = 0
        block, code = self.changed(entry, block, answer, written)
        count = written[0]
        events = tuple(map(self._event, *[iter(written[1 : 1 + count * log.FIELDS])] * log.FIELDS))
        return block, code, events if count < log.CAPACITY else (*events, Overflowed())

    def listed(self, block: bytes, entry: str = "legal") -> tuple[list[int], int]:
        out = self._buffer("answers", ctypes.c_uint16, self.most_legal)
        count = self.function(entry)(block, out)
        return out[: max(count, 0)], count

    def sampled(self, block: bytes, observer: int, seed: int = 0) -> bytes:
        block, code = self.changed("sample", block, observer, seed)
        self.checked(code)
        return block

    def scores(self, block: bytes, observer: int) -> list[float]:
        out = self._buffer("scores", ctypes.c_int64, self.players)
        self.checked(self.function("scores")(block, observer, out))
        return [from_thousandths(score) for score in out]

    def score_parts(self, block: bytes, observer: int) -> list[dict[str, float]]:
        names = list(self._program.rules.scoring.parts)
        out = self._buffer("score_parts", ctypes.c_int64, self.players * len(names))
        if names:
            self.checked(self.function("score_parts")(block, observer, out))
        numbers = map(from_thousandths, out)
        return [{name: next(numbers) for name in names} for _ in range(self.players)]

    def may_be(self, block: Block, observer: int, piece: int) -> int:
        """The first copy of each kind that facts allow an unknown piece to be, as a set."""
        out = self._buffer("may_be", ctypes.c_uint64, (self._program.rules.catalog.size + 63) // 64)
        self.function("may_be")(bytes(block), observer, piece, out)
        return int.from_bytes(out, "little")

    def evaluate(self, block: bytes, which: int, seat: int, function: Callable[..., int]) -> float:
        """The value of one expression of `function`, which is `invariant` or another evaluator."""
        out = self._buffer("value", ctypes.c_int64, 1)
        self.checked(function(block, which, seat, out))
        return from_thousandths(out[0])


def from_thousandths(number: int) -> float:
    return number // 1000 if number % 1000 == 0 else number / 1000
