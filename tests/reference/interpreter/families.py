"""Containers and variables that are kept `per` something, and their indexes."""

import itertools

from kibitz.language.model import Holding, Variable
from reference.interpreter import bundles, sight
from reference.interpreter.values import Cell, Family, Group, Player, RuleError


def declared(cx, name):
    return cx.rules.containers.get(name) or cx.rules.variables.get(name)


def is_per_player(declaration):
    return declaration is not None and declaration.takes_player


def of_player(declaration, player):
    """All of them, or that player's. A player indexes as itself, and a label by its position."""
    return Family(declaration, tuple(_index_for(axis, player) for axis in declaration.axes))


def _index_for(axis, player):
    if player and axis.of_seats:
        return axis.of_seats[player.n]
    return player if axis.is_player else None


def with_index(family, index, where):
    axes, indexes = family.declared.axes, list(family.indexes)
    if isinstance(index, Player):
        fitting = [n for n, axis in enumerate(axes) if axis.takes_player]
        at = next((n for n in fitting if indexes[n] is None), fitting[0])
        indexes[at] = _index_for(axes[at], index)
        return Family(family.declared, tuple(indexes))
    at = next((n for n, axis in enumerate(axes) if not axis.is_player and indexes[n] is None), None)
    at = next((n for n, axis in enumerate(axes) if axis.of_seats and index in axis.labels), at)
    if isinstance(index, Cell):
        at, index = next(n for n, axis in enumerate(axes) if axis.board), index.name
    elif isinstance(index, str) and index not in axes[at].labels:
        at = next((n for n, axis in enumerate(axes) if index in axis.labels), at)
    if index is None or str(index) not in axes[at].labels:
        raise RuleError(f"there is no {family.declared.name} for {index}", where)
    indexes[at] = axes[at].labels.index(str(index))
    return Family(family.declared, tuple(indexes))


def of_cell(cx, declaration, cell, where):
    """What is kept for a cell; on a player's own board, that player's."""
    owner = Player(cell.seat) if isinstance(cell, Cell) and cell.shape.per_player else cx.me
    return with_index(of_player(declaration, owner), cell, where)


def completions(family):
    """Each one that the family stands for."""
    options = []
    for axis, index in zip(family.declared.axes, family.indexes, strict=True):
        every = [Player(n) if axis.is_player else n for n in range(len(axis.labels))]
        options.append(every if index is None else [index])
    return [Family(family.declared, indexes) for indexes in itertools.product(*options)]


def instance(family):
    found = 0
    for axis, index in zip(family.declared.axes, family.indexes, strict=True):
        found = found * len(axis.labels) + (index.n if axis.is_player else index)
    return found


def holder(family):
    return next((index for index in family.indexes if isinstance(index, Player)), None)


def settled(cx, family):
    """The container, or the variable's value, once no index is missing."""
    *owner, last = family.indexes or [0]
    if isinstance(family.declared, Variable) and None not in owner:
        sight.read(cx, family.declared, holder(family))
    if isinstance(family.declared, Holding) and last is None and None not in owner:
        return bundles.held(cx, family.declared, holder(family))
    if None in family.indexes:
        return family
    if not isinstance(family.declared, Variable):
        return cx.world.place(family.declared, instance(family), holder(family))
    value = cx.world.variables[family.declared.name, instance(family)]
    if family.declared.type in ("cell", "cells"):  # on its owner's board, or the acting player's
        seat = (holder(family) or cx.me or Player(0)).n
        if isinstance(value, Group):
            return Group.of(Cell, (Cell.on(each.shape, each.n, seat) for each in value))
        return value and Cell.on(value.shape, value.n, seat)
    if family.declared.type == "piece":
        return next(iter(sight.named(cx, [value.n] if value else [])), None)
    return value


def is_groups(value):
    return isinstance(value, Family) and value.declared.type == "groups"


def members(cx, family):
    """Of groups, those that there are; of a holding, each player's."""
    if isinstance(family.declared, Holding) and family.indexes[-1] is None:
        return [bundles.held(cx, family.declared, Player(n)) for n in range(cx.rules.players)]
    found = [settled(cx, each) for each in completions(family)]
    return list(filter(cx.world.held, found)) if is_groups(family) else found
