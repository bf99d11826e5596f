"""Keeping each observer's slots and faces up with pieces as they are hidden, moved and seen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.state.facts.constraints import Constraints
from kibitz.state.facts.store import FactStore
from kibitz.state.layout import Layout, routine

if TYPE_CHECKING:
    from kibitz.state.knowledge import Knowledge

CHOOSING = 128  # in `holding`: pins are kept, but a piece that is lost from sight gets none


class Tracking:
    def __init__(self, knowledge: Knowledge, store: FactStore, layout: Layout) -> None:
        self.knowledge, self.places, self.store = knowledge, knowledge.places, store
        self.constraints = Constraints(store)
        # 1 while a step acts on pieces that were chosen earlier, so that their pins still hold.
        self.holding = layout.tail.array("holding", ir.U8)
        # 1 while a step picks pieces by a test that everyone can apply to those that they follow.
        self.in_the_open = layout.tail.array("in the open", ir.U8)
        # By place: 1 if a piece has come there since the last choice from it.
        self.has_newcomer = layout.tail.array("has newcomer", ir.U8, len(self.places.spots))

    def unpin(self, place: Num) -> None:
        """Make the observer in hand unable to point at any piece in a place."""
        store = self.store
        with ir.when((store.get(store.members, place) - store.get(store.pooled)).any()):
            store.add(store.pooled, store.get(store.members, place))
            with self.knowledge.store.contents(place, self.knowledge.hideable).each() as piece:
                store.pin[piece] = 0

    @routine
    def mix(self, observer: Num, place: Num) -> None:
        """The pieces in a place are shuffled, or some are picked out in secret."""
        self.store.use(observer)
        with ir.when(self.holding[0] == 0):
            self.unpin(place)

    @routine
    def hide(self, observer: Num, piece: Num, place: Num) -> None:
        """The observer stops following a piece, which gets a slot that can have only its face."""
        store = self.store
        store.use(observer)
        with ir.when(store.get(store.faces).count() == store.capacity):
            self._forget(observer)
        free = Bits.of(store.all)
        slot, face = ((free - store.get(each)).lowest() for each in (store.slots, store.faces))
        ir.return_if((slot < 0) | (face < 0))
        store.kind[face] = store.kind_of[piece]
        store.add(store.faces, store.one(face))
        store.put(store.masks, store.one(face), slot)
        for array, row in ((store.slots, 0), (store.members, place)):
            store.add(array, store.one(slot), row)
        with ir.when(self.holding[0] & ~CHOOSING):
            store.pin[piece] = slot + 1
        with ir.otherwise():
            store.add(store.pooled, store.one(slot))

    @routine
    def merge(self, observer: Num, place: Num) -> None:
        """Make a pool's slots alike if it is known just what they hold, and nothing more."""
        store = self.store
        store.use(observer)
        pool, is_plain = store.pool(place), ir.var(1)
        with pool.each() as slot:
            is_plain.set(is_plain & (store.mask(slot).count() == 1))
        with ir.when(is_plain & (pool & self.constraints.tied()).none()):
            self._blur(observer, pool)

    @routine
    def _forget(self, observer: Num) -> None:
        """Free every spent face, by forgetting all facts and what sets a pool's slots apart."""
        store = self.store
        store.use(observer)
        self.constraints.make_room(observer, store.terms.most)
        with ir.count(len(self.places.spots)) as place:
            pool = store.pool(place)
            self._blur(observer, store.allowing(store.union(pool) & store.get(store.spent), pool))
        self.tidy(observer)

    def _blur(self, observer: Num, slots: Bits) -> None:
        self._blur_words(observer, *slots.words)

    @routine
    def _blur_words(self, observer: Num, *words: Num) -> None:
        """Make some slots alike, so that it no longer matters which of them a piece is in."""
        store, slots = self.store, Bits(words)
        store.use(observer)
        faces = store.union(slots)
        with slots.each() as slot:
            store.put(store.masks, faces, slot)
        with self.constraints.each_fact() as (first, end):
            with ir.when(self.constraints.tell_apart(slots, first, end)):
                self.constraints.drop(observer, first)

    def _like(self, piece: Num) -> Bits:
        """The faces that are not spent and have the same back as a piece."""
        store, backs = self.store, self.knowledge.back
        if len({backs.values[group.first] for group in store.groups}) == 1:
            return store.live_faces()
        with store.faces_where(store.live_faces()) as (kind, is_wanted, found):
            is_wanted.set(backs[store.first_piece[kind]] == backs[piece])
        return found

    def pin(self, observer: Num, piece: Num, place: Num, faces: Bits | None = None) -> Num:
        """A piece's slot, which is taken from the pool if need be; -1 if there is none.

        With `faces`, the observer knows that the piece has one of those.
        """
        return self._pin(observer, piece, place, *(faces or Bits.of(self.store.all)).words)

    @routine
    def _pin(self, observer: Num, piece: Num, place: Num, *words: Num) -> Num:
        store = self.store
        store.use(observer)
        ir.return_if(store.pin[piece] > 0, store.pin[piece] - 1)
        ir.return_if(store.pool(place).none(), -1)
        able = store.allowing(Bits(words) & self._like(piece), store.pool(place))
        # Only a rival's store in a sample can be so far out.
        able = (able | store.pool(place).only_if(able.none())).frozen()
        self._blur(observer, able)
        slot = able.lowest()
        store.remove(store.pooled, store.one(slot))
        store.pin[piece] = slot + 1
        with ir.when((store.mask(slot) & store.get(store.spent)).any()):
            store.remove(store.masks, store.get(store.spent), slot)
            self.tidy(observer)
        return slot

    def _unpin_unless_held(self, piece: Num, place: Num) -> None:
        """Without an order, a pin that was left from an earlier choice would give that one away."""
        with ir.when((self.places.pointable[place] | self.holding[0]) == 0):
            self.unpin(place)
            self._unpin_one(piece)

    @routine
    def move(self, observer: Num, piece: Num, source: Num, destination: Num) -> None:
        """A piece that the observer does not follow has gone to a place that it cannot see."""
        store = self.store
        store.use(observer)
        self._unpin_unless_held(piece, source)
        slot = self.pin(observer, piece, source)
        ir.return_if(slot < 0)  # it has gone ahead, with its whole pool
        store.remove(store.members, store.one(slot), source)
        store.add(store.members, store.one(slot), destination)
        # While held, it stays apart from those that were chosen there before it came.
        with ir.when((self.places.pointable[destination] | self.holding[0]) == 0):
            self._unpin_one(piece)
        holds = self.places.holds
        with ir.when((holds[source] - holds[destination]).any()):
            with store.faces_where(store.mask(slot)) as (kind, is_wanted, barred):
                is_wanted.set(holds[destination].has(store.first_piece[kind]) == 0)
            store.remove(store.masks, barred, slot)

    def _unpin_one(self, piece: Num) -> None:
        self.store.add(self.store.pooled, self.store.one(self.store.pin[piece] - 1))
        self.store.pin[piece] = 0

    def take_pool(self, place: Num) -> Bits:
        """Take all of a place's slots out of it, for the observer in hand."""
        self.unpin(place)
        slots = self.store.get(self.store.members, place)
        self.store.put(self.store.members, Bits(), place)
        return slots

    @routine
    def see(self, observer: Num, piece: Num, place: Num) -> None:
        """The observer sees which piece this is, in a place that was hidden from it."""
        store = self.store
        store.use(observer)
        self._unpin_unless_held(piece, place)
        pinned = store.one(store.pin[piece] - 1)
        slots = (pinned | store.pool(place).only_if(pinned.none())).frozen()
        copies = store.faces_of(store.kind_of[piece], store.live_faces())
        ir.return_if(slots.none() | copies.none())
        with ir.when((store.union(slots) & copies).none()):  # as in `_pin`
            with slots.each() as slot:
                store.add(store.masks, copies, slot)
        face = self._face_seen(store.union(slots) & copies, slots)
        store.strike(store.one(face), store.get(store.slots) - slots)
        store.add(store.spent, store.one(face))
        with ir.when(pinned.any()):
            store.pin[piece] = 0
            store.put(store.masks, store.one(face), pinned.lowest())
            store.remove(store.members, pinned, place)
        self._close(place)
        self.tidy(observer)

    def _face_seen(self, copies: Bits, slots: Bits) -> Num:
        """Which of some copies to call the one that was seen in these slots.

        One that has to be there will do. Otherwise it is the one that could be in the fewest slots.
        Another may have been the one, so the others take on its slots, and it takes theirs here.
        """
        store, face, done = self.store, ir.var(copies.lowest()), ir.Block()
        ir.jump_if(copies.count() == 1, done)
        certain = copies - store.union(store.get(store.slots) - slots)
        with ir.when(certain.any()):
            face.set(certain.lowest())
            ir.jump(done)
        fewest = ir.var(store.capacity + 1)
        with copies.each() as copy:
            width = store.allowing(store.one(copy), store.get(store.slots)).count()
            with ir.when(width < fewest):
                face.set(copy)
                fewest.set(width)
        with store.allowing(store.one(face), store.get(store.slots)).each() as slot:
            store.add(store.masks, copies, slot)
        with store.allowing(copies, slots).each() as slot:
            store.add(store.masks, store.one(face), slot)
        ir.land(done)
        return face

    def _close(self, place: Num) -> None:
        """Take a pool out of its place once spent faces fill it. It stays while facts need it."""
        store, pool = self.store, self.store.pool(place)
        spent = store.union(pool) & store.get(store.spent)
        with ir.when(pool.any() & (spent.count() == pool.count())):
            store.remove(store.members, pool, place)
            store.strike(Bits.of(store.all) - spent, pool)
            with ir.when((pool & self.constraints.tied()).none()):
                self._free(pool, spent)

    def _free(self, slots: Bits, faces: Bits) -> None:
        store = self.store
        for array, gone in (
            (store.slots, slots),
            (store.pooled, slots),
            (store.faces, faces),
            (store.spent, faces),
        ):
            store.remove(array, gone)
        # What is left over would show in a view's bytes.
        with slots.each() as slot:
            store.put(store.masks, Bits(), slot)
        with faces.each() as face:
            store.kind[face] = 0
        with ir.count(store.terms.count[0]) as term:
            store.remove(store.terms.exempt, faces, term)

    @routine
    def tidy(self, observer: Num) -> None:
        """Settle each spent face whose possible slots are all alike in one, and free both."""
        store, constraints = self.store, self.constraints
        store.use(observer)
        with ir.count(1 + (store.terms.count[0] > 0)) as again:
            with ir.when(again):
                constraints.simplify(observer)
            with store.get(store.spent).each() as face:
                slots = store.allowing(store.one(face), store.get(store.slots))
                slot = ir.maximum(slots.lowest(), 0)
                differ = ir.var(
                    slots.none() | constraints.tell_apart(slots, 0, store.terms.count[0])
                )
                with slots.each() as other:
                    differ.set(differ | store.mask(other).equals(store.mask(slot)) ^ 1)
                with ir.when(differ == 0):
                    self._settle(face, slot, slots)
        placed = store.empty()
        with ir.when(store.get(store.spent).any()):
            with ir.count(len(self.places.spots)) as place:
                placed.set(placed | store.get(store.members, place))
            gone = store.get(store.slots) - placed
            with ir.when((gone & constraints.tied()).none()):
                self._free(gone, store.get(store.spent) - store.union(placed))

    def _settle(self, face: Num, slot: Num, slots: Bits) -> None:
        store = self.store
        store.strike(store.one(face), slots)
        store.put(store.masks, store.one(face), slot)
        with ir.count(len(self.places.spots)) as place:
            store.remove(store.members, store.one(slot), place)
        with ir.when(self.constraints.tied().has(slot) == 0):
            self._free(store.one(slot), store.one(face))
