"""Facts that tie slots together: testing them, and narrowing masks by them until they can go."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.state.facts.store import MAX_SPAN, FactStore
from kibitz.state.layout import routine

MAX_TERMS_A_FACT = 6  # each has two cases at least


class Constraints:
    def __init__(self, store: FactStore) -> None:
        self.store, self.terms = store, store.terms

    def _end_of(self, first: Num) -> Num:
        end = ir.var(first)
        with ir.loop() as search:
            end.add(1)
            search.stop_if(self.terms.table[end - 1] != 0)
        return end

    @contextmanager
    def each_fact(self) -> Iterator[tuple[Num, Num]]:
        """Each fact's first term and the one after its last. The body may drop that fact."""
        first = ir.var(0)
        with ir.loop() as facts:
            before = self.terms.count[0]
            facts.stop_if(first >= before)
            end = self._end_of(first)
            yield ir.frozen(first), end
            first.set(ir.select(self.terms.count[0] < before, first, end))

    def slots_of(self, first: Num, end: Num) -> Bits:
        found = self.store.empty()
        with ir.count(end, first) as term:
            found.set(found | self.store.get(self.terms.slots, term))
        return found

    def tied(self) -> Bits:
        """The slots that are in any fact."""
        return self.slots_of(0, self.terms.count[0])

    @routine
    def drop(self, observer: Num, first: Num) -> None:
        self.store.use(observer)
        terms, end = self.terms, self._end_of(first)
        with ir.count(terms.count[0], end) as term:
            terms.copy(term - end + first, term)
        with ir.count(terms.count[0], terms.count[0] + first - end) as term:
            terms.clear(term)
        terms.count.add(0, first - end)

    def make_room(self, observer: Num, needed: Num) -> None:
        """Drop the oldest facts until there is room for so many terms."""
        with ir.loop() as dropping:
            dropping.stop_if(self.terms.count[0] + needed <= self.terms.most)
            self.drop(observer, 0)

    def tell_apart(self, slots: Bits, first: Num, end: Num) -> Num:
        """Whether some of these terms have some of the slots, but not all."""
        found = ir.var(0)
        with ir.count(end, first) as term:
            own = self.store.get(self.terms.slots, term)
            found.set(found | (slots & own).any() & (slots - own).any())
        return found

    def weight(self, term: Num, face: Num) -> Num:
        weight = self.terms.weights[term * self.store.kinds + self.store.kind[face]]
        return ir.select(self.terms.exempt.has(term * self.store.words, face), 0, weight)

    def is_broken(self, first: Num, end: Num, face_of: ir.Array) -> Num:
        """Whether a fact is false of these faces. One with a slot that has none yet is not."""
        terms, broken, done = self.terms, ir.var(0), ir.Block()
        index, stride, is_outside = ir.var(0), ir.var(1), ir.var(0)
        with ir.count(end, first) as term:
            total = ir.var(terms.offset[term])
            with self.store.get(terms.slots, term).each() as slot:
                ir.jump_if(face_of[slot] < 0, done)
                total.add(self.weight(term, face_of[slot]))
            digit = ir.minimum(total, terms.cap[term])
            is_outside.set(is_outside | (digit < 0) | (digit >= terms.span[term]))
            index.add(digit * stride)
            stride.set(stride * terms.span[term])
        broken.set(is_outside | terms.table[end - 1] >> (index & 63) & 1 ^ 1)
        ir.land(done)
        return broken

    @routine
    def simplify(self, observer: Num) -> None:
        """Strike the faces that some fact rules out, and drop the facts that masks now imply."""
        self.store.use(observer)
        with self.each_fact() as (first, end):
            outcome = ir.var(self._narrow(observer, first, end))
            with ir.when(outcome > 0):
                outcome.set(self._narrow(observer, first, end))
            with ir.when(outcome < 0):
                self.drop(observer, first)

    def _is_at_least(self, first: Num, end: Num) -> Num:
        """Whether a fact says only that one sum, with its offset, is not below 0."""
        return (end == first + 1) & (self.terms.span[first] == 1) & (self.terms.cap[first] == 0)

    @routine
    def drop_repeated(self, observer: Num) -> None:
        """Drop the newest fact, which has one term, if an earlier "at least" implies it."""
        store, terms = self.store, self.terms
        store.use(observer)
        new = terms.count[0] - 1
        ir.return_if(self._is_at_least(new, new + 1) == 0)
        with self.each_fact() as (old, end):
            is_like = self._is_at_least(old, end) & (terms.offset[old] <= terms.offset[new])
            with ir.when(is_like & (old < new)):
                slots, counted, implies = store.get(terms.slots, old), store.empty(), ir.var(1)
                with store.union(slots).each() as face:
                    weight = self.weight(old, face)
                    counted.set(counted | store.one(face).only_if(weight))
                    implies.set(implies & (weight <= self.weight(new, face)))
                left_out = store.allowing(counted, slots) - store.get(terms.slots, new)
                with ir.when(implies & left_out.none()):
                    self.drop(observer, new)
                    ir.return_()

    def _is_met_anyway(self, term: Num) -> Num:
        """For an "at least": whether the faces that can be in no other slots are enough."""
        store, total = self.store, ir.var(self.terms.offset[term])
        others = store.get(store.slots) - store.get(self.terms.slots, term)
        with (store.get(store.faces) - store.union(others)).each() as face:
            total.add(self.weight(term, face))
        return total >= 0

    @routine
    def _narrow(self, observer: Num, first: Num, end: Num) -> Num:
        """Gives -1 if the fact says no more than the masks, and otherwise whether any changed."""
        store, terms = self.store, self.terms
        store.use(observer)
        with ir.when(self._is_at_least(first, end)):
            ir.return_if(self._is_met_anyway(first), -1)
        least, most = (
            ir.scratch(name, ir.U8, MAX_TERMS_A_FACT * store.capacity) for name in ("least", "most")
        )
        lows, highs, digits = (
            ir.scratch(name, ir.I64, MAX_TERMS_A_FACT) for name in ("lows", "highs", "digits")
        )
        cases = ir.var(1)
        with ir.count(end - first) as n:
            term, lows[n], highs[n], digits[n] = first + n, *[terms.offset[first + n]] * 2, 0
            cases.set(cases * terms.span[term])
            slots, row = store.get(terms.slots, term), n * store.capacity
            with slots.each() as slot:
                least[row + slot], most[row + slot] = 255, 0
            with self._each_weight(term) as (weight, faces):
                with store.allowing(faces, slots).each() as slot:
                    least[row + slot] = ir.minimum(least[row + slot], weight)
                    most[row + slot] = ir.maximum(most[row + slot], weight)
            with slots.each() as slot:
                lows.add(n, least[row + slot])
                highs.add(n, most[row + slot])

        def digit(n: Num, total: Num) -> Num:
            return ir.minimum(total, terms.cap[first + n])

        allowed = ir.var(0)
        with ir.count(cases) as case, ir.when(terms.table[end - 1] >> case & 1):
            is_possible = ir.var(1)
            with self._each_digit(first, end, case) as (n, own):
                is_possible.set(
                    is_possible & (own >= digit(n, lows[n])) & (own <= digit(n, highs[n]))
                )
            with ir.when(is_possible), self._each_digit(first, end, case) as (n, own):
                digits[n] = digits[n] | 1 << own
            allowed.add(is_possible)
        possible = ir.var(1)
        with ir.count(end - first) as n:
            possible.set(possible * (digit(n, highs[n]) - digit(n, lows[n]) + 1))
        # With no case left, this is a rival's store in a sample, which need not fit exactly.
        ir.return_if((allowed == possible) | (allowed == 0), -1)
        has_changed = ir.var(0)
        with ir.count(end - first) as n, self._each_weight(first + n) as (weight, faces):
            with store.allowing(faces, store.get(terms.slots, first + n)).each() as slot:
                low = digit(n, lows[n] - least[n * store.capacity + slot] + weight)
                high = digit(n, highs[n] - most[n * store.capacity + slot] + weight)
                with ir.when(digits[n] & _between(low, high) == 0):
                    store.remove(store.masks, faces, slot)
                    has_changed.set(1)
        with ir.when(self._is_at_least(first, end) & (lows[0] == -1)):
            ir.return_if(self._force_only_face(first), -1)
        return has_changed

    def _force_only_face(self, term: Num) -> Num:
        """For "at least one": where just one face would do, it can be nowhere else."""
        store, slots = self.store, self.store.get(self.terms.slots, term)
        able = store.empty()
        with store.union(slots).each() as face:
            able.set(able | store.one(face).only_if(self.weight(term, face)))
        with ir.when(is_alone := able.count() == 1):
            store.strike(able, store.get(store.slots) - slots)
        return is_alone

    @contextmanager
    def _each_weight(self, term: Num) -> Iterator[tuple[Num, Bits]]:
        """Each weight that a face has in a term, with the faces that have it."""
        store, rest = self.store, Bits.variable(self.store.all, self.store.get(self.store.faces))
        with ir.loop() as weights:
            weights.stop_if(rest.none())
            weight, alike = self.weight(term, rest.lowest()), store.empty()
            with rest.each() as face:
                alike.set(alike | store.one(face).only_if(self.weight(term, face) == weight))
            rest.set(rest - alike)
            yield weight, alike

    @contextmanager
    def _each_digit(self, first: Num, end: Num, case: Num) -> Iterator[tuple[ir.Local, Num]]:
        rest = ir.var(case)
        with ir.count(end - first) as n:
            span = self.terms.span[first + n]
            yield n, rest % span
            rest.set(rest // span)


def _between(low: Num, high: Num) -> Num:
    """A word with the bits from `low` to `high`, either of which may lie outside it."""
    above = ir.select(low >= MAX_SPAN, 0, -1 << ir.maximum(low, 0))
    return above & ir.select(high < 0, 0, ~(-2 << ir.minimum(high, MAX_SPAN - 1)))
