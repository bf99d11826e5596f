"""Putting a value in a variable, within its type and bounds."""

from kibitz.language.model import Holding
from reference.interpreter import bundles, conversions, families
from reference.interpreter.values import BOX, RuleError


def fitted(cx, variable, value, where):
    match variable.type:
        case "number":
            value = conversions.number(value)
            if not variable.low <= value <= variable.high:
                raise RuleError(f"{variable.name} would be {value}", where)
        case "truth":
            return conversions.truth(cx, value)
        case "cell":
            return conversions.cell(cx, value, cx.rules.board_of(variable))
        case "cells":
            return conversions.cells(cx, value, cx.rules.board_of(variable))
        case "word" if value is not None:
            value = str(value)
            if value not in variable.words:
                raise RuleError(f"{variable.name} cannot be {value}", where)
    return value


def store(cx, one, value, where):
    """`one` is a family with all of its indexes."""
    store_at(cx, one.declared, (one.declared.name, families.instance(one)), value, where)


def store_at(cx, variable, key, value, where):
    variables, value = cx.world.variables, fitted(cx, variable, value, where)
    cx.world.changed |= variables.get(key) != value or variable.is_secret
    if isinstance(variable, Holding) and variable.hand:
        _hold(cx.world, variable, key[1], value)
    variables[key] = value


def _hold(world, holding, instance, count):
    """Move pieces between the box and a hand, until it has so many of one good."""
    seat, position = divmod(instance, len(holding.goods))
    hand, good = world.place(world.rules.containers[holding.hand], seat), holding.goods[position]
    held, spare = ([n for n in world.held(at) if world.kind(n).name == good] for at in (hand, BOX))
    if count > len(held) + len(spare):
        raise RuleError(f"there is no more {good}", holding)
    for number, piece in enumerate([*held, *spare]):
        world.put(piece, hand if number < count else BOX)


def starting_value(cx, variable):
    if variable.start is not None:
        return cx.reading().single(variable.start)
    return min(max(0, variable.low), variable.high) if variable.type == "number" else None


def restart(cx, family):
    variable = family.declared
    for one in families.completions(family):
        start = starting_value(cx.but(scope={}, me=families.holder(one)), variable)
        if isinstance(variable, Holding) and not isinstance(start, int):
            start = bundles.taken_as(cx, start)[variable.goods[one.indexes[-1]]]
        store(cx, one, start, variable.start or variable)


def reset_after(cx, period):
    """At the end of a "turn" or a "round"."""
    for variable in cx.rules.variables.values():
        if period in variable.resets:
            restart(cx, families.of_player(variable, None))
    for piece in cx.world.where:
        cx.world.restart_states(piece, period)
