"""The instances of a container or a variable that is kept `per` something."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz.ir import Num
from kibitz.language.model import Container, Indexed, Variable
from kibitz.language.syntax import Expr
from kibitz.lowering.values import Family, Place, Player, Value

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def of_player(declared: Indexed, player: Player | None) -> Family:
    seat = player.n if player else None
    return Family(declared, tuple(seat if axis.is_player else None for axis in declared.axes))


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
    if number is None:
        return family
    if isinstance(declared, Variable):
        return cx.variables.read(declared, number)
    assert isinstance(declared, Container)
    first = cx.places.first[declared]
    pairs = zip(declared.axes, family.indexes, strict=True)
    owner = next((position for axis, position in pairs if axis.is_player), None)
    return Place(number + first, tuple(first + each for each in instances(family)), owner)


def completions(family: Family) -> Iterator[Family]:
    pairs = zip(family.declared.axes, family.indexes, strict=True)
    options: list[Sequence[Num]] = [range(len(a.labels)) if i is None else [i] for a, i in pairs]
    for indexes in itertools.product(*options):
        yield replace(family, indexes=indexes)


def members(cx: Context, family: Family, where: Expr) -> Iterator[Value]:
    for each in completions(family):
        cx.spend(where)
        yield settle(cx, each)
