"""Finding the melds among some pieces, and `best_partition`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kibitz import ir
from kibitz.errors import Span, suggest_or_list
from kibitz.ir import Bits, Num
from kibitz.language.model import PatternVariant
from kibitz.language.syntax import Call, Name
from kibitz.lowering import (
    convert,
    scopes,
)
from kibitz.lowering.context import Context
from kibitz.lowering.patterns import PatternTest
from kibitz.lowering.registry import function
from kibitz.lowering.values import (
    Piece,
    Pieces,
)
from kibitz.semantics.checker import Checker
from kibitz.semantics.types import (
    A_TRUTH,
    A_WHOLE_NUMBER,
    SOME_PIECES,
    Sort,
    Type,
)
from kibitz.wording.expressions import Phrasing

MAX_PIECES = 62  # that are searched at once
MAX_ALIKE = 16  # of them that could all be in one meld, as far as is known before testing
MAX_MELDS = 4096
MAX_TRIES = 5_000_000


class _Hand:
    """Some pieces, numbered from 0, so that a set of them is one word."""

    def __init__(self, cx: Context, pieces: Bits, span: Span) -> None:
        self.cx, self.possible, self.span, self.size = cx, pieces.possible, span, ir.var(0)
        cx.fail_if(
            pieces.count() > MAX_PIECES, f"melds are sought among {MAX_PIECES} pieces at most", span
        )
        self.pieces = ir.scratch("melding", ir.I16, MAX_PIECES)
        with pieces.each() as piece:
            self.pieces[self.size] = piece
            self.size.add(1)

    def as_pieces(self, members: Num) -> Bits:
        found = Bits.variable(self.possible)
        with Bits([members]).each() as member:
            found.set(found | Bits.single(self.pieces[member], self.possible))
        return found

    @contextmanager
    def each_candidate(self, pattern: PatternTest | None) -> Iterator[Num]:
        """Each set that could fit one of the pattern's variants; with no pattern, each set."""
        variants = pattern.variants if pattern else (PatternVariant(),)
        with ir.count(self.size) as first, ir.count(len(variants)) as variant:
            others = ir.var(0)
            with ir.count(self.size, first + 1) as other:
                partners = (
                    (each[self.pieces[first]].has(self.pieces[other]) for each in pattern.partners)
                    if pattern
                    else [1]
                )
                fits = ir.either((variant == n) & each for n, each in enumerate(partners))
                others.set(others | fits << other)
            message = f"over {MAX_ALIKE} pieces could be in one meld here: too many to search"
            self.cx.fail_if(ir.popcount(others) >= MAX_ALIKE, message, self.span)
            chosen = ir.var(others)
            with ir.loop() as subsets:
                members = chosen | 1 << first
                count = ir.popcount(members)
                fewest, most = (
                    ir.Table(ends)
                    for ends in zip(*((s.fewest, s.most) for s in variants), strict=True)
                )
                with ir.when((count >= fewest[variant]) & (count <= most[variant])):
                    yield members
                subsets.stop_if(chosen == 0)
                chosen.set(chosen - 1 & others)


def has_meld(
    cx: Context, pool: Bits, pattern: PatternTest, is_allowed: Callable[[Bits], Num], span: Span
) -> Num:
    hand, found, settled = _Hand(cx, pool, span), ir.var(0), ir.Block()
    with hand.each_candidate(pattern) as members:
        found.set(is_allowed(hand.as_pieces(members)))
        ir.jump_if(found, settled)
    ir.land(settled)
    return found


def _check(checker: Checker, call: Call) -> Type:
    pieces, test = checker.expect(call.arguments[0], SOME_PIECES), call.arguments[1]
    found, rules = (
        Type(Sort.PIECES, names=None if pieces.may_be(Sort.WORD) else pieces.names),
        checker.rules,
    )
    checker.look_at(found)
    if test.text in rules.definitions:
        checker.require(checker.definition(test, test.text, (found,)), A_TRUTH, test)
    elif test.text not in rules.patterns:
        hint = suggest_or_list(
            test.text,
            [*rules.patterns, *(n for n, d in rules.definitions.items() if len(d.parameters) == 1)],
        )
        checker.report(test, f'no pattern or definition "{test.text}"{hint}')
    for cost in call.arguments[2:]:
        with checker.within(scope={**checker.scope, "it": Type(Sort.PIECE, names=found.names)}):
            checker.expect(cost, A_WHOLE_NUMBER)
    return found


def _in_words(words: Phrasing, call: Call) -> str:
    pieces, pattern = map(words.value, call.arguments[:2])
    return f"what is left of {pieces} after making the best {pattern}s"


@function("best_partition(pieces, pattern, cost?)", _check, words=_in_words, later=True)
def best_partition(cx: Context, call: Call) -> Pieces:
    pieces, test = cx.pieces(call.arguments[0]), call.arguments[1]
    assert isinstance(test, Name)
    cx.secrecy.notice(pieces.bounds, call)
    variants = cx.rules.patterns.get(test.text)
    pattern, hand = (
        cx.shared(PatternTest, variants) if variants else None,
        _Hand(cx, pieces.bits, call.span),
    )
    costs = ir.scratch("costs", ir.I64, MAX_PIECES)
    with (
        ir.count(hand.size) as member,
        cx.naming({"it": Piece(hand.pieces[member], pieces.bounds)}),
    ):
        costs[member] = cx.whole(call.arguments[2]).n if call.arguments[2:] else 1
    melds, worths = (ir.scratch(name, ir.I64, MAX_MELDS) for name in ("melds", "worths"))
    count = ir.var(0)
    with hand.each_candidate(pattern) as members:
        meld = Pieces(hand.as_pieces(members).frozen(), pieces.bounds, least=1)
        fits = (
            pattern.fits(meld.bits)
            if pattern
            else convert.truth(cx, scopes.defined(cx, test, [meld]), test)
        )
        with ir.when(fits):
            cx.fail_if(
                count == MAX_MELDS, f"there are more than {MAX_MELDS:,} melds here", call.span
            )
            melds[count], worths[count] = members, 0
            with Bits([members]).each() as melded:
                worths.add(count, costs[melded])
            count.add(1)
    best = _best_union(cx, melds, worths, count, call.span)
    return Pieces(pieces.bits - hand.as_pieces(best), pieces.bounds)


def _best_union(cx: Context, melds: ir.Array, worths: ir.Array, count: Num, span: Span) -> Num:
    """The members of the best melds that share none, found by a depth-first search."""
    following = ir.scratch("following", ir.I16, MAX_PIECES + 1)  # by depth, the meld to try next
    depth, used, worth, best, best_worth, tries = (ir.var(0) for _ in range(6))
    following[0] = 0
    with ir.loop() as search:
        tries.add(1)
        cx.fail_if(tries > MAX_TRIES, "there are too many ways to make melds here", span)
        meld = following[depth]
        with ir.when(meld == count):
            search.stop_if(depth == 0)
            depth.add(-1)
            used.set(used ^ melds[following[depth] - 1])
            worth.add(-worths[following[depth] - 1])
        with ir.otherwise():
            following[depth] = meld + 1
            with ir.when(melds[meld] & used == 0):
                used.set(used | melds[meld])
                worth.add(worths[meld])
                best.set(ir.select(worth > best_worth, used, best))
                best_worth.set(ir.maximum(worth, best_worth))
                depth.add(1)
                following[depth] = meld + 1
    return best
