"""A game's program: its entry points, compiled in groups when each is first needed."""

from __future__ import annotations

import contextlib
import functools
import gc
import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence

import kibitz.parts  # noqa: F401  (registers the parts)
from kibitz import ir
from kibitz.compiler import cache, describe, machine, outcomes, safety
from kibitz.compiler.derive import QUIET, FlowFunctions
from kibitz.compiler.emit import Dialect, emit
from kibitz.compiler.encoding import Encoding, encoding
from kibitz.compiler.flow import find_holdings, lower_flow
from kibitz.compiler.frames import Frames
from kibitz.compiler.observing import ObserveEntries
from kibitz.compiler.playing import KNOWS, SMALL_STACK, TRACES, PlayEntries
from kibitz.errors import Problem, RulesError, waiting
from kibitz.language.fixes import Fix
from kibitz.language.model import Rules
from kibitz.language.syntax import Expr
from kibitz.lowering.results import win_value
from kibitz.semantics.analysis import check_queries
from kibitz.state.layout import MAX_STATE_BYTES
from kibitz.state.places import Holdings

Exports = Mapping[str, tuple[ir.Function, frozenset[str]]]

# LLVM's levels. A call from Python costs more than the code does, so that code is only a draft.
_DRAFT, _WELL = 0, 3
_WORTH_A_WORD = 12_000  # lines of assembly, which take a second or two
_REPLAYING = ("setup", "answer", "scores", "score_parts")  # all that the narrated build runs
# They read a piece's cell only to move it, or to offer it as a choice by that cell.
_HANDLING = ("carry", "key")


class Program:
    """A `schema`, its `storage`, and entry points whose addresses last as long as it does."""

    def __init__(
        self, rules: Rules, *, fast: bool = True, narrating: Holdings | None = None
    ) -> None:
        """`narrating` makes the narrated build, of a program that has found these holdings."""
        self.rules, self._key = rules, f"{rules.digest} {fast}" + " narrated" * bool(narrating)
        self._addresses: dict[tuple[str, int], int] = {}
        self._loaded: list[machine.Loaded] = []
        self._lock = threading.RLock()
        self._encodings: dict[str, Encoding] = {}
        self._extras: dict[str, ir.Function] = {}
        if narrating:
            with _without_collecting():
                self._build(narrating, fast=fast, narrated=True)
            return
        # Holdings are stored only for rules that had no mistake, so none is looked for again.
        stored = cache.read(f"{self._key} holdings")
        with _without_collecting():
            holdings = Holdings.from_bytes(stored) if stored else find_holdings(rules, fast=fast)
            self._build(holdings, fast=fast)
            if not stored:
                self._check()
                cache.write(f"{self._key} holdings", holdings.to_bytes())

    @functools.cached_property
    def narrated(self) -> Program:
        """A build that gives the same answers the same effects, and logs the game's story too."""
        return Program(self.rules, fast=self.cx.fast, narrating=self._holdings)

    def _build(self, holdings: Holdings, *, fast: bool, narrated: bool = False) -> None:
        rules, flow = self.rules, lower_flow(self.rules, holdings, fast=fast, narrated=narrated)
        self._holdings = holdings
        self.cx, layout = flow.cx, flow.cx.layout
        self.frames = Frames(flow)
        self.cx.problems.found += [] if narrated else safety.problems(flow, self.frames)
        self.cx.problems.raise_any()
        if safety.outran_first_release(flow, self.frames):
            self.cx.fixes.add(Fix.DEEP_LOOK_AHEAD)
        facts = self.cx.knowledge.facts  # they have a limit of their own
        own_bytes = layout.bytes - (facts.store.block.bytes if facts else 0)
        if own_bytes > MAX_STATE_BYTES and not narrated:
            size = f"{layout.bytes:,} bytes; the most is {MAX_STATE_BYTES:,}"
            raise RulesError(f"a position in this game would take {size}", rules.span)
        self.derived = FlowFunctions(flow, self.frames)
        playing = PlayEntries(self.derived)
        looking = self._observing = ObserveEntries(playing)
        playout, scores = playing.playout(), looking.scores()
        core = {
            **{"setup": (playing.setup, KNOWS), "answer": (playing.answer, KNOWS)},
            **{"legal": (playing.legal, QUIET), "scores": (scores, QUIET)},
        }
        worlds = {"sample": (looking.sample(), KNOWS), "view_key": (looking.view_key(), KNOWS)}
        quiet = {
            **{"playout": playout, "playouts": playing.playouts(playout), "draw": playing.draw},
            **{"quiet_answer": playing.answer, "quick_legal": playing.legal},
            **{"quiet_setup": playing.setup, "quick_scores": scores},
        }
        why = {
            "may_be": looking.may_be(),
            "candidates": playing.candidates(),
            "answers_tried": playing.answers_tried(),
        }
        # All these are built now, so that error codes do not depend on what is compiled first.
        self._groups: list[tuple[int, Exports]] = [
            (_DRAFT, {**core, **worlds, **{name: (each, QUIET) for name, each in why.items()}}),
            (_DRAFT, {"put": (looking.put(), KNOWS), "lose_track": (looking.lose_track(), KNOWS)}),
            (_DRAFT, {"traced_answer": (playing.answer, TRACES)}),
            (_DRAFT, {"score_parts": (looking.score_parts(), QUIET)}),
            (_WELL, core),
            (_WELL, worlds),
            (_WELL, {name: (function, QUIET) for name, function in quiet.items()}),
        ]
        if any(action.most for action in rules.actions.values()):
            self._groups.append((_DRAFT, {"outcome": (outcomes.outcome(self.derived), KNOWS)}))
        if self.cx.narrator:
            self.cx.narrator.log.complete()
            every = {name: each for _, group in self._groups[:4] for name, each in group.items()}
            self._groups.insert(0, (_DRAFT, {name: every[name] for name in _REPLAYING}))
        self.schema = describe.schema_of(self.cx, looking.secrets_in_score)
        self.storage = self.cx.state.storage(win_value(rules))
        self.most_legal = self.derived.most_offers

    def _check(self) -> None:
        """Build what would otherwise wait until needed, to find the mistakes in it now."""
        for name in ("evaluate", "invariant", *["encode_planes"] * bool(self.rules.planes)):
            with self.cx.problems.caught():
                self.function(name)
        self.cx.problems.raise_any()
        if self.rules.story.every_line or self.rules.story.rounds:
            self.narrated.cx.problems.raise_any()

    def assembly(self, names: Sequence[str], dialect: Dialect) -> str:
        """These entry points for another processor, each under the name that `symbol` gives."""
        flags = {name: each[1] for _, exports in self._groups for name, each in exports.items()}
        flags["playout"] = frozenset({SMALL_STACK})
        with self._lock, _without_collecting():
            exports = {symbol(n): (self.function(n), flags.get(n, QUIET)) for n in names}
            self.derived.complete()
            return emit(exports, dialect)

    def function(self, name: str) -> ir.Function:
        with self._lock:
            for _, exports in self._groups:
                if name in exports:
                    self.derived.complete()
                    return exports[name][0]
            if name.startswith("encode"):
                return self.encoding(name).function
            if name == "foresee" and name not in self._extras:
                self.derived.complete()
                self._extras[name] = self._observing.playing.foresee()
            if name not in self._extras:
                invariants = [invariant.that for invariant in self.rules.invariants]
                expressions = self.rules.strategy_values if name == "evaluate" else invariants
                self._extras[name] = self._observing.evaluate(expressions)
            return self._extras[name]

    def encoding(self, name: str) -> Encoding:
        with self._lock:
            if name not in self._encodings:
                self._encodings[name] = encoding(self._observing, name)
            return self._encodings[name]

    def address(self, name: str, *, draft: bool = False) -> int:
        """Compile an entry point, and return its address.

        A `draft` compiles sooner, runs slower.
        """
        with self._lock:
            groups = [group for group in self._groups if name in group[1]]
            effort = _DRAFT if draft else _WELL
            effort, exports = next((g for g in groups if g[0] == effort), (effort, {}))
            effort, exports = groups[0] if groups and not exports else (effort, exports)
            if (name, effort) not in self._addresses:
                exports = exports or {name: (self.function(name), QUIET)}
                loaded = self._load(exports, effort, is_fixed=bool(groups) or name == "foresee")
                self._addresses |= {
                    (each, effort): loaded.address(symbol(each)) for each in exports
                }
            return self._addresses[name, effort]

    def name_at(self, address: int) -> str | None:
        """The name of the entry point at an address, if it is one of this program's."""
        with self._lock:
            return next((name for (name, _), at in self._addresses.items() if at == address), None)

    def _load(self, exports: Exports, effort: int, *, is_fixed: bool) -> machine.Loaded:
        """Compile and load entry points.

        Late ones are cached by text, since their codes may vary.
        """

        def assembly() -> str:
            with _without_collecting():
                self.derived.complete()
                return emit({symbol(name): each for name, each in exports.items()})

        text = "" if is_fixed else assembly()
        about = (
            f"{self._key} {sorted(exports)}"
            if is_fixed
            else hashlib.sha256(text.encode()).hexdigest()
        )
        if not (code := cache.read(key := f"{about} {effort}")):
            text = text or assembly()
            if effort and text.count("\n") > _WORTH_A_WORD:
                _say_why(self.rules.name)
            cache.write(key, code := machine.object_code(text, effort))
        self._loaded.append(machine.Loaded(code))
        return self._loaded[-1]

    def evaluator(self, expressions: Sequence[Expr]) -> int:
        """Compile an entry point like `evaluate`, for expressions from outside the rules proper."""
        if problems := check_queries(self.rules, expressions, self.cx.checked.findings):
            raise RulesError(problems)
        with self._lock:
            exports = {"extra": (self._observing.evaluate(expressions), QUIET)}
            return self._load(exports, _DRAFT, is_fixed=False).address(symbol("extra"))

    def problem(self, code: int) -> Problem:
        return list(self.cx.failures)[-1 - code]

    def can_fail_with(self, problem: Problem) -> bool:
        return problem in self.cx.failures

    def is_refusal(self, code: int) -> bool:
        """Whether it says only that a move is not legal."""
        return code in self.cx.refusals

    def is_giving_up(self, code: int) -> bool:
        """Whether it says that look-ahead could not tell."""
        return code in self.derived.giving_up

    def failure(self, message: str) -> int:
        """A code for a callback to fail with."""
        with self._lock:
            return self.cx.failures.setdefault(Problem(message), -1 - len(self.cx.failures))

    def has_anonymous_pieces(self) -> bool:
        """Whether pieces stay on their cells, and nothing remembers one or asks where it is."""
        cx, kept = self.cx, self.frames.references()
        if cx.piece_states.declared or any(each.pieces.length or each.sets.length for each in kept):
            return False
        if cx.store.on_cells.below.length:
            return False
        if any(variable.type == "piece" for variable in cx.rules.variables.values()):
            return False
        if any(transfer.origins & cx.store.boards.keys() for transfer in cx.transfers):
            return False
        entries = [self.function(name) for name in ("answer", "legal", "scores")]
        return not any(
            getattr(each.detail, "name", None) == cx.store.cell_of.name
            for function, instructions in ir.with_callees(*entries)
            if function.name not in _HANDLING
            for each in instructions
        )

    def verified(self) -> list[ir.Function]:
        """Every entry point, once it is known to be well formed."""
        names = [*(name for _, exports in self._groups for name in exports), "encode", "evaluate"]
        names += ["foresee"]
        functions = list(dict.fromkeys(map(self.function, names)))
        ir.verify(*functions)
        return functions

    def listing(self) -> str:
        return self.cx.summaries.listing() + ir.listing(*self.verified())


@functools.lru_cache(maxsize=1)  # a game has many entry points, at each player count
def _say_why(name: str) -> None:
    waiting.info("Compiling %s for speed; this is kept until its rules change.", name)


def symbol(name: str) -> str:
    return f"kibitz_{name}"


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause garbage collection: a program is many small objects that all stay alive."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
