"""Keeping two choices from getting the same piece.

Copies of a kind are one option, so a choice has to settle on a copy. It *claims* that copy until
a step moves it, and a later choice takes a copy that is not claimed. Where there is none, the
two share one, and it is a rule error if both then move it without the rules asking where it is.

A claim counts only while the rules still need its piece. That is known once the whole flow has
been lowered, so each choice leaves a gap in the code, which `fill_gaps` completes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import Span
from kibitz.ir import Bits, Local, Num
from kibitz.language import syntax
from kibitz.language.fixes import Fix
from kibitz.language.model import Step
from kibitz.language.syntax import Expr
from kibitz.lowering import sequences
from kibitz.lowering.values import NONE, Claim, Piece, Pieces, Place, Stock, Value, same

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_UNLIKE = ("!=", "is not", "not in", "<", ">")


@dataclass(frozen=True)
class _Gap:
    code: sequences.Visit
    claimed: Bits
    claim: Claim
    earlier: Sequence[Claim]


class Claims:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self._gaps: list[_Gap] = []
        self._other_seats: set[frozenset[int]] = set()

    def open(self, step: Step, stock: Stock, sources: Sequence[Place | None]) -> Claim:
        """Begin a choice's claim. Those that it chooses among are no rivals of it."""
        taken = self.cx.keeper.set(Bits.variable(stock.possible), replace(stock, claims=()))
        claim = Claim(step, stock, tuple(sources), taken)
        named = (self.cx.this if n == "this" else self.cx.scope.get(n) for n in _left_out(step))
        claim.avoids = [c for v in named if isinstance(v, Piece | Pieces) for c in v.stock.claims]
        for earlier in self.cx.claimed:
            overlaps = earlier.stock.possible & stock.possible
            if overlaps and earlier.stock.origins & stock.origins and earlier not in stock.claims:
                claim.rivals.append(earlier)
                earlier.rivals.append(claim)
        return claim

    def bind(self, claim: Claim, value: Piece | Pieces, *, is_single: bool = True) -> None:
        """Give the choice's name its pieces, which are claimed from here on."""
        cx, name = self.cx, claim.step["id"]
        cx.bind(
            name, replace(value, stock=replace(value.stock, claims=(*value.stock.claims, claim)))
        )
        claim.values, claim.is_single = [cx.scope[name.name]], is_single
        cx.claimed = (*cx.claimed, claim)

    def unclaimed(self, claim: Claim, alike: Bits) -> Bits:
        """Those of these copies that no earlier choice has claimed; all, if there are none."""
        if not claim.rivals:
            return alike
        claimed = Bits.variable(claim.stock.possible)
        for rival in claim.rivals:
            if rival.is_stored and isinstance(rival.values[0], Piece | Pieces):
                claimed.set(claimed | _bits(rival.values[0]))
                self._note_other_copy(claim, rival)
        self._gaps.append(_Gap(sequences.hole(NONE, 1), claimed, claim, tuple(claim.rivals)))
        return alike - claimed.only_if((alike - claimed).any())

    def fill_gaps(self, live_at: Callable[[ir.Block], Iterable[Local]]) -> None:
        """This reads only registers that are live anyway, so what questions keep is unchanged."""
        keeper = self.cx.keeper
        for gap in self._gaps:
            for register in live_at(gap.code.after):
                if register.serial not in keeper.pieces and register.serial not in keeper.sets:
                    continue
                stock = keeper.stock_of(register)
                if rivals := [each for each in gap.earlier if each in stock.claims]:
                    with ir.building(gap.code.block):
                        gap.claimed.set(gap.claimed | keeper.held_in(register))
                    for rival in rivals:
                        self._note_other_copy(gap.claim, rival)

    def moving(self, moved: Piece | Pieces, span: Span) -> None:
        """A step is about to move these."""
        cx, claims = self.cx, moved.stock.claims
        for claim in claims:
            rivals = [rival for rival in claim.rivals if rival not in claims]
            if rivals and not claim.is_tracked:
                cx.fail_if((_bits(moved) & claim.taken).any(), _shared(claim), span)
                if any(rival.is_moved and self._surely_meet(claim, rival) for rival in rivals):
                    cx.fixes.add(Fix.OWN_COPIES)
            for rival in rivals:
                rival.taken.set(rival.taken | _bits(moved) & Bits.of(rival.stock.possible))
            claim.is_moved = True
        cx.claimed = tuple(claim for claim in cx.claimed if moved not in claim.values)

    def picked_out(self, piece: Value, pieces: Value) -> None:
        """The first of one piece at most is all of them."""
        for claim in self.cx.claimed:
            if claim.is_single and pieces in claim.values:
                claim.values.append(piece)

    def stored(self, stock: Stock) -> None:
        """A variable now holds one of these, so it is needed even if its name is not."""
        for claim in stock.claims:
            claim.is_stored = True

    def tracked(self, *stocks: Stock) -> None:
        """The rules ask where these are, and so say themselves who gets a shared one."""
        for claim in (claim for stock in stocks for claim in stock.claims):
            claim.is_tracked |= bool(claim.rivals) and self.cx.mode == "steps"

    def other_seats(self, one: Num, other: Num) -> None:
        """Note that two numbers are never the same seat."""
        if isinstance(one, Local) and isinstance(other, Local):
            self._other_seats.add(frozenset({one.serial, other.serial}))

    # The rest decides only whether the file's fingerprint changes.

    def _note_other_copy(self, later: Claim, earlier: Claim) -> None:
        cx, both = self.cx, later.stock.possible & earlier.stock.possible
        places = (later.stock.origins & earlier.stock.origins) - {cx.places.board}
        if (
            any(not cx.places.spots[place].container.ordered for place in places)
            and any((group.mask & both).bit_count() > 1 for group in cx.catalog.groups)
            and self._may_meet(later, earlier)
        ):
            cx.fixes.add(Fix.OWN_COPIES)

    def _surely_meet(self, one: Claim, other: Claim) -> bool:
        is_choosy = one.step["where"] or other.step["where"]
        return not is_choosy and self._may_meet(one, other) and self._may_meet(other, one)

    def _may_meet(self, later: Claim, earlier: Claim) -> bool:
        if earlier in later.avoids:
            return False
        return not all(self._are_apart(a, b) for a in later.sources for b in earlier.sources)

    def _are_apart(self, one: Place | None, other: Place | None) -> bool:
        if one is None or other is None or same(one.n, other.n):
            return False
        owners = frozenset(
            each.serial for each in (one.owner, other.owner) if isinstance(each, Local)
        )
        return set(one.ids).isdisjoint(other.ids) or owners in self._other_seats


def _bits(value: Piece | Pieces) -> Bits:
    return Bits.single(value.n, value.stock.possible) if isinstance(value, Piece) else value.bits


def _shared(claim: Claim) -> str:
    name, source = claim.step["id"].name, claim.step["from"][0].text
    return (
        f'another choice has already taken the piece that was chosen as "{name}" on line '
        f'{claim.step.span.line}; say who gets it, as with "if {name} in {source}:", '
        'or rule it out with "where"'
    )


def _left_out(choice: Step) -> Iterator[str]:
    """The names whose pieces a choice rules out, as `it != first` and `hand - first` do."""
    waiting: list[Expr | None] = [*choice["from"], choice["where"]]
    while waiting:
        match waiting.pop():
            case syntax.Binary(op="and", left=left, right=right):
                waiting += [left, right]
            case syntax.Binary(op="-", left=left, right=syntax.Name(name=name)):
                waiting.append(left)
                yield name
            case syntax.Binary(op=op, left=left, right=right) if op in _UNLIKE:
                (one, _, asked), (other, _, given) = (e.text.partition(".") for e in (left, right))
                if asked == given and "it" in (one, other):
                    yield from (one, other)
