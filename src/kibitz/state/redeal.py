"""Dealing again everything that one observer does not know.

Each piece is given a new number: one that the observer follows keeps its kind, and any other
takes the kind of a guess that fits its place. Only what the observer knows decides the result,
so with a fixed seed this erases the secrets, and with any seed it samples a possible world.
"""

from __future__ import annotations

import functools
from collections.abc import Callable

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.state.chance import RandomStream, mix, stable_hash
from kibitz.state.kind import References, Visitor
from kibitz.state.model import StateModel

Fits = Callable[[Num, Num], Num]


class Redeal:
    def __init__(self, state: StateModel, observer: Num) -> None:
        self.state, self.store, self.knowledge = state, state.store, state.knowledge
        self.observer, self.size, self.places = observer, state.store.size, state.places
        self.references = [each for kind in state.kinds[::-1] for each in kind.references()]
        self.unused = self.scratch("unused")  # by a kind's first number: its next unknown copy
        self.stand_in = self.scratch("stand_in")
        self.keys = self.scratch("keys", ir.I64)
        self.renamed = self.scratch("renamed")
        self.known = self.knowledge.known(observer)

    def scratch(self, name: str, element: ir.Element = ir.I16) -> ir.Array:
        return ir.scratch(name, element, self.size + 1)

    def each_reference(self, single: Visitor, several: Visitor) -> None:
        """Visit each kept reference, with its array, its slot and whether it is identified."""
        for kept in self.references:
            kept.each(self.store.words, single, several, kept.identified.__getitem__)

    def _rename_reference(self, piece: Num, identified: Num) -> Num:
        name = ir.var(self.renamed[piece])
        with ir.when(identified & (self.known.has(piece) == 0)):
            with ir.when(self.stand_in[piece] < 0):
                self.stand_in[piece] = self.unused[self.store.group_start[piece]]
                self.unused.add(self.store.group_start[piece], 1)
            name.set(self.stand_in[piece])
        return name

    def describe(self) -> None:
        """Give each piece a key, from what the observer can tell about it besides its kind."""
        store, keys = self.store, self.keys
        with Bits.of(store.everything).each() as piece:
            keys[piece] = store.where[piece] * 4096 + self.knowledge.back[piece] * (1 << 32)
            with ir.when(self.places.face_down[store.where[piece]]):
                keys.add(piece, store.cell_of[piece])
            with ir.when(self.known.has(piece)):
                in_public = self.knowledge.follows(self.places.public, piece)
                keys[piece] = self.state.likeness(piece) * 2 + in_public
            if facts := self.knowledge.facts:
                with ir.when(pins := facts.pins(self.observer, piece)):
                    keys.add(piece, mix(pins))
        for spot in self.places.hidden:
            with ir.count(store.length[spot.id] if spot.container.ordered else 0) as position:
                keys.add(store.listed(spot.id, position), position)

        def mark(piece: Num, array: ir.Array, slot: Num, identified: Num) -> None:
            with ir.when(self.known.has(piece) | identified ^ 1):
                keys.add(piece, mix(stable_hash(array.name) + slot))

        def mark_each(array: ir.Array, slot: Num, identified: Num) -> None:
            with Bits.load(array, slot, store.everything).each() as piece:
                mark(piece, array, slot, identified)

        self.each_reference(lambda array, slot, is_: mark(array[slot], array, slot, is_), mark_each)
        # Copies' numbers come from the true deal, so keep their order only where a rule reads it.
        in_order = ir.BitsTable(store.taken_in_order)
        with (self.known & Bits.of(in_order.possible)).each() as piece:
            with ir.when(in_order[place := store.where[piece]].has(piece)):
                apart = ir.select(Bits.of(store.taken_across).has(piece), 0, place * self.size)
                keys[piece] = apart + piece - (1 << 62)

    def insert(self, into: ir.Array, length: Num, piece: Num) -> None:
        position = ir.var(length)
        with ir.loop() as making_room:
            making_room.stop_if(position == 0)
            making_room.stop_if(self.keys[into[position - 1]] <= self.keys[piece])
            into[position] = into[position - 1]
            position.add(-1)
        into[position] = piece

    def rename_known(self, names: ir.Array, guesses: ir.Array) -> Num:
        """Give followed copies their kind's first numbers, and its guesses the rest, in order."""
        store, ranked, unknown = self.store, self.scratch("ranked"), ir.var(0)
        firsts = ir.Table(group.first for group in self.state.rules.catalog.groups)
        with ir.count(len(self.state.rules.catalog.groups)) as group:
            first, followed = firsts[group], ir.var(0)
            with ir.count(store.group_stop[first], first) as piece, ir.when(self.known.has(piece)):
                self.insert(ranked, followed, piece)
                followed.add(1)
            self.unused[first] = first + followed
            with ir.count(followed) as rank:
                self.renamed[ranked[rank]] = first + rank
            with ir.count(store.group_stop[first], first) as slot:
                guess = self.knowledge.guesses[self.observer * self.size + slot]
                with ir.when(guess != 0):
                    names[unknown], guesses[first + followed] = first + followed, guess
                    followed.add(1)
                    unknown.add(1)
        return unknown

    def rename_unknown(
        self, names: ir.Array, guesses: ir.Array, count: Num, generator: RandomStream
    ) -> None:
        spaces, filled = self.scratch("spaces"), ir.var(0)
        with (Bits.of(self.store.everything) - self.known).each() as piece:
            self.insert(spaces, filled, piece)
            self.renamed[piece] = self.stand_in[piece] = -1
            filled.add(1)
        suits_references, done = self.reference_test(), ir.Block()
        if facts := self.knowledge.facts:
            ir.jump_if(facts.deal(self, spaces, filled, generator, suits_references), done)
        generator.shuffle(spaces, 0, count)
        generator.shuffle(names, 0, count)

        def fits(name: Num, space: Num, loosely: Num = 0) -> Num:
            places, place = self.places, self.store.where[space]
            may_be = ir.var(guesses[name] & places.secret_bit[place] != 0)
            with ir.when(loosely):
                may_be.set(places.holds[place].has(name))
            alike = self.knowledge.back[name] == self.knowledge.back[space]
            return may_be & alike & suits_references(name, space)

        taken = ir.var(0)  # the spaces that have a name come first
        # The narrowest guesses go first, so that the others are spread evenly over what is left.
        with ir.count(3) as round_, ir.count(count) as index:
            name = names[index]
            with ir.when(ir.minimum(ir.popcount(guesses[name]), 3) == round_ + 1):
                free, placed = ir.var(-1), ir.Block()
                with ir.count(count, taken) as position, ir.when(fits(name, spaces[position])):
                    self.renamed[spaces[position]] = name
                    free.set(position)
                    ir.jump(placed)
                # What a rival knows in a sample is rebuilt, and may fit no world. Then any
                # place will do that can hold the piece, as the one where it lies now can.
                with ir.count(2) as loosely:
                    test = functools.partial(fits, loosely=loosely)
                    free.set(self.make_room(name, spaces, taken, count, test))
                    ir.jump_if(free >= 0, placed)
                free.set(taken)  # never an index out of range, whatever the block holds
                self.renamed[spaces[taken]] = name
                ir.land(placed)
                spaces.swap(taken, free)
                taken.add(1)
        ir.land(done)

    def reference_test(self) -> Fits:
        """Build the test of whether a name is one that every kept reference to a space can hold."""
        narrow = [kept for kept in self.references if kept.possible]
        if not narrow:
            return lambda name, space: 1
        # A bit for each reference: those that point to a piece, and those that cannot hold it.
        pointing, barred = self.scratch("pointing", ir.I64), self.scratch("barred", ir.I64)
        pointing.clear()
        barred.clear()
        everything, bit = self.store.everything, ir.var(1)

        def note(kept: References, held: Bits, entry: Num) -> None:
            assert kept.possible is not None
            unfit = Bits.of(self.knowledge.hideable) - kept.possible[entry]
            with ir.when(unfit.any() & (held - self.known).any()):
                for marks, pieces in ((pointing, held), (barred, unfit)):
                    with pieces.each() as piece:
                        marks[piece] = marks[piece] | bit
                bit.set(bit << 1)

        def single(kept: References, array: ir.Array, slot: Num, entry: Num) -> None:
            note(kept, Bits.single(array[slot], everything), entry)

        def several(kept: References, array: ir.Array, slot: Num, entry: Num) -> None:
            note(kept, Bits.load(array, slot, everything), entry)

        for kept in narrow:
            one, many = functools.partial(single, kept), functools.partial(several, kept)
            kept.each(self.store.words, one, many, lambda entry: entry)
        return lambda name, space: pointing[space] & barred[name] == 0

    def make_room(self, name: Num, spaces: ir.Array, taken: Num, count: Num, fits: Fits) -> Num:
        """Move other names along, by the shortest chain, to a free space: that one, or -1."""
        came_from, queue = self.scratch("came_from"), self.scratch("queue")
        with ir.count(count) as position:
            came_from[position] = -2
        head, tail, end = ir.var(0), ir.var(1), ir.var(-1)
        queue[0] = -1
        with ir.loop() as search:
            search.stop_if(head == tail)
            at = queue[head]
            head.add(1)
            moving = ir.select(at < 0, name, self.renamed[spaces[ir.maximum(at, 0)]])
            with ir.count(count) as position, ir.when(came_from[position] == -2):
                with ir.when(fits(moving, spaces[position])):
                    came_from[position], queue[tail] = at, position
                    tail.add(1)
                    with ir.when(position >= taken):
                        end.set(position)
                        ir.jump(search.after)
        with ir.when(end >= 0):
            position = ir.var(end)
            with ir.loop() as back:
                before = came_from[position]
                back.stop_if(before < 0)
                self.renamed[spaces[position]] = self.renamed[spaces[before]]
                position.set(before)
            self.renamed[spaces[position]] = name
        return end

    def rename_set(self, array: ir.Array, start: Num, identified: Num = 0) -> None:
        before = Bits.load(array, start, self.store.everything)
        Bits().store(array, start, self.store.words)
        with before.each() as piece:
            array.flip(start, self._rename_reference(piece, identified))

    def rename_one(self, array: ir.Array, slot: Num, identified: Num = 0) -> None:
        array[slot] = self._rename_reference(array[slot], identified)

    def reorder(self, array: ir.Array) -> None:
        """Move each entry of an array that is by piece to its piece's new number."""
        if not array.length:
            return
        before = ir.scratch(f"old {array.name}", array.element, array.length)
        ir.copy(before.address(), array.address(), array.bytes)
        with Bits.of(self.store.everything).each() as piece:
            array[self.renamed[piece]] = before[piece]


def redeal(state: StateModel, observer: Num, generator: RandomStream) -> None:
    if state.knowledge.facts:
        state.knowledge.facts.refresh(1 << observer)
    deal = Redeal(state, observer)
    deal.describe()
    names, guesses = deal.scratch("names"), deal.scratch("guessed", ir.I64)
    deal.rename_unknown(names, guesses, deal.rename_known(names, guesses), generator)
    for kind in state.kinds:
        kind.renumber(deal)
    deal.each_reference(deal.rename_one, deal.rename_set)
