"""Amounts of goods, as values."""

from reference.interpreter import conversions, operators
from reference.interpreter.values import Bundle, Good, Player


def of(cx, amounts):
    return Bundle({good: max(0, amounts.get(good, 0)) for good in cx.rules.goods})


def is_good(cx, value):
    return isinstance(value, str) and value in cx.rules.goods


def taken_as(cx, value):
    """A good is one of it, and `none` is nothing."""
    value = conversions.single(value)
    if isinstance(value, Bundle):
        return value
    if isinstance(value, tuple):
        return total(cx, value)
    return of(cx, {value: 1} if value else {})


def total(cx, values):
    given = [taken_as(cx, value) for value in values]
    return of(cx, {good: sum(each[good] for each in given) for good in cx.rules.goods})


def key(holding, player, good):
    """Where the world keeps one good of a holding."""
    first = player.n * len(holding.goods) if holding.is_per_player else 0
    return holding.name, first + holding.goods.index(good)


def held(cx, holding, player):
    return of(cx, {g: cx.world.variables[key(holding, player, g)] for g in holding.goods})


def counted(cx, good, player):
    """The good, with how many of it that player has."""
    where = key(cx.rules.goods[good], player or Player(0), good)
    return Good.counted(good, cx.world.variables.get(where, 0))


def covers(a, b):
    return all(a[good] >= b[good] for good in a)


def apply(cx, op, left, right, where):
    def side(value):
        if op in ("*", "/") and not isinstance(value, Bundle):
            return dict.fromkeys(cx.rules.goods, conversions.number(value))
        return taken_as(cx, value)

    a, b = side(left), side(right)
    if op in ("<=", ">="):
        return covers(a, b) if op == ">=" else covers(b, a)
    return of(cx, {good: operators.apply(cx, op, a[good], b[good], where) for good in a})
