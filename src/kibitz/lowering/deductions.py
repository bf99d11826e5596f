"""Where the rules tell of hidden pieces, and so give observers facts.

Those places are a `reveal(...)` or `tell`, a condition that a move had to meet, and a move of the
pieces that pass a test. Where no fact can be made, a traced move says so, for `check` to report.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError, Span
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.model import Indexed, Step
from kibitz.language.syntax import Expr, name_at
from kibitz.lowering import convert, hidden_goods, hidden_sides, loops, moving, names
from kibitz.lowering.assuming import Assumption, CannotAssume, is_hidden, options_of
from kibitz.lowering.claims import left_out
from kibitz.lowering.log import Entry
from kibitz.lowering.revealing import PathFacts
from kibitz.lowering.synthetic import Computed
from kibitz.lowering.values import (
    NONE,
    Claim,
    Group,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Scalar,
    Secret,
    Thing,
    Value,
    same,
)
from kibitz.state.facts.tracking import CHOOSING
from kibitz.state.layout import KNOWING, TRACING

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

Test = Callable[[], Num]


@dataclass
class _Undecided:
    """A test of pieces that were just chosen. It is simpler if they are about to be shown."""

    start: ir.Block
    variants: dict[
        bool, tuple[ir.Block, bool]
    ]  # by whether they are: the code, and if it has facts
    path: PathFacts
    stops: int
    waiting: set[Secret] = field(default_factory=set)


@dataclass
class _Unkept:
    """A line that tells of hidden pieces but gives no facts. That is no loss if they are shown."""

    start: ir.Block
    noting: ir.Block
    after: ir.Block
    span: Span
    path: PathFacts
    waiting: set[Secret]


def _is_same_place(one: Place, other: Place) -> bool:
    return one.ids == other.ids and (same(one.owner, other.owner) or same(one.n, other.n))


class Deductions:
    def __init__(self, cx: Context) -> None:
        self.cx, self.facts = cx, cx.knowledge.facts
        self.are_needed = False  # whether any place in the rules gives facts
        self.may_be_lost: set[Span] = set()  # the lines that a traced move can name
        self._undecided: list[_Undecided] = []
        self._unkept: list[_Unkept] = []
        # For each further choice from a place: its gap, the code that keeps pins, and its rivals.
        self._repeated: list[tuple[ir.Block, ir.Block, list[Claim]]] = []

    @property
    def _is_on(self) -> bool:
        cx = self.cx
        return cx.mode == "steps" and not cx.is_sealed and cx.has_secrets

    def holds(self, condition: Expr) -> None:
        """Everyone has learned that a condition is true."""
        match condition:
            case syntax.Binary(op="and", left=left, right=right):
                self.holds(left)
                self.holds(right)
            case syntax.Binary(op="!=" | "is not", left=left, right=right) if all(
                isinstance(self.cx.scope.get(side.text), Piece) for side in (left, right)
            ):
                pass  # two choices have two slots anyway
            case _ if self._is_on and hidden_goods.tell_if_enough(self.cx, condition):
                pass
            case _:
                self._tested(condition, lambda: self.cx.truth(condition))

    def fails(self, condition: Expr) -> None:
        self._tested(condition, lambda: self.cx.truth(condition) == 0)

    def _tested(self, expr: Expr, test: Test) -> None:
        if self._is_on and (screen := self.cx.screens.read_by(test)):
            self.cx.screens.tested(screen, test, 1, self.cx.places.everyone, expr.span)
        elif not self.cx.secret_variables.are_in(expr):
            self.tell(test, expr.span)
        elif self._is_on:
            self.cx.secret_variables.tested(expr, test, 1, self.cx.places.everyone)

    def branch_on(self, condition: Expr) -> Num:
        """The truth of a branch's or loop's test. It gives no facts: its outcome may not show."""
        with self.cx.secrecy.watching() as secrets:
            holds = self.cx.truth(condition)
        self._lose_unless_shown(secrets, condition.span)
        if self.cx.narrator:
            self.cx.narrator.tested(condition, holds, secrets)
        return holds

    def _lose_unless_shown(self, secrets: Iterable[Secret], span: Span) -> None:
        waiting = {secret for secret in secrets if not secret.revealed}
        if waiting and self._is_on:
            with ir.when(ir.flag(TRACING)):
                gap = loops.hole(NONE, 1)
            with ir.building(noting := ir.Block()):
                self._log_lost(span)
                ir.jump(gap.after)
            path = self.cx.secrecy.path
            self._unkept.append(_Unkept(gap.block, noting, gap.after, span, path, waiting))

    def announced(self, expr: Expr, value: Value, audience: Num) -> None:
        """Some observers have learned an expression's value."""

        def is_same() -> Num:
            assumed = convert.single(self.cx, self.cx.value(expr), expr)
            if isinstance(value, Scalar) and isinstance(assumed, Scalar):
                if not isinstance(value, Piece):
                    return assumed.n == value.n
            elif isinstance(value, Group) and not isinstance(value, Pieces):
                return self.cx.gather(assumed, expr).bits.equals(value.bits)
            raise CannotAssume

        if self._is_on and (screen := self.cx.screens.read_by(lambda: self.cx.value(expr))):
            self.cx.screens.tested(screen, is_same, 1, audience, expr.span)
        elif self.cx.secret_variables.are_in(expr):
            if self._is_on:
                self.cx.secret_variables.announced(expr, value, audience)
        elif isinstance(value, Players) and (passing := self._as_filter(expr)):
            self._tell_of_each(passing, value, audience)
        else:
            self.tell(is_same, expr.span, audience)

    def _as_filter(self, expr: Expr) -> syntax.Where | None:
        """The expression as a test of each of some players, if everyone knows which those are."""
        cx = self.cx
        if cx.rules.sides_held_in and expr.text in ("partners", "rivals"):
            with ir.building(ir.Block()), cx.within(mode="query"), cx.secrecy.announcing():
                is_own = names.find(cx, name := name_at(expr.text, expr.span))
            return (
                None if is_own or name.name in cx.rules.procedures else hidden_sides.as_filter(name)
            )
        match expr:
            case syntax.Where(collection=syntax.Name() as among) if self._is_on:
                is_plain = among.name not in cx.rules.procedures
                return expr if is_plain and not self._try(lambda: cx.truth(among), ()) else None
        return None

    def _tell_of_each(self, passing: syntax.Where, found: Players, audience: Num) -> None:
        """Make a fact for each player, since one for them all would have too many cases."""
        cx = self.cx
        with ir.when(ir.flag(KNOWING)):
            with cx.within(mode="query"):
                among = convert.players(cx, cx.value(passing.collection), passing.collection)
            with among.bits.each() as seat, cx.naming({"it": Player(seat)}):
                passes = found.bits.has(seat)
                self.tell(lambda: cx.truth(passing.condition) == passes, passing.span, audience)

    def chosen(self, choice: Step) -> None:
        """A choice has been made, so what was chosen met its conditions."""
        cx, value = self.cx, self.cx.scope.get(choice["id"].name, NONE)
        sources, given = choice["from"], [choice.get("what"), choice["where"]]
        if not self._is_on or any(isinstance(each, Computed) for each in sources):
            return
        if choice.get("in_secret") or hidden_goods.tell_if_chosen(cx, sources[0], value):
            return
        if isinstance(value, Pieces) and any(map(choice.get, ("constraints", "likeness", "as"))):
            with ir.when(ir.flag(TRACING)), ir.when(value.bits.count() > 1):
                self._lose_unless_shown(value.bounds.secrets, choice.span)
        if not isinstance(value, Piece | Pieces):
            may_look = isinstance(sources[0], syntax.Attribute | syntax.Generator)
            if (may_look or cx.state.face_down.boards) and not sources[1:]:
                at = sources[0].source, sources[0].start, sources[0].end
                given.append(syntax.Binary(*at, name_at("it", sources[0].span), "in", sources[0]))
        elif isinstance(sources[0], syntax.Where) and not sources[1:]:
            given.append(sources[0].condition)
        conditions = list(filter(None, given))
        if not conditions or not isinstance(value, Scalar | Pieces):
            return
        with ir.when(ir.flag(KNOWING)):
            with self._each(value) as item, cx.naming({"it": item}):
                for condition in conditions:
                    self.holds(condition)
            if isinstance(value, Piece) and choice["if_possible"] and not choice.get("optional"):
                with ir.when(value.n < 0):
                    for options in options_of(choice):
                        self.fails(options)

    @contextmanager
    def _each(self, chosen: Scalar | Pieces) -> Iterator[Value]:
        if isinstance(chosen, Pieces):
            with chosen.bits.each() as n:
                yield loops.member(chosen, n)
        else:
            with ir.when(chosen.n >= 0 if isinstance(chosen, Thing) else 1):
                yield chosen

    def tell(self, test: Test, span: Span, audience: Num | None = None) -> None:
        """Give the audience, or everyone, the facts that follow from a test being true."""
        if not self._is_on or not (trial := self._try(test, ())):
            return
        cx, seers = self.cx, self.cx.places.everyone if audience is None else audience
        chosen = [v for v in trial[0].named if isinstance(v, Piece | Pieces) and v.bounds.claims]
        with ir.when(ir.flag(KNOWING)):
            if not chosen:
                self.are_needed |= self._write(test, trial, span, seers)
                return
            gap, variants = loops.hole(NONE, 1), {}
            for is_shown in (False, True):
                with ir.building(block := ir.Block()):
                    public = chosen if is_shown else []
                    own = self._try(test, public) if is_shown else trial
                    for pieces in (
                        convert.pieces(cx, each, name_at("it", span)) for each in public
                    ):
                        with (
                            pieces.bits.each()
                            if own and own[1] and self.facts
                            else nullcontext() as n
                        ):
                            if n is not None:
                                cx.knowledge.show(n, cx.places.everyone)
                    variants[is_shown] = block, bool(own) and self._write(test, own, span, seers)
                    ir.jump(gap.after)
        secrets = {s for each in chosen for s in each.bounds.secrets if not s.revealed}
        self._undecided.append(_Undecided(gap.block, variants, cx.secrecy.path, cx.stops, secrets))

    def revealed(self, secret: Secret) -> None:
        for each in self._undecided:
            if each.path is self.cx.secrecy.path and each.stops == self.cx.stops:
                each.waiting.discard(secret)
        self._excuse(lambda each: each is secret)

    def shown(self, container: Indexed) -> None:
        self._excuse(lambda each: each.container == container.name)

    def _excuse(self, is_shown: Callable[[Secret], bool]) -> None:
        for each in self._unkept:
            if each.waiting and each.path.leads_to(self.cx.secrecy.path):
                each.waiting = {secret for secret in each.waiting if not is_shown(secret)}

    def finish(self) -> None:
        for gap, keeping, rivals in self._repeated:
            if all(claim.is_surely_moved for claim in rivals):  # two cannot move one piece
                gap.exit = ir.Exit("jump", targets=(keeping,))
        for line in self._unkept:
            line.start.exit = ir.Exit(
                "jump", targets=(line.noting if line.waiting else line.after,)
            )
            self.may_be_lost.update([line.span] if line.waiting else [])
        for each in self._undecided:
            block, has_facts = each.variants[not each.waiting]
            each.start.exit = ir.Exit("jump", targets=(block,))
            self.are_needed |= has_facts

    @contextmanager
    def _assuming(self, assumption: Assumption) -> Iterator[None]:
        """Lower for an assumed case, which leaves no mark on what the rules count as looked at."""
        cx, secrecy = self.cx, self.cx.secrecy
        before = secrecy.looks, set(cx.fixes), len(cx.inner_loops)
        try:
            with cx.within(mode="query", assumption=assumption), secrecy.announcing():
                yield
            if secrecy.looks != before[0]:
                raise CannotAssume
        finally:
            secrecy.looks, cx.fixes = before[:2]
            del cx.inner_loops[before[2] :]

    def _try(
        self, test: Test, public: list[Piece | Pieces] | tuple[()]
    ) -> tuple[Assumption, bool] | None:
        """What a test reads, and whether atoms express it all. None if it reads nothing hidden."""
        assumption = Assumption(self.cx, None, public)
        try:
            with ir.building(ir.Block()), self._assuming(assumption):
                test()
        except (CannotAssume, RulesError):
            return (assumption, False) if self._reads_secrets(test, assumption) else None
        return (assumption, True) if assumption.has_atoms else None

    def _reads_secrets(self, test: Test, failed: Assumption) -> bool:
        """For a test that cannot be assumed. Pieces that are taken as public do not count."""
        cx, looks, fixes = self.cx, self.cx.secrecy.looks, set(self.cx.fixes)
        shown = {
            name: moving.as_public(value)
            for name, value in cx.scope.items()
            if isinstance(value, Piece | Pieces) and value in failed.public
        }
        try:
            with ir.building(ir.Block()), cx.naming(shown), cx.within(mode="query"):
                with cx.secrecy.announcing():
                    test()
        except CannotAssume:
            pass
        except RulesError:  # it runs steps
            return failed.has_atoms
        finally:
            found, cx.secrecy.looks, cx.fixes = cx.secrecy.looks != looks, looks, fixes
        return found

    def _write(
        self, test: Test, trial: tuple[Assumption, bool] | None, span: Span, seers: Num
    ) -> bool:
        """Gives whether this is a reason to keep facts."""
        assert trial is not None
        if not (trial[1] and self.facts):
            self.note_lost(span)
            return trial[1] and trial[0].reads_unshown
        outcomes, done = self.facts.outcomes, ir.Block()
        work = ir.room(outcomes.room)
        assumption = Assumption(self.cx, work, trial[0].public)
        outcomes.begin(work)
        with ir.loop() as cases, self._assuming(assumption):
            cases.stop_if(outcomes.record(work, test()))
        ir.jump_if(outcomes.conclude(work, seers) == 0, done)
        ir.land(assumption.lost)
        self.note_lost(span)
        ir.land(done)
        return trial[0].reads_unshown

    def note_lost(self, span: Span) -> None:
        self.may_be_lost.add(span)
        self._log_lost(span)

    def _log_lost(self, span: Span) -> None:
        with ir.when(ir.flag(TRACING)):
            self.cx.log.write(Entry.FACT_LOST, self.cx.traced.setdefault(span, len(self.cx.traced)))

    def holding(self, pieces: Piece | Pieces) -> AbstractContextManager[None]:
        """Round a step that acts on these pieces. If they were chosen, it picks nothing anew."""
        return self.facts.holding() if self.facts and pieces.bounds.claims else nullcontext()

    @contextmanager
    def choosing(self, choice: Step, place: Place) -> Iterator[None]:
        """Round the moment at which a choice makes others lose track of a hidden place.

        They can still point at what earlier choices picked there, unless this one may take such a
        piece too, or one that has come since. Whether it did would then show.
        """
        earlier = [
            claim
            for claim in self.cx.claimed
            if any(each and _is_same_place(each, place) for each in claim.sources)
        ]
        if self.facts is None:
            yield
            return
        tracking, keeps_pins = self.facts.tracking, ir.var(0)
        if earlier:
            gap = loops.hole(NONE, 1)
            with ir.building(keeping := ir.Block()):
                keeps_pins.set(ir.select(tracking.has_newcomer[place.n], 0, CHOOSING))
                ir.jump(gap.after)
            avoided = set(left_out(choice))
            rivals = [claim for claim in earlier if claim.step["id"].name not in avoided]
            self._repeated.append((gap.block, keeping, rivals))
        tracking.has_newcomer[place.n] = 0
        tracking.holding.add(0, keeps_pins)
        yield
        tracking.holding.add(0, -keeps_pins)

    @contextmanager
    def picking_out(self, expr: Expr, pieces: Value, to: Place | None) -> Iterator[None]:
        """Round a step that moves, or with no `to` shows, what passes a test in a hidden place."""
        cx = self.cx
        probe = Assumption(cx, None)
        is_filter = (
            self._is_on
            and isinstance(expr, syntax.Where)
            and isinstance(pieces, Pieces)
            and is_hidden(pieces)
        )
        with ir.building(ir.Block()), cx.within(mode="query"), cx.secrecy.announcing():
            looks, source = cx.secrecy.looks, is_filter and probe.source(expr)
            cx.secrecy.looks = looks
        if not source or not isinstance(pieces, Pieces):
            yield
            return
        is_seen = to is None or not any(cx.places.spots[each].secret_bit for each in to.ids)
        # Guesses alone can say that no piece of some fixed kinds is left.
        self.are_needed |= not (is_seen and to is not None and pieces.all_of)
        if self.facts is None:
            yield
            return
        outcomes, weights = (
            self.facts.outcomes,
            ir.scratch("weights", ir.U8, self.facts.store.kinds),
        )
        place, is_known = cx.place(source[0]), ir.var(0)
        with ir.when(ir.flag(KNOWING)):
            self._weigh(expr, (source[0], place), weights, is_known)
            # Whoever follows a piece can tell whether it passes. So none is lost from sight, unless
            # it leaves a row or leaves among unknown ones, where the order would tell of those.
            is_open = is_known & (cx.places.ordered[place.n] == 0)
            if to is not None and not is_seen:
                unknown = pieces.bits - cx.knowledge.known(cx.places.public)
                is_open = is_open & unknown.none() & (cx.places.ordered[to.n] == 0)
            self.facts.tracking.in_the_open[0] = is_open
            moving.lose_track_around(cx, pieces.bits)
            if to is not None and not is_seen:
                with ir.when(is_known), pieces.bits.each() as piece:
                    outcomes.pick_out(piece, place.n, cx.places.seers[to.n], weights.base)
        with self.facts.holding():
            yield
        with ir.when(ir.flag(KNOWING)):
            self.facts.tracking.in_the_open[0] = 0
            with ir.when(is_known & (to.n != place.n if to else 1)):
                outcomes.rule_out(place.n, weights.base)

    def _weigh(
        self, expr: Expr, source: tuple[Expr, Place], into: ir.Array, is_known: ir.Local
    ) -> None:
        """Find which kinds pass, unless that depends on more than the kind."""
        cx, done = self.cx, ir.Block()

        def weigh(assumption: Assumption) -> ir.Array:
            with self._assuming(assumption):
                return assumption.weights(source, lambda: convert.truth(cx, cx.value(expr), expr))[
                    0
                ]

        with suppress(CannotAssume, RulesError):
            with ir.building(ir.Block()):
                weigh(trial := Assumption(cx, None))
            if not trial.has_atoms:
                assumption = Assumption(cx, ir.null())
                ir.copy(into.address(), weigh(assumption).address(), into.bytes)
                is_known.set(1)
                ir.jump(done)
                ir.begin(assumption.lost)
        self.note_lost(expr.span)
        ir.land(done)
