"""Sides that are given by a piece which each player holds in secret."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language import syntax
from kibitz.language.syntax import Expr, name_at
from kibitz.lowering import synthetic
from kibitz.lowering.values import Player, Players, Value, Word

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def _sides_held_by(cx: Context, player: Expr) -> Expr:
    at = player.source, player.start, player.end
    return syntax.Attribute(*at, syntax.Attribute(*at, player, cx.rules.sides_held_in), "side")


def side_of(cx: Context, player: Player, where: Expr) -> Value:
    return cx.value(_sides_held_by(cx, synthetic.computed(where.text, where.span, lambda: player)))


def as_filter(name: syntax.Name) -> syntax.Where:
    """`partners` or `rivals` as a test of each other player, as the rules might write it."""
    at, seats = (name.source, name.start, name.end), ("it", "me")
    theirs, own = (syntax.Attribute(*at, name_at(each, name.span), "side") for each in seats)
    test = syntax.Binary(*at, theirs, "==" if name.name == "partners" else "!=", own)
    return syntax.Where(*at, name_at("others", name.span), test)


def members(cx: Context, side: Word, where: Expr) -> Players:
    """The players on a side. It is lowered as the rules might write it, so facts follow."""
    at, found = (where.source, where.start, where.end), Bits.variable((1 << cx.players) - 1)
    for option in side.options:
        name = syntax.Quoted(*at, cx.words.texts[option])
        test = syntax.Binary(*at, name, "in", _sides_held_by(cx, name_at("it", where.span)))
        with ir.when(side.n == option):
            passing = cx.value(syntax.Where(*at, name_at("players", where.span), test))
            assert isinstance(passing, Players)
            found.set(passing.bits)
    return Players(found)


def every_side(cx: Context) -> list[Bits]:
    """The seats of each side, for a game that is ending and so has no secrets left."""
    catalog, container = cx.catalog, cx.rules.containers[cx.rules.sides_held_in]
    found = []
    for name in cx.rules.side_names:
        pieces = sum(
            kind.mask for kind in catalog.kinds if catalog.properties(kind).get("side") == name
        )
        held = (
            cx.store.contents(place, pieces) & Bits.of(pieces) for place in cx.places.of(container)
        )
        found.append(Bits([ir.either(each.any() << seat for seat, each in enumerate(held))]))
    return found
