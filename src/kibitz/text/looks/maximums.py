"""How high each entry of an indexed variable can go, for drawing it as a track."""

from __future__ import annotations

import functools

from kibitz.language.model import Rules, Variable
from kibitz.language.syntax import Attribute, Binary, Expr, Index, Name, within
from kibitz.text.looks.values import Values

_HIGHEST = 60  # a larger `max` is only there to bound the number, and is no goal
_REACHING = ("==", "<", "<=", ">=")


def of_variable(rules: Rules, variable: Variable, seen: Values) -> dict[int, int]:
    """By instance. It is the `max`, unless the rules compare each entry with a list of numbers."""
    axes = [n for n, axis in enumerate(variable.axes) if not axis.is_player]
    if not axes or variable.type != "number" or variable.low < 0:
        return {}
    instances, labels = range(variable.instances), variable.axes[axes[0]].labels
    table = _compared_with(rules, variable.name)
    if table and not axes[1:] and all(label.isdecimal() for label in labels):
        places = (int(labels[variable.coordinates(n)[axes[0]]]) for n in instances)
        tops = {n: table[min(at, len(table)) - 1] if at else 0 for n, at in enumerate(places)}
        values = ((seen[variable.label(n)], top) for n, top in tops.items())
        if all(
            not isinstance(value, int) or value <= top <= variable.high for value, top in values
        ):
            return tops
    return dict.fromkeys(instances, variable.high) if variable.high <= _HIGHEST else {}


@functools.lru_cache(maxsize=64)
def _compared_with(rules: Rules, name: str) -> tuple[int, ...]:
    """The list in a test such as `camp[column] == height[column]`, if there is just one."""
    arguments = [step.arguments for step in rules.every_step()]
    found = set()
    for test in within([arguments, [each.value for each in rules.definitions.values()]]):
        if isinstance(test, Binary) and test.op in _REACHING:
            (own, at), (other, also_at) = _indexed(test.left), _indexed(test.right)
            if own == name and at == also_at and other in rules.numbers:
                found.add(rules.numbers[other].value)
    table = found.pop() if len(found) == 1 else ()
    return tuple(map(int, table)) if isinstance(table, tuple) else ()


def _indexed(expr: Expr) -> tuple[str, str]:
    """What is indexed, and by what."""
    if isinstance(expr, Index) and isinstance(expr.subject, Name | Attribute):
        return expr.subject.name, expr.indexes[-1].text
    return "", ""
