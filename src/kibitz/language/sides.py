"""The `sides` section: which seats win and lose together."""

from __future__ import annotations

from kibitz.errors import RulesError
from kibitz.language import forms
from kibitz.language.boards import find_seat
from kibitz.language.model import Axis
from kibitz.language.nodes import Node, Text
from kibitz.language.numbers import Numbers


def read_sides(node: Node, numbers: Numbers, seats: tuple[str, ...]) -> Axis:
    """Each side's name, and each seat's side."""
    if isinstance(node, Text):
        count = numbers.whole(node, '"sides"', 1, len(seats))
        names = {seat: f"side{seat % count + 1}" for seat in range(len(seats))}
    else:
        names = {}
        for key, members in forms.entries(node, '"sides"'):
            for word in forms.as_words(members, "a side's seats"):
                if (seat := find_seat(word, seats)) in names:
                    raise RulesError(
                        f'"{word.value}" is already on the side {names[seat]}', word.span
                    )
                names[seat] = forms.as_name(key, "a side's name").name
    own = [names.get(seat, f"{name}_alone") for seat, name in enumerate(seats)]
    labels = tuple(dict.fromkeys([*names.values(), *own]))
    return Axis("side", labels, tuple(map(labels.index, own)))
