"""Reading what to sweep: `hand_limit=5..9`, `komi=0..8:0.5` or `card[Cutter].cost=1,2,4`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal

from kibitz.errors import KibitzError

MOST_POINTS = 400

_NUMBER = r"[-+]?[0-9]{1,9}(?:\.[0-9]{1,6})?"
_RANGE = re.compile(rf"({_NUMBER})\s*(?:\.\.|\u2013)\s*({_NUMBER})(?:\s*(?::|by)\s*({_NUMBER}))?")
_ITEM = re.compile(r"(?:\[[^\]]*\]|\([^)]*\)|[^,])*")  # commas in brackets do not divide
_FORMS = "write 5..9, or 0..2:0.5 for a step, or a list such as 1,2,4"


@dataclass(frozen=True)
class SweepAxis:
    name: str
    values: tuple[str, ...]

    @property
    def numbers(self) -> list[float] | None:
        is_numeric = all(re.fullmatch(_NUMBER, value) for value in self.values)
        return [float(value) for value in self.values] if is_numeric else None


def read_axis(written: str) -> SweepAxis:
    parts = re.fullmatch(r"((?:\[[^\]]*\]|[^=])+)=(.*)", written, re.DOTALL)
    if not parts or not parts[1].strip():
        raise KibitzError(f'a sweep is NAME=VALUES, as in hand_limit=5..9, not "{written}"')
    name, rest, values = parts[1].strip(), parts[2], list[str]()
    while True:
        item = _ITEM.match(rest)
        assert item is not None
        values += _values(name, item[0].strip())
        if item.end() == len(rest):
            break
        rest = rest[item.end() + 1 :]
    if len(values) < 2:
        raise KibitzError(f'"{written}" gives only one value; {_FORMS}')
    seen: set[object] = set()
    for value in values:
        if (key := Decimal(value) if re.fullmatch(_NUMBER, value) else value) in seen:
            raise KibitzError(f'"{written}" gives {value} twice')
        seen.add(key)
    return SweepAxis(name, tuple(values))


def _values(name: str, item: str) -> list[str]:
    found = _RANGE.fullmatch(item)
    if not found:
        if not item or ".." in item or re.fullmatch(r"[0-9.]+\s*(?:-|:|to)\s*[0-9.:]+", item):
            raise KibitzError(f'"{item}" is not a range for {name}; {_FORMS}')
        return [item]
    first, last, step = (Decimal(each or 1) for each in found.groups())
    if first > last:
        raise KibitzError(f'the range "{item}" for {name} runs backwards; write {last}..{first}')
    if step <= 0:
        raise KibitzError(f'the step in "{item}" for {name} should be more than 0')
    if (last - first) % step and not found[3]:
        raise KibitzError(f'steps of 1 miss the end of "{item}"; give a step, as in {item}:0.1')
    count = int((last - first) // step) + 1
    if count > MOST_POINTS:
        raise KibitzError(f'"{item}" gives {count:,} values for {name}; the most is {MOST_POINTS}')
    return [f"{(first + step * n).normalize():f}" for n in range(count)]
