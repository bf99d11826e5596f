"""Teams."""

from reference.interpreter.registry import builtin
from reference.interpreter.values import Group, Player


def is_side(cx, value):
    return isinstance(value, str) and bool(cx.rules.sides) and value in cx.rules.sides.labels


def name_of(cx, seat):
    sides = cx.rules.sides
    return sides.labels[sides.of_seats[seat]] if sides else seat


def members(cx, side):
    return [seat for seat in range(cx.rules.players) if name_of(cx, seat) == side]


def with_partners(cx, seats):
    return {mate for seat in seats for mate in members(cx, name_of(cx, seat))}


@builtin("partners", "rivals")
def by_side(cx, name):
    others, mates = set(cx.world.remaining()) - {cx.me.n}, with_partners(cx, [cx.me.n])
    return Group.of(
        Player, map(Player, others & mates if name.name == "partners" else others - mates)
    )
