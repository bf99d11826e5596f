"""A YAML document as three kinds of node, each knowing where it was written.

Scalars stay text. Whoever reads a key decides what its text means, so YAML cannot turn `on`,
`no`, `08` or `2:1` into something else.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from kibitz.errors import Span


@dataclass(frozen=True, eq=False)
class Text:
    value: str  # "" where nothing was written
    span: Span  # of the value's first character
    quoted: bool = False
    in_braces: bool = False  # unquoted inside {...} or [...], where YAML cuts at commas
    locate: Callable[[int], Span] | None = None  # for text that is not one plain run of a line

    def at(self, offset: int) -> Span:
        """Where `value[offset]` was written."""
        if self.locate is not None:
            return self.locate(offset)
        return replace(self.span, column=self.span.column + offset)


@dataclass(frozen=True, eq=False)
class Items:
    items: tuple[Node, ...]
    span: Span


@dataclass(frozen=True, eq=False)
class Fields:
    values: dict[str, Node]
    span: Span
    keys: dict[str, Text] = field(default_factory=dict)  # the same keys, with their positions


Node = Text | Items | Fields


def node_of(value: object, span: Span) -> Node:
    """A node for dictionaries and plain values that a declaration implies."""
    if isinstance(value, dict):
        keys = {key: Text(key, span) for key in value}
        return Fields({key: node_of(each, span) for key, each in value.items()}, span, keys)
    return Text(str(value), span)
