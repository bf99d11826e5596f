"""Events, and the abilities that they set off. An event that no piece waits for makes no code."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.errors import Span
from kibitz.ir import Bits, Local, Num
from kibitz.language.model import Ability, Step
from kibitz.language.syntax import name_at
from kibitz.lowering import convert, families, formulas, listeners, loops, synthetic
from kibitz.lowering.listeners import Listener, Occurrence
from kibitz.lowering.log import Entry
from kibitz.lowering.piece_options import same_kind
from kibitz.lowering.values import (
    Bounds,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Value,
)
from kibitz.schema import TOO_DEEP
from kibitz.semantics.sizes import default_depth
from kibitz.state.layout import KNOWING

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


Answer = Callable[[Sequence[Listener], Piece], None]  # given a piece, and the abilities to try


def fire(
    cx: Context, event: str, values: Sequence[Value], span: Span, actor: Player | None = None
) -> None:
    """Run the abilities that wait for an event. It is the acting player's doing unless told."""
    if event in cx.catalog.abilities:
        occurrence = Occurrence(tuple(values), actor or cx.me)
        _call(cx, event, occurrence, span, lambda given, _: _Trigger(cx, event, given).run_all())


def is_replaced(cx: Context, name: str, values: Sequence[Value], span: Span) -> Num:
    """Run the first `instead of` ability that fits, and say whether there was one."""
    event = f"instead {name}"
    if event not in cx.catalog.abilities:
        return 0
    occurrence = Occurrence(tuple(values), cx.me)
    with cx.secrecy.alternatives(may_skip=True) as branch, branch():
        holder, piece, repeated = _Trigger(cx, event, occurrence).find_first()
        with ir.when(piece.n >= 0):
            chosen = holder, replace(piece, optional=False), *repeated
            _call(
                cx,
                event,
                occurrence,
                span,
                lambda given, more: _Trigger(cx, event, given).run_first(*more),
                chosen,
            )
    return piece.n >= 0


def _call(
    cx: Context,
    event: str,
    occurrence: Occurrence,
    span: Span,
    lower: Callable[[Occurrence, Any], None],
    more: tuple[Value, ...] = (),
) -> None:
    """Each event is a routine, so abilities can set one another off."""
    name = f"effect {event}"
    cx.fail_if(cx.effects >= default_depth(cx.rules), TOO_DEEP, span)
    values = tuple(cx.saved.keep(cx, value, name_at(event, span)) for value in occurrence.values)
    inside = {
        "effects": cx.effects + 1,
        "repeats": 1,
        "calls": (*cx.calls, name),
        "returning": None,
    }
    with cx.within(scope={}, this=None, me=occurrence.actor, **inside):
        cx.routines.call(
            name,
            (values, more),
            lambda given: lower(Occurrence(given[0], cx.me), given[1]),
            span,
            default_depth(cx.rules),
        )


class _Trigger:
    def __init__(self, cx: Context, event: str, occurrence: Occurrence) -> None:
        self.cx, self.event, every = cx, occurrence, cx.catalog.abilities[event]
        self.span = every[0][0].text.span
        self.own = [each for each in every if each[0].is_about_itself]
        self.others = [each for each in every if not each[0].is_about_itself]
        places = listeners.places_of(cx, self.others)
        self.public = {c: pieces for c, pieces in places.items() if c.seen_by == "everyone"}
        self.hidden = {c: pieces for c, pieces in places.items() if c.seen_by != "everyone"}
        self.has_shared = not all(container.is_per_player for container in places)
        self._repeated: dict[str, Num] = {}  # by note, the holders who have met it this turn

    def run_all(self) -> None:
        self._note_first_times()
        self._search(self._run)

    def find_first(self) -> tuple[Player, Piece, list[Number]]:
        """The holder, the piece or none, and the rest of what `run_first` needs."""
        cx, done = self.cx, ir.Block()
        possible = functools.reduce(int.__or__, (pieces for _, pieces in (*self.own, *self.others)))
        holder, found = (
            ir.var(0),
            Piece(
                ir.var(-1), Bounds(possible, frozenset(range(len(cx.places.spots)))), optional=True
            ),
        )
        cx.saved.piece(found)

        def take(among: Sequence[Listener], piece: Piece) -> None:
            assert isinstance(found.n, Local) and cx.me is not None
            with cx.within(viewer=None if self.hidden else self.event.actor):
                applies = self._any_applies(among, piece)
            with ir.when(applies):
                holder.set(cx.me.n)
                found.n.set(piece.n)
                ir.jump(done)

        self._note_first_times()
        self._search(take)
        ir.land(done)
        return (
            Player(holder),
            found,
            [Number(n, 0, 1 << cx.players) for n in self._repeated.values()],
        )

    def run_first(self, holder: Player, piece: Piece, *repeated: Number) -> None:
        done = ir.Block()
        self._repeated = {note: each.n for note, each in zip(self._notes(), repeated, strict=True)}
        with self.cx.within(me=holder):
            self._run([*self.own, *self.others], piece, done)
        ir.land(done)

    def _notes(self) -> dict[str, Ability]:
        every = (ability for ability, _ in (*self.own, *self.others))
        return {each.first_note: each for each in every if each.is_first_only}

    def _note_first_times(self) -> None:
        """Note that the event has happened this turn, for abilities that answer only the first.

        Whether it is such an event may differ by holder, as in `after robbed(me)`.
        """
        cx, event = self.cx, self.event
        for name, ability in self._notes().items():
            note, seat = cx.rules.variables[name], event.actor.n if event.actor else 0
            had = ir.var(convert.whole(cx, cx.variables.read(note, seat), ability.subject).n)
            self._repeated[name], holders = ir.frozen(had), ir.var(had)
            with ir.count(cx.players) as holder, cx.within(me=Player(holder)):
                with (
                    listeners.inside(cx, ability, event, None),
                    ir.when(listeners.matches(cx, ability, event, skipping="this")),
                    ir.when(cx.truth(ability.condition) if ability.condition else 1),
                ):
                    holders.set(holders | 1 << holder)
            cx.variables.write(note, seat, Number(holders, 0, note.high), ability.subject)

    def _search(self, answer: Answer) -> None:
        """Give `answer` each piece that may wait for the event, with its holder acting."""
        cx, event = self.cx, self.event
        if self.own:
            own = listeners.about_themselves(cx, self.own, event)
            with loops.each_member(cx, own).body() as piece:
                assert isinstance(piece, Piece)
                # A piece that has left a container still answers for the player whose it was.
                has_left, actor = self.own[0][0].event.startswith("leaves "), event.actor
                holder = actor if has_left else formulas.holder_of(cx, piece, actor)
                with cx.within(me=holder or Player(0)):
                    answer(self.own, piece)
        if not self.others:
            return
        with listeners.each_holder(cx, event.actor, has_shared=self.has_shared) as (
            holder,
            is_shared,
        ):
            is_in_game = is_shared | cx.eliminations.remaining().has(holder.n)
            with ir.when(is_in_game), cx.within(me=holder, loops=cx.loops + 1):
                if self.public:
                    pieces = listeners.active(cx, self.public, holder, is_shared)
                    if any(
                        kind.component.is_order_chosen
                        for kind in cx.catalog.kinds_in(pieces.bounds.possible)
                    ):
                        self._in_chosen_order(
                            pieces,
                            answer,
                            lambda: listeners.active(cx, self.public, holder, is_shared),
                        )
                    else:
                        self._each(pieces, self.others, answer)
                if self.hidden:
                    self._ask_for_hidden(holder, is_shared, answer)

    def _each(self, pieces: Pieces, among: Sequence[Listener], answer: Answer) -> None:
        self.cx.note_order(pieces)
        with loops.each_member(self.cx, pieces).body() as piece:
            assert isinstance(piece, Piece)
            answer(among, piece)

    def _in_chosen_order(
        self, pieces: Pieces, answer: Answer, active_now: Callable[[], Pieces]
    ) -> None:
        cx, bounds = self.cx, pieces.bounds
        waiting = cx.saved.set(Bits.variable(bounds.possible), bounds)
        with pieces.bits.each() as n:
            applies = self._any_applies(self.others, Piece(n, bounds))
            waiting.set(waiting | Bits.single(n, bounds.possible).only_if(applies))
        with ir.loop() as rounds:
            waiting.set(waiting & active_now().bits)
            rounds.stop_if(waiting.none())
            piece = Piece(n := ir.var(waiting.lowest()), bounds)
            cx.saved.piece(piece)
            with ir.when((waiting - same_kind(cx, n, waiting)).any()):
                prompt = "Which ability goes next?"
                chosen = synthetic.choose(
                    cx, "next", self.span, prompt, lambda: Pieces(waiting.frozen(), bounds)
                )
                assert isinstance(chosen, Piece)
                n.set(chosen.n)
            waiting.set(waiting - Bits.single(n, bounds.possible))
            answer(self.others, piece)

    def _ask_for_hidden(self, holder: Player, is_shared: Num, answer: Answer) -> None:
        """Ask whenever the holder might have such a piece, for all that the others know."""
        cx = self.cx
        listening = functools.reduce(int.__or__, self.hidden.values())
        shown = Bounds(listening, frozenset(range(len(cx.places.spots))))
        used = cx.saved.set(Bits.variable(listening), shown)
        whole = dict.fromkeys(self.hidden, cx.store.everything)

        def source() -> Value:
            places = [
                families.settle(cx, families.of_player(container, holder))
                for container in self.hidden
            ]
            return (
                places[0]
                if len(places) == 1 and isinstance(places[0], Place)
                else listeners.active(cx, whole, holder, is_shared)
            )

        def is_usable(piece: Value) -> Num:
            assert isinstance(piece, Piece)
            return self._any_applies(self.others, piece) & (used.has(piece.n) == 0)

        with ir.loop() as asking, cx.secrecy.alternatives(may_skip=True) as branch, branch():
            held = listeners.active(cx, whole, holder, is_shared).bits
            asking.stop_if((held - used).none() | (self._might_apply(used) == 0))
            prompt = "Show a card to use its ability?"
            piece = synthetic.choose(
                cx,
                "use",
                self.span,
                prompt,
                source,
                where=is_usable,
                among=listening,
                optional=True,
            )
            assert isinstance(piece, Piece)
            asking.stop_if(piece.n < 0)
            piece = replace(piece, optional=False)
            _reveal(cx, piece, self.span)
            used.set(used | Bits.single(piece.n, cx.store.everything) & Bits.of(listening))
            answer(self.others, piece)

    def _might_apply(self, used: Bits) -> Num:
        """Whether some hidden piece could answer, judged by what is public."""
        cx, found = self.cx, ir.var(0)
        unseen = Bits()
        for spot in (spot for spot in cx.places.spots if spot.secret_bit):
            if not spot.is_box or cx.places.boxed_unseen:
                unseen |= cx.store.contents(spot.id, spot.holds)
        for ability, pieces in self.others:
            if any(cx.rules.containers[place.name] in self.hidden for place in ability.places):
                is_there = (unseen & Bits.of(pieces) - used).any()
                with ir.when(is_there & listeners.is_by_the_right_player(cx, ability, self.event)):
                    with listeners.inside(cx, ability, self.event, None):
                        found.set(found | listeners.matches(cx, ability, self.event))
        return found

    def _applies(self, ability: Ability, piece: Piece) -> Num:
        cx = self.cx
        repeated = self._repeated[ability.first_note] if ability.is_first_only else 0
        found = ir.var(repeated >> cx.acting(ability.subject).n & 1 == 0)
        if ability.once:
            found.set(
                found
                & (
                    cx.piece_states.arrays[ability.used_note][piece.n] & self._bit(ability, piece)
                    == 0
                )
            )
        with ir.when(found):
            found.set(listeners.applies(cx, ability, self.event, piece))
        return found

    def _bit(self, ability: Ability, piece: Piece) -> Num:
        """Which of its kind's abilities this is, in the note of those that have been used."""
        cx = self.cx
        limited = ([a.text.value for a in kind.abilities if a.once] for kind in cx.catalog.kinds)
        bits = (
            1 << min(texts.index(ability.text.value), 7) if ability.text.value in texts else 0
            for texts in limited
        )
        return ir.Table(bits)[cx.store.kind[piece.n]]

    def _any_applies(self, among: Sequence[Listener], piece: Piece) -> Num:
        found = ir.var(0)
        for ability in listeners.by_kind(self.cx, among, piece):
            with listeners.inside(self.cx, ability, self.event, piece):
                found.set(found | self._applies(ability, piece))
        return found

    def _run(self, among: Sequence[Listener], piece: Piece, done: ir.Block | None = None) -> None:
        """Run those of a piece's abilities that apply; or with `done`, the first."""
        cx = self.cx
        for ability in listeners.by_kind(cx, among, piece):
            with cx.problems.caught(), listeners.inside(cx, ability, self.event, piece):
                applies = self._applies(ability, piece)
                with cx.secrecy.alternatives(may_skip=True) as branch, ir.when(applies), branch():
                    if ability.is_about_itself:
                        show(cx, piece, ability.text.span)
                    if ability.once:
                        cx.change()
                        cx.piece_states.arrays[ability.used_note].add(
                            piece.n, self._bit(ability, piece)
                        )
                    log_ability(cx, piece, ability.text.span, cx.effects)
                    cx.run(ability.steps)
                    if done:
                        ir.jump(done)


def show(cx: Context, piece: Piece, span: Span) -> None:
    """A piece that may be hidden is shown to everyone before its ability runs."""
    if not piece.bounds.shown:
        _reveal(cx, piece, span)


def _reveal(cx: Context, piece: Piece, span: Span) -> None:
    cx.run((Step("reveal", {"pieces": (synthetic.computed("use", span, lambda: piece),)}, span),))


def log_ability(cx: Context, piece: Piece, span: Span, depth: Num) -> None:
    cx.trace(span)
    with ir.when(ir.flag(KNOWING)):
        holder, seers = cx.me.n if cx.me else -1, cx.knowledge.followers(piece.n)
        cx.log.write(Entry.ABILITY, piece.n, holder, seers, depth)
