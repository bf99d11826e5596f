"""The instances of a container or a variable that is kept `per` something."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.model import Axis, Container, Holding, Indexed, Variable
from kibitz.language.syntax import Expr
from kibitz.lowering import bundles
from kibitz.lowering.values import Family, Place, Player, Value

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def of_player(declared: Indexed, player: Player | None) -> Family:
    return Family(declared, tuple(index_for(axis, player) for axis in declared.axes))


def index_for(axis: Axis, player: Player | None) -> Num | None:
    """The player's seat or side, if the axis is kept by one."""
    if player is None or not axis.takes_player:
        return None
    return player.n if axis.is_player else ir.Table(axis.of_seats)[player.n]


def is_groups(value: Value) -> bool:
    """Whether it is one player's, or the shared, container of groups."""
    if not isinstance(value, Family) or not isinstance(value.declared, Container):
        return False
    lacking = [index is None for index in value.indexes]
    return value.declared.type == "groups" and lacking[-1] and not any(lacking[:-1])


def group_at(cx: Context, groups: Family, position: Num) -> Place:
    found = settle(cx, replace(groups, indexes=(*groups.indexes[:-1], position)))
    assert isinstance(found, Place)
    return found


def instance(family: Family) -> Num | None:
    found: Num = 0
    for axis, position in zip(family.declared.axes, family.indexes, strict=True):
        if position is None:
            return None
        found = found * len(axis.labels) + position
    return found


def instances(family: Family) -> list[int]:
    """The instances that a family could turn out to be."""
    found = [0]
    for axis, position in zip(family.declared.axes, family.indexes, strict=True):
        options = [position] if isinstance(position, int) else range(len(axis.labels))
        found = [each * len(axis.labels) + option for each in found for option in options]
    return found


def settle(cx: Context, family: Family) -> Value:
    """The container or the variable's value, once every index is known."""
    declared, number = family.declared, instance(family)
    if isinstance(declared, Holding) and family.indexes[-1] is None:
        owner = family.indexes[0] if declared.is_per_player else 0
        if owner is not None and declared.hand:
            cx.hidden_goods[declared].look(owner)
        return family if owner is None else bundles.held(cx, declared, owner)
    if number is None:
        return family
    if isinstance(declared, Variable) and declared.is_secret:
        return cx.secret_variables.read(family, number)
    if isinstance(declared, Holding) and declared.hand:
        seat, good = family.indexes
        assert seat is not None and good is not None
        return cx.hidden_goods[declared].counted(seat, good)
    if isinstance(declared, Variable):
        return cx.variables.read(declared, number)
    assert isinstance(declared, Container)
    first = cx.places.first[declared]
    ids = tuple(first + each for each in instances(family))
    return Place(number + first, ids, owner_of(family))


def owner_of(family: Family) -> Num | None:
    pairs = zip(family.declared.axes, family.indexes, strict=True)
    return next((position for axis, position in pairs if axis.is_player), None)


def completions(family: Family) -> Iterator[Family]:
    pairs = zip(family.declared.axes, family.indexes, strict=True)
    options: list[Sequence[Num]] = [range(len(a.labels)) if i is None else [i] for a, i in pairs]
    for indexes in itertools.product(*options):
        yield replace(family, indexes=indexes)


def members(cx: Context, family: Family, where: Expr) -> Iterator[Value]:
    is_bundles = isinstance(family.declared, Holding) and family.indexes[-1] is None
    owners = (replace(family, indexes=(seat, None)) for seat in range(cx.players))
    for each in owners if is_bundles else completions(family):
        cx.spend(where)
        yield settle(cx, each)
