"""Checking abilities: that their events exist, and their steps for the values that those have."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.errors import suggest, suggest_or_list
from kibitz.language import syntax
from kibitz.language.implied import round_name
from kibitz.language.model import Ability, Rules
from kibitz.language.syntax import Name
from kibitz.semantics import expressions, names, types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does
from kibitz.semantics.types import A_TRUTH, ANY, Sort, Type


def check_ability(checker: Checker, ability: Ability, values: Sequence[Type]) -> None:
    """`values` are the types of its event's, which may be unknown."""
    if not _is_well_formed(checker, ability):
        return
    if "actor" not in checker.declared:
        checker.scope["actor"] = types.PLAYER
    bound = names.new_names(checker.rules, ability)
    for pattern, name, value in zip(
        ability.patterns, bound, (*values, *[ANY] * len(bound)), strict=False
    ):
        if name and isinstance(pattern, Name):
            _check_spelling(checker, ability, pattern)
            checker.bind(pattern, value)
        else:
            expressions.compare(checker, value, checker.value(pattern), pattern)
    if ability.condition:
        checker.expect(ability.condition, A_TRUTH)
    if ability.value:
        checker.expect(ability.value, _CHANGES)
    if any(checker.rules.containers[place.name].seen_by != "everyone" for place in ability.places):
        checker.note("" if ability.value else "choose", Does.READ_SECRETS | Does.STOP)
    checker.steps(ability.steps)


def _check_spelling(checker: Checker, ability: Ability, name: Name) -> None:
    """Report a new name that looks like a misspelt word, since it would fit every event."""
    rules, word = checker.rules, name.name
    own = _events(rules, ability.event.partition(" ")[0])[1][ability.subject.name]
    uses = syntax.within([ability.condition, ability.value, ability.steps])
    if word in own or word in rules.catalog.components or any(word in e.names for e in uses):
        return
    hint = suggest(word, [*checker.words, *rules.goods]) if len(word) > 2 else ""
    if hint or (len(word) > 1 and word[0].isupper()):
        message = f'nothing is called "{word}", so this would answer every "{ability.subject.name}"'
        checker.report(name, message + hint)


_CHANGES = types.Want(Sort.NUMBER | Sort.TRUTH | types.A_BUNDLE.sort, "a number, a truth or goods")


def _is_well_formed(checker: Checker, ability: Ability) -> bool:
    rules, subject, found = checker.rules, ability.subject, len(checker.problems)
    for place in ability.places:
        check_place(checker, place)
    what, events = _events(rules, ability.event.partition(" ")[0])
    if subject.name not in events:
        checker.report(
            subject, f'no {what} "{subject.name}"{suggest_or_list(subject.name, events)}'
        )
    elif len(ability.patterns) > len(values := events[subject.name]):
        shape = f"{subject.name}({', '.join(values)})" if values else subject.name
        checker.report(ability.patterns[len(values)], f"this should read like {shape}")
    return len(checker.problems) == found


def check_place(checker: Checker, place: Name) -> None:
    if place.name not in (known := checker.rules.containers):
        checker.report(place, f'no container "{place.name}"{suggest_or_list(place.name, known)}')


def _events(rules: Rules, when: str) -> tuple[str, dict[str, list[str]]]:
    """What can follow this word of an ability, and each such event with the names of its values."""
    if when in ("enters", "leaves"):
        return "container", {name: ["piece"] for name in rules.containers}
    if when in ("start", "end"):
        rounds = [round_name(step) for step in rules.every_step() if step.part == "round"]
        return "turn or round called", {
            name: [] for name in ("turn", *["round"] * bool(rounds), *rounds)
        }
    if when == "change":
        found = {n: [p.name for p in each.parameters] for n, each in rules.definitions.items()}
        return "definition or number", {**{name: [] for name in rules.numbers}, **found}
    found = {n: [p.name for p in each.parameters] for n, each in rules.procedures.items()}
    return "action or procedure", {
        **{n: each.choices for n, each in rules.actions.items()},
        **found,
    }
