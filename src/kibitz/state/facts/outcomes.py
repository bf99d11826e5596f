"""Turning the public result of a test of hidden pieces into facts.

The rules' own expression is run once for each *case*: each combination of values for the *atoms*
that it reads. An atom is either the kind of one hidden piece, or a sum over a hidden place of a
weight for each kind. The cases that give the real result are all that an observer can now think
possible. Nothing here reads a hidden face.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kibitz import ir
from kibitz.ir import Bits, Local, Num
from kibitz.state.chance import mix
from kibitz.state.facts.constraints import MAX_TERMS_A_FACT
from kibitz.state.facts.store import MAX_SPAN
from kibitz.state.facts.tracking import Tracking
from kibitz.state.layout import Region, routine

MAX_ATOMS, MAX_CASES, MAX_VALUES = 16, 1 << 16, 256
MOST_FOR_LOOPS = 4096  # cases; more are tried only where every atom is a yes or a no

WORK = ir.pointer()


class Outcomes:
    def __init__(self, tracking: Tracking) -> None:
        self.tracking, self.store, self.knowledge = tracking, tracking.store, tracking.knowledge
        region, kinds = Region(WORK), self.store.kinds
        self.atoms, self.cases, self.case, self.is_lost = (
            region.array(name, ir.I64) for name in ("atoms", "cases", "case", "is lost")
        )
        self.place, self.piece, self.values, self.stride, self.low, self.high = (
            region.array(f"atom {name}", ir.I32, MAX_ATOMS)
            for name in ("place", "piece", "values", "stride", "low", "high")
        )
        self.holds = region.array("cases that hold", ir.I64, MAX_CASES // 64)
        self.weights = region.array("atom weights", ir.U8, MAX_ATOMS * kinds)
        # By atom and value: its class. Values are in one class where no case tells them apart.
        self.classes = region.array("atom classes", ir.U8, MAX_ATOMS * MAX_VALUES)
        self.seen = region.array("atom digits", ir.I64, MAX_ATOMS)  # from `low`, in cases that hold
        self.room = ir.Room(region.bytes)

    @routine
    def begin(self, work: Local) -> None:
        WORK.set(work)
        self.atoms[0], self.cases[0], self.case[0], self.is_lost[0] = 0, 1, 0, 0

    @routine
    def read(self, work: Local, place: Num, piece: Num, values: Num, weights: Local) -> Num:
        """An atom's value in the case in hand. `piece` is -1 for a sum over the place."""
        WORK.set(work)
        kinds, given = self.store.kinds, ir.Array("weights", weights, 0, ir.U8, self.store.kinds)
        with ir.count(self.atoms[0]) as atom:
            is_same = (self.place[atom] == place) & (self.piece[atom] == piece)
            with ir.when(is_same & (self.values[atom] == values)):
                differs = ir.var(0)
                with ir.count(kinds) as kind:
                    differs.set(differs | self.weights[atom * kinds + kind] ^ given[kind])
                ir.return_if(differs == 0, self.case[0] // self.stride[atom] % values)
        new, cases = self.atoms[0], self.cases[0]
        limit = ir.select(cases * values == 2 << new, MAX_CASES, MOST_FOR_LOOPS)
        with ir.when((new == MAX_ATOMS) | (values > MAX_VALUES) | (cases * values > limit)):
            self.is_lost[0] = 1
            ir.return_(0)
        # It is 0 in every case so far, none of which read it.
        self.place[new], self.piece[new], self.values[new] = place, piece, values
        self.stride[new], self.atoms[0], self.cases[0] = cases, new + 1, cases * values
        with ir.count(kinds) as kind:
            self.weights[new * kinds + kind] = given[kind]
        return 0

    @routine
    def record(self, work: Local, holds: Num) -> Num:
        """Note whether the case in hand gives the real result. Gives whether it was the last."""
        WORK.set(work)
        case = self.case[0]
        earlier = ir.select(case & 63, self.holds[case >> 6], 0)
        self.holds[case >> 6], self.case[0] = earlier | (holds != 0) << (case & 63), case + 1
        return self.is_lost[0] | (case + 1 == self.cases[0])

    @contextmanager
    def _each_case(self) -> Iterator[Num]:
        with ir.count(self.cases[0]) as case, ir.when(self.holds.has(0, case)):
            yield case

    def _value(self, atom: Num, case: Num) -> Num:
        return case // self.stride[atom] % self.values[atom]

    def _class(self, atom: Num, case: Num) -> Num:
        return self.classes[atom * MAX_VALUES + self._value(atom, case)]

    def _span(self, atom: Num) -> Num:
        return self.high[atom] - self.low[atom] + 1

    def _find_classes(self, atom: Num) -> None:
        """A sum's values stay as they are. A piece's kinds are merged, and class 0 is ruled out."""
        row, signs = atom * MAX_VALUES, ir.scratch("signs", ir.I64, MAX_VALUES)
        with ir.count(self.values[atom]) as value:
            self.classes[row + value], signs[value] = value, 0
        with ir.when(self.piece[atom] >= 0):
            with self._each_case() as case:
                own = self._value(atom, case)
                signs.add(own, mix(case - own * self.stride[atom] + 1))
            used = ir.var(0)
            with ir.count(self.values[atom]) as value:
                found = ir.var(ir.select(signs[value] == 0, 0, used + 1))
                with ir.count(value) as earlier, ir.when(signs[earlier] == signs[value]):
                    found.set(self.classes[row + earlier])
                self.classes[row + value] = found
                used.set(ir.maximum(used, found))

    @routine
    def conclude(self, work: Local, audience: Num) -> Num:
        """Give the audience the facts that follow. Gives whether some had to be left out."""
        WORK.set(work)
        ir.return_if(self.is_lost[0], 1)
        atoms, combined, joint_cases, tied = self.atoms[0], ir.var(1), ir.var(1), ir.var(0)
        with ir.count(atoms) as atom:
            self._find_classes(atom)
            self.low[atom], self.high[atom], self.seen[atom] = MAX_VALUES, -1, 0
            with self._each_case() as case:
                self.low[atom] = ir.minimum(self.low[atom], self._class(atom, case))
                self.high[atom] = ir.maximum(self.high[atom], self._class(atom, case))
            ir.return_if((self.high[atom] < 0) | (self._span(atom) > MAX_SPAN), 1)
            with self._each_case() as case:
                self.seen[atom] = self.seen[atom] | 1 << self._class(atom, case) - self.low[atom]
            own = ir.var(0)
            with ir.count(self.values[atom]) as value:
                digit = self.classes[atom * MAX_VALUES + value] - self.low[atom]
                own.add((digit >= 0) & (digit < MAX_SPAN) & self.seen[atom] >> (digit & 63))
            combined.set(combined * own)
            with ir.when(own < self.values[atom]):
                self._tell(work, audience, 1 << atom, self.seen[atom])
            with ir.when(self._span(atom) > 1):
                joint_cases.set(ir.minimum(joint_cases * self._span(atom), MAX_SPAN + 1))
                tied.set(tied | 1 << atom)
        holding, table = ir.var(0), ir.var(0)
        with self._each_case() as case:
            index, stride = ir.var(0), ir.var(1)
            with Bits([tied]).each() as atom:
                index.add((self._class(atom, case) - self.low[atom]) * stride)
                stride.set(stride * self._span(atom))
            holding.add(1)
            table.set(table | 1 << (index & 63))
        ir.return_if(holding == combined, 0)  # the atoms do not depend on one another
        ir.return_if((joint_cases > MAX_SPAN) | (ir.popcount(tied) > MAX_TERMS_A_FACT), 1)
        self._tell(work, audience, tied, table)
        return 0

    @routine
    def _tell(self, work: Local, audience: Num, atoms: Num, table: Num) -> None:
        """Give each observer one fact about these atoms."""
        WORK.set(work)
        store, terms, constraints = self.store, self.store.terms, self.tracking.constraints
        with Bits([audience]).each() as observer:
            store.use(observer)
            unknown = store.empty()
            with Bits([atoms]).each() as atom:
                with ir.when(self.piece[atom] >= 0):
                    self._pin(observer, atom)
                unknown.set(unknown | self._slots(atom))
            with ir.when(unknown.any()):
                constraints.make_room(observer, ir.popcount(atoms))
                with Bits([atoms]).each() as atom:
                    self._add_term(observer, atom)
                terms.table[terms.count[0] - 1] = table
                with ir.when(ir.popcount(atoms) == 1):
                    constraints.drop_repeated(observer)
                constraints.simplify(observer)
                with ir.when(store.get(store.spent).any()):
                    self.tracking.tidy(observer)

    def _weight(self, atom: Num, kind: Num) -> Num:
        """What a kind adds to an atom's class."""
        weight = self.weights[atom * self.store.kinds + kind]
        return ir.select(self.piece[atom] < 0, weight, self.classes[atom * MAX_VALUES + weight])

    def _pin(self, observer: Num, atom: Num) -> None:
        with ir.when(self.knowledge.follows(observer, self.piece[atom]) == 0):
            with self.store.faces_where(self.store.live_faces()) as (kind, is_wanted, faces):
                is_wanted.set(self._weight(atom, kind) > 0)
            self.tracking.pin(observer, self.piece[atom], self.place[atom], faces)

    def _slots(self, atom: Num) -> Bits:
        store, piece = self.store, self.piece[atom]
        own = store.one(store.pin[ir.maximum(piece, 0)] - 1).only_if(piece >= 0)
        return own | store.get(store.members, self.place[atom]).only_if(piece < 0)

    def _add_term(self, observer: Num, atom: Num) -> None:
        store, terms, knowledge = self.store, self.store.terms, self.knowledge
        term, piece, known = terms.count[0], self.piece[atom], ir.var(-self.low[atom])
        there = knowledge.store.contents(self.place[atom], knowledge.hideable)
        meant = Bits.single(piece, knowledge.hideable) | there.only_if(piece < 0)
        with (meant & knowledge.known(observer)).each() as each:
            known.add(self._weight(atom, store.kind_of[each]))
        with ir.count(store.kinds) as kind:
            terms.weights[term * store.kinds + kind] = self._weight(atom, kind)
        store.put(terms.slots, self._slots(atom), term)
        store.put(terms.exempt, store.get(store.spent), term)
        most = ir.select(piece < 0, self.values[atom] - 1, MAX_VALUES)
        terms.offset[term], terms.cap[term] = known, most - self.low[atom]
        terms.span[term], terms.table[term], terms.count[0] = self._span(atom), 0, term + 1

    @routine
    def pick_out(self, piece: Num, place: Num, seers: Num, weights: Local) -> None:
        """Everyone knows that a piece is of a kind that has a weight. `seers` will see which."""
        store = self.store
        with ir.count(store.observers) as observer:
            with ir.when((self.knowledge.follows(observer, piece) | seers >> observer & 1) == 0):
                store.use(observer)
                faces = self._weighted(weights)
                slot = self.tracking.pin(observer, piece, place, faces)
                store.strike(Bits.of(store.all) - faces, store.one(slot))

    @routine
    def rule_out(self, place: Num, weights: Local) -> None:
        """Everyone knows that a place's slots have none of the kinds that have a weight."""
        store = self.store
        with ir.count(store.observers) as observer:
            store.use(observer)
            store.strike(self._weighted(weights), store.get(store.members, place))
            self.tracking.tidy(observer)

    def _weighted(self, weights: Local) -> Bits:
        given = ir.Array("weights", weights, 0, ir.U8, self.store.kinds)
        with self.store.faces_where(self.store.live_faces()) as (kind, is_wanted, faces):
            is_wanted.set(given[kind])
        return faces
