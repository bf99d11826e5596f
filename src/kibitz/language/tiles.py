"""Tiles: the sides that must match, and the segments that join from tile to tile.

A side has three *ports*: a half, its middle and the other half. They are numbered clockwise.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kibitz.errors import RulesError, Span, suggest_or_list
from kibitz.ir import mask_of, members_of
from kibitz.language import forms
from kibitz.language.headings import as_headed
from kibitz.language.nodes import Node, Text

if TYPE_CHECKING:
    from kibitz.language.components import Kind

PORTS = 3  # of one side
MAX_SEGMENTS = 16  # of one tile
MAX_SIDE_WORDS = 255  # in a game
PORT_NAMES = {
    4: ("nnw", "n", "nne", "ene", "e", "ese", "sse", "s", "ssw", "wsw", "w", "wnw"),
    6: tuple(side + half for side in ("ne", "e", "se", "sw", "w", "nw") for half in ("1", "", "2")),
}
SHAPES = {4: "square", 6: "hexagonal"}
KEYS = ("sides", "segments")  # of a component
TYPE = "type"  # the property that has a segment's first word
_RESERVED = (TYPE, "piece", "pieces", "count", "top", "owner", "cell", "cells", "segments")

_WORD = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class Segment:
    """One part of a tile's face, such as a stretch of road."""

    word: str  # in lower case, as are the words of sides
    ports: int = 0  # a bit for each that it reaches
    properties: Mapping[str, int] = field(default_factory=dict)
    touches: int = 0  # a bit for each other segment of the tile

    @property
    def whole_sides(self) -> int:
        """How many sides it reaches the middle of."""
        return sum(port % PORTS == 1 for port in members_of(self.ports))


@dataclass(frozen=True)
class Face:
    """What is printed on a kind of tile."""

    corners: int  # 4 or 6
    sides: tuple[str, ...]  # clockwise; none where nothing has to match
    segments: tuple[Segment, ...]

    def turned(self, ports: int, turns: int) -> int:
        """Where these ports lie after so many turns clockwise."""
        count = self.corners * PORTS
        return mask_of((port + turns * PORTS) % count for port in members_of(ports))

    def look(self, turns: int) -> Hashable:
        """Something that is equal for the turns that leave the tile looking the same."""
        plain = [
            (each.word, self.turned(each.ports, turns), sorted(each.properties.items()))
            for each in self.segments
        ]
        touched = (sorted(plain[n] for n in members_of(each.touches)) for each in self.segments)
        sides = [self.sides[(n - turns) % self.corners] for n in range(len(self.sides))]
        return repr((sides, sorted(zip(plain, touched, strict=True))))

    def segment_name(self, number: int, turns: int) -> str:
        """A segment's word, and if the tile has several such, a side that it reaches as it lies."""
        segment = self.segments[number]
        alike = [n for n, each in enumerate(self.segments) if each.word == segment.word]
        if len(alike) == 1:
            return segment.word
        ports = sorted(members_of(self.turned(segment.ports, turns)), key=lambda p: p % PORTS != 1)
        where = PORT_NAMES[self.corners][ports[0]] if ports else alike.index(number) + 1
        return f"{segment.word}_{where}"


def read_faces(
    kinds: Sequence[Kind], values: Mapping[str, Node], corners: int, problems: forms.Problems
) -> None:
    """Give a component's kinds their faces.

    `corners` is for tiles that list no sides. The column of segments is no longer a property.
    """
    component = kinds[0].component
    known = list(dict.fromkeys(name for kind in kinds for name in kind.properties))
    known += component.table.columns if component.table else []
    sides = [_column(word, known) for word in _listed(values, "sides")]
    if "sides" in values and len(sides) not in PORT_NAMES:
        message = "a tile has 4 sides, clockwise from north, or 6, clockwise from north-east"
        raise RulesError(message, values["sides"].span)
    if component.flips or any(kind.shape for kind in kinds):
        message = "a tile with sides or segments covers one cell, and cannot be flipped"
        raise RulesError(message, component.span)
    written: dict[Kind, Text] = {}
    component.side_columns = tuple(sides)
    if "segments" in values:
        name = _column(forms.as_text(values["segments"], '"segments"'), known)
        component.segment_column = name
        written = {kind: kind.properties.pop(name) for kind in kinds if name in kind.properties}
    corners = len(sides) or corners
    words = {each[0].value.lower() for text in written.values() for each in _clauses(text)}
    matched = {k.properties[n].value.lower() for k in kinds for n in sides if n in k.properties}
    for kind in kinds:
        with problems.caught():
            cells = [_side(kind, name) for name in sides]
            segments = _Reader(corners).segments(written[kind]) if kind in written else ()
            kind.face = Face(corners, tuple(cell.value.lower() for cell in cells), segments)
            _check_agreement(kind.face, cells, sides, words & matched)


def _listed(values: Mapping[str, Node], key: str) -> Sequence[Text]:
    return forms.as_words(values[key], f'"{key}"') if key in values else ()


def _column(word: Text, known: Sequence[str]) -> str:
    if (name := as_headed(word.value, known)) not in known:
        raise RulesError(f'no column "{word.value}"{suggest_or_list(word.value, known)}', word.span)
    return name


def _side(kind: Kind, name: str) -> Text:
    if name not in kind.properties:
        message = f'{kind.name} has no "{name}" side; every side of a tile needs a word'
        raise RulesError(message, _empty_cell(kind, name))
    return kind.properties[name]


def _empty_cell(kind: Kind, name: str) -> Span:
    table = kind.component.table
    if table and kind.span.cell and name in table.properties:
        return table.layout.sheet.span(kind.span.line, table.properties[name])
    return kind.span


def _clauses(text: Text) -> Iterator[list[Text]]:
    """The words of each segment in a cell."""
    for clause in re.finditer(r"[^;\n]+", text.value):
        found = re.finditer(r"[^\s,]+", clause[0])
        if words := [Text(w[0], text.at(clause.start() + w.start())) for w in found]:
            yield words


def _check_agreement(
    face: Face, cells: Sequence[Text], names: Sequence[str], shared: set[str]
) -> None:
    """A word that is used for both sides and segments must be both, wherever it is either."""
    for side, (cell, name) in enumerate(zip(cells, names, strict=True)):
        port = side * PORTS + 1
        there = next((each.word for each in face.segments if each.ports >> port & 1), "")
        if face.sides[side] != there and shared & {face.sides[side], there}:
            has = f"its segments have {there} there" if there else "no segment reaches that side"
            raise RulesError(f'this tile\'s "{name}" is {cell.value}, but {has}', cell.span)


@dataclass
class _Reader:
    """Reads a cell such as `city n with shield; field e s w touches city`."""

    corners: int

    def segments(self, text: Text) -> tuple[Segment, ...]:
        clauses = [_parts(words) for words in _clauses(text)]
        if len(clauses) > MAX_SEGMENTS:
            raise RulesError(f"a tile has {MAX_SEGMENTS} segments at most", text.span)
        words = [self._word(each[""][0]) for each in clauses]
        owners = self._owners([each[""][1:] for each in clauses])
        touches = [0] * len(clauses)
        for number, clause in enumerate(clauses):
            for word in clause.get("touches", ()):
                for other in self._named(word, number, words, owners):
                    touches[number] |= 1 << other
                    touches[other] |= 1 << number
        return tuple(
            Segment(
                words[number],
                mask_of(port for port, owner in owners.items() if owner == number),
                _properties(clause.get("with", ())),
                touches[number],
            )
            for number, clause in enumerate(clauses)
        )

    def _word(self, first: Text) -> str:
        if not _WORD.fullmatch(first.value) or first.value.lower() in PORT_NAMES[self.corners]:
            raise RulesError('a segment begins with what it is, as in "road e w"', first.span)
        return first.value.lower()

    def _owners(self, reached: Sequence[Sequence[Text]]) -> dict[int, int]:
        """By port, its segment. A whole side includes the halves that no other segment names."""
        names, owners = PORT_NAMES[self.corners], dict[int, int]()
        for number, words in enumerate(reached):
            for word in words:
                if word.value.lower() not in names:
                    sides = f"a {SHAPES[self.corners]} tile has {', '.join(names[1::PORTS])}"
                    halves = f"and halves such as {names[0]} and {names[2]}"
                    raise RulesError(f'no side "{word.value}"; {sides}, {halves}', word.span)
                if (port := names.index(word.value.lower())) in owners:
                    raise RulesError(f'"{word.value}" is already part of a segment', word.span)
                owners[port] = number
        middles = {port: number for port, number in owners.items() if port % PORTS == 1}
        return {port + n: number for port, number in middles.items() for n in (-1, 1)} | owners

    def _named(
        self, word: Text, own: int, words: Sequence[str], owners: Mapping[int, int]
    ) -> list[int]:
        """The other segments that have this word, or the one that reaches this side."""
        names, wanted = PORT_NAMES[self.corners], word.value.lower()
        found = [number for number, each in enumerate(words) if each == wanted]
        found += [number for port, number in owners.items() if names[port] == wanted]
        if not (found := [number for number in found if number != own]):
            raise RulesError(f'this tile has no other segment "{word.value}" to touch', word.span)
        return found


def _parts(words: list[Text]) -> dict[str, list[Text]]:
    """A segment's words: the first ones under "", and the rest under "with" and "touches"."""
    found, key = {"": words[:1]}, ""
    for position, word in enumerate(words[1:], 1):
        if word.value.lower() not in ("with", "touches"):
            found[key] += [word] * (word.value.lower() != "and")
        elif words[position + 1 :]:
            found.setdefault(key := word.value.lower(), [])
        else:
            raise RulesError(f'something should follow "{word.value}"', word.span)
    return found


def _properties(words: Sequence[Text]) -> dict[str, int]:
    """Read `shield` as one of those, and `2 shield` as two."""
    found, count = dict[str, int](), None
    for position, word in enumerate(words, 1):
        name = word.value.lower()
        if count is None and re.fullmatch("[0-9]{1,4}", word.value) and position < len(words):
            count = int(word.value)
        elif _WORD.fullmatch(word.value) and name not in _RESERVED:
            found[name] = found.get(name, 0) + (1 if count is None else count)
            count = None
        else:
            raise RulesError('this should read like "with shield" or "with 2 coin"', word.span)
    return found
