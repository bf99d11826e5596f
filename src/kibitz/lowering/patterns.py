"""Whether a set of pieces fits a pattern, such as a meld."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.model import PatternVariant
from kibitz.language.syntax import Name
from kibitz.lowering import properties

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


class PatternTest:
    def __init__(self, cx: Context, variants: tuple[PatternVariant, ...]) -> None:
        self.cx, self.variants = cx, variants
        # For each variant and piece: the pieces that can be in one set with it, itself among them.
        self.partners = [ir.BitsTable(self._partners(variant)) for variant in variants]

    def _partners(self, variant: PatternVariant) -> list[int]:
        cx, unlike = self.cx, [*variant.different, *filter(None, [variant.run_of])]
        having = cx.store.everything
        for name in (*variant.same, *unlike):
            having &= sum(k.mask for k in cx.catalog.kinds if name.name in cx.catalog.properties(k))
        found = [having if having >> piece & 1 else 0 for piece in range(cx.store.size)]
        for name in variant.same:
            found = [a & b for a, b in zip(found, cx.shared(alike_in, name.name), strict=True)]
        for name in unlike:
            pairs = enumerate(zip(found, cx.shared(alike_in, name.name), strict=True))
            found = [a & ~(b & ~(1 << piece)) for piece, (a, b) in pairs]
        return found

    def could_join(self, picked: Bits, candidates: Bits) -> Bits:
        """Those that may be in a fitting set with all of `picked`, which is not empty."""
        found = Bits()
        for variant, partners in zip(self.variants, self.partners, strict=True):
            common = self._common(partners, picked, candidates | picked)
            has_room = (picked - common).none() & (picked.count() < variant.most)
            found |= (common & candidates).only_if(has_room)
        return found

    def _common(self, partners: ir.BitsTable, pieces: Bits, among: Bits) -> Bits:
        common = Bits.variable(among.possible, among)
        with pieces.each() as piece:
            common.set(partners.within(piece, common))
        return common

    def fits(self, pieces: Bits) -> Num:
        found, count = ir.var(0), pieces.count()
        for variant, partners in zip(self.variants, self.partners, strict=True):
            with ir.when((found == 0) & (count >= variant.fewest) & (count <= variant.most)):
                fits = self._common(partners, pieces, pieces).equals(pieces)
                found.set(fits & self._is_run(variant.run_of, pieces) if variant.run_of else fits)
        return found

    def _is_run(self, name: Name, pieces: Bits) -> Num:
        """For pieces whose values all differ."""
        ranks = self.cx.shared(_ranks, name.name)
        lowest, highest = ir.var(1 << 62), ir.var(-(1 << 62))
        with pieces.each() as piece:
            lowest.set(ir.minimum(lowest, ranks[piece]))
            highest.set(ir.maximum(highest, ranks[piece]))
        return highest - lowest + 1 == pieces.count()


def alike_in(cx: Context, name: str) -> list[int]:
    """For each piece, those with the same value of a property."""
    values = properties.property_table(cx, name).values
    masks: dict[int, int] = {}
    for piece in ir.members_of(cx.store.everything):
        masks[values[piece]] = masks.get(values[piece], 0) | 1 << piece
    return [masks.get(value, 0) for value in values]


def _ranks(cx: Context, name: str) -> ir.Table:
    """By piece: its number, or its word's place in the order that they were written."""
    catalog = cx.catalog
    if catalog.property_types[name] == "number":
        return properties.property_table(cx, name)
    order = {word: rank for rank, word in enumerate(catalog.property_values[name])}
    by_kind = [order.get(catalog.properties(kind).get(name, ""), 0) for kind in catalog.kinds]
    return ir.Table(by_kind[kind] for kind in cx.store.kind.values)
