"""What is known of a piece that cannot be seen, in terms of what is printed on it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.language.components import Kind
from kibitz.language.display import COLOURS
from kibitz.runtime.positions import View
from kibitz.schema import Spot
from kibitz.text.looks import naming
from kibitz.text.looks.naming import Json, present
from kibitz.wording.english import listed, spaced

_KIND = "kind"


@dataclass(frozen=True)
class Clue:
    """A piece has this value, or has not. A tag or a truth is a value with no `name`."""

    name: str
    value: str
    holds: bool = True

    @property
    def text(self) -> str:
        said = f"{self.name} {self.value}" if self.value.lstrip("-").isdecimal() else self.value
        return spaced(said)


class Clues:
    def __init__(self, view: View) -> None:
        game = view.game
        self._rules = game.rules
        observers = {"may_be": view.observer_index, "public_may_be": game.players}
        self._known = {key: game.contents(view.block, n).known for key, n in observers.items()}

    def of(self, piece: Mapping[str, Any], spot: Spot) -> list[Clue]:
        """What a piece's possible kinds share, and then what they rule out.

        For a piece whose face is seen, that is what everybody has been told. A clue is left out if
        earlier ones imply it, or if it rules out only what is in plain sight.
        """
        key, catalog = "public_may_be" if piece["kind"] else "may_be", self._rules.catalog
        if not (possible := [catalog.by_name[name] for name in piece.get(key, ())]):
            return []
        printed, found = list(catalog.kinds_in(spot.holds)), []
        unseen = list(catalog.kinds_in(spot.holds & ~self._known[key]))
        for name, read in self._readers(possible):
            values = set(map(read, possible))
            excluded = [each for each in dict.fromkeys(map(read, unseen)) if each not in values]
            if name is None:  # it is on the back, for all to see
                pass
            elif len(values) == 1 and "" not in values:
                found += [Clue(name, read(possible[0]))] * (set(map(read, printed)) != values)
            elif name != _KIND or not any(kind.properties for kind in possible):
                found += (Clue(name, each, holds=False) for each in excluded if each)
            printed = [kind for kind in printed if read(kind) in values]
            unsaid = {""} if name and len(values) > 1 else set()  # that it has such a value at all
            unseen = [kind for kind in unseen if read(kind) in values | unsaid]
        return sorted(found, key=lambda clue: not clue.holds)

    def _readers(self, kinds: Sequence[Kind]) -> Iterator[tuple[str | None, Callable[[Kind], str]]]:
        """Each thing that is printed on these kinds, and how to read it. "" is to lack it."""
        catalog, display = self._rules.catalog, self._rules.display
        components = dict.fromkeys(kind.component.name for kind in kinds)
        alike = [kind for kind in catalog.kinds if kind.component.name in components]
        if back := kinds[0].component.back:
            yield None, lambda kind: kind.component.back and self._value(kind, back)
        for name in dict.fromkeys(name for kind in alike for name in kind.properties):
            is_plain = name not in catalog.bundles and not any(name in k.formulas for k in alike)
            if is_plain and name != "letter" and not display.styling(name).show:
                yield name, functools.partial(self._value, name=name)
        for tag in sorted({tag for kind in alike for tag in kind.tags}):
            yield "", functools.partial(_tag, tag)
        yield _KIND, lambda kind: kind.name

    def _value(self, kind: Kind, name: str) -> str:
        value = self._rules.catalog.properties(kind).get(name, "")
        is_truth = self._rules.catalog.property_types[name] == "truth"
        return name * (value.lower() in ("true", "yes")) if is_truth else value

    def look(self, clue: Clue) -> Json:
        """A clue as it is drawn: its words, a letter or two for a small badge, and a colour."""
        look = naming.word(self._rules, clue.value)
        colour = look.get("colour") or (clue.value.lower() if clue.value.lower() in COLOURS else "")
        return {
            "label": clue.text,
            "value": look["label"],
            **present(icon=look.get("icon"), colour=colour, out=not clue.holds),
        }


def _tag(tag: str, kind: Kind) -> str:
    return tag * (tag in kind.tags)


def in_words(clues: Sequence[Clue]) -> str:
    """Such as "red; not rank 1 or rank 2"."""
    has, lacks = ([clue.text for clue in clues if clue.holds is holds] for holds in (True, False))
    return "; ".join(filter(None, [", ".join(has), f"not {listed(lacks, 'or')}" * bool(lacks)]))
