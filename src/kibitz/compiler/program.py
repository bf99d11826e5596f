"""A game's program: its entry points, compiled in groups when each is first needed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence

import kibitz.parts  # noqa: F401  (registers the parts)
from kibitz import ir
from kibitz.compiler import cache, machine, safety
from kibitz.compiler.derive import QUIET, Derived
from kibitz.compiler.emit import emit
from kibitz.compiler.encoding import Encoding, encodings, terms_encoding
from kibitz.compiler.flow import lower_flow
from kibitz.compiler.frames import Frames
from kibitz.compiler.observing import Observing
from kibitz.compiler.playing import KNOWS, TRACES, Playing
from kibitz.errors import Problem, RulesError
from kibitz.language.boards import Board
from kibitz.language.model import Rules
from kibitz.language.syntax import Expr
from kibitz.lowering.layout import MAX_STATE_BYTES
from kibitz.lowering.move_types import MoveTypes

Exports = Mapping[str, tuple[ir.Function, frozenset[str]]]

# Code for people is compiled quickly; code for searches and learners is compiled well.
_QUICKLY, _WELL = 1, 2


class Program:
    """Its addresses are good for as long as it is alive."""

    def __init__(self, rules: Rules, *, fast: bool = True, hasty: bool = False) -> None:
        """`hasty` leaves all the code unoptimised, for a game that will be played very little."""
        self._hasty = hasty
        flow = lower_flow(rules, fast=fast)
        self.rules, self.cx, self.layout = rules, flow.cx, flow.cx.layout
        self.frames = Frames(flow)
        self.cx.problems.found += safety.problems(flow, self.frames)
        self.cx.problems.raise_any()
        if self.layout.bytes > MAX_STATE_BYTES:
            size = f"{self.layout.bytes:,} bytes; the most is {MAX_STATE_BYTES:,}"
            raise RulesError(f"a position in this game would take {size}", rules.span)
        self.derived = Derived(flow, self.frames)
        playing = self._playing = Playing(self.derived)
        looking = self._observing = Observing(playing)
        playout, (encode, self.features) = playing.playout(), looking.encode()
        strategies = [strategy.value for strategy in rules.strategies.values()]
        scores, sample = looking.scores(), looking.sample()
        # Everything is built now, so that error codes do not depend on what is compiled first.
        self._groups: list[tuple[int, Exports]] = [
            (
                _QUICKLY,
                {
                    "setup": (playing.setup, KNOWS),
                    "answer": (playing.answer, KNOWS),
                    "legal": (playing.legal, QUIET),
                    "scores": (scores, QUIET),
                    "candidates": (playing.candidates(), QUIET),
                },
            ),
            (_WELL, {"sample": (sample, KNOWS), "view_key": (looking.view_key(), KNOWS)}),
            (
                _WELL,
                {
                    "playout": (playout, QUIET),
                    "playouts": (playing.playouts(playout), QUIET),
                    "quiet_answer": (playing.answer, QUIET),
                    "quick_legal": (playing.legal, QUIET),
                    "draw": (playing.draw, QUIET),
                },
            ),
            (_WELL, {"encode": (encode, QUIET)}),
            (_WELL, {"evaluate": (looking.evaluate(strategies), QUIET)}),
            (0, {"invariant": (looking.evaluate(rules.invariants), QUIET)}),
            (_QUICKLY, {"put": (looking.put(), KNOWS), "blur": (looking.blur(), KNOWS)}),
            (0, {"traced_answer": (playing.answer, TRACES)}),
        ]
        self.encodings, moves = encodings(looking), rules.planes and rules.planes.moves
        self._groups += [(_WELL, {n: (e.function, QUIET)}) for n, e in self.encodings.items()]
        self.move_types = MoveTypes(self.cx, moves) if moves else None
        self.cx.problems.raise_any()
        self._addresses: dict[str, int] = {}
        self._loaded: list[machine.Loaded] = []
        self._lock = threading.Lock()

    def address(self, name: str) -> int:
        with self._lock:
            if name not in self._addresses:
                effort, exports = next(group for group in self._groups if name in group[1])
                effort = 0 if self._hasty else effort
                key = f"{self.rules.digest} {self.cx.fast} {effort} {sorted(exports)}"
                self._load(exports, cache.cached(key, _compiling(exports, effort)))
            return self._addresses[name]

    def _load(self, exports: Exports, code: bytes) -> None:
        self._loaded.append(machine.Loaded(code))
        self._addresses.update({name: self._loaded[-1].address(_symbol(name)) for name in exports})

    def evaluator(self, expressions: Sequence[Expr]) -> int:
        """Like `evaluate`, for expressions from outside the rules proper."""
        with self._lock:
            exports = {"extra": (self._observing.evaluate(expressions), QUIET)}
            self._load(exports, _compiling(exports, 0)())
            return self._addresses["extra"]

    def terms(self, board: Board) -> Encoding:
        """Built only on demand, since it can fail in no way that `encode` cannot."""
        with self._lock:
            if "encode_terms" not in self.encodings:
                built = self.encodings["encode_terms"] = terms_encoding(self._observing, board)
                self._groups.append((_WELL, {"encode_terms": (built.function, QUIET)}))
            return self.encodings["encode_terms"]

    def problem(self, code: int) -> Problem:
        return list(self.cx.failures)[-1 - code]

    def failure(self, message: str) -> int:
        """A code for a callback to fail with."""
        with self._lock:
            return self.cx.failures.setdefault(Problem(message), -1 - len(self.cx.failures))

    def listing(self) -> str:
        functions = (function for _, exports in self._groups for function, _ in exports.values())
        return ir.listing(*dict.fromkeys(functions))


def _symbol(name: str) -> str:
    return f"kibitz_{name}"


def _compiling(exports: Exports, effort: int) -> Callable[[], bytes]:
    return lambda: machine.object_code(emit({_symbol(n): e for n, e in exports.items()}), effort)
