"""A sentence of the log, and the words for seats, places and pieces that go in one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

from kibitz.language.model import Rules
from kibitz.schema import Location, Schema, Spot
from kibitz.text.looks import naming
from kibitz.text.looks.naming import Json
from kibitz.wording.english import is_noun, listed, one, sentence, spaced

_SINGULARS = (("lives$", "life"), ("ies$", "y"), ("(?<=ss|ch|sh)es$|(?<=x)es$", ""), ("s$", ""))


class Sort(StrEnum):
    WORDS = "words"  # the file's own
    FACT = "fact"
    DETAIL = "detail"  # shuffling, dealing and tidying up
    ROLL = "roll"
    ROUND = "round"
    END = "end"  # why the game is over


@dataclass(frozen=True)
class Sentence:
    text: str
    sort: Sort = Sort.FACT
    about: frozenset[str] = frozenset()  # the labels of the containers and values that it tells of
    more: Json = field(default_factory=dict)

    def to_json(self) -> Json:
        return {"text": self.text, "sort": self.sort.value, **self.more}


def told(text: str, about: Iterable[str] = (), *, is_detail: bool = False) -> Sentence:
    return Sentence(sentence(text), Sort.DETAIL if is_detail else Sort.FACT, frozenset(about))


def seat(number: int) -> str:
    return f"{{p{number + 1}}}"


def lowered(rules: Rules, name: str) -> str:
    """A name's label for the middle of a sentence. Initials keep their capitals."""
    label = naming.label(rules, name)
    return label if label[1:2].isupper() else label[:1].lower() + label[1:]


def place(rules: Rules, spot: Spot, subject: int | None = None) -> str:
    """Such as "the market" or "{p1}’s hand"; "their hand" where its owner is the subject."""
    label, index = (
        lowered(rules, spot.container.name),
        naming.indexes(spot.container, spot.instance),
    )
    whose = "the" if spot.owner is None else f"{seat(spot.owner)}’s"
    whose = "their" if subject is not None and spot.owner == subject else whose
    is_thing = is_noun(label.replace("bonus ", "")) or spot.board
    noun = label if is_thing else f"“{label}” {'row' if spot.container.type == 'row' else 'pile'}"
    return f"{whose} {noun}" + f" ({index})" * bool(index and spot.container.type != "groups")


def cell(rules: Rules, at: Location, subject: int | None = None) -> str:
    """Such as "e4", or "b2 of their wall" where the cell's name does not say which board."""
    name = spaced(at.cell_name)
    if at.label == at.cell_name:
        return name
    if name.isdecimal():
        return f"space {name} of {place(rules, at.spot, subject)}"
    return f"{name} of {place(rules, at.spot, subject)}"


def is_plural(name: str) -> bool:
    return len(name) > 2 and name.endswith("s") and not name.endswith(("ss", "us", "is"))


def a_piece(kind: str) -> str:
    """A kind with its article. One that is named in the plural, such as Archers, has none."""
    if is_plural(kind) and "_" not in kind:
        return kind
    return f"an {spaced(kind)}" if re.match(r"8|1[18](?![0-9])", kind) else one(kind)


def kinds(names: Iterable[str], more: Iterable[str] = (), *, article: bool = True) -> str:
    """Such as "a gold, cloth ×2 and 1 card"."""
    counted = Counter(sorted(names)).items()
    single = a_piece if article else spaced
    return listed([*(single(k) if n == 1 else f"{spaced(k)} ×{n}" for k, n in counted), *more])


def singular(noun: str) -> str:
    if is_plural(noun):
        for ending, replacement in _SINGULARS:
            if re.search(ending, noun):
                return re.sub(ending, replacement, noun)
    return noun


def amount(number: float, noun: str) -> str:
    """Count a name that may be in the plural already: "1 seal", "3 seals", "3 authority"."""
    return f"{number:g} {singular(noun) if number == 1 else noun}"


def reworded(schema: Schema, text: str, *, seats: bool = True) -> str:
    """Text that has labels such as `hand[p1]` in it, and with `seats` also `p1`, in words."""
    spots = {spot.label: spot for spot in schema.spots}

    def word(found: re.Match[str]) -> str:
        if found[0].endswith("]"):
            return place(schema.rules, spots[found[0]]) if found[0] in spots else found[0]
        return f"{{{found[0]}}}" if seats else found[0]

    text = re.sub(r"\w+\[[^\]]*\]|(?<!\{)\bp[1-9]\d*\b", word, text)
    return spaced(text).replace("}'s", "}’s") if seats else text
