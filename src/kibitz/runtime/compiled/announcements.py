"""What `tell` and `reveal(...)` say, in words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from kibitz.language.model import Rules
from kibitz.runtime.events import Announced
from kibitz.schema import Mention
from kibitz.wording.english import listed, spaced
from kibitz.wording.expressions import EVERYONES, Phrasing

Speller = Callable[[Mention, int], str]


def in_words(
    rules: Rules, run: Sequence[Announced], chosen: Mapping[str, str], spell: Speller
) -> Iterator[str]:
    """A line for each announcement. `chosen` has words for the move's choices, by name."""
    tellings: list[list[Announced]] = []
    for event in run:
        if not (event.mention.is_member or (tellings and _goes_on(rules, tellings[-1][-1], event))):
            tellings.append([])
        tellings[-1].append(event)
    for first, *members in tellings:
        if first.mention.variable:
            yield _secret_values(rules, [first, *members], spell)
            continue
        mention, seat = first.mention, "" if first.seat is None else f"p{first.seat + 1}"
        assert mention.about is not None
        given = {**chosen, **dict.fromkeys(("me", "my") if seat else (), seat)}
        words = Phrasing(rules, given=given, whose=f"{seat}'s" if seat else EVERYONES)
        about, value = words.value(mention.about), spell(mention, first.value)
        if mention.form == "truth":
            about = f"whether {words.condition(mention.about)}"
            value = "yes" if first.value else "no"
        elif members:
            value = listed(spell(each.mention, each.value) for each in members)
            if members[0].mention.is_position:
                value = f"position{'s' * (len(members) > 1)} {value}"
        privately = "" if first.is_known_to(rules.players) else " in private"
        yield f"{seat or 'the table'} tells{privately} {about}: {value}"


def _goes_on(rules: Rules, last: Announced, event: Announced) -> bool:
    """Whether an event gives the next value of the same player's secret variable."""
    variable = rules.variables.get(event.mention.variable)
    if not variable or (event.mention, event.instance) != (last.mention, last.instance + 1):
        return False
    return variable.owner(event.instance) == variable.owner(last.instance)


def _secret_values(rules: Rules, run: Sequence[Announced], spell: Speller) -> str:
    """Such as "p1's dice shown: 3, 6, 6". Values that start further on are each named."""
    mention, start = run[0].mention, run[0].instance
    variable, values = rules.variables[mention.variable], []
    owner = variable.owner(start)
    is_from_first = start == 0 or variable.owner(start - 1) != owner
    for each in run:
        pairs = zip(variable.axes, variable.coordinates(each.instance), strict=True)
        index = " ".join(axis.labels[n] for axis, n in pairs if not axis.is_player)
        is_plain = not index or (is_from_first and index.isdecimal() and len(run) > 1)
        values.append(f"{index} is " * (not is_plain) + spell(mention, each.value))
    whose = "" if owner is None else f"p{owner + 1}'s "
    how = "set in secret" if mention.is_setting else "shown"
    how += " in private" * (not mention.is_setting and not run[0].is_known_to(rules.players))
    return f"{whose}{spaced(variable.name)} {how}: {', '.join(values)}"
