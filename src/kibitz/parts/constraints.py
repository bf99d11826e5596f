"""The `constraints` on a set of pieces that is being chosen."""

from __future__ import annotations

from dataclasses import dataclass, field

from kibitz import ir
from kibitz.errors import Span
from kibitz.ir import Bits, Num
from kibitz.language import forms, syntax
from kibitz.language.model import PatternVariant, Step
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.syntax import Expr, Name
from kibitz.lowering import filters
from kibitz.lowering.context import Context
from kibitz.lowering.patterns import PatternTest, alike_in
from kibitz.lowering.values import Bounds, Group, Pieces
from kibitz.parts.melds import has_meld


@dataclass
class Constraints:
    shared: list[Name] = field(default_factory=list)
    different: list[Name] = field(default_factory=list)
    runs: list[Name] = field(default_factory=list)
    minimums: list[tuple[list[Expr], Expr]] = field(default_factory=list)


def read_constraints(node: Node | None) -> Constraints:
    found, keys = (
        Constraints(),
        ("share_property", "differ_in_property", "run_of", "min_count_override"),
    )
    for item in forms.as_items(node) if node else ():
        for key, value in forms.as_fields(item, "a constraint", keys).values.items():
            if key == "min_count_override":
                fields = forms.as_fields(value, f'"{key}"', ("when", "min"), ("when", "min")).values
                found.minimums.append(
                    (_conditions(fields["when"]), forms.as_expression(fields["min"], '"min"'))
                )
            else:
                names = {"share_property": found.shared, "run_of": found.runs}.get(
                    key, found.different
                )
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


class SetConstraints:
    """The constraints as sets, for pieces among `possible`."""

    def __init__(self, cx: Context, step: Step, possible: int) -> None:
        constraints, kind = (
            step.get("constraints") or Constraints(),
            [syntax.name_at("kind", step.span)],
        )
        if likeness := step.get("likeness"):
            constraints = (
                Constraints(shared=kind) if likeness == "alike" else Constraints(different=kind)
            )
        variants: list[tuple[PatternVariant, ...]] = [
            (PatternVariant(run_of=name),) for name in constraints.runs
        ]
        variants += [cx.rules.patterns[step["as"].name]] if step.get("as") else []
        self.cx, self.patterns = cx, [cx.shared(PatternTest, each) for each in variants]
        partners, rivals = [possible] * cx.store.size, [0] * cx.store.size
        for name in constraints.shared:
            partners = [
                a & b for a, b in zip(partners, cx.shared(alike_in, name.name), strict=True)
            ]
        for name in constraints.different:
            rivals = [a | b for a, b in zip(rivals, cx.shared(alike_in, name.name), strict=True)]
        self.partners, self.rivals = ir.BitsTable(partners), ir.BitsTable(rivals)
        self.minimums = []
        self.restricts = bool(
            constraints.shared or constraints.different or constraints.minimums or variants
        )
        # Whether counting what is left tells for certain that a set can be finished.
        self.exact = not (constraints.different or variants)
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
        for pattern in self.patterns if picked.constant != 0 else ():
            allowed.set(pattern.could_join(picked, allowed))
        return allowed

    def fits(self, picked: Bits) -> Num:
        """Whether a finished set fits its patterns."""
        return ir.either(pattern.fits(picked) == 0 for pattern in self.patterns) == 0

    def has_set(self, pool: Bits, fewest: Num, most: Num, span: Span) -> Num:
        """Whether some piece, with as many as can join it, makes a set that is large enough."""
        found = ir.var(0)
        if self.patterns:

            def is_allowed(pieces: Bits) -> Num:
                count, rest = pieces.count(), pieces - Bits.single(pieces.lowest(), pieces.possible)
                first = Bits.single(pieces.lowest(), pieces.possible)
                clashes = ir.var((rest - self.may_join(first, rest)).any())
                with pieces.each() as piece:
                    clashes.set(clashes | ((self.rivals[piece] & pieces).count() > 1))
                return (
                    self.fits(pieces)
                    & (count >= self.least(fewest, pieces))
                    & (count <= most)
                    & (clashes == 0)
                )

            return has_meld(self.cx, pool, self.patterns[-1], is_allowed, span)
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
