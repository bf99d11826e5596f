"""Teams, which go by seat or by a piece that each player holds."""

from reference.interpreter import sight
from reference.interpreter.registry import builtin
from reference.interpreter.values import Group, Player


def is_side(cx, value):
    return isinstance(value, str) and value in cx.rules.side_names


def name_of(cx, player):
    rules, world = cx.rules, cx.world
    if not rules.sides_held_in:
        return rules.sides.labels[rules.sides.of_seats[player.n]] if rules.sides else player.n
    place = world.place(rules.containers[rules.sides_held_in], player.n, player)
    held = sight.found_in(cx, place, world.held(place))
    return next((rules.catalog.properties(world.kind(each.n)).get("side") for each in held), None)


def members(cx, side):
    return [seat for seat in range(cx.rules.players) if name_of(cx, Player(seat)) == side]


def with_partners(cx, seats):
    sides = {name_of(cx, Player(seat)) for seat in seats} - {None}
    return {*seats, *(mate for side in sides for mate in members(cx, side))}


@builtin("partners", "rivals")
def by_side(cx, name):
    others, mates = set(cx.world.remaining()) - {cx.me.n}, with_partners(cx, [cx.me.n])
    return Group.of(
        Player, map(Player, others & mates if name.name == "partners" else others - mates)
    )
