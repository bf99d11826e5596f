"""Finding the pieces whose abilities bear on an event, and testing whether each applies."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.model import Ability, Container
from kibitz.language.syntax import name_at
from kibitz.lowering import convert, families, operators
from kibitz.lowering.values import (
    NONE,
    ListValue,
    Piece,
    Pieces,
    Player,
    Value,
)
from kibitz.semantics.names import declared_names, new_names

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


Listener = tuple[Ability, int]  # an ability, and the pieces that have it


@dataclass(frozen=True)
class Occurrence:
    """An event as it happens."""

    values: tuple[Value, ...]
    actor: Player | None  # whose doing it is


@contextmanager
def each_holder(
    cx: Context, actor: Player | None, *, has_shared: bool
) -> Iterator[tuple[Player, Num]]:
    """Each seat from the actor's, then the actor again, flagged, for shared containers."""
    first = actor.n if actor else 0
    with ir.count(cx.players + has_shared) as offset:
        yield Player((first + offset) % cx.players), offset == cx.players if has_shared else 0


def places_of(cx: Context, listeners: Iterable[Listener]) -> dict[Container, int]:
    """The containers in which they work, each with the pieces that work there."""
    found: dict[Container, int] = {}
    for ability, pieces in listeners:
        for container in (cx.rules.containers[place.name] for place in ability.places):
            found[container] = found.get(container, 0) | pieces
    return found


def active(cx: Context, places: Mapping[Container, int], holder: Player, is_shared: Num) -> Pieces:
    """The listening pieces in a seat's own containers, or else in the shared ones."""
    bits, bounds = Bits(), convert.NO_PIECES
    for container, listening in places.items():
        where = name_at(container.name, container.span)
        held = convert.pieces(cx, families.settle(cx, families.of_player(container, holder)), where)
        is_due = is_shared == 0 if container.is_per_player else is_shared
        bits |= (held.bits & Bits.of(listening)).only_if(is_due)
        bounds |= held.bounds.only(listening)
    return Pieces(bits, bounds)


def about_themselves(cx: Context, own: Sequence[Listener], event: Occurrence) -> Pieces:
    """The pieces among an event's values that have one of these abilities, which say `this`."""
    where = own[0][0].subject
    about = (value for value in event.values if isinstance(value, Piece | Pieces))
    pieces = convert.pieces(cx, ListValue(tuple(about)), where)
    cx.secrecy.notice(pieces.bounds, where)
    listening = functools.reduce(int.__or__, (pieces for _, pieces in own))
    return Pieces(pieces.bits & Bits.of(listening), pieces.bounds)


def by_kind(cx: Context, listeners: Sequence[Listener], piece: Piece) -> Iterator[Ability]:
    """Each ability in turn. What is written meanwhile runs if the piece has that ability."""
    kinds: dict[tuple[Ability, ...], list[int]] = {}
    of_kind: dict[int, list[Ability]] = {}
    for ability, pieces in listeners:
        rest = pieces & piece.bounds.possible
        while rest:
            kind = cx.catalog.group(rest.bit_length() - 1).kind
            of_kind.setdefault(kind.index, []).append(ability)
            rest &= ~kind.mask
    for index, abilities in sorted(of_kind.items()):
        written = [each.text.value for each in cx.catalog.kinds[index].abilities]
        abilities.sort(key=lambda each: written.index(each.text.value))
        kinds.setdefault(tuple(abilities), []).append(index)
    with ir.switch(cx.store.kind[piece.n]) as cases:
        for group, indexes in kinds.items():
            with cases.case(*indexes):
                yield from group


@contextmanager
def inside(cx: Context, ability: Ability, event: Occurrence, piece: Piece | None) -> Iterator[None]:
    """With the names that an ability can use. Its holder is acting already."""
    scope = dict(zip(new_names(cx.rules, ability), event.values, strict=False))
    scope.pop("", None)
    if "actor" not in cx.shared(_declared):
        scope.setdefault("actor", event.actor or NONE)
    with cx.within(scope=scope, this=piece):
        yield


def _declared(cx: Context) -> Mapping[str, str]:
    return declared_names(cx.rules)


def is_by_the_right_player(cx: Context, ability: Ability, event: Occurrence) -> Num:
    """For the holder, who is acting."""
    by = ability.whose_doing
    if by == "anyone" or event.actor is None or cx.me is None:
        return 1
    return event.actor.n == cx.me.n if by == "me" else event.actor.n != cx.me.n


def matches(cx: Context, ability: Ability, event: Occurrence, *, skipping: str = "") -> Num:
    """Whether the event's values are those that the ability's brackets ask for."""
    found: Num = 1
    named = zip(ability.patterns, new_names(cx.rules, ability), event.values, strict=False)
    for pattern, name, value in named:
        if pattern.text == skipping or (name and name not in cx.catalog.components):
            continue
        wanted = cx.words.constant(name) if name else cx.value(pattern)
        if isinstance(value, Pieces):
            found = found & operators.contains(
                cx,
                value,
                wanted,
                syntax.Binary(pattern.source, pattern.start, pattern.end, pattern, "in", pattern),
            )
        else:
            found = found & operators.equal(cx, value, wanted, pattern)
    return found


def applies(cx: Context, ability: Ability, event: Occurrence, piece: Piece) -> Num:
    """Whether this piece's ability answers the event. Call it `inside` the ability."""
    found = ir.var(is_by_the_right_player(cx, ability, event))
    if not ability.is_about_itself:
        found.set(found & _is_in_place(cx, ability, piece))
        for value in event.values if ability.steps else ():
            if isinstance(value, Piece) and value.bounds.possible & piece.bounds.possible:
                found.set(found & (value.n != piece.n))
            elif isinstance(value, Pieces):
                found.set(found & (value.bits.has(piece.n) == 0))
    with ir.when(found):
        found.set(matches(cx, ability, event))
        if ability.condition:
            with ir.when(found):
                found.set(cx.truth(ability.condition))
    return found


def _is_in_place(cx: Context, ability: Ability, piece: Piece) -> Num:
    """An earlier ability may have moved it."""
    names = {place.name for place in ability.places}
    owners = [-2] * len(cx.places.spots)
    for spot in cx.places.spots[1:]:
        if spot.container.name in names:
            owners[spot.id] = -1 if spot.owner is None else spot.owner
    owner = ir.Table(owners)[cx.store.where[piece.n]]
    return (owner == -1) | (owner == cx.me.n if cx.me else 0)
