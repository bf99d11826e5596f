"""Features for how near each seat is to paying for the cards on offer, where costs are in goods.

Whether a card can be bought turns on several goods at once. A network would have to learn that
again for each card.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from kibitz import ir
from kibitz.compiler.terms import EntryBuilder
from kibitz.errors import RulesError
from kibitz.ir import Num
from kibitz.language.syntax import Name
from kibitz.lowering import bundles, scopes, values
from kibitz.lowering.context import Context
from kibitz.schema.geometry import Meaning
from kibitz.state.features import OUT, FeatureWriter
from kibitz.state.layout import CORE

_FARTHEST = 6  # cards that lack so many goods, or more, are counted together
_MOST_CARDS = 16  # a place with more is no market


@dataclass(frozen=True)
class Price:
    name: str
    possible: int  # the pieces that have one
    shortfall: ir.Function  # (state, observer, seat, piece): the goods that the seat lacks


def find_prices(cx: Context, entry: EntryBuilder) -> list[Price]:
    """The rules' definitions that give a piece's price; or else the pieces' own bundles."""
    kinds = cx.catalog.kinds
    having = {
        name: sum(kind.mask for kind, bundle in zip(kinds, each, strict=True) if any(bundle))
        for name, each in cx.catalog.bundles.items()
    }
    return list(_defined(cx, entry, having)) or [
        _price(cx, entry, name, possible, partial(_printed, cx, name))
        for name, possible in having.items()
        if possible
    ]


def _defined(cx: Context, entry: EntryBuilder, having: dict[str, int]) -> Iterator[Price]:
    possible = max(having.values(), key=int.bit_count, default=0)
    for definition in cx.rules.definitions.values() if possible else ():
        if len(definition.parameters) == 1 and not definition.aside:
            asked = partial(_asked, cx, definition.name, possible)
            with suppress(RulesError):
                yield _price(cx, entry, definition.name.name, possible, asked)


def _asked(cx: Context, name: Name, possible: int, piece: Num) -> values.Value:
    card = values.Piece(piece, values.Bounds(possible, frozenset()))
    with scopes.inside_definition(cx, name, name.name, [card]) as body:
        return cx.value(body)


def _printed(cx: Context, name: str, piece: Num) -> values.Bundle:
    kind, by_good = cx.store.kind[piece], zip(*cx.catalog.bundles[name], strict=True)
    return values.Bundle(tuple(values.Number(ir.Table(n)[kind], min(n), max(n)) for n in by_good))


def _price(
    cx: Context, entry: EntryBuilder, name: str, possible: int, cost: Callable[[Num], values.Value]
) -> Price:
    observer, seat, piece = ir.parameter(), ir.parameter(), ir.parameter()
    with entry(f"shortfall_{name}", observer, seat, piece) as function, cx.querying(seat, observer):
        if not isinstance(wanted := cost(piece), values.Bundle):
            raise RulesError(f"{name} is no price", cx.rules.span)
        held = bundles.owned_by(cx, values.Player(seat)).counts
        wild = {holding.wild for holding in cx.rules.holdings}
        pairs = zip(wanted.counts, held, strict=True)
        lacking = ir.total([ir.maximum(need.n - have.n, 0) for need, have in pairs])
        goods = zip(cx.rules.goods, held, strict=True)
        ir.return_(ir.maximum(lacking - ir.total([n.n for good, n in goods if good in wild]), 0))
    return Price(name, possible, function)


def write_shortfalls(cx: Context, writer: FeatureWriter, prices: list[Price]) -> None:
    """Count the cards of each shared row and each hand, by how many goods a seat lacks for them."""
    for container in cx.rules.containers.values():
        is_shared = not any(axis.takes_player for axis in container.axes)
        is_market = container.type == "row" and is_shared and container.seen_by == "everyone"
        is_hand = container.type == "hand" and container.instances == cx.players and not is_shared
        places = cx.places.of(container)
        for price in prices if is_market or is_hand else ():
            if not (possible := cx.places.held_by(places) & price.possible):
                continue
            for name, instance in writer.instances(container):
                cards = cx.store.contents(places.start + instance, possible) & writer.known
                seats = [(writer.observer + turn) % cx.players for turn in range(cx.players)]
                askers = (
                    {"holder": instance} if is_hand else dict(zip(writer.seats, seats, strict=True))
                )
                for label, seat in askers.items():
                    title = name.then(f".{label} lacks for {price.name}")
                    with ir.when(cards.count() <= _MOST_CARDS), cards.each() as piece:
                        lacking = ir.call(price.shortfall, CORE, writer.observer, seat, piece)
                        _write_within(writer, title, lacking)


def _write_within(writer: FeatureWriter, title: Meaning, lacking: Num) -> None:
    """Count a card under its shortfall and every larger one, so that near misses share weights."""
    first = writer.block(title.then(f"<={count}") for count in range(_FARTHEST))
    for count in range(_FARTHEST):
        OUT.add(first + count, (lacking >= 0) & (lacking <= count))
