"""Operators with two sides."""

import math
import operator
from fractions import Fraction

from reference.interpreter import bundles, cells, claims, conversions, sides, sight
from reference.interpreter.values import (
    Bundle,
    Cell,
    Effect,
    Good,
    Group,
    Lane,
    Piece,
    Place,
    Player,
    RuleError,
    Stream,
    is_number,
)

LARGEST = 2**31 - 1  # in thousandths, for a number with decimals

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SUMS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "%": operator.mod}
_SETS = Group | Place | Piece | Cell | Lane | Stream | tuple


def binary(cx, expr):
    if expr.op == "and":
        return cx.truth(expr.left) and cx.truth(expr.right)
    if expr.op == "or":
        return cx.truth(expr.left) or cx.truth(expr.right)
    left, right = cx.value(expr.left), cx.value(expr.right)
    if all(each.text in cx.rules.goods for each in (expr.left, expr.right)):
        left = conversions.number(left)
    match expr.op:
        case "==" | "is":
            return equal(cx, left, right)
        case "!=" | "is not":
            return not equal(cx, left, right)
        case "in":
            return contains(cx, right, left)
        case "not in":
            return not contains(cx, right, left)
        case "..":
            return range(conversions.number(left), conversions.number(right) + 1)
    return apply(cx, expr.op, left, right, expr.right)


def apply(cx, op, left, right, where):
    left, right = conversions.single(left), conversions.single(right)
    if op == "*" and isinstance(right, tuple):
        right = bundles.taken_as(cx, right)
    if isinstance(left, Bundle) or isinstance(right, Bundle):
        return bundles.apply(cx, op, left, right, where)
    if isinstance(left, _SETS) or isinstance(right, _SETS | Player) or sides.is_side(cx, left):
        return _joined(cx, op, left, right)
    a, b = conversions.number(left), conversions.number(right)
    if op in _ORDER:
        return _ORDER[op](a, b)
    if op in "/%" and b == 0:
        raise RuleError("this divides by zero", where)
    exact = Fraction(a) / b if op == "/" else _SUMS[op](a, b)
    if isinstance(a, Fraction) or isinstance(b, Fraction):
        return bounded(Fraction(math.floor(exact * 1000), 1000), where)
    return bounded(math.floor(exact), where)


def bounded(number, where):
    if abs(number) * (1000 if isinstance(number, Fraction) else 1) > LARGEST:
        raise RuleError("this number is too large", where)
    return number


def _joined(cx, op, left, right):
    """The right side is taken as the left side's sort, unless that is a bare list."""
    groups = [conversions.as_group(cx, side) for side in (left, right)]
    if isinstance(right, str) and cx.rules.board_naming([right]):
        groups[1] = conversions.cells(cx, right)  # though a card may have that name too
    sort = next((group.sort for group in groups if group is not None and group.sort), None)
    if sort is None:
        return conversions.gathered(cx, right) if op == "+" else Group(None, ())
    a, b = (conversions.of_sort(cx, sort, side) for side in (left, right))
    if sort is Cell and a:
        b = Group.of(
            Cell, (a.members[0].beside(c.n) for c in conversions.cells(cx, b, a.members[0].shape))
        )
    if op == "-":
        sight.glimpse(cx, [*a, *b] if sort is Piece else [])
        return Group.of(sort, (each for each in a if each not in b.members))
    return Group(sort, Group.of(sort, [*a, *b]).members, (*(a.parts or [a]), *(b.parts or [b])))


def equal(cx, a, b):
    a, b = conversions.single(a), conversions.single(b)
    if a is None or (isinstance(a, str) and b is not None):
        a, b = b, a
    match a, b:
        case (Bundle(), _) | (_, Bundle()):
            return bundles.taken_as(cx, a) == bundles.taken_as(cx, b)
        case int(), Good():
            return a == b.amount
        case Group() | Effect(), None:
            return not conversions.truth(cx, a)
        case _, None:
            return a is None or (is_number(a) and a == 0)  # of numbers, `none` is 0
        case Piece(), str():
            return conversions.is_a(cx, a, b)
        case Cell(), str():
            return cells.is_a(cx, a, b)
        case _, str():
            return str(a) == b
        case (Piece() as piece, Cell() as at) | (Cell() as at, Piece() as piece):
            found = conversions.cell(cx, piece, at.shape)
            return found == at and found.seat == at.seat
        case Cell(), Cell():
            return a == conversions.cell(cx, b, a.shape)
        case Piece(), Piece():
            claims.track(cx, a, b)
            sight.glimpse(cx, [a, b])
        case Group(sort=None), _:
            return not any(True for _ in conversions.items(cx, b))
        case Group(), _:
            return a.members == conversions.of_sort(cx, a.sort, b).members
    return a == b


def contains(cx, collection, item):
    item = conversions.single(item)
    if isinstance(collection, Bundle):
        return bundles.covers(collection, bundles.taken_as(cx, item))
    if isinstance(collection, range):
        return conversions.number(item) in collection
    if isinstance(collection, str) and not sides.is_side(cx, collection):
        return item is not None and equal(cx, item, collection)
    if type(collection) is tuple and any(isinstance(each, Place) for each in collection):
        if not isinstance(item, Place):
            collection = conversions.pieces(cx, collection)
    if isinstance(collection, Place) and isinstance(item, Piece):
        collection = conversions.pieces(cx, collection)
    group = conversions.as_group(cx, collection)
    if group is not None and item is None:
        return False
    if isinstance(item, Piece):
        claims.track(cx, item)
    return any(equal(cx, item, each) for each in conversions.items(cx, group or collection))
