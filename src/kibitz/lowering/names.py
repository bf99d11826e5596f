"""What a bare name means."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from kibitz.errors import RulesError, suggest
from kibitz.ir import Bits
from kibitz.language import syntax
from kibitz.language.syntax import Name
from kibitz.lowering import expressions, families, registry
from kibitz.lowering.values import Cell, Cells, Listed, Number, Player, Poison, Value

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def _declared(cx: Context) -> dict[str, str]:
    rules = cx.rules
    return {
        **dict.fromkeys(rules.board.zones if rules.board else (), "a zone"),
        **dict.fromkeys(rules.definitions, "a definition"),
        **dict.fromkeys(rules.variables, "a variable"),
        **dict.fromkeys(rules.containers, "a container"),
        **dict.fromkeys(rules.numbers, "a number"),
        **dict.fromkeys(registry.NAMES, "built in"),
    }


def is_declared(cx: Context, name: str) -> bool:
    return name in cx.shared(_declared)


def check_free(cx: Context, name: Name) -> None:
    """No name shadows another, but for `it`. Words, such as the names of kinds, give way."""
    taken = "in use" if name.name in cx.scope else cx.shared(_declared).get(name.name)
    if taken and name.name != "it":
        raise name.error(f'"{name.name}" is already {taken}; pick another name')


def resolve(cx: Context, name: Name) -> Value:
    found = find(cx, name)
    if found is not None:
        return found
    word, declared = name.name, cx.shared(_declared)
    if word == "it":
        raise name.error('"it" has a meaning only after "where"')
    if word in registry.FUNCTIONS:
        raise name.error(f"this should read like {registry.FUNCTIONS[word].usage}")
    hint = suggest(word, [*cx.scope, *declared, *cx.words.texts])
    if word in cx.catalog.property_types or cx.variables.states_named(word):
        hint = hint or f"; a piece's property is written like it.{word}"
    like = re.search(r'"(.*)"', hint)
    what = declared.get(like[1] if like else "", "built in")
    what = "name" if what == "built in" else what.removeprefix("a ")
    raise name.error(f'no {what} "{word}"{hint}')


def find(cx: Context, name: Name) -> Value | None:
    word, rules = name.name, cx.rules
    if word in cx.scope:
        if isinstance(cx.scope[word], Poison):
            raise RulesError(())
        cx.secrecy.recall(cx.scope[word])
        return cx.scope[word]
    if word in registry.NAMES:
        return registry.NAMES[word](cx, name)
    if word in rules.numbers:
        value = rules.numbers[word].value
        return (
            Listed(tuple(map(Number.of, value))) if isinstance(value, tuple) else Number.of(value)
        )
    if declared := rules.containers.get(word) or rules.variables.get(word):
        return families.settle(cx, families.of_player(declared, cx.me))
    if word in rules.definitions:
        with expressions.inside_definition(cx, name, word, ()) as body:
            return cx.value(body)
    if word in rules.seat_names or (re.fullmatch("p[1-8]", word) and int(word[1]) <= cx.players):
        return Player(
            rules.seat_names.index(word) if word in rules.seat_names else int(word[1]) - 1
        )
    if rules.board and word in rules.board.zones:
        return Cells(Bits.of(rules.board.zones[word]))
    if rules.board and (cell := rules.board.find(word)) is not None:
        return Cell(cell)
    if (spelt := cx.words.spelt(word)) in cx.words.numbers:
        return cx.words.constant(spelt)
    # Last, so that it gives way to any name in the file.
    return Player(cx.layout.asked[0], optional=True) if word == "to_move" and cx.is_paused else None


def label(cx: Context, written: syntax.Quoted) -> Value:
    """A case of a `match`."""
    if re.fullmatch(r"-?[0-9]{1,9}", written.value):
        return Number.of(int(written.value))
    if written.value in cx.words.numbers:
        return cx.words.constant(written.value)
    return resolve(cx, Name(written.source, written.start, written.end, written.value))
