"""The `strategies` section."""

from __future__ import annotations

import re
from collections.abc import Callable

from kibitz.errors import RulesError
from kibitz.language import forms, parser
from kibitz.language.model import Preference, Rules, Strategy
from kibitz.language.nodes import Fields, Node, Text

_KEYS = ("value", "prefers", "text", "definitions")
_PREFERENCE = re.compile(r"(\w+)(?:\s+(?!if\s)(.+?))??(?:\s+if\s+(.+))?", re.DOTALL)


def read_strategy(
    rules: Rules, key: Text, node: Node, define: Callable[[list[tuple[Text, Node]]], None]
) -> Strategy:
    """`define` adds the strategy's own definitions to the rules."""
    forms.as_name(key, "a strategy's name")
    if not isinstance(node, Fields):
        node = Fields({"value": node}, node.span)
    needs = () if "prefers" in node.values else ("value",)
    fields = forms.as_fields(node, f'the strategy "{key.value}"', _KEYS, needs)
    define(forms.entries(fields.values.get("definitions"), '"definitions"'))
    value = fields.values.get("value", Text("0", key.span))
    listed = forms.as_items(fields.values["prefers"]) if "prefers" in fields.values else ()
    # It may use the definitions of an earlier strategy too.
    terms = [f"{name} {each.value.text}" for name, each in rules.definitions.items() if each.aside]
    return Strategy(
        forms.as_expression(value, '"value"'),
        forms.optional_text(fields, "text"),
        forms.hash_of(forms.plain(value), *terms, *map(forms.plain, listed))[:12],
        tuple(map(_preference, listed)),
    )


def _preference(node: Node) -> Preference:
    found = _PREFERENCE.fullmatch(node.value) if isinstance(node, Text) else None
    if not (found and isinstance(node, Text)):
        raise RulesError('a preference reads like "buy Gold if coins >= 6"', node.span)
    name, option, condition = (
        parser.excerpt(node, *found.span(n)) if found[n] else None for n in (1, 2, 3)
    )
    assert name is not None
    return Preference(name, option, parser.parse_expression(condition) if condition else None)
