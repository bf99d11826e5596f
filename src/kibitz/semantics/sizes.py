"""How large each body is with its calls written out, which decides what is compiled only once."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

from kibitz.language import syntax
from kibitz.language.model import Rules, Step, steps_within
from kibitz.language.syntax import Expr
from kibitz.semantics.summaries import Summaries

_DEFAULT_DEPTH, MAX_DEPTH = 16, 64  # of effects that run effects


def default_depth(rules: Rules) -> int:
    """How deep effects may go unless a step says. Abilities make longer chains."""
    has_abilities = any(each.abilities for each in rules.catalog.components.values())
    return _DEFAULT_DEPTH * (1 + has_abilities)


# Sizes count steps and expressions. These steps make far more code than the rest.
_SIZES = {
    **dict.fromkeys(("choose", "lay", "deal", "fill", "take_from_matched", "act", "turns"), 40),
    **dict.fromkeys(("move", "place", "swap", "shuffle", "reveal"), 15),
}
_DEEPEST_WRITTEN_OUT = 3
_ONLY_COMPUTED = {  # keys whose numbers never decide what a question can offer
    "set": ("to",),
    "pay": ("amount",),
    "require": ("that",),
    "deal": ("count", "up_to"),
    "repeat": ("times", "while", "until"),
    "while": ("times", "while", "until"),
}


class Sizes:
    def __init__(self, rules: Rules, summaries: Summaries) -> None:
        self._rules, self._summaries = rules, summaries
        self._sizes: dict[tuple[str, int], float] = {}
        self._ranges: dict[tuple[str, int], range] = {}
        self._calls = [step["procedure"] for step in rules.every_step() if step.part == "do"]
        self.callers = Counter(getattr(call, "name", "") for call in self._calls)

    def size(self, key: str | None = None, depth: int = 0) -> float:
        """The size of a body or the flow, inside so many effects. Infinite if they nest deeply."""
        key = key or "the flow"
        if (key, depth) not in self._sizes:
            self._sizes[key, depth] = 0  # one that uses itself is refused later
            steps = self._rules.flow if key == "the flow" else self._summaries.bodies.get(key, ())
            self._sizes[key, depth] = sum(self._size_of(s, depth) for s in steps_within(steps))
        return self._sizes[key, depth]

    def _size_of(self, step: Step, depth: int) -> float:
        total = _SIZES.get(step.part, 1) + sum(map(self._size_of_expression, _expressions(step)))
        for callee in self._summaries.callees(step):
            if callee.startswith(("definition ", "formula ", "effect change ")):
                continue
            if not callee.startswith("effect "):
                total += self.size(callee, depth)
            elif depth < self._deepest(step):
                total += self.size(callee, depth + 1) if depth < _DEEPEST_WRITTEN_OUT else math.inf
        return total

    def _size_of_expression(self, expr: Expr) -> float:
        total = 0.0
        for part in syntax.within(expr):
            name = getattr(part, "name", None)
            is_defined = isinstance(name, str) and name in self._rules.definitions
            total += 1 + (self.of_definition(str(name)) if is_defined else 0)
        return total

    def of_definition(self, name: str) -> float:
        if (key := (f"definition {name}", 0)) not in self._sizes:
            self._sizes[key] = 0
            self._sizes[key] = self._size_of_expression(self._rules.definitions[name].value)
        return self._sizes[key]

    def _deepest(self, step: Step) -> float:
        limit = step.get("max_depth")
        is_given = isinstance(limit, syntax.Numeral)
        return float(limit.value) if is_given else default_depth(self._rules)

    def number_range(self, procedure: str, position: int) -> range:
        """The whole numbers written for a parameter, if its value cannot change what is offered.

        One copy of the procedure then serves for them all.
        """
        if (procedure, position) not in self._ranges:
            self._ranges[procedure, position] = self._number_range(procedure, position)
        return self._ranges[procedure, position]

    def _number_range(self, procedure: str, position: int) -> range:
        if not self._is_only_computed(procedure, position, ()):
            return range(0)
        calls = (c for c in self._calls if isinstance(c, syntax.Call) and c.name == procedure)
        given = (each for call in calls for each in call.arguments[position : position + 1])
        numbers = [int(each.value) for each in given if isinstance(each, syntax.Numeral)]
        return range(min(numbers, default=0), max(numbers, default=-1) + 1)

    def _is_only_computed(self, procedure: str, position: int, asking: tuple[str, ...]) -> bool:
        found = self._rules.procedures.get(procedure)
        if found is None or position >= len(found.parameters) or procedure in asking:
            return False
        name = found.parameters[position].name
        for step in steps_within(found.steps):
            for key, value in step.arguments.items():
                uses = [expr for expr in _own(value) if name in expr.names]
                if uses and key == "procedure":
                    passed = (n for n, each in enumerate(value.arguments) if name in each.names)
                    inner = (*asking, procedure)
                    if not all(self._is_only_computed(value.name, n, inner) for n in passed):
                        return False
                    uses = list(value.arguments)
                elif uses and key not in ("when", *_ONLY_COMPUTED.get(step.part, ())):
                    return False
                if not all(_is_arithmetic(expr, name) for expr in uses):
                    return False
        return True


def _is_arithmetic(expr: Expr, name: str) -> bool:
    """Whether the name stands only in sums, comparisons and the like."""
    if name not in expr.names or isinstance(expr, syntax.Name):
        return True
    is_plain = isinstance(expr, syntax.Unary) or (
        isinstance(expr, syntax.Binary) and expr.op not in ("..", "in", "not in", "is", "is not")
    )
    return is_plain and all(_is_arithmetic(child, name) for child in expr.children())


def _expressions(step: Step) -> Iterator[Expr]:
    """A step's own expressions, without those of the steps inside it."""
    for value in step.arguments.values():
        yield from _own(value)


def _own(value: object) -> Iterator[Expr]:
    if isinstance(value, Expr):
        yield value
    elif isinstance(value, tuple | list):
        for each in value:
            yield from _own(each)
    elif not isinstance(value, Step):
        yield from syntax.within(value)
