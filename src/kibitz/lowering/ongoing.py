"""Ongoing abilities: the changes that active pieces make to a definition or a number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.model import Ability
from kibitz.language.syntax import Name
from kibitz.language.variables import DEFAULT_BOUND
from kibitz.lowering import arithmetic, convert, formulas, joins, listeners, operators
from kibitz.lowering.listeners import Listener
from kibitz.lowering.values import (
    Bundle,
    Number,
    Piece,
    Pieces,
    Player,
    Truth,
    Value,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def changed(cx: Context, use: Name | syntax.Call, given: Sequence[Value], base: Value) -> Value:
    """The value with every change that is in force for the acting player."""
    event, abilities = f"change {use.name}", cx.catalog.abilities.get(f"change {use.name}")
    # Before the game starts no piece is active, and a change reads the name as it was.
    if not abilities or event in cx.calls or (cx.mode == "query" and cx.me is None):
        return base
    base = convert.single(cx, base, use)
    if not isinstance(base, Number | Truth):
        base = convert.bundle(cx, base, use)
    value = _variable(base)
    joins.assign(value, base)
    occurrence, reach = listeners.Occurrence(tuple(given), cx.me), _Reach(base)
    inside = {"viewer": cx.viewer or cx.me, "calls": (*cx.calls, event)}

    def apply(among: Sequence[Listener], holder: Player, piece: Piece) -> None:
        with cx.within(me=holder, **inside):
            for ability in listeners.by_kind(cx, among, piece):
                with listeners.inside(cx, ability, occurrence, piece):
                    applies = _is_in_force(cx, ability, occurrence, piece)
                    with (
                        ir.when(applies),
                        ir.when(listeners.applies(cx, ability, occurrence, piece)),
                    ):
                        copies = dict(abilities)[ability].bit_count()
                        joins.assign(value, _apply(cx, ability, value, reach, copies))

    own = [each for each in abilities if each[0].is_about_itself]
    others = [each for each in abilities if not each[0].is_about_itself]
    if own:
        pieces = listeners.about_themselves(cx, own, occurrence)
        with pieces.bits.each() as n:
            piece = Piece(n, pieces.bounds)
            apply(own, formulas.holder_of(cx, piece, cx.me), piece)
    for holder, pieces in _holders(cx, others) if others else ():
        cx.secrecy.notice(pieces.bounds, use)
        with pieces.bits.each() as n:
            apply(others, holder, Piece(n, replace(pieces.bounds, secrets=())))
    return reach.limited(joins.copied(value))


def _is_in_force(cx: Context, ability: Ability, event: listeners.Occurrence, piece: Piece) -> Num:
    """Where nobody is acting, only changes for anyone hold, as those of a shared piece are."""
    if event.actor is not None or ability.whose_doing == "anyone":
        return 1
    return cx.places.table(lambda spot: spot.owner is None)[cx.store.where[piece.n]]


def _holders(cx: Context, abilities: Sequence[Listener]) -> Iterator[tuple[Player, Pieces]]:
    """Each holder whose pieces can bear on the acting player. What is written runs for each."""
    places = listeners.places_of(cx, abilities)
    has_shared = not all(container.is_per_player for container in places)
    if cx.me and all(ability.whose_doing == "me" for ability, _ in abilities):
        with ir.count(1 + has_shared) as is_shared:
            yield cx.me, listeners.active(cx, places, cx.me, is_shared if has_shared else 0)
        return
    with listeners.each_holder(cx, cx.me, has_shared=has_shared) as (holder, is_shared):
        yield holder, listeners.active(cx, places, holder, is_shared)


def _variable(like: Value) -> Value:
    """With bounds that are wide enough for any change; `_Reach` narrows them afterwards."""
    if isinstance(like, Bundle):
        return Bundle(tuple(Number(ir.var(0), 0, DEFAULT_BOUND) for _ in like.counts))
    if isinstance(like, Number):
        most = max(DEFAULT_BOUND * 1000**like.decimal, like.high, -like.low)
        return Number(ir.var(0), -most, most, like.decimal)
    return Truth(ir.var(0))


def _apply(cx: Context, ability: Ability, value: Value, reach: _Reach, copies: int) -> Value:
    assert ability.value is not None
    where, op = ability.value, ability.op[:-1]
    change = convert.single(cx, cx.value(where), where)
    if isinstance(value, Truth):
        if op:
            raise where.error(
                f'"{ability.subject.name}" is true or false, so it is changed with "="'
            )
        return Truth(convert.truth(cx, change, where))
    if isinstance(value, Number):
        number = (
            convert.number(cx, change, where) if value.decimal else convert.whole(cx, change, where)
        )
        change = arithmetic.scaled(cx, number, value.decimal, where)
    elif op != "*":
        change = convert.bundle(cx, change, where)
    reach.widen(op, change, copies)
    return (
        operators.apply(cx, op, joins.copied(value), change, ability.subject, where)
        if op
        else change
    )


class _Reach:
    """The bounds that a number, or each good of a bundle, can have after the changes."""

    def __init__(self, base: Value) -> None:
        self._bounds = [(each.low, each.high) for each in _numbers(base)]
        self._added = [(0, 0)] * len(self._bounds)
        self._is_open = False

    def widen(self, op: str, change: Value, copies: int) -> None:
        self._is_open |= op == "*"
        for position, each in enumerate(_numbers(change) if op != "*" else ()):
            low, high = (-each.high, -each.low) if op == "-" else (each.low, each.high)
            (least, most), (less, more) = self._bounds[position], self._added[position]
            if op:
                self._added[position] = less + min(low, 0) * copies, more + max(high, 0) * copies
            else:
                self._bounds[position] = min(least, low), max(most, high)

    def limited(self, value: Value) -> Value:
        if self._is_open or isinstance(value, Truth):
            return value
        numbers = []
        for each, (low, high), (less, more) in zip(
            _numbers(value), self._bounds, self._added, strict=True
        ):
            numbers.append(
                replace(each, low=max(each.low, low + less), high=min(each.high, high + more))
            )
        return Bundle(tuple(numbers)) if isinstance(value, Bundle) else numbers[0]


def _numbers(value: Value) -> Sequence[Number]:
    return (
        value.counts if isinstance(value, Bundle) else [value] if isinstance(value, Number) else ()
    )
