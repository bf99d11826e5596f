"""Indexing: containers and variables kept `per` something, lists, score tables and dice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import suggest_or_list
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.model import Axis
from kibitz.language.syntax import Expr
from kibitz.lowering import convert, joins
from kibitz.lowering.families import of_player, settle
from kibitz.lowering.values import (
    NONE,
    Dice,
    Family,
    ListValue,
    Number,
    Player,
    Value,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def reference(cx: Context, expr: Expr) -> Family | None:
    """The container or variable that an expression names, with the indexes that it gives."""
    rules = cx.rules
    match expr:
        case syntax.Name(name=name) if name not in cx.scope:
            declared = rules.containers.get(name) or rules.variables.get(name)
            return of_player(declared, cx.me) if declared else None
        case syntax.Attribute(name=name):
            declared = rules.containers.get(name) or rules.variables.get(name)
            if declared and declared.is_per_player:
                subject = cx.value(expr.subject)
                if isinstance(subject, Player):
                    return of_player(declared, convert.player(cx, subject, expr.subject))
        case syntax.Index():
            family = reference(cx, expr.subject)
            return family and with_indexes(cx, family, expr.indexes)
    return None


def with_indexes(cx: Context, family: Family, given: Sequence[Expr]) -> Family:
    for expr in given:
        family = with_index(cx, family, cx.value(expr), expr)
    return family


def with_index(cx: Context, family: Family, value: Value, where: Expr) -> Family:
    axes, indexes = family.declared.axes, list(family.indexes)
    value = convert.single(cx, value, where)
    if isinstance(value, Player):
        fitting = [n for n, axis in enumerate(axes) if axis.is_player]
    else:
        fitting = [n for n, axis in enumerate(axes) if not axis.is_player and indexes[n] is None]
    if not fitting:
        kept = " and ".join(f"per {axis.name or 'label'}" for axis in axes)
        raise where.error(
            f'{value.noun} does not fit here; "{family.declared.name}" is kept {kept}'
        )
    at = next((n for n in fitting if indexes[n] is None), fitting[0])
    indexes[at] = _position(cx, family.declared.name, axes[at], value, where)
    return replace(family, indexes=tuple(indexes))


def _position(cx: Context, name: str, axis: Axis, value: Value, where: Expr) -> Num:
    if isinstance(value, Player):
        return convert.player(cx, value, where).n
    if isinstance(value, Number) and not value.decimal and all(map(str.isdecimal, axis.labels)):
        numbered = {int(label): position for position, label in enumerate(axis.labels)}
        n, low, high = value.n, min(numbered), max(numbered)
    else:
        word = convert.word(cx, value, where)
        numbered = {cx.words.number(label): position for position, label in enumerate(axis.labels)}
        n, low, high = word.n, min(numbered), max(numbered)
    if isinstance(n, int) and n not in numbered and isinstance(where, syntax.Name | syntax.Numeral):
        if where.text not in cx.scope:
            hint = suggest_or_list(where.text, axis.labels)
            raise where.error(f'there is no {name} for "{where.text}"{hint}')
    found = ir.var(-1)
    if high - low < 1 << 16:
        table = ir.Table(numbered.get(each, -1) for each in range(low, high + 1))
        if isinstance(n, int) and n in numbered:
            return numbered[n]
        with ir.when((n >= low) & (n <= high)):
            found.set(table[n - low])
    else:
        for key, position in numbered.items():
            found.set(ir.select(n == key, position, found))
    cx.fail_if(found < 0, f'there is no {name} for what "{where.text}" is here', where.span)
    return ir.frozen(found)


def index(cx: Context, subject: Value, expr: syntax.Index) -> Value:
    if (family := reference(cx, expr)) is not None:
        return settle(cx, family)
    if isinstance(subject, Family):
        return settle(cx, with_indexes(cx, subject, expr.indexes))
    if not isinstance(subject, ListValue | Dice) or len(expr.indexes) != 1:
        raise expr.error(f'"{expr.subject.text}" is {subject.noun}, which takes no such index')
    position = cx.whole(expr.indexes[0]).n
    if isinstance(subject, Dice):
        width = subject.sides.bit_length()
        face = subject.n >> ((position - 1) * width & 63) & (1 << width) - 1
        rolled = (position >= 1) & (position <= subject.most)
        return Number(ir.select(rolled, face, 0), 0, subject.sides)
    return entry(cx, subject, position, expr)


def entry(cx: Context, table: ListValue, position: Num, expr: Expr) -> Value:
    """A list's entry, from 1. Below that there is nothing, and past the end the last one holds."""
    items = table.items
    if isinstance(position, int) and 1 <= position <= len(items):
        return items[position - 1]
    if (found := joins.looked_up(cx, items, position, expr)) is not None:
        return found
    join = joins.Join(cx, expr)
    for number, item in reversed(list(enumerate(items, 1))):
        with ir.when(position >= number):
            join.add(item)
    join.add(NONE)
    return join.finish()
