"""Drawing a face for every slot, evenly among the matchings that satisfy an observer's facts.

It first draws by rejection, which is exact. Each slot in turn draws a number below a bound that is
fixed beforehand, and takes that one of the faces left to it, or else the attempt ends. So every
matching is equally likely. Where that keeps failing, it builds a matching by search, and then
mixes it by random exchanges, each of which keeps an even spread even.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kibitz import ir
from kibitz.ir import Bits, Local, Num
from kibitz.state.chance import RandomStream, mix
from kibitz.state.facts.constraints import Constraints
from kibitz.state.layout import routine

_PICKS, _PICKS_WITH_FACTS = 400, 4000  # spent on rejection
_RESTARTS = 100  # searches that give up at a broken fact; fewer where there are many facts
_EXCHANGES, _MENDING = 10, 3000  # for each slot, to mix; and in all, to mend broken facts
_SETBACKS = 8  # one try in this many may break more facts than it mends, to get out of a dead end


class Sampler:
    def __init__(self, constraints: Constraints) -> None:
        self.constraints, self.store = constraints, constraints.store

    @routine
    def draw(self, observer: Num, seed: Num, out: Local) -> Num:
        """Write each slot's face. Gives whether there is a matching; it keeps what facts it can."""
        self.store.use(observer)
        draw = _Draw(self, observer, RandomStream(seed), out)
        with ir.when(draw.by_rejection() == 0):
            ir.return_if(draw.by_search() == 0, 0)
            draw.exchange()
        draw.shuffle_alike()
        return 1

    @routine
    def broken(self, observer: Num, faces: Local, *words: Num) -> Num:
        """How many of the facts that have any of some slots are false."""
        self.store.use(observer)
        found, face_of = ir.var(0), faces_at(faces, self.store.capacity)
        with self.constraints.each_fact() as (first, end):
            with ir.when((self.constraints.slots_of(first, end) & Bits(words)).any()):
                found.add(self.constraints.is_broken(first, end, face_of))
        return found


def faces_at(address: Local, capacity: int) -> ir.Array:
    return ir.Array("face of slot", address, 0, ir.I16, capacity)


class _Draw:
    def __init__(self, sampler: Sampler, observer: Num, stream: RandomStream, out: Local) -> None:
        store = self.store = sampler.store
        self.sampler, self.observer, self.stream = sampler, observer, stream
        self.face_of, self.tied = faces_at(out, store.capacity), sampler.constraints.tied()
        # Every slot with alike ones together; and of those, the ones that are left to draw for.
        self.every, self.order = self._scratch("every"), self._scratch("order")
        self.keys = ir.scratch("slot keys", ir.I64, store.capacity)
        self.free = Bits.variable(store.all, store.get(store.faces))  # less those that are certain
        self.total, self.count = ir.var(0), ir.var(0)
        self._sort()
        self._give_certain_faces()

    def _scratch(self, name: str) -> ir.Array:
        return ir.scratch(name, ir.I16, self.store.capacity)

    def _sort(self) -> None:
        """Slots that are in the most facts come first, and then the narrowest."""
        store, terms = self.store, self.store.terms
        with store.get(store.slots).each() as slot:
            self.face_of[slot] = -1
            with ir.when(store.mask(slot).count() == 1):
                self.face_of[slot] = store.mask(slot).lowest()
                self.free.set(self.free - store.mask(slot))
        with store.get(store.slots).each() as slot, ir.when(self.face_of[slot] < 0):
            mask, ties, sign = store.mask(slot) & self.free, ir.var(0), ir.var(0)
            with ir.count(terms.count[0]) as term:
                ties.add(terms.slots.has(term * store.words, slot))
            for word in mask.words:
                sign.set(mix(sign + word))
            key = (127 - ties) << 56 | mask.count() << 47 | ir.select(ties, slot, sign >> 17)
            position = ir.var(self.total)
            with ir.loop() as making_room:
                making_room.stop_if(position == 0)
                making_room.stop_if(self.keys[position - 1] <= key)
                self.every[position] = self.every[position - 1]
                self.keys[position] = self.keys[position - 1]
                position.add(-1)
            self.every[position], self.keys[position] = slot, key
            self.total.add(1)

    @contextmanager
    def _each_run(self) -> Iterator[tuple[Num, Num]]:
        """Where each run of alike slots starts and ends."""
        start = ir.var(0)
        with ir.count(self.total + 1, 1) as end:
            with ir.when((end == self.total) | (self.keys[end % self.total] != self.keys[start])):
                yield ir.frozen(start), end
                start.set(end)

    def _give_certain_faces(self) -> None:
        """A face that only one run of slots can have goes to the first of those that is free."""
        store, once, twice = self.store, self.store.empty(), self.store.empty()
        with self._each_run() as (start, _):
            mask = store.mask(self.every[start])
            twice.set(twice | once & mask)
            once.set(once | mask)
        with self._each_run() as (start, end):
            certain = Bits.variable(store.all, store.mask(self.every[start]) & self.free - twice)
            with ir.count(end, start) as position:
                slot = self.every[position]
                with ir.when(certain.any()):
                    self.face_of[slot] = certain.lowest()
                    self.free.set(self.free - store.one(certain.lowest()))
                    certain.set(certain.without_lowest())
                with ir.otherwise():
                    self.order[self.count] = slot
                    self.count.add(1)

    def shuffle_alike(self) -> None:
        with self._each_run() as (start, end), ir.count(end, start + 1) as position:
            other = start + self.stream.below(position - start + 1)
            self.face_of.swap(self.every[position], self.every[other])

    def _broken(self, slots: Bits) -> Num:
        found = ir.var(0)
        with ir.when((slots & self.tied).any()):
            found.set(self.sampler.broken(self.observer, self.face_of.base, *slots.words))
        return found

    def by_rejection(self) -> Num:
        store, bounds, previous = self.store, self._scratch("bounds"), self.store.empty()
        with ir.count(self.count) as position:
            mask, bound = store.mask(self.order[position]) & self.free, ir.var(0)
            with ir.when((position > 0) & mask.equals(previous)):
                bound.set(bounds[position - 1] - 1)
            with ir.otherwise():
                bound.set(mask.count())
                with ir.count(position) as earlier:  # those that are sure to take one of its faces
                    bound.add(-((store.mask(self.order[earlier]) & self.free) - mask).none())
            bounds[position] = ir.minimum(bound, self.count - position)
            previous.set(mask)
        picks = ir.var(ir.select(self.tied.any(), _PICKS_WITH_FACTS, _PICKS))
        found, left = ir.var(0), store.empty()
        with ir.loop() as attempts:
            attempts.stop_if(picks <= 0)
            picks.add(-1)
            left.set(self.free)
            with ir.count(self.count) as position:
                slot, drawn = (
                    self.order[position],
                    self.stream.below(ir.maximum(bounds[position], 1)),
                )
                options = store.mask(slot) & left
                picks.add(-1)
                ir.jump_if(drawn >= options.count(), attempts.again)
                self.face_of[slot] = face = options.nth(drawn)
                left.set(left - store.one(face))
            found.set(self._broken(self.tied) == 0)
            attempts.stop_if(found)
        return found

    def by_search(self) -> Num:
        """Gives whether there is a matching. If mending fails, some facts stay broken."""
        found, done, terms = ir.var(0), ir.Block(), self.store.terms.count[0]
        restarts = ir.minimum(_RESTARTS, 20 * _RESTARTS // ir.maximum(terms * terms, 1))
        tries = ir.select(self.tied.any(), restarts + 1, 1)
        with ir.count(tries) as attempt:
            found.set(self._build(attempt < tries - 1))
            with ir.when(found):
                ir.jump_if(self._broken(self.tied) == 0, done)
        with ir.when(found):
            self._mend()
        ir.land(done)
        return found

    def _build(self, gives_up: Num) -> Num:
        """Give each slot a face at random, and one that keeps its facts if there is any."""
        store, left = self.store, Bits.variable(self.store.all, self.free)
        found, done = ir.var(0), ir.Block()
        with ir.count(self.count) as position:
            self.face_of[self.order[position]] = -1
        with ir.count(self.count) as position:
            slot = self.order[position]
            options = Bits.variable(store.all, store.mask(slot) & left)
            with ir.when(options.none()):
                spared = self.tied.only_if(gives_up)
                ir.jump_if(self._make_room(slot, position, left, spared) == 0, done)
            with ir.otherwise():
                with ir.loop() as trying:
                    face = options.nth(self.stream.below(options.count()))
                    self.face_of[slot] = face
                    options.set(options - store.one(face))
                    trying.stop_if(self._broken(store.one(slot)) == 0)
                    ir.jump_if(options.none() & gives_up, done)
                    trying.stop_if(options.none())
                left.set(left - store.one(face))
        found.set(1)
        ir.land(done)
        return found

    def _make_room(self, slot: Num, among: Num, left: Bits, spared: Bits) -> Num:
        """Give a slot another's face, and so on by the shortest chain to a face that is left.

        The chain goes through the first `among` slots, but for those that are spared.
        """
        store, queue, wanted_by = self.store, self._scratch("queue"), self._scratch("wanted by")
        head, tail, found = ir.var(0), ir.var(1), ir.var(0)
        queued = Bits.variable(store.all, spared)
        queue[0], wanted_by[0] = slot, -1
        with ir.loop() as search:
            search.stop_if(head == tail)
            mask = store.mask(queue[head])
            with ir.when((mask & left).any()):
                face, at = ir.var((mask & left).lowest()), ir.var(head)
                left.set(left - store.one(face))
                with ir.loop() as back:
                    back.stop_if(at < 0)
                    given_up = self.face_of[queue[at]]
                    self.face_of[queue[at]] = face
                    face.set(given_up)
                    at.set(wanted_by[at])
                found.set(1)
                ir.jump(search.after)
            with ir.count(among) as earlier:
                other = self.order[earlier]
                with ir.when(mask.has(self.face_of[other]) & (queued.has(other) == 0)):
                    queued.set(queued | store.one(other))
                    queue[tail], wanted_by[tail] = other, head
                    tail.add(1)
            head.add(1)
        return found

    def _mend(self) -> None:
        """Go round the broken facts, and change the sum of each, until all hold."""
        constraints, tries = self.sampler.constraints, ir.var(_MENDING)
        kept, movable = self._scratch("kept faces"), self.store.empty()
        with ir.count(self.count) as position:
            movable.set(movable | self.store.one(self.order[position]))
        broken = ir.var(self._broken(self.tied))
        with ir.loop() as rounds:
            rounds.stop_if((broken == 0) | (tries <= 0))
            with constraints.each_fact() as (first, end):
                with ir.when(constraints.is_broken(first, end, self.face_of)):
                    tries.add(-1)
                    ir.copy(kept.address(), self.face_of.address(), kept.bytes)
                    now, term = ir.var(-1), first + self.stream.below(end - first)
                    with ir.when(self._change_sum(term, movable)):
                        now.set(self._broken(self.tied))
                    leeway = self.stream.below(_SETBACKS) == 0
                    with ir.when((now >= 0) & (now <= broken + leeway)):
                        broken.set(now)
                    with ir.otherwise():
                        ir.copy(self.face_of.address(), kept.address(), kept.bytes)

    def _change_sum(self, term: Num, movable: Bits) -> Num:
        """Give one of a term's slots a face that weighs differently. Gives whether it could."""
        store, weight, face_of = self.store, self.sampler.constraints.weight, self.face_of
        slots, others = (store.get(store.terms.slots, term) & movable).frozen(), store.empty()
        is_changed, done = ir.var(0), ir.Block()
        ir.jump_if(slots.none(), done)
        slot = slots.nth(self.stream.below(slots.count()))
        with (movable - slots).each() as other:
            differs = weight(term, face_of[other]) != weight(term, face_of[slot])
            helps = differs & store.mask(slot).has(face_of[other])
            others.set(others | store.one(other).only_if(helps))
        ir.jump_if(others.none(), done)
        giver = others.nth(self.stream.below(others.count()))
        left = Bits.variable(store.all, store.one(face_of[slot]))
        face_of[slot] = face_of[giver]
        # Sparing some at random keeps it from taking the same chain every time.
        spared = Bits([self.stream.next() for _ in range(store.words)]) & movable
        spared = spared | store.one(slot) | store.one(giver)
        is_changed.set(self._make_room(giver, self.count, left, spared))
        ir.land(done)
        return is_changed

    def exchange(self) -> None:
        """Pass faces round two or three slots at random, where that breaks no more facts."""
        store, face_of = self.store, self.face_of
        with ir.count(_EXCHANGES * self.count):
            drawn = self.stream.next()
            a, b, third = (
                self.order[(drawn >> 20 * n & 0xFFFFF) * self.count >> 20] for n in range(3)
            )
            c = ir.select(drawn >> 63, b, third)
            # Where two of them are the same slot, this is a plain swap or nothing.
            before = face_of[a], face_of[b], face_of[c]
            after = before[1], ir.select(b == c, before[0], before[2]), before[0]
            pairs = list(zip((a, b, c), after, strict=True))
            is_barred = ir.either(store.masks.has(slot * store.words, f) ^ 1 for slot, f in pairs)
            with ir.when((is_barred | (a == b) | (a == c)) == 0):
                slots = store.one(a) | store.one(b) | store.one(c)
                broken = self._broken(slots)
                for slot, face in pairs:
                    face_of[slot] = face
                with ir.when(self._broken(slots) > broken):
                    for slot, face in zip((a, b, c), before, strict=True):
                        face_of[slot] = face
