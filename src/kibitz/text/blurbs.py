"""What the games on the shelf are, without compiling them."""

from __future__ import annotations

from dataclasses import dataclass

from kibitz.language import forms
from kibitz.language.declaration_reader import read_seats
from kibitz.language.reader import read_rules
from kibitz.runtime import shelf


@dataclass(frozen=True)
class Blurb:
    name: str
    title: str
    players: tuple[int, ...]


def blurbs() -> list[Blurb]:
    found = []
    for name in shelf.games():
        game = forms.as_fields(read_rules(shelf.locate(name)).values["game"], '"game"')
        found.append(Blurb(name, forms.optional_text(game, "name"), read_seats(game, None)[0]))
    return found
