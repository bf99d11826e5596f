"""What `tell` and `reveal(...)` say, in words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from kibitz.language.model import Rules
from kibitz.runtime.events import Announced
from kibitz.schema import Mention
from kibitz.wording.english import listed
from kibitz.wording.expressions import EVERYONES, Phrasing

Speller = Callable[[Mention, int], str]


def in_words(
    rules: Rules, run: Sequence[Announced], chosen: Mapping[str, str], spell: Speller
) -> Iterator[str]:
    """A line for each announcement. `chosen` has words for the move's choices, by name."""
    tellings: list[list[Announced]] = []
    for event in run:
        if not event.mention.is_member:
            tellings.append([])
        tellings[-1].append(event)
    for first, *members in tellings:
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
