"""Keeping two choices from getting the same piece.

Copies of a kind are one option, so a choice has to settle on a copy. It *claims* that copy until
a step moves it, and a later choice takes a copy that is not claimed. Where there is none, the
two share one, and it is a rule error if both then move it without the rules asking where it is.

A claim counts only while the rules still need its piece. That is known once the whole flow has
been lowered, so each choice leaves a gap in the code, which `fill_gaps` completes.
"""

from __future__ import annotations

import itertools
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
from kibitz.lowering import loops
from kibitz.lowering.values import NONE, Bounds, Claim, Piece, Pieces, Place, Secret, Value, same

if TYPE_CHECKING:
    from kibitz.lowering.context import Context
    from kibitz.lowering.signatures import Signature

_UNLIKE = ("!=", "is not", "not in", "<", ">")


@dataclass(frozen=True)
class _Gap:
    code: loops.Visit
    claimed: Bits
    claim: Claim  # of a later choice, or a routine's stand-in
    earlier: Sequence[Claim]
    until: Sequence[ir.Block]  # where a piece has to be needed


class Claims:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self._gaps: list[_Gap] = []
        self._stored: list[tuple[Claim, Claim]] = []  # a claim, and a rival that a variable holds
        self._other_seats: set[frozenset[int]] = set()

    def open(self, step: Step, bounds: Bounds, sources: Sequence[Place | None]) -> Claim:
        """Begin a choice's claim. Those that it chooses among are no rivals of it."""
        taken = self.cx.saved.set(Bits.variable(bounds.possible), replace(bounds, claims=()))
        claim = Claim(step, bounds, tuple(sources), taken)
        named = (self.cx.this if n == "this" else self.cx.scope.get(n) for n in left_out(step))
        claim.avoids = [c for v in named if isinstance(v, Piece | Pieces) for c in v.bounds.claims]
        for earlier in self.cx.claimed:
            overlaps = earlier.bounds.possible & bounds.possible
            if (
                overlaps
                and earlier.bounds.origins & bounds.origins
                and earlier not in bounds.claims
            ):
                claim.rivals.append(earlier)
                earlier.rivals.append(claim)
        return claim

    def bind(self, claim: Claim, value: Piece | Pieces, *, is_single: bool = True) -> None:
        """Give the choice's name its pieces, which are claimed from here on."""
        cx, name = self.cx, claim.step["id"]
        cx.bind(
            name, replace(value, bounds=replace(value.bounds, claims=(*value.bounds.claims, claim)))
        )
        claim.values, claim.is_single = [cx.scope[name.name]], is_single
        cx.claimed, claim.scope = (*cx.claimed, claim), cx.scope

    def unclaimed(self, claim: Claim, alike: Bits) -> Bits:
        """Those of these copies that no earlier choice has claimed; all, if there are none."""
        if not claim.rivals:
            return alike
        claimed = self._claimed_by(claim.rivals, claim)
        return alike - claimed.only_if((alike - claimed).any())

    def _claimed_by(
        self, earlier: Sequence[Claim], later: Claim, until: Sequence[ir.Block] = ()
    ) -> Bits:
        claimed = Bits.variable(later.bounds.possible)
        for rival in earlier:
            if rival.held is not None:
                claimed.set(claimed | rival.held)
                rival.passed_to.append(later)
            elif rival.is_stored and isinstance(rival.values[0], Piece | Pieces):
                claimed.set(claimed | _bits(rival.values[0]))
                self._stored.append((later, rival))
        code = loops.hole(NONE, 1)
        self._gaps.append(_Gap(code, claimed, later, tuple(earlier), until or [code.after]))
        return claimed

    def fill_gaps(self, live_at: Callable[..., Iterable[Local]]) -> None:
        """Write the code that gathers each choice's rival pieces, now that liveness is known.

        It reads only registers that are live anyway, so what questions keep is unchanged.
        """
        saved = self.cx.saved
        for later, earlier in self._stored:
            self._note_other_copy(later, earlier)
        for gap in self._gaps:
            for register in live_at(*gap.until):
                if register.serial not in saved.pieces and register.serial not in saved.sets:
                    continue
                bounds = saved.bounds_of(register)
                if rivals := [each for each in gap.earlier if each in bounds.claims]:
                    with ir.building(gap.code.block):
                        gap.claimed.set(gap.claimed | saved.held_in(register))
                    for rival in rivals:
                        self._note_other_copy(gap.claim, rival)

    def moving(self, moved: Piece | Pieces, span: Span) -> None:
        """Check that no rival has taken these pieces, which a step is about to move."""
        cx, claims = self.cx, moved.bounds.claims
        for claim in claims:
            rivals = [rival for rival in claim.rivals if rival not in claims]
            if (rivals or claim.is_contested) and not claim.is_tracked:
                cx.fail_if((_bits(moved) & claim.taken).any(), _shared(claim), span)
                if any(rival.is_moved and self._surely_meet(claim, rival) for rival in rivals):
                    cx.fixes.add(Fix.OWN_COPIES)
            # One that was made in a branch that has ended may never have been given a value.
            for rival in (each for each in rivals if each in cx.claimed):
                rival.taken.set(rival.taken | _bits(moved) & Bits.of(rival.bounds.possible))
            claim.is_moved = True
            claim.is_surely_moved |= cx.scope is claim.scope
        cx.claimed = tuple(claim for claim in cx.claimed if moved not in claim.values)

    def carried_out(self, result: Value) -> None:
        """Keep up the claims on pieces that a procedure has chosen, and returns."""
        cx = self.cx
        for claim in result.bounds.claims if isinstance(result, Piece | Pieces) else ():
            if claim not in cx.claimed:
                # Another `return` may have come before the choice.
                claim.taken = cx.saved.set(
                    Bits.variable(claim.bounds.possible), replace(claim.bounds, claims=())
                )
                claim.values = [result]
                cx.claimed += (claim,) * (not claim.is_moved)

    def picked_out(self, piece: Value, pieces: Value) -> None:
        """Let the first of a choice of one piece at most stand for the whole choice."""
        for claim in self.cx.claimed:
            if claim.is_single and pieces in claim.values:
                claim.values.append(piece)

    def stored(self, bounds: Bounds) -> None:
        """Note that a variable holds one of these, so it is needed even if its name is not."""
        for claim in bounds.claims:
            claim.is_stored = True

    def tracked(self, *several: Bounds) -> None:
        """Note that the rules ask where these are, and so say themselves who gets a shared one."""
        for claim in (claim for bounds in several for claim in bounds.claims):
            claim.is_tracked |= bool(claim.rivals or claim.is_contested) and self.cx.mode == "steps"

    def other_seats(self, one: Num, other: Num) -> None:
        """Note that two numbers are never the same seat."""
        if isinstance(one, Local) and isinstance(other, Local):
            self._other_seats.add(frozenset({one.serial, other.serial}))

    def are_other_seats(self, one: Num | None, other: Num | None) -> bool:
        if isinstance(one, Local) and isinstance(other, Local):
            return frozenset({one.serial, other.serial}) in self._other_seats
        return isinstance(one, int) and isinstance(other, int) and one != other

    def stand_in(self, claim: Claim) -> Claim:
        """What a routine has in place of a claim of its caller's."""
        secrets = () if claim.bounds.shown else (Secret("a choice", None),)
        bounds = Bounds(claim.bounds.possible, claim.bounds.origins, secrets)
        taken, held = (self.cx.saved.set(Bits.unset(bounds.possible), bounds) for _ in range(2))
        return Claim(claim.step, bounds, (), taken, held=held)

    def stand_ins(self, signature: Signature) -> dict[Claim, list[Claim]]:
        """Each of a routine's claims, with those of this caller that it stands for.

        One for pieces that the routine is given stands alone. The rest share, or effects that run
        one another would gather more at every level.
        """
        found = {own: [claim] for claim, own in signature.claims.items()}
        others = (claim for claim in self.cx.claimed if claim not in signature.claims)
        for _, alike in itertools.groupby(sorted(others, key=_shape), _shape):
            group = list(alike)
            found[self.stand_in(group[0])] = group
        for own, group in found.items():
            sources = {_source(place, signature) for claim in group for place in claim.sources}
            own.sources = tuple(
                each and Place(-1, each[0], signature.parameter(each[1])) for each in sources
            )
            signature.key += [_shape(own), frozenset(sources)]
        for claim, own in signature.claims.items():
            own.values = [signature.values[v] for v in claim.values if v in signature.values]
            own.rivals = [each for each in found if set(found[each]) & set(claim.rivals)]
            own.is_contested = claim.is_contested or bool(claim.rivals)
            own.is_single, own.is_tracked = claim.is_single, claim.is_tracked
            signature.key += [own.is_contested, own.is_single, own.is_tracked]
            signature.key += [value in own.values for value in signature.values.values()]
            signature.key += [each in own.rivals for each in found]
        return found

    def passed(
        self, group: Sequence[Claim], own: Claim, until: Sequence[ir.Block]
    ) -> Iterator[tuple[Local, Num]]:
        """A stand-in's registers, each with its value for this call, which goes on at `until`."""
        assert own.held is not None
        taken = group[0].taken if own.is_contested else Bits()
        for bits, value in ((own.held, self._claimed_by(group, own, until)), (own.taken, taken)):
            yield from ((w, value.word(n)) for n, w in bits.used() if isinstance(w, Local))

    def returned(self, group: Sequence[Claim], own: Claim, lost: Bits, *, is_known: bool) -> None:
        """Update the caller's claims after a call. `is_known` once the body has been lowered."""
        for claim in group:
            claim.is_moved |= own.is_moved
            claim.is_stored |= own.is_stored
            claim.is_tracked |= own.is_tracked
            if own.rivals or own.is_contested or own.passed_to or not is_known:
                claim.is_contested = True
                claim.taken.set(claim.taken | lost)

    # The rest decides only whether the file's fingerprint changes.

    def _note_other_copy(self, later: Claim, earlier: Claim) -> None:
        if later.held is not None:
            stand_ins = [later]
            for own in stand_ins:
                stand_ins += {each for each in own.passed_to if each.held} - set(stand_ins)
                for choice in (each for each in own.passed_to if each.held is None):
                    self._note_other_copy(choice, own)
            return
        cx, both = self.cx, later.bounds.possible & earlier.bounds.possible
        places = (later.bounds.origins & earlier.bounds.origins) - cx.store.boards.keys()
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
    return Bits.single(value.n, value.bounds.possible) if isinstance(value, Piece) else value.bits


def _shape(claim: Claim) -> tuple[int, tuple[int, ...], bool]:
    return claim.bounds.possible, tuple(sorted(claim.bounds.origins)), claim.bounds.shown


def _source(place: Place | None, signature: Signature) -> tuple[tuple[int, ...], int] | None:
    return (place.ids, signature.position(place.owner)) if place else None


def _shared(claim: Claim) -> str:
    name, source = claim.step["id"].name, claim.step["from"][0].text
    return (
        f'another choice has already taken the piece that was chosen as "{name}" on line '
        f'{claim.step.span.line}; say who gets it, as with "if {name} in {source}:", '
        'or rule it out with "where"'
    )


def left_out(choice: Step) -> Iterator[str]:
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
