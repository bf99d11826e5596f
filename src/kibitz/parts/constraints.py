"""The `constraints` on a set of pieces that is being chosen."""

from __future__ import annotations

from dataclasses import dataclass, field

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import forms, syntax
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import filters, properties
from kibitz.lowering.context import Context
from kibitz.lowering.values import Bounds, Group, Pieces


@dataclass
class Constraints:
    shared: list[Name] = field(default_factory=list)
    different: list[Name] = field(default_factory=list)
    minimums: list[tuple[list[Expr], Expr]] = field(default_factory=list)


def read_constraints(node: Node | None) -> Constraints:
    found, keys = Constraints(), ("share_property", "differ_in_property", "min_count_override")
    for item in forms.as_items(node) if node else ():
        for key, value in forms.as_fields(item, "a constraint", keys).values.items():
            if key == "min_count_override":
                fields = forms.as_fields(value, f'"{key}"', ("when", "min"), ("when", "min")).values
                found.minimums.append(
                    (_conditions(fields["when"]), forms.as_expression(fields["min"], '"min"'))
                )
            else:
                names = found.shared if key == "share_property" else found.different
                names += [forms.as_name(word, "a property") for word in forms.as_words(value, key)]
    return found


def _conditions(node: Node) -> list[Expr]:
    """Read which pieces are meant: `{tag: luxury}`, `{colour: red}`, or a condition on `it`."""
    if not isinstance(node, Fields):
        return [forms.as_expression(node, '"when"')]
    found: list[Expr] = []
    for key, value in forms.entries(node, '"when"'):
        text = forms.as_text(value, f'"{key.value}"')
        at = text, 0, len(text.value)
        subject: Expr = Name(*at, "it")
        if key.value != "tag":
            subject = syntax.Attribute(
                Text(key.value, key.span), 0, len(key.value), subject, key.value
            )
        wanted = (
            forms.as_expression(text, "a value")
            if text.value.isalnum()
            else syntax.Quoted(*at, text.value)
        )
        found.append(syntax.Binary(*at, subject, "is", wanted))
    return found


def _alike(cx: Context, name: str) -> list[int]:
    """For each piece, those with the same value of a property."""
    values = properties.property_table(cx, name).values
    masks: dict[int, int] = {}
    for piece in ir.members_of(cx.store.everything):
        masks[values[piece]] = masks.get(values[piece], 0) | 1 << piece
    return [masks.get(value, 0) for value in values]


class SetConstraints:
    """The constraints as sets, for pieces among `possible`."""

    def __init__(self, cx: Context, constraints: Constraints, possible: int) -> None:
        partners, rivals = [possible] * cx.store.size, [0] * cx.store.size
        for name in constraints.shared:
            partners = [a & b for a, b in zip(partners, cx.shared(_alike, name.name), strict=True)]
        for name in constraints.different:
            rivals = [a | b for a, b in zip(rivals, cx.shared(_alike, name.name), strict=True)]
        self.partners, self.rivals = ir.BitsTable(partners), ir.BitsTable(rivals)
        self.minimums = []
        self.restricts = bool(constraints.shared or constraints.different or constraints.minimums)
        # Whether counting what is left tells for certain that a set can be finished.
        self.exact = not constraints.different
        for conditions, least in constraints.minimums:
            pieces: Group = Pieces(Bits.of(possible), Bounds(possible, frozenset()))
            for condition in conditions:
                pieces = filters.keep(cx, pieces, "it", condition)
            mask = pieces.bits.constant
            self.minimums.append((pieces.bits, cx.whole(least).n))
            if mask is None or any(partners[piece] & ~mask for piece in ir.members_of(mask)):
                self.exact = False

    def may_join(self, picked: Bits, candidates: Bits) -> Bits:
        allowed = Bits.variable(candidates.possible, candidates - picked)
        if picked.constant != 0:
            allowed.set(self.partners.within(ir.maximum(picked.lowest(), 0), allowed))
        if self.rivals.possible:
            with picked.each() as piece:
                allowed.set(allowed - self.rivals[piece])
        return allowed

    def has_set(self, pool: Bits, fewest: Num, most: Num) -> Num:
        """Whether some piece, with as many as can join it, makes a set that is large enough."""
        found = ir.var(0)
        with pool.each() as piece:
            picked = Bits.variable(pool.possible, Bits.single(piece, pool.possible))
            with ir.loop() as growing:
                found.set(found | (picked.count() >= self.least(fewest, picked)))
                joining = self.may_join(picked, pool)
                growing.stop_if(found | joining.none() | (picked.count() >= most))
                picked.set(picked | Bits.single(joining.lowest(), pool.possible))
        return found

    def least(self, base: Num, picked: Bits, adding: Num = -1) -> Num:
        for pieces, override in self.minimums:
            base = ir.select((picked & pieces).any() | pieces.has(adding), override, base)
        return base
