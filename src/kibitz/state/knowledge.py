"""What each seat, and the public, knows of where the pieces are.

An observer *follows* a piece while it knows just which one that is: it is in sight, or it was
watched into a hidden place. For every other copy of a kind the observer has one *guess*, the
set of hidden places where such a copy may be. Guesses belong to the kind, not to a piece, and
change only with what the observer saw, so they say nothing else about the true state.

A game whose rules tell of hidden pieces in other ways also keeps `facts`, and samples by those.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.components import Kind, PieceGroup
from kibitz.language.model import Rules
from kibitz.schema.geometry import Meaning
from kibitz.state.facts.kind import Facts
from kibitz.state.facts.store import FactStore
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import KNOWING, Layout, routine
from kibitz.state.pieces import PieceStore
from kibitz.state.places import BOX

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter
    from kibitz.state.redeal import Redeal


def back_of(kind: Kind) -> str:
    """What a face-down piece shows; "" where it looks like any other."""
    component = kind.component
    if component.back in kind.properties:
        return f"{component.name} ({component.back} {kind.properties[component.back].value})"
    return component.name if component.back else ""


def _kept(method: Callable[..., None]) -> Callable[..., None]:
    """Make a method an update that playouts skip, as do games with nothing hidden."""
    shared = routine(method)

    @functools.wraps(method)
    def update(knowledge: Knowledge, *arguments: Num) -> None:
        if knowledge.needed:
            with ir.when(ir.flag(KNOWING)):
                shared(knowledge, *arguments)

    return update


class Knowledge(StateKind):
    def __init__(self, rules: Rules, layout: Layout, store: PieceStore, *, has_facts: bool) -> None:
        self.store, self.places = store, store.places
        self.hideable = self.places.held_by(spot.id for spot in self.places.hidden)
        self.needed = bool(self.hideable)
        self.observers = rules.players + 1
        kept = self.observers * self.needed
        self.followed = layout.tail.array("followed", ir.I64, kept * store.words)
        element = ir.Element.holding(0, sum(spot.secret_bit for spot in self.places.spots))
        self.guesses = layout.tail.array("guesses", element, kept * store.size)

        def shows(group: PieceGroup) -> tuple[str, int | None]:
            return back_of(group.kind), group.owner if group.mask & self.places.marked else None

        backs: dict[tuple[str, int | None], int] = {("", None): 0}
        for group in rules.catalog.groups:
            backs[shows(group)] = backs.get(shows(group), 0) | group.mask
        index = {back: number for number, back in enumerate(backs)}
        self.back = ir.Table(index[shows(g)] if g else 0 for g in rules.catalog.group_of)
        self._alike = ir.BitsTable([mask & self.hideable for mask in backs.values()])
        facts = FactStore(rules.catalog, self.places, self.hideable) if has_facts else None
        self.facts = Facts(self, facts, layout) if facts and self.needed and facts.fits else None

    def known(self, observer: Num) -> Bits:
        if not self.needed:
            return Bits.of(self.store.everything)
        return Bits.load(self.followed, observer * self.store.words, self.store.everything)

    def follows(self, observer: Num, piece: Num) -> Num:
        return self.followed.has(observer * self.store.words, piece) if self.needed else 1

    @routine
    def followers(self, piece: Num) -> Num:
        return ir.either(self.follows(o, piece) << o for o in range(self.observers))

    @_kept
    def see_everything(self) -> None:
        self.guesses.clear()
        if self.facts:
            self.facts.clear()
        for observer in range(self.observers):
            words = self.store.words
            Bits.of(self.store.everything).store(self.followed, observer * words, words)

    def lose_track(self, place: Num) -> None:
        """Make whoever cannot see this place stop following the pieces in it."""
        self.lose_track_but_for(place, -1)

    @_kept
    def lose_track_but_for(self, place: Num, looking: Num) -> None:
        bit, store = self.places.secret_bit[place], self.store
        ir.return_if((bit == 0) | self.places.face_down[place])
        there = store.contents(place, self.hideable)
        if self.facts:
            there = there.only_if(self.facts.tracking.in_the_open[0] == 0)
        if self.places.spots[BOX].secret_bit:
            there -= Bits.of(self.hideable & ~self.places.boxed_unseen).only_if(place == BOX)
        with ir.count(self.observers) as observer:
            with ir.when((self.places.seers[place] >> observer & 1 ^ 1) & (observer != looking)):
                if self.facts:
                    self.facts.tracking.mix(observer, place)
                with (there & self.known(observer)).each() as piece:
                    if self.facts:
                        self.facts.tracking.hide(observer, piece, place)
                    self.followed.flip(observer * store.words, piece)
                    slot = ir.var(observer * store.size + store.group_start[piece])
                    with ir.loop() as search:
                        search.stop_if(self.guesses[slot] == 0)
                        slot.add(1)
                    self.guesses[slot] = bit
                if self.facts:
                    self.facts.tracking.merge(observer, place)

    @_kept
    def moved(self, piece: Num, source: Num, destination: Num) -> None:
        if self.facts:
            self.facts.tracking.has_newcomer[destination] = self.places.secret_bit[destination] != 0
        ir.return_if(self.places.secret_bit[source] == 0)
        with ir.count(self.observers) as observer, ir.when(self.follows(observer, piece) == 0):
            seers = self.places.seers_of(destination, self.store.owner[piece])
            with ir.when(seers >> observer & 1):
                self._see(observer, piece, source)
            with ir.otherwise():
                if self.facts:
                    self.facts.tracking.move(observer, piece, source, destination)
                bit, added = self.places.secret_bit[source], self.places.secret_bit[destination]
                with self.places.holds.within(destination, self._like(piece)).each() as copy:
                    slot = observer * self.store.size + copy
                    guess = self.guesses[slot]
                    self.guesses[slot] = guess | ir.select(guess & bit, added, 0)
                self._notice_empty(observer, piece, source)

    @_kept
    def show(self, piece: Num, observers: Num) -> None:
        with Bits([observers]).each() as observer, ir.when(self.follows(observer, piece) == 0):
            self._see(observer, piece, self.store.where[piece])

    def _see(self, observer: Num, piece: Num, place: Num) -> None:
        if self.facts:
            self.facts.tracking.see(observer, piece, place)
        self.learn(observer, piece, place)

    @routine
    def learn(self, observer: Num, piece: Num, place: Num) -> None:
        """Record that an observer sees which piece this is, in a place that was hidden from it.

        Each copy that it does not follow keeps one guess, so the narrowest that has this place is
        dropped. The piece may have been that of another such guess, so those take on its places.
        With guesses {hand, deck} and {hand, bag}, a copy from the hand leaves {hand, deck, bag}.
        """
        store, bit = self.store, self.places.secret_bit[place]
        first = observer * store.size + store.group_start[piece]
        stop = observer * store.size + store.group_stop[piece]
        used, narrowest = ir.var(first), ir.var(1000)
        with ir.count(stop, first) as slot:
            guess = self.guesses[slot]
            # In a sampled world, what a rival knew is rebuilt, and may not fit exactly.
            width = ir.popcount(guess) + ir.select(guess & bit, 0, 100)
            with ir.when((guess != 0) & (width < narrowest)):
                used.set(slot)
                narrowest.set(width)
        spent = self.guesses[used]
        self.guesses[used] = 0
        with ir.count(stop, first) as slot:
            guess = self.guesses[slot]
            self.guesses[slot] = guess | ir.select(guess & bit, spent, 0)
        self.followed.flip(observer * store.words, piece)
        self._notice_empty(observer, piece, place)

    @routine
    def _notice_empty(self, observer: Num, piece: Num, place: Num) -> None:
        alike = self._like(piece)
        ir.return_if(((self.store.held(place) & alike) - self.known(observer)).any())
        with alike.each() as copy:
            self._strike(observer * self.store.size + copy, place)

    @_kept
    def rule_out(self, place: Num, piece: Num) -> None:
        """Record that everyone has seen that no piece like this one is left in the place."""
        with ir.count(self.observers) as observer:
            self._strike(observer * self.store.size + piece, place)

    def pass_round(self, places: range, targets: ir.Array) -> None:
        """All that was in each of these places is now in its target, so guesses follow it there."""
        every = sum(self.places.spots[place].secret_bit for place in places)
        if self.facts:
            self.facts.pass_round(places, targets)
        with ir.count(self.guesses.length if every else 0) as slot:
            guess = self.guesses[slot]
            moved = ir.var(guess & ~every)
            with (
                ir.count(len(places)) as seat,
                ir.when(guess & self.places.secret_bit[places.start + seat]),
            ):
                moved.set(moved | self.places.secret_bit[targets[seat]])
            self.guesses[slot] = moved

    def _strike(self, slot: Num, place: Num) -> None:
        rest = self.guesses[slot] & ~self.places.secret_bit[place]
        with ir.when(rest != 0):
            self.guesses[slot] = rest

    def _like(self, piece: Num) -> Bits:
        return self._alike[self.back[piece]]

    def mistaken_for(self, observer: Num, piece: Num) -> Bits:
        """The pieces that this one may be, for all that an observer knows. It is one of them."""
        store = self.store
        found = Bits.variable(store.everything, Bits.single(piece, store.everything))
        if not self.needed:
            return found
        with ir.when(self.follows(observer, piece) == 0):
            if self.facts:
                firsts = self.facts.may_be(observer, piece)
            else:
                firsts = self._guessed_in(observer, store.where[piece])
            with (self._like(piece) - self.known(observer)).each() as copy:
                fits = firsts.has(store.group_start[copy])
                found.set(found | Bits.single(copy, self.hideable).only_if(fits))
        return found

    def _guessed_in(self, observer: Num, place: Num) -> Bits:
        """The first copy of each kind that has a guess with this place."""
        store, found = self.store, Bits.variable(self.hideable)
        with Bits.of(self.hideable).each() as copy:
            fits = self.guesses[observer * store.size + copy] & self.places.secret_bit[place] != 0
            found.set(found | Bits.single(store.group_start[copy], self.hideable).only_if(fits))
        return found

    def renumber(self, redeal: Redeal) -> None:
        """Follow a sample's pieces. Rivals keep what the public knows, and what they see in it."""
        store, public = self.store, self.places.public
        redeal.rename_set(self.followed, public * store.words)
        with ir.when(redeal.observer != public):
            redeal.rename_set(self.followed, redeal.observer * store.words)
        with ir.count(public) as seat, ir.when(seat != redeal.observer):
            self.known(public).store(self.followed, seat * store.words, store.words)
            own, common = (self.guesses.address(each * store.size) for each in (seat, public))
            ir.copy(own, common, store.size * self.guesses.element.bytes)
            with (Bits.of(store.everything) - self.known(public)).each() as piece:
                place = store.where[piece]
                with ir.when(self.places.seers_of(place, store.owner[piece]) >> seat & 1):
                    self.learn(seat, piece, place)

    def write_guesses(
        self, writer: FeatureWriter, name: Meaning, place: Num, possible: int
    ) -> None:
        """Write the kinds that must be in a place hidden from the seat, and those that may be."""
        bit = self.places.secret_bit[place]
        is_unseen = self.places.seers[place] >> writer.observer & 1 ^ 1
        certain, kind = writer.kinds(name.then(writer.certain), possible)
        maybe, _ = writer.kinds(name.then(".maybe"), possible)
        with ir.when(is_unseen), Bits.of(possible).each() as slot:
            guess = self.guesses[writer.observer * self.store.size + slot]
            writer.out.add(ir.select(guess == bit, certain, maybe) + kind[slot], guess & bit != 0)

    def fields(self, locate: Locate) -> dict[str, Any]:
        return {"followed": locate(self.followed), "guesses": locate(self.guesses)}
