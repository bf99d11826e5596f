"""The `table` section: hints for drawing a game, which never change how it plays."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms
from kibitz.language.components import Catalog, Kind
from kibitz.language.headings import as_headed
from kibitz.language.nodes import Node, Text

COLOURS = (
    *("red", "orange", "yellow", "green", "teal", "blue", "purple", "pink"),
    *("brown", "gold", "silver", "grey", "black", "white"),
)
ICONS = (
    *("heart", "diamond", "club", "spade", "crown", "star", "cross", "ring"),
    *("king", "queen", "rook", "bishop", "knight", "pawn", "worker"),
    *("gem", "ingot", "coins", "banknote", "cloth", "leaf", "hide", "camel", "stone"),
    *(
        "tent",
        "hut",
        "house",
        "villa",
        "castle",
        "church",
        "wall",
        "well",
        "bridge",
        "mill",
        "anvil",
    ),
    *("sword", "shield", "bow", "spear", "hammer", "pick", "flag", "eye", "drop", "check"),
    *("tree", "waves", "mountain", "rocket", "planet", "bolt", "bin", "link", "cards"),
)
SHAPES = ("card", "token", "stone", "figure", "tile", "cube")
BLANK = re.compile(r"\{([^{}]*)\}")  # a property, in a piece's title or corner

_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
_NOTES = re.compile(r"(?<![a-z])(?:note|comment)s?(?![a-z])")
_LONGEST_GLYPH = 12  # code points; one emoji can take that many
_CITING = ("title", "corner", "squares")  # the hints that may have blanks
_PIECE_KEYS = ("colour", "glyph", "icon", "picture", "shape", *_CITING, "text")
_WORDING = ("label", "icon", "colour")
_NAME_KEYS = {
    "action": ("label", "icon", "confirm"),
    "board": (*_WORDING, "show"),
    "container": (*_WORDING, "show"),
    "value": (*_WORDING, "show"),
    "word": _WORDING,
}
_SHOWS = {
    "board": ("squares", "chequered", "points", "holes"),
    "container": ("row", "fan", "pile", "piles", "dish", "nothing"),
    "value": ("nothing",),
}


@dataclass(frozen=True)
class Look:
    colour: str = ""
    glyph: str = ""
    icon: str = ""
    picture: str = ""  # relative to the rules file
    shape: str = ""
    title: str | None = None  # "" is a piece with no name on it
    corner: str | None = None
    squares: str = ""  # what is on a shape's squares 1, 2 and so on, with "/" between
    text: str = ""


@dataclass(frozen=True)
class Styling:
    """How to show something with a name that is not a piece, such as a container or an action."""

    label: str = ""
    icon: str = ""
    colour: str = ""
    show: str = ""
    confirm: bool = False


_NO_LOOK, _NO_STYLING = Look(), Styling()


@dataclass(frozen=True)
class Display:
    layout: tuple[tuple[str, ...], ...] = ()  # rows of names, from the far side of the table
    looks: Mapping[str, Look] = field(default_factory=dict)  # by kind
    words: Mapping[str, Look] = field(default_factory=dict)  # by the word that the hint is under
    names: Mapping[str, Styling] = field(default_factory=dict)

    def look(self, kind: str) -> Look:
        return self.looks.get(kind, _NO_LOOK)

    def styling(self, name: str) -> Styling:
        return self.names.get(name, _NO_STYLING)

    def position(self, container: str) -> int:
        """A container's place in the layout's order. Those that it leaves out come last."""
        listed = [name for row in self.layout for name in row]
        return listed.index(container) if container in listed else len(listed)


def read_display(
    node: Node,
    catalog: Catalog,
    sorts: Mapping[str, str],
    placeable: Collection[str],
    goods: Collection[str],
    folder: Path,
    problems: forms.Problems,
) -> Display:
    """Read the `table` section. `sorts` gives each of the game's names its key in `_NAME_KEYS`."""
    values = forms.as_fields(node, '"table"', ("layout", "pieces", "names")).values
    rows = (
        [forms.as_words(row, "a row") for row in forms.as_items(values["layout"])]
        if "layout" in values
        else []
    )
    for name in (name for row in rows for name in row if name.value not in placeable):
        with problems.caught():
            hint = suggest_or_list(name.value, placeable)
            raise RulesError(f'no container or variable "{name.value}"{hint}', name.span)
    names: dict[str, Styling] = {}
    for key, written in forms.entries(values.get("names"), '"names"'):
        for word in forms.as_words(key, "the names"):
            with problems.caught():
                name = replace(word, value=as_headed(word.value, sorts))
                before = names.get(name.value, Styling())
                names[name.value] = _styled(before, name, written, sorts, catalog, folder)
    hidden = {name for name, styling in names.items() if styling.show == "nothing"}
    looks: dict[str, Look] = {}
    words: dict[str, Look] = {}
    settled: set[tuple[str, str, str]] = set()  # a kind, a property, and a key that its value gave
    for key, written in forms.entries(values.get("pieces"), '"pieces"'):
        with problems.caught():
            hints = forms.as_fields(written, "a piece's look", _PIECE_KEYS).values
            given = {name: _hint(name, value, catalog, folder) for name, value in hints.items()}
            for word in forms.as_words(key, "the pieces"):
                words[word.value] = replace(words.get(word.value, Look()), **given)
                is_only_good = word.value in goods and word.value not in catalog.values
                for kind, main, is_own in () if is_only_good else _meant(word, catalog, hidden):
                    taken = {k for k in given if is_own or (kind, main, k) not in settled}
                    looks[kind] = replace(looks.get(kind, Look()), **{k: given[k] for k in taken})
                    settled |= {(kind, main, k) for k in taken if is_own}
    return Display(tuple(tuple(name.value for name in row) for row in rows), looks, words, names)


def hide_notes(display: Display, catalog: Catalog, unread: Collection[str]) -> Display:
    """Keep a table's column of notes from the players, unless a hint says how to show it."""
    columns = {n for kind in catalog.kinds for n, text in kind.properties.items() if text.span.cell}
    hidden = {
        name: Styling(show="nothing")
        for name in sorted(columns)
        if name in unread and _NOTES.search(name) and catalog.property_types[name] == "word"
    }
    return replace(display, names={**hidden, **display.names})


def _styled(
    before: Styling,
    name: Text,
    node: Node,
    sorts: Mapping[str, str],
    catalog: Catalog,
    folder: Path,
) -> Styling:
    if name.value not in sorts:
        hint = suggest_or_list(name.value, sorts)
        raise RulesError(f'nothing in this game is called "{name.value}"{hint}', name.span)
    sort = sorts[name.value]
    hints = forms.as_fields(node, f'the look of "{name.value}"', _NAME_KEYS[sort]).values
    given = {key: _hint(key, hints[key], catalog, folder) for key in _WORDING if key in hints}
    if "show" in hints:
        given["show"] = forms.as_one_of(hints["show"], '"show"', _SHOWS[sort])
    confirm = forms.as_flag(hints["confirm"], '"confirm"') if "confirm" in hints else before.confirm
    return replace(before, confirm=confirm, **given)


def _meant(key: Text, catalog: Catalog, hidden: Collection[str]) -> list[tuple[str, str, bool]]:
    """The kinds that a hint is for: a component, kind or tag, a property's value, or a range.

    A value may be in several properties, as `Ship` is in `suit` and in `watches`. Each kind comes
    with the main one of those, and with whether it has the value there.
    """
    ends = re.fullmatch(r"([0-9]{1,9})\.\.([0-9]{1,9})", key.value)
    spelt = catalog.words.spelling(key.value)

    def fits(value: Text) -> bool:
        if ends and re.fullmatch(r"[0-9]{1,9}", value.value):
            return int(ends[1]) <= int(value.value) <= int(ends[2])
        return value.value == key.value or spelt in catalog.words.parts(value.value)

    found = []
    for component in () if key.value in catalog.classes else catalog.components.values():
        kinds = [kind for kind in catalog.kinds if kind.component is component]
        having = {kind: [n for n, v in kind.properties.items() if fits(v)] for kind in kinds}
        holding = {name for names in having.values() for name in names}
        ranked = [name for name in ranked_properties(kinds, hidden) if name in holding]
        for kind, names in having.items():
            if names and (ranked[0] in names or not set(names) <= set(hidden)):
                found.append((kind.name, ranked[0], ranked[0] in names))
    named = () if found else catalog.kinds_in(catalog.matching(key.value, key.span))
    return found or [(kind.name, "", True) for kind in named]


def ranked_properties(kinds: Sequence[Kind], hidden: Collection[str]) -> list[str]:
    """The properties, by how well they say what a piece is: the commonest, then those on show."""
    counts = Counter(name for kind in kinds for name in kind.properties)
    return sorted(counts, key=lambda name: (-counts[name], name in hidden))


def _hint(name: str, node: Node, catalog: Catalog, folder: Path) -> str:
    if name in ("icon", "shape"):
        return forms.as_one_of(node, f'"{name}"', ICONS if name == "icon" else SHAPES)
    text = forms.as_text(node, f'"{name}"')
    value = text.value.strip()
    if name == "colour" and value not in COLOURS and not re.fullmatch(r"#[0-9a-fA-F]{6}", value):
        raise RulesError(
            f'a colour is like "#cc3300", in quotes, or a name{suggest_or_list(value, COLOURS)}',
            text.span,
        )
    if name == "glyph" and not 0 < len(value) <= _LONGEST_GLYPH:
        raise RulesError("a glyph is a letter or two, or one symbol", text.span)
    if name in _CITING:
        value = BLANK.sub(lambda b: f"{{{as_headed(b[1], catalog.property_values)}}}", value)
        for cited in BLANK.findall(value):
            if cited not in catalog.property_values:
                hint = suggest_or_list(cited, catalog.property_values)
                raise RulesError(f'no property "{cited}"{hint}', text.span)
    if name == "picture":
        path = Path(os.path.realpath(folder / value.replace("\0", "")))
        if not path.is_relative_to(folder.resolve()) or path.suffix.lower() not in _PICTURES:
            raise RulesError(
                f"a picture is a {', '.join(_PICTURES)} file in the rules file's own folder",
                text.span,
            )
        if not os.path.isfile(path):
            raise RulesError(f'there is no file "{value}" beside the rules', text.span)
    return value
