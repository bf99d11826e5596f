"""A game's rules as plain text, for people and language models."""

from __future__ import annotations

import itertools
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kibitz.language.components import Component, Kind
from kibitz.language.model import Action, Axis, Container, Holding, Rules, Variable
from kibitz.language.numbers import show_number
from kibitz.language.syntax import Binary, Expr, Name, Unary
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.text import declarations
from kibitz.text.board_text import board_text, place_of
from kibitz.text.looks.tiles import face_text
from kibitz.wording.abilities import effect_sentences, property_text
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


def rules_text(game: Game, *, strategies: bool = False) -> str:
    """The whole text. With `strategies`, it ends with those that list what they prefer."""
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
    kept = declarations.kept_by_players(rules)
    sections = {
        "Sides": declarations.sides_text(game),
        "Components": [item for each in components for item in _component(each, words)],
        "Containers": [container_text(each, words) for each in declarations.containers(rules)],
        "Goods": [variable_text(each, words) for each in kept if isinstance(each, Holding)],
        "Variables": [variable_text(each, words) for each in kept if not isinstance(each, Holding)],
        "How it goes": replace(words, whose=EVERYONES).sentences(rules.flow),
        "Actions": [_action(each, words) for each in rules.actions.values()],
        "Result": [*result_text(words), cap_text(rules)],
        "Terms": [line for _, line in terms(words)],
        "Numbers": [f"{spaced(n)}: {show_number(each.value)}" for n, each in rules.numbers.items()],
    }
    if strategies:
        sections["Strategies"] = list(strategies_text(words))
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
    shown = {
        key: property_text(words, kind, key)
        for key in kind.properties
        if is_printed(rules, key, siblings) and (in_rules or not rules.display.styling(key).show)
    }
    facts = [f"{worded(key)} {said}" for key, said in shown.items() if key not in kind.formulas]
    if kind.face and kind.face.segments:
        sides = tuple(f"{worded(key)} " for key in kind.component.side_columns)
        facts = [face_text(kind.face), *(fact for fact in facts if not fact.startswith(sides))]
    listing = ", ".join([*facts, *sorted(kind.tags)])
    formulas = [f"{worded(key)}: {said}" for key, said in shown.items() if key in kind.formulas]
    effects = list(effect_sentences(words, kind))
    text = rules.display.look(kind.name).text or kind.text
    printed = [*formulas * (in_rules or not text), *([text] if text else effects)]
    return " ".join([f"{listing}." if listing else "", *map(sentence, printed)]).strip()


def is_printed(rules: Rules, key: str, kinds: Sequence[Kind]) -> bool:
    """Whether a property tells a player more than these kinds' names do."""
    # The rules cannot be followed without one that they read, whatever the hints say.
    if rules.display.styling(key).show and key in rules.unread:
        return False
    return key != "letter" and not all(_in_name(each, key) for each in kinds)


def _in_name(kind: Kind, key: str) -> bool:
    value = kind.properties.get(key)
    return value is None or _apart(value.value) in _apart(kind.name)


def _apart(text: str) -> str:
    return re.sub("[_-]", " ", f" {text} ")


def _component(component: Component, words: Wording) -> Iterator[str]:
    kinds = [k for k in words.rules.catalog.kinds if k.component is component and k.copies]
    texts = {kind: kind_text(words.rules, kind, words) for kind in kinds}
    counted = {kind: kind.name + f" x{kind.copies}" * (kind.copies > 1) for kind in kinds}
    heading = f"{spaced(component.name)}: {sum(kind.copies for kind in kinds)}"
    heading += " for each player" * component.owned
    if component.back:
        heading += f", with the {spaced(component.back)} on the back"
    if states := [name for name, state in component.state.items() if not state.internal]:
        heading += f"; each keeps track of {listed(map(spaced, states))}"
    yield " ".join([f"{heading}.", *declarations.component_notes(component, words)])
    if plain := [counted[k] for k in kinds if not texts[k] and k.name != component.name]:
        yield f" {', '.join(plain)}"
    yield from (f" {counted[kind]}: {text}" for kind, text in texts.items() if text)


def _per(per: Sequence[Axis]) -> list[str]:
    axes = [
        place_of(axis.board) if axis.board else spaced(axis.name) or f"of {_labels(axis.labels)}"
        for axis in per
    ]
    return [f"one for each {listed(axes)}"] if axes else []


def _labels(labels: Sequence[str]) -> str:
    """A run of numbers is given by its ends, so that one text serves every player count."""
    is_run = len(labels) > 2 and all(map(str.isdecimal, labels))
    is_run = is_run and all(int(a) + 1 == int(b) for a, b in itertools.pairwise(labels))
    return f"{labels[0]} to {labels[-1]}" if is_run else ", ".join(labels)


def container_text(container: Container, words: Wording, *, is_in_sight: bool = False) -> str:
    if container.board:
        said = board_text(words.rules, container.board, is_in_sight=is_in_sight)
        return f"{spaced(container.name)}: {said}"
    has_groups = container.type == "groups"
    facts = [*_per(container.axes[: -1 if has_groups else None]), _SIGHTS[container.seen_by]]
    if has_groups:
        facts.append(f"holds separate groups, {len(container.axes[-1].labels)} at most")
    if container.ordered:
        in_a_row = " of arrival, closing up when one leaves" * container.counts_from_oldest
        facts.append(f"kept in order{in_a_row}")
    if container.is_chosen_by_position:
        facts.append("a piece is chosen by its position from 1, and everyone sees which")
    if container.limit is not None:
        facts.append(f"holds {container.limit} at most")
    if container.size is not None:
        facts.append(f"filled to {container.size}")
    if container.start:
        are_counted = all(isinstance(each, Binary) and each.op == "*" for each in container.start)
        share = "its share of " * (bool(container.axes) and not are_counted)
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


def variable_text(variable: Variable, words: Wording) -> str:
    if isinstance(variable, Holding):
        return declarations.holding_text(variable, words)
    if variable.name in words.rules.round_counters:
        return f"{worded(variable.name)}: how many have begun."
    sorts = {"truth": "yes or no", "cells": "some cells", "word": listed(variable.words, "or")}
    facts = [sorts.get(variable.type, f"a {variable.type}"), *_per(variable.axes)]
    if variable.is_secret:
        facts.append(_SIGHTS[variable.seen_by].replace("face down", "seen by nobody"))
    if variable.start:
        facts.append(f"starts at {words.value(variable.start)}")
    facts += [f"reset every {each}" for each in ("turn", "round") if each in variable.resets]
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
        parts = listed(f"{worded(n)} ({words.amount(e)})" for n, e in scoring.parts.items())
        if scoring.is_sum_of_parts:
            yield sentence(f"your score is the sum of these parts: {parts}")
        else:
            yield sentence(f"your score is {words.amount(scoring.score)}")
            yield from [f"Its parts are {parts}."] * bool(scoring.parts)
        if words.rules.sides and words.rules.differs_by_player(scoring.score):
            yield "A side's score is the total of its players'."
        if scoring.range:
            yield f"The score is the result, from {scoring.range[0]} to {scoring.range[1]}."
        yield f"Unless the rules name a winner, the {scoring.wins} score is best."
    if scoring.tie_breaks:
        runs = itertools.groupby(map(_unsigned, scoring.tie_breaks), lambda each: each[0])
        said = (f"{end} of: {', then '.join(words.amount(e) for _, e in run)}" for end, run in runs)
        yield f"Ties go to the {'; then to the '.join(said)}."


def _unsigned(measure: Expr) -> tuple[str, Expr]:
    if isinstance(measure, Unary) and measure.op == "-":
        return "lowest", measure.operand
    return "highest", measure


def strategies_text(words: Wording) -> Iterator[str]:
    """The strategies that list what they prefer, and the terms that only they use."""
    own = Wording(words.rules)
    yield from declarations.strategy_texts(own)
    yield from (line for name, line in terms(own) if name not in words.cited)


def cap_text(rules: Rules) -> str:
    return f"A game that reaches {rules.move_cap:,} moves is cut off, and nobody wins."


def terms(words: Wording) -> Iterator[tuple[str, str]]:
    """The procedures, definitions and patterns that the text mentions, and those that they do."""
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
            if shapes := rules.patterns.get(name):
                yield name, declarations.pattern_text(name, shapes)
            if definition := rules.definitions.get(name):
                meaning = words.value(definition.value)
                yield name, f"{title(name, definition.parameters)}: {meaning}."
