"""What a part is handed: the rules, the state's arrays, the names in scope and who is acting."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar

from kibitz import ir
from kibitz.errors import Problem, RulesError, Span
from kibitz.ir import Num
from kibitz.language import forms
from kibitz.language.fixes import Fix
from kibitz.language.model import Container, Rules, Step, Steps, Variable
from kibitz.language.syntax import Attribute, Call, Expr, Name, name_at
from kibitz.lowering import (
    boards,
    convert,
    expressions,
    formulas,
    moving,
    ongoing,
    procedures,
    registry,
    sequences,
)
from kibitz.lowering.arrivals import Arrivals
from kibitz.lowering.assuming import Assumption
from kibitz.lowering.claims import Claims
from kibitz.lowering.deductions import Deductions
from kibitz.lowering.face_down import FaceDownBoard
from kibitz.lowering.hidden_goods import HiddenGoods
from kibitz.lowering.log import Entry, Log
from kibitz.lowering.loops import Visit
from kibitz.lowering.mentions import Mentions
from kibitz.lowering.narration import Narrator
from kibitz.lowering.questions import CHANGED, FUEL, Questions
from kibitz.lowering.results import Results
from kibitz.lowering.routines import Routines
from kibitz.lowering.saved_values import SavedValues
from kibitz.lowering.screens import Screens
from kibitz.lowering.secrecy import Secrecy
from kibitz.lowering.secret_variables import SecretVariables
from kibitz.lowering.setup import Setup
from kibitz.lowering.values import (
    Cell,
    Cells,
    Claim,
    Group,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Poison,
    Value,
)
from kibitz.lowering.variables import Variables
from kibitz.lowering.words import Words
from kibitz.semantics.analysis import analyse
from kibitz.state.boards import BoardState
from kibitz.state.layout import TRACING
from kibitz.state.model import StateModel
from kibitz.state.places import Holdings, Transfer, infer_holdings
from kibitz.state.sealing import SealedChoices

MAX_WORK = 600_000  # steps and expressions lowered, with what is not called written out
ROUNDS_A_UNIT_OF_FUEL = 2000

Shared = TypeVar("Shared")


class TooLarge(Exception):
    """Raised when the rules make too much code. Not a RulesError, so no step catches it."""

    def __init__(self, span: Span) -> None:
        self.span = span


@dataclass
class LoweringSetting:
    """What is true of the place in the rules that is being lowered."""

    # "offer" decides what is legal, "query" only reads, and a "trial" is thrown away.
    mode: str = "steps"
    scope: dict[str, Value] = field(default_factory=dict)
    me: Player | None = None
    this: Piece | None = None
    on_board: BoardState | None = None  # in a direction: the board of the cell that it leads from
    observer: Num | None = None  # in a query that counts only what one observer knows
    actor: Player | None = None  # whose action this is part of
    viewer: Player | None = None  # who must be able to see what is read, if not the acting player
    given: dict[str, Value] = field(default_factory=dict)  # the names that the action began with
    end_turn: Callable[[], None] | None = None
    returning: Callable[[Expr | None], None] | None = None  # in a procedure: what `return` does
    thresholds: Mapping[str, Num] = field(default_factory=dict)  # by action, what its `most` needs
    loops_end: ir.Block | None = None  # after the outermost loop within the turn's own steps
    in_turn: bool = False
    is_sealed: bool = False  # in the choices of `simultaneous`, which nobody learns from yet
    assumption: Assumption | None = None  # which stands in for every hidden face that is read
    on_failure: ir.Block | None = None  # where to go on, if a failure is no rule error
    is_private: bool = False  # in a roll or a choice whose result is secret
    is_paused: bool = False  # in an invariant or the like, which looks at a game from outside
    loops: int = 0  # of steps, round this place
    rounds: int = 1  # times that the loops round this place can run it
    repeats: int = 1  # times that the counted loops within the action are sure to
    calls: tuple[str, ...] = ()  # the procedures, definitions and effects being written out
    effects: Num = 0  # how many are under way
    claimed: tuple[Claim, ...] = ()  # the choices whose pieces have not been moved yet


class Context(LoweringSetting):
    def __init__(
        self, rules: Rules, holdings: Holdings | None, *, fast: bool = True, narrated: bool = False
    ) -> None:
        super().__init__()
        self.rules, self.catalog, self.players = rules, rules.catalog, rules.players
        self.fast = fast  # False takes the plain twin of every fast path
        self.is_first_pass = holdings is None  # it finds what each place can hold
        self.problems, self.checked = forms.Problems(), analyse(rules)
        self.summaries = self.checked.summaries
        self.fixes = set(rules.fixes)  # those that change how this file plays
        self.failures: dict[Problem, int] = {}
        self.refusals: set[int] = set()
        self.requirements: set[int] = set()  # the refusals that a `require` makes
        self.sealing: SealedChoices | None = None
        self.transfers: dict[Transfer, None] = {}
        self.filled: dict[Container, Span] = {}  # limited containers that this action adds to
        # The variables, states and containers that the steps lowered so far change, in order.
        self.changed: list[str] = []
        self.round_names: dict[str, int] = {}
        self.traced: dict[Span, int] = {}
        self.used: set[str] = set()  # definitions, procedures and "action NAME"
        self._shared: dict[Any, Any] = {}
        self._work = 0
        self.stops = 0
        self.pauses: list[int] = []  # where each question so far stands among the stops
        self.inner_loops: list[int] = []  # the most rounds of each loop over a collection
        self.words = Words(rules)
        state = self.state = StateModel(rules, holdings, self.words.numbers)
        self.layout, self.places, self.store = state.layout, state.places, state.store
        self.narrator = Narrator(self) if narrated else None
        self.log: Log = self.narrator.log if self.narrator else Log()
        for board in state.face_down.boards:
            self.store.watch(FaceDownBoard(self, board))
        self.screens = Screens(self)
        self.knowledge, self.chance = state.knowledge, state.chance
        self.piece_states, self.eliminations = state.piece_states, state.eliminations
        if self.places.boxed_unseen:
            self.fixes.add(Fix.UNSEEN_BOX)
        self.variables, self.results = Variables(self), state.add(Results(self))
        self.secrecy, self.saved, self.claims = Secrecy(self), SavedValues(), Claims(self)
        self.questions, self.mentions = Questions(self), Mentions(self)
        self.routines, self.arrivals = Routines(self), Arrivals(self)
        self.deductions, self.secret_variables = Deductions(self), SecretVariables(self)
        self.hidden_goods: dict[Variable | None, HiddenGoods] = {
            each: HiddenGoods(self, each) for each in rules.holdings if each.hand
        }
        self.hidden_good_names = {good for h in rules.holdings if h.hand for good in h.goods}
        self.has_secrets = self.knowledge.needed or bool(state.secret_values.size or state.screens)
        self.may_hide = self.has_secrets or bool(self.places.hidden)
        self.latest: Expr = name_at("", rules.span)  # the expression that was last begun

    def shared(self, build: Callable[..., Shared], *key: Any) -> Shared:
        """`build(self, *key)`, made once: a part's own tables, arrays and routines."""
        if (build, key) not in self._shared:
            self._shared[build, key] = build(self, *key)
        return self._shared[build, key]  # type: ignore[no-any-return]

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        """Change the setting for a while. Names bound inside end with it."""
        changes.setdefault("scope", dict(self.scope))
        changes.setdefault("claimed", self.claimed)
        before = {key: getattr(self, key) for key in changes}
        self.__dict__.update(changes)
        try:
            yield
        finally:
            self.__dict__.update(before)

    @contextmanager
    def querying(self, seat: Num, observer: Num | None) -> Iterator[None]:
        """Lower a question about a seat from outside the flow, by what an observer knows."""
        me = Player(seat)
        with self.within(mode="query", me=me, scope={}, calls=(), this=None, observer=observer):
            with self.secrecy.announcing():
                yield

    def naming(self, bound: Mapping[str, Value]) -> Any:
        return self.within(scope={**self.scope, **bound})

    def bind(self, name: Name, value: Value) -> None:
        self.scope[name.name] = self.saved.keep(self, value, name)
        self.secrecy.inherit(self.scope[name.name], value)
        self.mentions.bound(name)

    def spend(self, where: Expr | Step) -> None:
        self._work += 1
        if self._work > MAX_WORK:
            raise TooLarge(where.span)

    def value(self, expr: Expr) -> Value:
        self.spend(expr)
        self.latest = expr
        return self.assumption.value(expr) if self.assumption else expressions.lower(self, expr)

    def truth(self, expr: Expr) -> Num:
        if self.assumption:
            return self.assumption.truth(expr)
        return convert.truth(self, self.value(expr), expr)

    def number(self, expr: Expr) -> Number:
        return convert.number(self, self.value(expr), expr)

    def whole(self, expr: Expr) -> Number:
        return convert.whole(self, self.value(expr), expr)

    def player(self, expr: Expr) -> Player:
        return convert.player(self, self.value(expr), expr)

    def pieces(self, expr: Expr) -> Pieces:
        return convert.pieces(self, self.value(expr), expr)

    def cell(self, expr: Expr, on: BoardState | None = None) -> Cell:
        return boards.on_one_board(self, convert.cell(self, self.value(expr), expr, on), on, expr)

    def cells(self, expr: Expr, on: BoardState | None = None) -> Cells:
        return boards.on_one_board(self, convert.cells(self, self.value(expr), expr, on), on, expr)

    def place(self, expr: Expr) -> Place:
        return convert.place(self, self.value(expr), expr)

    def visits(self, collection: Value, where: Expr) -> list[Visit]:
        return sequences.visits(self, collection, where)

    def gather(self, collection: Value, where: Expr) -> Group:
        return sequences.gather(self, collection, where)

    def note_order(self, taken: Value) -> None:
        """A rule takes these pieces, or those that this is one of, in numerical order."""
        if isinstance(taken, Piece | Pieces) and self.mode != "query":
            bounds = taken.bounds
            self.store.note_order(bounds.possible, bounds.origins, is_one_place=bounds.together)

    def call(self, use: Name | Call, *, is_value: bool = False) -> Value:
        return procedures.call(self, use, is_value=is_value)

    def formula(self, piece: Piece, expr: Attribute) -> Value:
        return formulas.read(self, piece, expr)

    def changed_by_abilities(self, use: Name | Call, given: Sequence[Value], base: Value) -> Value:
        return ongoing.changed(self, use, given, base)

    def needs_steps(self, call: Expr) -> None:
        if self.mode != "steps":
            raise call.error("chance can be used only in a step, not in a condition or a score")

    def acting(self, where: Expr | Step) -> Player:
        if self.me is None:
            fix = 'put it inside "turns", "each_player" or "as"'
            raise where.error(f"no player is acting here; {fix}")
        return self.me

    def board(self, where: Expr | Step) -> BoardState:
        """The board that the rules mean where no cell says which."""
        if not self.store.boards:
            types = "grid, hex, track, ring or graph"
            raise where.error(f"this needs a board: a container of type {types}")
        return self.on_board or boards.mine(self, self.store.main_board)

    def held_so_far(self, places: Iterable[int]) -> int:
        """The pieces that start in these places, or that the steps lowered so far bring there."""
        start = self.shared(Setup).holdings
        held, found = infer_holdings(self.places, self.catalog, start, self.transfers).by_place, 0
        for place in places:
            found |= held[place]
        return found

    def run(self, steps: Steps) -> None:
        """Lower steps in a scope of their own."""
        with self.within():
            self.continue_with(steps)

    def continue_with(self, steps: Steps) -> None:
        for step in steps:
            try:
                with self.narrator.branching(step) if self.narrator else nullcontext():
                    self._step(step)
            except RulesError as error:
                self.problems.found += error.problems
                if isinstance(step.get("id"), Name):
                    self.scope[step["id"].name] = Poison()

    def _step(self, step: Step) -> None:
        self.spend(step)
        self.trace(step.span)

        def lower(cx: Context, step: Step) -> None:
            with self.arrivals.step(step), cx.narrator.step(step) if cx.narrator else nullcontext():
                registry.STEPS[step.part](cx, step)

        if "when" in step and step.part != "if":
            holds = self.deductions.branch_on(step["when"])
            with self.secrecy.branching(step["when"], holds) as branch:
                with ir.when(holds), self.within(), branch(True):
                    lower(self, step)
        else:
            lower(self, step)

    def trace(self, span: Span, reached: Num = 1) -> None:
        if self.mode == "steps":
            with ir.when(ir.flag(TRACING)), ir.when(reached):
                self.log.write(Entry.STEP, self.traced.setdefault(span, len(self.traced)))

    def code(self, message: str, span: Span) -> int:
        """The negative number that native code returns for this problem."""
        return self.failures.setdefault(Problem(message, span), -1 - len(self.failures))

    def fail_if(self, condition: Num, message: str, span: Span) -> None:
        if self.assumption:  # the case that is assumed need not be one that play can reach
            ir.jump_if(condition, self.assumption.lost)
        elif self.on_failure:
            ir.jump_if(condition, self.on_failure)
        elif not isinstance(condition, int) or condition:
            ir.return_if(condition, self.code(message, span))

    def refuse_if(self, condition: Num, message: str, span: Span, kind: str = "refuse") -> None:
        """Make illegal any move that would get here with the condition true."""
        self.refusals.add(self.code(message, span))
        with ir.when(condition):
            ir.leave(kind, detail=self.code(message, span))

    def change(self) -> None:
        """Mark a write to the core. It must come first, since look-ahead copies only then."""
        ir.mark("change")
        CHANGED.set(1)

    def stop(self, *, precaution: bool = False) -> None:
        """Mark that the move cannot be taken back from here, so look-ahead goes no further.

        A `precaution` is one that is not expected to be reached.
        """
        self.stops += 1
        self.check_limits()
        ir.mark("stop", None if precaution else self.stops)
        CHANGED.set(1)
        self.layout.unsettled[0] = 0
        self.log.write(Entry.STOP)

    def check_limits(self) -> None:
        for container, span in self.filled.items():
            assert container.limit is not None
            places = self.places.of(container)
            possible = self.places.held_by(places)
            with ir.count(places.stop, places.start) as place:
                over = self.store.contents(place, possible).count() > container.limit
                self.refuse_if(over, moving.too_full(container), span)

    def go_round(self, step: Step, since: int) -> None:
        """Charge for a round of a loop, whose body began when `inner_loops` was `since` long."""
        FUEL.add(-1 - max(self.inner_loops[since:], default=0) // ROUNDS_A_UNIT_OF_FUEL)
        self.fail_if(FUEL < 0, "this loop keeps going without asking anyone anything", step.span)
        if self.actor is None:
            self.stop()
