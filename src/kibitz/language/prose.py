"""Telling what a rules file says to people from what decides how its game plays."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from kibitz.language.nodes import Fields, Items, Node, Text

# Besides "text", by section. A designer may also use any of these as a name of their own.
_ASIDES = {
    "game": ("credit",),
    "numbers": ("why", "internal"),
    "components": ("table",),
    "actions": ("internal",),
    "scoring": ("parts",),
}
_FIXED_KEYS = ("game", "scoring", "repetition")  # other sections are keyed by the designer's names
_OWN_KEYS = ("kinds", "state", "zones", "links", "letters", "start", "forward", "options")


def without_prose(sections: Fields) -> dict[str, Node]:
    """The sections without their words for people, or where and how card tables are read."""
    return {name: _section(name, node) for name, node in sections.values.items()}


def _section(name: str, node: Node) -> Node:
    asides = _ASIDES.get(name, ())
    if name == "definitions":  # a key in one is a case to match
        return node
    if (
        name == "scoring"
        and isinstance(node, Fields)
        and isinstance(score := node.values.get("score"), Fields)
    ):
        pruned = _pruned(node, asides)  # a part of the score may be called anything
        assert isinstance(pruned, Fields)
        return (
            pruned
            if "match" in score.values
            else replace(pruned, values={**pruned.values, "score": score})
        )
    if name in _FIXED_KEYS or not isinstance(node, Fields):
        return _pruned(node, asides)
    return _entries(node, asides)


def _entries(node: Fields, asides: Collection[str] = ()) -> Fields:
    return replace(node, values={key: _pruned(each, asides) for key, each in node.values.items()})


def _pruned(node: Node, asides: Collection[str] = ()) -> Node:
    if isinstance(node, Items):
        return replace(node, items=tuple(map(_step, node.items)))
    if isinstance(node, Text):
        return node
    asides = (*asides, "text", *["round"] * ("steps" in node.values))  # a loop's label
    kept = {
        key: _entries(each) if key in _OWN_KEYS and isinstance(each, Fields) else _pruned(each)
        for key, each in node.values.items()
        if not (key in asides and (isinstance(each, Text) or key in ("table", "parts")))
    }
    return replace(node, values=kept)


def _step(node: Node) -> Node:
    """A step without its prose. Its one key may be a procedure's name, so that is kept."""
    return _entries(node) if isinstance(node, Fields) and len(node.values) == 1 else _pruned(node)
