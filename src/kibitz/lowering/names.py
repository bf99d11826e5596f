"""What a bare name means."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz.errors import RulesError
from kibitz.ir import Bits
from kibitz.language import syntax
from kibitz.language.syntax import Name
from kibitz.lowering import boards, bundles, families, joins, registry, scopes
from kibitz.lowering.values import (
    Cell,
    Cells,
    ListValue,
    Mutable,
    Number,
    Player,
    Poison,
    SecretName,
    Value,
)
from kibitz.semantics.meanings import LATER
from kibitz.semantics.names import is_other_word

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def resolve(cx: Context, name: Name) -> Value:
    found = find(cx, name)
    if found is None and name.name in cx.rules.procedures:
        return cx.call(name, is_value=True)
    if found is None and name.name in registry.NAMES:
        return registry.NAMES[name.name](cx, name)
    if found is None:  # the checker knows every seat and word, but only some are in this game yet
        raise name.error(f'no name "{name.name}"')
    return found


def find(cx: Context, name: Name) -> Value | None:
    word, rules = name.name, cx.rules
    if word in cx.scope:
        if isinstance(cx.scope[word], Poison):
            raise RulesError(())
        cx.secrecy.recall(cx.scope[word])
        if isinstance(bound := cx.scope[word], SecretName):
            return cx.secret_variables.named(bound)
        return joins.copied(bound.held) if isinstance(bound, Mutable) else bound
    if word in registry.NAMES and word not in LATER:
        return registry.NAMES[word](cx, name)
    if word in rules.numbers:
        value = rules.numbers[word].value
        if isinstance(value, tuple):
            return ListValue(tuple(map(Number.of, value)))
        return cx.changed_by_abilities(name, (), Number.of(value))
    if declared := rules.containers.get(word) or rules.variables.get(word):
        return families.settle(cx, families.of_player(declared, cx.me))
    if word in rules.definitions:
        return scopes.defined(cx, name, ())
    if (seat := rules.seat_called(word)) is not None:
        return Player(seat)
    for board in cx.store.board_named.values():
        if word in board.shape.zones:
            return Cells(Bits.of(board.shape.zones[word]), boards.mine(cx, board))
        if (cell := board.shape.find(word)) is not None and not is_other_word(rules, word):
            return Cell(cell, boards.mine(cx, board))
    if word in rules.goods:
        good = cx.words.constant(word)
        if rules.goods[word].hand:  # to name it is not yet to look at how many there are
            return good
        return replace(good, amount=bundles.amount_of(cx, bundles.owned_by(cx, cx.me), good).n)
    if (spelt := cx.words.spelt(word)) in cx.words.numbers:
        return cx.words.constant(spelt)
    # Last, so that it gives way to any name in the file.
    return Player(cx.layout.asked[0], optional=True) if word == "to_move" and cx.is_paused else None


def label(cx: Context, written: syntax.Quoted) -> Value:
    """The value of one case of a `match`."""
    if re.fullmatch(r"-?[0-9]{1,9}", written.value):
        return Number.of(int(written.value))
    if written.value in cx.words.numbers:
        return cx.words.constant(written.value)
    return resolve(cx, Name(written.source, written.start, written.end, written.value))
