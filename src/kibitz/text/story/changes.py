"""The values that differ between two moments, in sentences. Both are as one observer knows them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from kibitz.language.model import Holding, Rules, Variable
from kibitz.language.shapes import FLIPPED, TURNED
from kibitz.runtime.contents import HIDDEN, Contents
from kibitz.runtime.passages import Score
from kibitz.runtime.value_readers import ELIMINATED
from kibitz.schema import Schema
from kibitz.text.looks import naming
from kibitz.text.looks.values import Values, shown_variables
from kibitz.text.story.sentences import (
    Sentence,
    amount,
    cell,
    is_plural,
    lowered,
    place,
    seat,
    told,
)
from kibitz.wording.english import is_noun, listed, one, spaced

_DICE = ("die", "dice")
_PLURAL = {"is": "are", "has": "have", "gains": "gain", "loses": "lose"}
_SINGULAR_VERB = re.compile(rf"\b({'|'.join(_PLURAL)})\b")


def of_variables(rules: Rules, old: Values, new: Values) -> Iterator[Sentence]:
    if old == new:
        return
    for variable in shown_variables(rules, new):
        if rules.display.styling(variable.name).show:
            continue
        labels = {n: variable.label(n) for n in range(variable.instances)}
        changed = {n: label for n, label in labels.items() if old[label] != new[label]}
        if isinstance(variable, Holding):
            yield from _of_holding(rules, variable, changed, old, new)
            continue
        is_detail = variable.name in (*rules.round_counters, *_DICE)  # other lines say as much
        for instance, label in changed.items():
            text = _of_variable(rules, variable, instance, old[label], new[label])
            yield told(text, [label], is_detail=is_detail)
    for out in new.get(ELIMINATED, ()):
        if out not in old.get(ELIMINATED, ()):
            yield told(f"{{{out}}} is out of the game", [ELIMINATED])


def _of_variable(rules: Rules, variable: Variable, instance: int, old: Any, new: Any) -> str:
    owner, index = variable.owner(instance), naming.indexes(variable, instance)
    label = lowered(rules, variable.name)
    named = label + f" ({index})" * bool(index)
    is_count = variable.type == "number" and HIDDEN not in (old, new) and label not in _DICE
    if is_count and owner is not None and (is_plural(label) or " " not in label):
        return _gain(seat(owner), label, old, new, f" ({index})" * bool(index))
    if variable.type == "player" and new not in (None, HIDDEN) and _is_award(label):
        return f"the {named} goes to {{{new}}}"
    if variable.type == "truth" and new != HIDDEN:
        who = "the table" if owner is None else seat(owner)
        return f"{who} is {'now' if new else 'no longer'} marked “{named}”"
    whose = "the" if owner is None else f"{seat(owner)}’s"
    if not is_noun(label) or label.endswith((" as", " by", " to", " for")):
        named, is_many = f"“{named}”", False
        subject = named[:2].upper() + named[2:] if owner is None else f"{whose} {named}"
    else:
        subject, is_many = f"{whose} {named}", is_plural(label) or is_plural(label.split()[0])
    if is_count:
        way = "up" if new > old else "down"
        return f"{subject} go{'' if is_many else 'es'} {way} by {abs(new - old)}, to {new}"
    return f"{subject} {'are' if is_many else 'is'} now {_in_words(variable, new)}"


def _is_award(label: str) -> bool:
    """Whether a player's title is like "longest road", which is held, and not like "dealer"."""
    return bool(re.match(r"(\w+est|most) (?!player|bidder)", label))


def _gain(who: str, noun: str, old: float, new: float, aside: str = "") -> str:
    verb, size = "gains" if new > old else "loses", round(abs(new - old), 3)
    return f"{who} {verb} {amount(size, noun)}{aside}, and now has {new:g}"


def _in_words(variable: Variable, value: Any) -> str:
    if value == HIDDEN:
        return "secret"
    if variable.type == "player":
        return f"{{{value}}}" if value else "nobody"
    if isinstance(value, dict):
        return one(value["kind"] or "hidden piece")
    if isinstance(value, list):
        return listed(map(spaced, value)) if value else "empty"
    return "none" if value is None else spaced(str(value))


def _of_holding(
    rules: Rules, holding: Holding, changed: dict[int, str], old: Values, new: Values
) -> Iterator[Sentence]:
    """A sentence for each holder. That of a bank mirrors a player's, so it is a detail."""
    by_holder: dict[int, list[int]] = {}
    for instance in changed:
        by_holder.setdefault(instance // len(holding.goods), []).append(instance)
    for instances in by_holder.values():
        owner, labels = holding.owner(instances[0]), [changed[n] for n in instances]
        goods = [spaced(holding.goods[n % len(holding.goods)]) for n in instances]
        gains = [(new[label] - old[label], good) for label, good in zip(labels, goods, strict=True)]
        clauses = [
            f"{verb} {listed(items)}"
            for verb, sign in (("gives up", -1), ("gains", 1))
            if (items := [f"{abs(n)} {good}" for n, good in gains if n * sign > 0])
        ]
        label = lowered(rules, holding.name)
        who = f"the {label}" if owner is None else seat(owner)
        is_one_of_many = owner is not None and sum(h.is_per_player for h in rules.holdings) > 1
        where = f" ({label})" * is_one_of_many
        yield told(f"{who} {', and '.join(clauses)}{where}", labels, is_detail=owner is None)


def of_pieces(
    schema: Schema, old: Contents, new: Contents, *, has_shuffled: bool
) -> list[Sentence]:
    """Changes to the states of pieces. After a shuffle, which copy is which is no one's to know."""
    rules, found = schema.rules, list[Sentence]()
    groups = (group for group in rules.catalog.groups if group.kind.component.state)
    for group, piece in ((each, n) for each in groups for n in each.pieces):
        before, after = old.states(piece), new.states(piece)
        if before == after or not before or (at := new.location(piece)).spot.is_box:
            continue
        if has_shuffled and old.location(piece).spot.secret_bit:
            continue
        name = spaced(group.kind.name) if new.known >> piece & 1 else "piece"
        owner = at.spot.owner if group.owner is None else group.owner
        who = f"{'the' if owner is None else seat(owner) + '’s'} {name}"
        if at.cell is not None:
            who += f" on {cell(rules, at)}"
        elif owner is None:
            who += f" in {place(rules, at.spot)}"
        for state, value in after.items():
            if before.get(state, value) != value and not rules.display.styling(state).show:
                variable = schema.piece_states[state]
                text = _of_state(rules, variable, who, before[state], value)
                if is_plural(name) and " " not in name:
                    text = _SINGULAR_VERB.sub(lambda verb: _PLURAL[verb[0]], text)
                is_detail = variable.type == "truth" or state in (TURNED, FLIPPED)
                found.append(told(text, [at.spot.label], is_detail=is_detail))
    return sorted(found, key=lambda each: each.text)


def _of_state(rules: Rules, state: Variable, who: str, old: Any, new: Any) -> str:
    label = lowered(rules, state.name)
    if state.name == TURNED:
        return f"{who} is turned"
    if state.type == "number":
        return _gain(who, label, old, new)
    if state.type == "truth":
        return f"{who} is {'now' if new else 'no longer'} marked “{label}”"
    return f"the {label} of {who} is now {_in_words(state, new)}"


def of_scores(rules: Rules, old: Sequence[Score], new: Sequence[Score]) -> Iterator[Sentence]:
    """Changes to the scores, unless the score is a variable that has its own sentences."""
    score, style = rules.scoring.score, rules.display.styling("score")
    if score is None or style.show or len(old) != len(new):
        return
    is_told = score.text in rules.variables and not rules.display.styling(score.text).show
    label = lowered(rules, "score")
    for number, (before, after) in enumerate(zip(old, new, strict=True)):
        if before.total == after.total and before.parts == after.parts:
            continue
        way = "up" if after.total > before.total else "down"
        size, s = round(abs(after.total - before.total), 3), "" if is_plural(label) else "es"
        text = f"go{s} {way} by {size:g}, to {after.total:g}"
        text = text if size else f"stay{s[1:]} at {after.total:g}"
        if parts := [
            f"{lowered(rules, name)} {round(value - before.parts[name], 3):+g}"
            for name, value in after.parts.items()
            if value != before.parts[name]
        ]:
            text += f" ({', '.join(parts)})"
        text += ", not counting what is hidden" * after.is_partial
        about = [f"score[p{number + 1}]"]
        # Such a count also moves when the observer only loses sight of something.
        sure = after.parts.keys() - before.partial_parts - after.partial_parts
        is_doubtful = (before.is_partial or after.is_partial) and all(
            before.parts[name] == after.parts[name] for name in sure
        )
        yield told(f"{seat(number)}’s {label} {text}", about, is_detail=is_told or is_doubtful)
