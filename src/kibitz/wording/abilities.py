"""What is written on a piece, in plain words: its abilities, formulas and bundles."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kibitz.language import syntax
from kibitz.language.components import Kind
from kibitz.language.model import Ability
from kibitz.language.syntax import Name
from kibitz.semantics.names import new_names
from kibitz.wording.english import inside, is_noun, listed, one, sentence, spaced, worded
from kibitz.wording.steps import Wording

_WHO = {"me": "you", "others": "another player", "anyone": "anyone"}
_WHOSE = {"me": "your", "others": "another player's", "anyone": "any player's"}
_FOR_WHOM = {"me": "for you", "others": "for the other players", "anyone": "for everyone"}
_CHANGES = {"+=": "{} more", "-=": "{} less", "*=": "multiplied by {}", "=": "{}"}


def property_text(words: Wording, kind: Kind, key: str) -> str:
    """A kind's value of a property. Bundles name their goods, and formulas are put into words."""
    rules = words.rules
    if formula := kind.formulas.get(key):
        return words.amount(formula)
    if key in rules.catalog.bundles and not rules.catalog.bad_bundles[key]:
        counts = zip(rules.catalog.bundles[key][kind.index], rules.goods, strict=True)
        return " + ".join(f"{count} {worded(good)}" for count, good in counts if count) or "nothing"
    return kind.properties[key].value


def effect_sentences(words: Wording, kind: Kind) -> Iterator[str]:
    """A sentence for each of a kind's effects, and then for each of its other abilities."""
    component = kind.component
    for name, (_, steps) in kind.effects.items():
        heading = "at once" if name in component.abilities and component.active_in else spaced(name)
        if steps or name not in component.abilities:
            yield sentence(f"{heading}: {words.line(steps)}")
    for ability in kind.abilities:
        is_usual = _names(ability.places) == _names(component.active_in)
        yield sentence(ability_text(words, ability, names_its_place=not is_usual))


def ability_text(words: Wording, ability: Ability, *, names_its_place: bool = False) -> str:
    """An ability that waits for an event or makes an ongoing change, as one clause."""
    words = replace(words, given=_values_named(words, ability))
    said = _change(words, ability) if ability.value else _event(words, ability)
    if ability.is_about_itself:
        said = f"wherever this lies, {said}" if ability.value else said
    elif names_its_place:
        said = f"while this is {inside(listed(map(words.value, ability.places), 'or'))}, {said}"
    if ability.condition and not _sort_wanted(words, ability):
        said += f", if {words.condition(ability.condition)}"
    if ability.value:
        return said
    said += f", once a {ability.once}" * bool(ability.once)
    said += ", the first time each turn" * ability.is_first_only
    containers = [words.rules.containers[place.name] for place in ability.places]
    is_hidden = any(each.seen_by != "everyone" for each in containers)
    lead = "you may show this; if you do, " * (is_hidden and not ability.is_about_itself)
    lead += "instead, " * ability.event.startswith("instead ")
    return f"{said}: {lead}{words.line(ability.steps)}"


def _names(names: Sequence[Name]) -> list[str]:
    return [each.name for each in names]


def _values_named(words: Wording, ability: Ability) -> dict[str, str]:
    """What the rest of the sentence calls the event's values."""
    names = list(filter(None, new_names(words.rules, ability)))
    given = {"actor": "you" if ability.by == "me" else "that player"}
    plain = (name for name in names if is_noun(name) or len(names) == 1)
    return given | {name: f"that {_noun(words, ability, name)}" for name in plain}


def _sort_wanted(words: Wording, ability: Ability) -> str:
    """Such as "Ship card", if all that the condition says is that the event's one value is that."""
    match ability.condition:
        case syntax.Binary(left=Name(name=name), op="is" | "==", right=Name(name=word)):
            if [name] == list(filter(None, new_names(words.rules, ability))):
                return words.sort_called(word)
    return ""


def _noun(words: Wording, ability: Ability, name: str) -> str:
    if sort := _sort_wanted(words, ability):
        return sort
    if is_noun(name):
        return worded(name)
    if ability.event.split()[0] in ("enters", "leaves"):
        return "piece"
    return "choice" if ability.subject.name in words.rules.actions else "thing"


def _values(words: Wording, ability: Ability) -> list[str]:
    """The event's values as the sentence first mentions them."""
    return [
        words.value(pattern)
        if not name
        else one(_noun(words, ability, name)).replace("a thing", "anything")
        if name in words.given
        else spaced(name)
        for pattern, name in zip(ability.patterns, new_names(words.rules, ability), strict=True)
    ]


def _event(words: Wording, ability: Ability) -> str:
    rules, when, name = words.rules, ability.event.split()[0], ability.subject.name
    by, values = ability.whose_doing, _values(words, ability)
    if not ability.by and not any(rules.containers[p.name].is_per_player for p in ability.places):
        by = "anyone"
    if when in ("start", "end"):
        return f"at the {when} of {_WHOSE[by] if name == 'turn' else 'each'} {spaced(name)}"
    if when in ("enters", "leaves"):
        if rules.containers[name].is_per_player:
            return f"whenever {values[0]} {when} {_WHOSE[by]} {worded(name)}"
        doer = f" by {_WHOSE[by]} doing" * (by != "anyone")
        return f"whenever {values[0]} {when} {words.value(ability.subject)}{doer}"
    words.cited[name] = None
    verb, rest = ("take", " the action") if name in rules.actions else ("go", " through")
    if when == "instead":
        verb = f"would {verb}"
    elif by != "me":
        verb += "es" if verb == "go" else "s"
    given = f" with {listed(values)}" * bool(values)
    return f'whenever {_WHO[by]} {verb}{rest} "{spaced(name)}"{given}'


def _change(words: Wording, ability: Ability) -> str:
    assert ability.value is not None
    name, values = ability.subject.name, _values(words, ability)
    words.cited[name] = None
    subject = f'"{worded(name)}"' + f" for {listed(values)}" * bool(values)
    amount = words.value(ability.value)
    amount = f"({amount})" if isinstance(ability.value, syntax.Binary) else amount
    return f"{_FOR_WHOM[ability.by or 'me']}, {subject} is {_CHANGES[ability.op].format(amount)}"
