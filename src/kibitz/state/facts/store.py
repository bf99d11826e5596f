"""The store of facts that one observer has, and where it lies.

Each hidden piece that the observer does not follow is a *slot*. Each copy whose whereabouts it
does not know is a *face*. A slot's *mask* is the faces that it may have, and a world is a perfect
matching of slots to faces that also satisfies every *fact*: a test of several slots at once.

A slot is *pinned* to its piece while the observer can point at that piece, as at a position in a
pile. The other slots of a place form its *pool*, and nobody can say which is which. When a piece
is seen to leave a pool, it may be unclear which slot has gone. Its face is then *spent*: it stays
in the matching, where it takes up one slot of that pool, until that no longer matters.

Nothing here depends on what the observer has not seen, but for the numbers of pinned pieces.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.components import Catalog
from kibitz.state.layout import TAIL, Layout, Region, words_for
from kibitz.state.places import Places

MAX_FACES = 256
MAX_BYTES = 80_000  # for all observers together
MAX_SPAN = 64  # the cases that one fact tells apart
_SPARE_FACES = 12  # for spent ones
_FEWEST_TERMS, _TERMS_A_PLAYER = 12, 5

OWN = ir.pointer()  # the store of the observer in hand


class Terms:
    """A fact is a run of terms. Each adds up a weight for the face of each of some slots.

    With `offset` added, and `cap` as the most, that sum is a digit from 0 to below `span`. The
    digits together index the bits of the fact's `table`, which lies in its last term.
    """

    def __init__(self, region: Region, most: int, words: int, kinds: int) -> None:
        self.most, self.words, self.kinds = most, words, kinds
        self.table = region.array("term table", ir.I64, most)  # 0 but in a fact's last term
        self.slots = region.array("term slots", ir.I64, most * words)
        self.exempt = region.array("term exempt", ir.I64, most * words)  # faces spent before it
        self.offset = region.array("term offset", ir.I16, most)
        self.cap = region.array("term cap", ir.I16, most)
        self.span = region.array("term span", ir.U8, most)
        self.weights = region.array("term weights", ir.U8, most * kinds)
        self.count = region.array("terms", ir.U8)

    def _fields(self, term: Num) -> Iterator[tuple[ir.Local, int]]:
        sets = self.slots, self.exempt
        for array in (self.table, *sets, self.offset, self.cap, self.span, self.weights):
            width = array.length // self.most
            yield array.address(term * width), width * array.element.bytes

    def copy(self, to: Num, source: Num) -> None:
        for (address, size), (other, _) in zip(self._fields(to), self._fields(source), strict=True):
            ir.copy(address, other, size)

    def clear(self, term: Num) -> None:
        for address, size in self._fields(term):
            ir.clear(address, size)


class FactStore:
    def __init__(self, catalog: Catalog, places: Places, hideable: int) -> None:
        self.observers, self.size = places.public + 1, catalog.size
        # A "kind" here is one that can be hidden, and each owner's copies count as another.
        self.groups = [group for group in catalog.groups if group.mask & hideable]
        self.kinds, numbers = len(self.groups), {g.first: n for n, g in enumerate(self.groups)}
        self.kind_of = ir.Table(numbers.get(g.first, 0) if g else 0 for g in catalog.group_of)
        self.first_piece = ir.Table(group.first for group in self.groups)
        self.words = words = words_for(hideable.bit_count() + _SPARE_FACES)
        self.capacity, self.all = 64 * words, (1 << 64 * words) - 1
        self.region = region = Region(OWN)
        self.masks = region.array("masks", ir.I64, self.capacity * words)
        self.members = region.array("slots by place", ir.I64, len(places.spots) * words)
        self.slots, self.pooled, self.faces, self.spent = (
            region.array(name, ir.I64, words) for name in ("slots", "pooled", "faces", "spent")
        )
        self.pin = region.array("pin", ir.U16, catalog.size)  # by piece: its slot, from 1
        self.kind = region.array("face kind", ir.U8, self.capacity)
        room = (MAX_BYTES // self.observers - region.bytes - 32) // (16 * words + self.kinds + 13)
        more = min(_TERMS_A_PLAYER * places.public, room - _FEWEST_TERMS)
        self.terms = Terms(region, _FEWEST_TERMS + max(more, 0), words, self.kinds)

    @property
    def fits(self) -> bool:
        """Whether the game is small enough to keep facts."""
        return self.capacity <= MAX_FACES and self.observers * self.region.bytes <= MAX_BYTES

    def lay_out(self, layout: Layout) -> None:
        self.block = layout.tail.array("facts", ir.I64, self.observers * self.region.bytes // 8)

    def address(self, observer: Num) -> ir.Local:
        return ir.offset(TAIL, self.block.offset + observer * self.region.bytes)

    def use(self, observer: Num) -> None:
        """Make the arrays be this observer's."""
        OWN.set(self.address(observer))

    def get(self, array: ir.Array, row: Num = 0) -> Bits:
        """A set of slots or faces."""
        return Bits.load(array, row * self.words, self.all)

    def put(self, array: ir.Array, members: Bits, row: Num = 0) -> None:
        members.store(array, row * self.words, self.words)

    def add(self, array: ir.Array, members: Bits, row: Num = 0) -> None:
        self.put(array, self.get(array, row) | members, row)

    def remove(self, array: ir.Array, members: Bits, row: Num = 0) -> None:
        self.put(array, self.get(array, row) - members, row)

    def one(self, member: Num) -> Bits:
        return Bits.single(member, self.all)

    def empty(self) -> Bits:
        return Bits.variable(self.all)

    def mask(self, slot: Num) -> Bits:
        return self.get(self.masks, slot)

    def pool(self, place: Num) -> Bits:
        return self.get(self.members, place) & self.get(self.pooled)

    def live_faces(self) -> Bits:
        return self.get(self.faces) - self.get(self.spent)

    def union(self, slots: Bits) -> Bits:
        """The faces that any of these may have."""
        found = self.empty()
        with slots.each() as slot:
            found.set(found | self.mask(slot))
        return found

    def allowing(self, faces: Bits, among: Bits) -> Bits:
        """Those of some slots that may have one of these faces."""
        found = self.empty()
        with among.each() as slot:
            found.set(found | self.one(slot).only_if((self.mask(slot) & faces).any()))
        return found

    def strike(self, faces: Bits, slots: Bits) -> None:
        with slots.each() as slot:
            self.remove(self.masks, faces, slot)

    @contextmanager
    def faces_where(self, among: Bits) -> Iterator[tuple[Num, ir.Local, Bits]]:
        """Yield each face's kind, a flag to set for those that are wanted, and the set of those."""
        found, is_wanted = self.empty(), ir.var(0)
        with among.each() as face:
            yield self.kind[face], is_wanted, found
            found.set(found | self.one(face).only_if(is_wanted))

    def faces_of(self, kind: Num, among: Bits) -> Bits:
        with self.faces_where(among) as (each, is_wanted, found):
            is_wanted.set(each == kind)
        return found
