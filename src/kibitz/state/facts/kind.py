"""Facts as a kind of state: what the rest of the engine tells them, and asks of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.model import Container
from kibitz.schema.geometry import Meaning
from kibitz.state.chance import RandomStream, mix
from kibitz.state.facts.outcomes import Outcomes
from kibitz.state.facts.sampler import Sampler, faces_at
from kibitz.state.facts.store import FactStore
from kibitz.state.facts.tracking import Tracking
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import KNOWING, Layout, routine

if TYPE_CHECKING:
    from kibitz.state.features import FeatureWriter
    from kibitz.state.knowledge import Knowledge
    from kibitz.state.redeal import Fits, Redeal

_TRIES = 4  # to find a world in which every kept reference has a piece that it can hold


class Facts(StateKind):
    def __init__(self, knowledge: Knowledge, store: FactStore, layout: Layout) -> None:
        self.knowledge, self.places, self.store = knowledge, knowledge.places, store
        store.lay_out(layout)
        self.tracking = Tracking(knowledge, store, layout)
        self.outcomes, self._sampler = Outcomes(self.tracking), Sampler(self.tracking.constraints)
        # The rivals in a sample whose stores have yet to be rebuilt. Most searches never need them.
        self._stale = layout.tail.array("stale facts", ir.I32)

    def clear(self) -> None:
        self.store.block.clear()
        self.tracking.has_newcomer.clear()
        self._stale[0] = 0

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Round a step that acts on pieces which everyone saw being chosen."""
        with ir.when(ir.flag(KNOWING)):
            self.tracking.holding.add(0, 1)
        yield
        with ir.when(ir.flag(KNOWING)):
            self.tracking.holding.add(0, -1)

    @routine
    def move_all(self, source: Num, destination: Num) -> None:
        """Every piece in a place is about to go to one without an order, so its pool goes whole."""
        with ir.count(self.store.observers) as observer:
            with ir.when(self.places.seers[destination] >> observer & 1 == 0):
                self.store.use(observer)
                self.store.add(self.store.members, self.tracking.take_pool(source), destination)

    @contextmanager
    def swapping(self, one: Num, other: Num) -> Iterator[None]:
        """Round a step that exchanges all that is in two places, whose pools then go whole."""
        store = self.store
        taken = ir.scratch("pools", ir.I64, 2 * store.observers * store.words)

        def each_pool(act: Callable[[Num, Num, Num], None]) -> None:
            with ir.when(ir.flag(KNOWING)), ir.count(2 * store.observers) as row:
                source, to = ir.select(row & 1, other, one), ir.select(row & 1, one, other)
                with ir.when(self.places.seers[to] >> (row >> 1) & 1 == 0):
                    store.use(row >> 1)
                    act(row, source, to)

        each_pool(lambda row, source, _: store.put(taken, self.tracking.take_pool(source), row))
        yield
        each_pool(lambda row, _, to: store.add(store.members, store.get(taken, row), to))

    def pass_round(self, places: range, targets: ir.Array) -> None:
        """All that was in each of these places is now in its target."""
        store, taken = self.store, ir.scratch("pools", ir.I64, len(places) * self.store.words)
        with ir.count(store.observers) as observer:
            store.use(observer)
            with ir.count(len(places)) as seat:
                store.put(taken, self.tracking.take_pool(places.start + seat), seat)
            with ir.count(len(places)) as seat:
                store.add(store.members, store.get(taken, seat), targets[seat])
                store.add(store.pooled, store.get(taken, seat))
            with ir.count(places.stop, places.start) as place:
                with self.knowledge.store.contents(place, self.knowledge.hideable).each() as piece:
                    store.pin[piece] = 0

    @routine
    def refresh(self, seats: Num) -> None:
        """Give these rivals in a sample what the public knows, and then what they can see."""
        store, knowledge, public = self.store, self.knowledge, self.places.public
        with Bits([self._stale[0] & seats]).each() as seat:
            ir.copy(store.address(seat), store.address(public), store.region.bytes)
            with (knowledge.known(seat) - knowledge.known(public)).each() as piece:
                self.tracking.see(seat, piece, knowledge.store.where[piece])
        self._stale[0] = self._stale[0] & ~seats

    @routine
    def pins(self, observer: Num, piece: Num) -> Num:
        """A number for the slots that the observer and the public have pinned to a piece."""
        self.store.use(self.places.public)
        public = self.store.pin[piece]
        self.store.use(observer)
        return public * 512 + self.store.pin[piece]

    def deal(
        self, redeal: Redeal, spaces: ir.Array, count: Num, stream: RandomStream, suits: Fits
    ) -> Num:
        """Give each unknown piece its new number, and say whether that could be done."""
        store, is_dealt = self.store, ir.var(0)
        face_of = faces_at(ir.room(2 * store.capacity), store.capacity)
        with ir.count(_TRIES):
            ir.jump_if(
                self._sampler.draw(redeal.observer, stream.next(), face_of.base) == 0,
                done := ir.Block(),
            )
            is_dealt.set(self._fill(redeal, spaces, count, face_of, stream, suits))
            ir.jump_if(is_dealt, done)
        ir.land(done)
        return is_dealt

    def _fill(
        self,
        redeal: Redeal,
        spaces: ir.Array,
        count: Num,
        face_of: ir.Array,
        stream: RandomStream,
        suits: Fits,
    ) -> Num:
        store, pieces, back = self.store, self.knowledge.store, self.knowledge.back
        store.use(redeal.observer)
        is_filled, done = ir.var(0), ir.Block()
        following = ir.scratch("next copy", ir.I16, store.kinds)
        with ir.count(store.kinds) as kind:
            following[kind] = redeal.unused[store.first_piece[kind]]
        left = Bits.variable(store.all, store.get(store.slots))
        with ir.count(count) as index:
            space = spaces[index]
            pinned = store.one(store.pin[space] - 1)
            options = pinned | (store.pool(pieces.where[space]) & left).only_if(pinned.none())
            options = Bits.variable(store.all, options)
            with ir.loop() as trying:
                ir.jump_if(options.none(), done)
                slot = options.nth(stream.below(options.count()))
                options.set(options - store.one(slot))
                kind = store.kind[face_of[slot]]
                first = store.first_piece[kind]
                is_live = store.spent.has(0, face_of[slot]) == 0
                trying.stop_if(is_live & (back[first] == back[space]) & suits(first, space))
            is_held = self.places.holds[pieces.where[space]].has(first)
            ir.jump_if((following[kind] >= pieces.group_stop[first]) | (is_held == 0), done)
            left.set(left - store.one(slot))
            redeal.renamed[space] = following[kind]
            following.add(kind, 1)
        is_filled.set(1)
        ir.land(done)
        return is_filled

    def renumber(self, redeal: Redeal) -> None:
        store, public = self.store, self.places.public
        self._stale[0] = (1 << public) - 1 & ~(1 << redeal.observer)
        with ir.count(store.observers) as observer:
            store.use(observer)
            with ir.when(self._stale[0] >> observer & 1):
                ir.clear(store.address(observer), store.region.bytes)
            with ir.otherwise():
                redeal.reorder(store.pin)

    def may_be(self, observer: Num, piece: Num) -> Bits:
        """The first copy of each kind that a piece may be, for an observer that cannot tell."""
        store, pieces, back = self.store, self.knowledge.store, self.knowledge.back
        store.use(observer)
        found, pinned = Bits.variable(self.knowledge.hideable), store.one(store.pin[piece] - 1)
        # Without an order nobody can point at it, whatever pin an earlier choice has left.
        slots = store.get(store.members, place := pieces.where[piece])
        with ir.when(self.places.pointable[place]):
            ordered = (pinned | store.pool(place).only_if(pinned.none())).frozen()
            found.set(self._first_copies(ordered, back[piece]))
        with ir.otherwise():
            found.set(self._first_copies(slots, back[piece]))
        return found

    def _first_copies(self, slots: Bits, back: Num) -> Bits:
        store, found = self.store, Bits.variable(self.knowledge.hideable)
        with (store.union(slots) & store.live_faces()).each() as face:
            first = store.first_piece[store.kind[face]]
            is_like = (back < 0) | (self.knowledge.back[first] == back)
            found.set(found | Bits.single(first, self.knowledge.hideable).only_if(is_like))
        return found

    def features(self, writer: FeatureWriter) -> None:
        """Write the kinds that the seat, and the public, think possible in each hidden place."""
        writer.deduced(lambda: self._write_places(writer))

    def _write_places(self, writer: FeatureWriter) -> None:
        for container in self.places.containers(spot.id for spot in self.places.hidden):
            places = self.places.of(container)
            possible = self.places.held_by(places)
            for name, instance in writer.instances(container):
                place = places.start + instance
                for word, observer in (("may_be", writer.observer), ("public", self.places.public)):
                    first, kind = writer.kinds(name.then(f".{word}"), possible)
                    self.store.use(observer)
                    slots = self.store.get(self.store.members, place)
                    with (self._first_copies(slots, -1) & Bits.of(possible)).each() as piece:
                        writer.out[first + kind[piece]] = 1
                if container.ordered:
                    self._write_positions(writer, name, place, container)

    def _write_positions(
        self, writer: FeatureWriter, name: Meaning, place: Num, container: Container
    ) -> None:
        """Likewise for each position of a hand or row, and for the top of a pile."""
        pieces, possible = self.knowledge.store, self.places.held_by(self.places.of(container))
        length, is_row = pieces.length[place], container.counts_from_oldest
        for position in range(container.positions if is_row else 1):
            own = name.then(f".{position + 1}" if is_row else ".top")
            for word, observer in (("may_be", writer.observer), ("public", self.places.public)):
                first, kind = writer.kinds(own.then(f".{word}"), possible)
                with ir.when(position < length):
                    piece = pieces.listed(place, position if is_row else length - 1)
                    with ir.when(self.knowledge.follows(observer, piece)):
                        writer.out[first + kind[piece]] = 1
                    with ir.otherwise():
                        with (self.may_be(observer, piece) & Bits.of(possible)).each() as each:
                            writer.out[first + kind[each]] = 1

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        """Hash the kinds that each place's slots may be, whichever slots and faces those are."""
        store, total = self.store, ir.var(0)
        store.use(observer)
        with ir.count(len(self.places.spots)) as place:
            with store.get(store.members, place).each() as slot:
                total.add(mix((store.mask(slot) & store.live_faces()).count() + (place << 16)))
        add(total + store.terms.count[0])

    def fields(self, locate: Locate) -> dict[str, Any]:
        return {"facts": locate(self.store.block)}
