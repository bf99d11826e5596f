"""The `table` section: hints for drawing a game, which never change how it plays."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms
from kibitz.language.components import Catalog
from kibitz.language.nodes import Node, Text

COLOURS = (
    *("red", "orange", "yellow", "green", "teal", "blue", "purple", "pink"),
    *("brown", "gold", "silver", "grey", "black", "white"),
)
_PICTURES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
_LONGEST_GLYPH = 12  # code points; one emoji can take that many


@dataclass(frozen=True)
class Look:
    colour: str = ""
    glyph: str = ""
    picture: str = ""  # relative to the rules file
    text: str = ""


@dataclass(frozen=True)
class Display:
    layout: tuple[tuple[str, ...], ...] = ()  # rows of containers, from the far side of the table
    looks: Mapping[str, Look] = field(default_factory=dict)  # by kind

    def look(self, kind: str) -> Look:
        return self.looks.get(kind, Look())

    def position(self, container: str) -> int:
        """Those that the layout leaves out come last."""
        listed = [name for row in self.layout for name in row]
        return listed.index(container) if container in listed else len(listed)


def read_display(
    node: Node,
    catalog: Catalog,
    containers: Collection[str],
    folder: Path,
    problems: forms.Problems,
) -> Display:
    values = forms.as_fields(node, '"table"', ("layout", "pieces")).values
    rows = (
        [forms.as_words(row, "a row") for row in forms.as_items(values["layout"])]
        if "layout" in values
        else []
    )
    for name in (name for row in rows for name in row if name.value not in containers):
        with problems.caught():
            raise RulesError(
                f'no container "{name.value}"{suggest_or_list(name.value, containers)}', name.span
            )
    looks: dict[str, Look] = {}
    for key, written in forms.entries(values.get("pieces"), '"pieces"'):
        with problems.caught():
            hints = forms.as_fields(
                written, "a piece's look", ("colour", "glyph", "picture", "text")
            )
            given = {
                name: _hint(name, forms.as_text(value, f'"{name}"'), folder)
                for name, value in hints.values.items()
            }
            for kind in _meant(key, catalog):
                looks[kind] = replace(looks.get(kind, Look()), **given)
    return Display(tuple(tuple(name.value for name in row) for row in rows), looks)


def _meant(key: Text, catalog: Catalog) -> list[str]:
    """A component, kind or tag, or else a value of any property."""
    if key.value not in catalog.classes:
        found = [
            kind.name for kind in catalog.kinds if key.value in catalog.properties(kind).values()
        ]
        if found:
            return found
    return [kind.name for kind in catalog.kinds_in(catalog.matching(key.value, key.span))]


def _hint(name: str, text: Text, folder: Path) -> str:
    value = text.value.strip()
    if name == "colour" and value not in COLOURS and not re.fullmatch(r"#[0-9a-fA-F]{6}", value):
        raise RulesError(
            f'a colour is like "#cc3300", in quotes, or a name{suggest_or_list(value, COLOURS)}',
            text.span,
        )
    if name == "glyph" and not 0 < len(value) <= _LONGEST_GLYPH:
        raise RulesError("a glyph is a letter or two, or one symbol", text.span)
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
