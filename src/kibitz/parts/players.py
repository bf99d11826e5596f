"""Names for players, and for whose things are."""

from __future__ import annotations

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.syntax import Attribute, Name
from kibitz.lowering import convert, face_down, hidden_sides
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute, builtin
from kibitz.lowering.values import Number, Piece, Place, Player, Players, Value
from kibitz.semantics import types


@builtin(types.PLAYER, "me", "my")
def me(cx: Context, name: Name) -> Player:
    return cx.acting(name)


@builtin(types.PLAYERS, "players")
def players(cx: Context, name: Name) -> Players:
    return Players(Bits.of((1 << cx.players) - 1))


@builtin(types.PLAYERS, "remaining")
def remaining(cx: Context, name: Name) -> Players:
    return Players(cx.eliminations.remaining())


@builtin(types.PLAYERS, "others")
def others(cx: Context, name: Name) -> Players:
    return Players(remaining(cx, name).bits - Bits([1 << cx.acting(name).n]))


@builtin(types.PLAYER, "opponent")
def opponent(cx: Context, name: Name) -> Player:
    if cx.players != 2:
        raise name.error('"opponent" is for two players; write me.next, or "others"')
    seat = cx.acting(name).n ^ 1
    cx.claims.other_seats(seat, cx.acting(name).n)
    return Player(seat)


@builtin(types.PLAYERS, "partners", "rivals", later=True)
def by_side(cx: Context, name: Name) -> Players:
    """Without sides, nobody is a partner and all the others are rivals."""
    if cx.rules.sides_held_in:
        own = convert.word(cx, hidden_sides.side_of(cx, cx.acting(name), name), name)
        side = convert.players(cx, own, name).bits
    else:
        side = cx.results.partners_of(cx.acting(name).n)
    return Players(
        others(cx, name).bits & side if name.name == "partners" else others(cx, name).bits - side
    )


@attribute(Player, types.PLAYER, "next", "previous")
def neighbour(cx: Context, player: Player, expr: Attribute) -> Player:
    offset = 1 if expr.name == "next" else -1
    seats = ir.Table([-1, *((seat + offset) % cx.players for seat in range(cx.players))])
    seat = seats[player.n + 1]
    cx.claims.other_seats(seat, player.n)
    return Player(seat, int(offset < 0), optional=player.optional)


@attribute(Player, types.WHOLE, "seat")
def seat(cx: Context, player: Player, expr: Attribute) -> Number:
    return Number(player.n + 1, 0 if player.optional else 1, cx.players)


@attribute(Piece, types.PLAYER, "owner")
def owner(cx: Context, piece: Piece, expr: Attribute) -> Player:
    owners = {cx.store.owner.values[each] for each in ir.members_of(piece.bounds.possible)}
    if len(owners) > 1:
        cx.secrecy.notice(face_down.from_behind(cx, piece.bounds), expr)
    found = ir.Table([-1, *cx.store.owner.values])[piece.n + 1]
    return Player(found, optional=piece.optional or -1 in owners or not owners)


@attribute(Piece, types.PLACE, "container")
def container(cx: Context, piece: Piece, expr: Attribute) -> Place:
    if len(piece.bounds.origins) == len(cx.places.spots):
        cx.secrecy.notice(piece.bounds, expr)  # it was named, and may have been lost from sight
    cx.claims.tracked(piece.bounds)
    found = piece.entry_in(cx.store.where, -1)
    return Place(found, tuple(range(len(cx.places.spots))), optional=piece.optional)


@attribute(Piece, types.PLAYER, "holder")
def holder(cx: Context, piece: Piece, expr: Attribute) -> Value:
    return place_owner(cx, container(cx, piece, expr), expr)


@attribute(Place, types.PLAYER, "holder")
def place_owner(cx: Context, place: Place, expr: Attribute) -> Player:
    owners = [-1 if spot.owner is None else spot.owner for spot in cx.places.spots]
    return Player(ir.Table([-1, *owners])[place.n + 1], optional=True)
