"""A game's rules as plain text, for people and language models."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kibitz.language.boards import Board
from kibitz.language.components import Component, Kind
from kibitz.language.model import Action, Container, Indexed, Rules, Variable
from kibitz.language.numbers import show_number
from kibitz.language.syntax import Binary, Expr, Name
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.wording.english import listed, sentence, spaced, worded
from kibitz.wording.expressions import EVERYONES
from kibitz.wording.steps import Wording, whose_in

_WIDTH = 96
_SIGHTS = {
    "everyone": "seen by all",
    "owner": "seen only by its owner",
    "others": "seen by all but its owner",
    "nobody": "face down",
}


def rules_text(game: Game) -> str:
    if game.module:
        return game.module.description
    rules = game.rules
    words = Wording(rules)
    named = [f"p{n} is {name}" for n, name in enumerate(rules.seat_names, 1) if name != f"p{n}"]
    seats = many(game.players, "player") + f": {listed(named)}" * bool(named)
    lines = [f"{rules.name} ({seats})"]
    for paragraph in filter(None, (rules.fill(rules.text), rules.credit)):
        lines += ["", *textwrap.wrap(paragraph, _WIDTH)]
    components = rules.catalog.components.values()
    sections = {
        "Components": [item for each in components for item in _component(each, words)],
        "Containers": [container_text(each, words) for each in rules.containers.values()],
        "Variables": [variable_text(each, words) for each in rules.variables.values()],
        "How it goes": replace(words, whose=EVERYONES).sentences(rules.flow),
        "Actions": [_action(each, words) for each in rules.actions.values()],
        "Result": [*result_text(words), cap_text(rules)],
        "Terms": [line for _, line in terms(words)],
        "Numbers": [f"{spaced(n)}: {show_number(each.value)}" for n, each in rules.numbers.items()],
    }
    for title, items in sections.items():
        lines += ["", title] if items else []
        for item in items:
            indent = "    " if item.startswith(" ") else "  "
            lines += textwrap.wrap(
                item.strip(), _WIDTH, initial_indent=indent, subsequent_indent=f"{indent}    "
            )
    return "\n".join(lines)


def kind_text(rules: Rules, kind: Kind, words: Wording | None = None) -> str:
    """What is printed on a piece, leaving out whatever its name already says.

    With `words`, it is part of the rules that they are telling.
    """
    in_rules, words = words is not None, words or Wording(rules)
    siblings = [each for each in rules.catalog.kinds if each.component is kind.component]
    facts = [
        f"{worded(key)} {text.value}"
        for key, text in kind.properties.items()
        if is_printed(rules, key, siblings) and (in_rules or not rules.display.styling(key).show)
    ]
    listing = ", ".join([*facts, *sorted(kind.tags)])
    effects = [f"{spaced(key)}: {words.line(steps)}" for key, (_, steps) in kind.effects.items()]
    text = rules.display.look(kind.name).text or kind.text
    printed = [text] if text else effects
    return " ".join([f"{listing}." if listing else "", *map(sentence, printed)]).strip()


def is_printed(rules: Rules, key: str, kinds: Sequence[Kind]) -> bool:
    """Whether a property tells a player more than these kinds' names do."""
    # The rules cannot be followed without one that they read, whatever the hints say.
    if rules.display.styling(key).show and key in rules.unread:
        return False
    return key != "letter" and not all(_in_name(each, key) for each in kinds)


def _in_name(kind: Kind, key: str) -> bool:
    value = kind.properties.get(key)
    return value is None or f" {spaced(value.value)} " in f" {spaced(kind.name)} "


def _component(component: Component, words: Wording) -> Iterator[str]:
    kinds = [k for k in words.rules.catalog.kinds if k.component is component and k.copies]
    texts = {kind: kind_text(words.rules, kind, words) for kind in kinds}
    counted = {kind: kind.name + f" x{kind.copies}" * (kind.copies > 1) for kind in kinds}
    heading = f"{spaced(component.name)}: {sum(kind.copies for kind in kinds)}"
    heading += " for each player" * component.owned
    if component.back:
        heading += f", with the {spaced(component.back)} on the back"
    if component.state:
        heading += f"; each keeps track of {listed(map(spaced, component.state))}"
    yield f"{heading}."
    if plain := [counted[k] for k in kinds if not texts[k] and k.name != component.name]:
        yield f" {', '.join(plain)}"
    yield from (f" {counted[kind]}: {text}" for kind, text in texts.items() if text)


def _per(thing: Indexed) -> list[str]:
    axes = [spaced(axis.name) or f"of {', '.join(axis.labels)}" for axis in thing.axes]
    return [f"one for each {listed(axes)}"] if axes else []


def container_text(container: Container, words: Wording) -> str:
    rules = words.rules
    if rules.board and container.name == rules.board.name:
        return f"{spaced(container.name)}: {_board(rules.board)}"
    facts = [*_per(container), _SIGHTS[container.seen_by]]
    facts += ["kept in order"] * container.ordered
    if container.limit is not None:
        facts.append(f"holds {container.limit} at most")
    if container.size is not None:
        facts.append(f"filled to {container.size}")
    if container.start:
        share = "its share of " * bool(container.axes)
        facts.append(f"starts with {share}{listed(_start(e, words) for e in container.start)}")
    if container.refill_from:
        facts.append(
            f"made anew by shuffling {spaced(container.refill_from.text)} when it runs out"
        )
    return f"{spaced(container.name)}: {'; '.join(facts)}."


def _start(pieces: Expr, words: Wording) -> str:
    if isinstance(pieces, Binary) and pieces.op == "*":
        return f"{words.value(pieces.right)} x{words.value(pieces.left)}"
    is_class = isinstance(pieces, Name) and pieces.name in words.rules.catalog.classes
    return "every " * is_class + re.sub(r"^(its? )", r"every piece where \1", words.value(pieces))


def _board(board: Board) -> str:
    def cells(members: int) -> str:
        return " ".join(cell for n, cell in enumerate(board.cells) if members >> n & 1)

    if board.places:
        shape = "hexes" if board.type == "hex" else "squares"
        text = f"{board.columns} columns and {board.rows} rows of {shape}, "
        text += f"from {board.cells[0]} at the bottom left to {board.cells[-1]}."
        text += " Even rows sit half a hex to the right." * (board.type == "hex")
    else:
        links = zip(board.cells, board.neighbours, strict=True)
        text = "; ".join(f"{cell} joins {cells(others) or 'nothing'}" for cell, others in links)
        text += "."
    zones = (sentence(f"{spaced(zone)}: {cells(members)}") for zone, members in board.zones.items())
    return " ".join([text, *zones])


def variable_text(variable: Variable, words: Wording) -> str:
    sorts = {"truth": "yes or no", "cells": "some cells", "word": listed(variable.words, "or")}
    facts = [sorts.get(variable.type, f"a {variable.type}"), *_per(variable)]
    if variable.start:
        facts.append(f"starts at {words.value(variable.start)}")
    facts += ["reset every turn"] * ("turn" in variable.resets)
    return f"{worded(variable.name)}: {'; '.join(facts)}."


def _action(action: Action, words: Wording) -> str:
    said = [words.rules.fill(action.text)]
    if not action.text:
        said = [sentence(f"only if {words.condition(action.when)}")] if action.when else []
        said += words.sentences(action.steps) or ["Do nothing."]
        said += ["This ends your turn."] * action.ends_turn
    return f"{action.name}: {' '.join(said)}"


def result_text(words: Wording) -> Iterator[str]:
    scoring = words.rules.scoring
    if scoring.score:
        yield sentence(f"your score is {words.value(scoring.score)}")
        if scoring.range:
            yield f"The score is the result, from {scoring.range[0]} to {scoring.range[1]}."
        yield f"Unless the rules name a winner, the {scoring.wins} score is best."
    if scoring.tie_breaks:
        yield f"Ties go to the highest of: {', then '.join(map(words.value, scoring.tie_breaks))}."


def cap_text(rules: Rules) -> str:
    return f"A game that reaches {rules.move_cap:,} moves is cut off, and nobody wins."


def terms(words: Wording) -> Iterator[tuple[str, str]]:
    """The procedures and definitions that the text has mentioned, and those that they mention."""
    rules, explained = words.rules, set[str]()

    def title(name: str, parameters: tuple[Name, ...]) -> str:
        given = ", ".join(spaced(each.text) for each in parameters)
        return spaced(name) + (f" ({given})" if given else "")

    while pending := [name for name in words.cited if name not in explained]:
        explained.update(pending)
        for name in pending:
            if procedure := rules.procedures.get(name):
                inner = replace(words, whose=whose_in(rules, name))
                steps = " ".join(inner.sentences(procedure.steps))
                yield name, f"{title(name, procedure.parameters)}: {steps}"
            if definition := rules.definitions.get(name):
                meaning = words.value(definition.value)
                yield name, f"{title(name, definition.parameters)}: {meaning}."
