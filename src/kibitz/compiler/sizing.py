"""How large the rules are with every call written out, found without writing them out."""

from __future__ import annotations

from collections.abc import Mapping

from kibitz.errors import Span
from kibitz.language import syntax
from kibitz.language.model import Rules, Step


def too_large(rules: Rules, most: int) -> Span | None:
    """A definition or procedure that alone is over the limit."""
    bodies: dict[str, object] = {name: each.steps for name, each in rules.procedures.items()}
    bodies |= {name: each.value for name, each in rules.definitions.items()}
    sizes: dict[str, int] = {}

    def of_name(name: str) -> int:
        if name not in sizes:
            sizes[name] = 0  # one that uses itself is refused later, with a better message
            sizes[name] = size(bodies.get(name))
        return sizes[name]

    def size(part: object) -> int:
        match part:
            case syntax.Name(name=name) | syntax.Call(name=name) | syntax.Attribute(name=name):
                return 1 + of_name(name) + sum(map(size, part.children()))
            case syntax.Expr():
                return 1 + sum(map(size, part.children()))
            case Step(arguments=arguments):
                return 1 + size(arguments)
            case Mapping():
                return sum(map(size, part.values()))
            case tuple() | list():
                return sum(map(size, part))
        return 0

    names = [each.name for each in rules.definitions.values()]
    names += [each.name for each in rules.procedures.values()]
    return next((name.span for name in names if of_name(name.name) > most), None)
