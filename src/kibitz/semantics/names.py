"""The names that a rules file declares, and the messages for one that it does not."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Iterator, Sequence

from kibitz.errors import suggest
from kibitz.language import syntax
from kibitz.language.model import Ability, Rules, steps_within
from kibitz.language.seats import SEAT_LABELS
from kibitz.language.syntax import Expr, Name
from kibitz.semantics import meanings

MAX_CALL_DEPTH = 24


def declared_names(rules: Rules) -> dict[str, str]:
    """Each declared name, with what it is. No other name may shadow one of these."""
    return {
        **dict.fromkeys((z for board in rules.boards.values() for z in board.zones), "a zone"),
        **dict.fromkeys(rules.definitions, "a definition"),
        **dict.fromkeys(rules.variables, "a variable"),
        **dict.fromkeys(rules.containers, "a container"),
        **dict.fromkeys(rules.numbers, "a number"),
        **dict.fromkeys(meanings.NAMES.keys() - meanings.LATER, "built in"),
    }


def declared_words(rules: Rules) -> Iterator[str]:
    """Every word that the declarations have, kinds first. Some come twice."""
    catalog = rules.catalog
    yield from (kind.name for kind in catalog.kinds)
    yield from catalog.classes
    for name, values in catalog.property_values.items():
        yield from values if catalog.property_types[name] == "word" else ()
    for variable in (*rules.variables.values(), *catalog.every_state()):
        yield from variable.words
    for declared in (*rules.variables.values(), *rules.containers.values()):
        yield from (label for axis in declared.axes if not axis.is_player for label in axis.labels)
    yield from (word for board in rules.boards.values() for word in board.words)
    for name, parts in catalog.words.columns.items():
        yield from parts if catalog.property_types[name] == "word" else ()
    yield from rules.side_names


def is_other_word(rules: Rules, word: str) -> bool:
    """Whether a name that spells a listed cell in other letters is exactly some other word."""
    listed = [board for board in rules.boards.values() if board.is_data]
    if not listed or any(word in board.cells for board in listed):
        return False
    return word in rules.goods or any(word in board.words for board in rules.boards.values())


def coined_words(rules: Rules) -> Iterator[str]:
    """The words that choices list as their options."""
    for step in (each for each in rules.every_step() if each.part == "choose"):
        for source in (each for each in step["from"] if isinstance(each, syntax.Listed)):
            for item in source.items:
                if isinstance(item, Name | syntax.Quoted):
                    yield item.name if isinstance(item, Name) else item.value


def new_names(rules: Rules, ability: Ability) -> list[str]:
    """For each of an ability's patterns, the name that it gives the value; "" if it tests it."""
    known, components = _known_names(rules), rules.catalog.components
    names = (pattern.name if isinstance(pattern, Name) else "" for pattern in ability.patterns)
    return [name if name not in known or name in components else "" for name in names]


def _given_names(rules: Rules) -> set[str]:
    """Those that stand for a value somewhere, so that in `choose from [a, b]` they are no words."""
    found = {
        step[key].name
        for step in rules.every_step()
        for key in ("id", "each")
        if isinstance(step.get(key), Name)
    }
    found |= {name.name for each in rules.procedures.values() for name in each.parameters}
    for ability in (each for kind in rules.catalog.kinds for each in kind.abilities):
        choices = (step for step in steps_within(ability.steps) if step.part == "choose")
        listed = {name for step in choices for source in step["from"] for name in source.names}
        found |= listed & {pattern.text for pattern in ability.patterns}
    return found


@functools.lru_cache(maxsize=8)
def _known_names(rules: Rules) -> set[str]:
    return {
        *declared_names(rules),
        *declared_words(rules),
        *(set(coined_words(rules)) - _given_names(rules)),
        *rules.seat_names,
        *SEAT_LABELS,
    }


def no_such_name(rules: Rules, word: str, others: Collection[str]) -> str:
    """The message for an unknown name. `others` are the words, and the names in scope."""
    if word == "it":
        return '"it" has a meaning only after "where"; with a "for", use the name that it gives'
    if word == "asker":
        return '"asker" has a meaning only in an action that is offered, and not one of a turn'
    if word in meanings.FUNCTIONS:
        return f"this should read like {meanings.FUNCTIONS[word].usage}"
    if word in rules.procedures:
        return f'"{word}" is a step, but a value is needed here'
    if word in rules.actions:
        return f'"{word}" is an action; to ask whether it is legal, write can({word})'
    declared, catalog = declared_names(rules), rules.catalog
    hint = suggest(word, [*declared, *others])
    if word in catalog.property_types or any(word == s.name for s in catalog.every_state()):
        hint = f"; a piece's property is written like it.{word}"
    given = (step.get("id") or step.get("each") for step in rules.every_step())
    if local := next((each for each in given if each and each.name == word), None):
        hint += (
            f'; the "{word}" of line {local.span.line} lasts only to the end of its own steps, '
            "and a procedure or definition has to be given it"
        )
    like = re.search(r'"(.*?)"', hint)
    what = declared.get(like[1] if like else "", "built in")
    what = "name" if what == "built in" else what.removeprefix("a ")
    return f'no {what} "{word}"{hint}'


def refuse_recursion(use: Expr, name: str, callers: Sequence[str]) -> None:
    """Refuse a call that repeats or goes too deep. `callers` are those since the latest effect."""
    if name in callers:
        raise use.error(f'"{name}" uses itself, which would never end; write a loop instead')
    if len(callers) >= MAX_CALL_DEPTH:
        raise use.error(f"definitions and procedures can be {MAX_CALL_DEPTH} deep at most")
