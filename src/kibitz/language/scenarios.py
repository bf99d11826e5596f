"""The `scenarios` section: a stated position, some moves, and what must then hold."""

from __future__ import annotations

from kibitz.errors import RulesError
from kibitz.language import forms
from kibitz.language.model import Scenario
from kibitz.language.nodes import Node, Text
from kibitz.language.numbers import Numbers
from kibitz.language.seats import MAX_PLAYERS

MAX_ROLLS = 32

_LINES = ("play", "allowed", "refused", "expect", "given")
_KEYS = ("players", "numbers", "seed", "position", "rolls", *_LINES, "then")


def read_scenario(key: Text, node: Node, numbers: Numbers) -> Scenario:
    fields = forms.as_fields(node, f'the scenario "{key.value}"', _KEYS)
    values = fields.values
    script: list[tuple[str, Node]] = []
    later = (
        [forms.as_fields(each, '"then"', _LINES) for each in forms.as_items(values["then"])]
        if "then" in values
        else []
    )
    for stage in (fields, *later):
        for line, written in stage.values.items():
            if line == "given":
                script.append((line, forms.as_fields(written, '"given"')))
            elif line in _LINES:
                script += [(line, forms.as_text(i, f'"{line}"')) for i in forms.as_items(written)]
    if all(line == "given" for line, _ in script):
        raise RulesError('a scenario needs "play", "allowed", "refused" or "expect"', key.span)
    rolls = forms.as_words(values["rolls"], '"rolls"') if "rolls" in values else ()
    if len(rolls) > MAX_ROLLS:
        raise RulesError(f"a scenario can fix {MAX_ROLLS} rolls at most", values["rolls"].span)
    return Scenario(
        key,
        numbers.whole(values["players"], '"players"', 1, MAX_PLAYERS)
        if "players" in values
        else None,
        {
            name.value: forms.as_text(value, "a number").value
            for name, value in forms.entries(values.get("numbers"), '"numbers"')
        },
        numbers.whole(values["seed"], '"seed"') if "seed" in values else 0,
        forms.as_text(values["position"], '"position"') if "position" in values else None,
        tuple(numbers.whole(roll, "a roll", 1, 255) for roll in rolls),
        tuple(script),
    )
