"""The `sides` section: which seats win and lose together."""

from __future__ import annotations

from collections.abc import Mapping

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms
from kibitz.language.boards import find_seat
from kibitz.language.components import Catalog
from kibitz.language.model import Axis, Container
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.numbers import Numbers


def read_sides(node: Node, numbers: Numbers, seats: tuple[str, ...], most_players: int) -> Axis:
    """Each side's name, and each seat's side."""
    if isinstance(node, Text):
        count = numbers.whole(node, '"sides"', 1, most_players)
        names = {seat: f"side{seat % count + 1}" for seat in range(max(count, len(seats)))}
    elif not isinstance(node, Fields):
        example = '"sides: {red: [p1, p3], blue: [p2, p4]}"'
        raise RulesError(f"give the number of sides, or their seats, as in {example}", node.span)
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


def hidden_sides_in(node: Node | None) -> Text | None:
    """The container that `held_in` names, where sides go by a piece and not by seat."""
    if not isinstance(node, Fields) or "held_in" not in node.values:
        return None
    return forms.as_text(forms.as_fields(node, '"sides"', ["held_in"]).values["held_in"], "held_in")


def check_hidden_sides(name: Text, containers: Mapping[str, Container], catalog: Catalog) -> None:
    own = [n for n, each in containers.items() if each.is_per_player and len(each.axes) == 1]
    if name.value not in own:
        hint = suggest_or_list(name.value, own)
        raise RulesError(f'players have no container "{name.value}"{hint}', name.span)
    if catalog.property_types.get("side") != "word":
        fix = 'give each a "side", such as good or evil'
        raise RulesError(f"the pieces in {name.value} decide the sides, so {fix}", name.span)
