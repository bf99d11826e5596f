"""The `patterns` section: which sets of pieces make a meld."""

from __future__ import annotations

import re
from dataclasses import replace

from kibitz.errors import RulesError, suggest_or_list
from kibitz.language import forms, parser
from kibitz.language.components import Catalog
from kibitz.language.model import PatternVariant
from kibitz.language.nodes import Node
from kibitz.language.numbers import Numbers
from kibitz.language.syntax import Name


def read_pattern(node: Node, numbers: Numbers, catalog: Catalog) -> tuple[PatternVariant, ...]:
    if not forms.as_items(node):
        raise RulesError('a pattern lists the ways to fit it, such as "same: rank"', node.span)
    return tuple(_variant(item, numbers, catalog) for item in forms.as_items(node))


def _variant(node: Node, numbers: Numbers, catalog: Catalog) -> PatternVariant:
    values = forms.as_fields(
        node, "a pattern", ("same", "different", "run_of", "size", "text")
    ).values

    def properties(key: str) -> tuple[Name, ...]:
        words = forms.as_words(values[key], f'"{key}"') if key in values else ()
        for word in words:
            if word.value not in catalog.property_types:
                hint = suggest_or_list(word.value, catalog.property_types)
                raise RulesError(f'no property "{word.value}"{hint}', word.span)
        return tuple(forms.as_name(word, "a property") for word in words)

    if len(run_of := properties("run_of")) > 1:
        raise run_of[1].error("a run is of one property")
    variant = PatternVariant(
        properties("same"), properties("different"), run_of[0] if run_of else None
    )
    if "size" not in values:
        return variant
    size = forms.as_text(values["size"], '"size"')
    found = re.fullmatch(r"(.*?)(?:\s*(?:\.\.|\bto\b)\s*(.+)|\s*(\+|or more))?", size.value, re.S)
    assert found is not None
    fewest = numbers.whole(parser.excerpt(size, *found.span(1)), '"size"', 1, variant.most)
    if found[2]:
        most = numbers.whole(parser.excerpt(size, *found.span(2)), '"size"', fewest, variant.most)
        return replace(variant, fewest=fewest, most=most)
    return replace(variant, fewest=fewest, most=variant.most if found[3] else fewest)
