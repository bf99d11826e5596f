"""Secret variables: who knows each, and a bounded history of how they came to be what they are.

Each entry of the history sets one value, or records the result of a test.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from kibitz import ir
from kibitz.ir import Num
from kibitz.language.model import Rules, Variable
from kibitz.state.history_sampler import FAILED, NO_RULE, HistorySampler
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import CORE, Layout, routine

ENTRIES, MAX_ARGUMENTS = 256, 8
NAME = "secret values"


class SecretValues(StateKind):
    def __init__(self, rules: Rules, layout: Layout, words: Mapping[str, int]) -> None:
        self.public, self.everyone = rules.players, (2 << rules.players) - 1
        self.first: dict[Variable, int] = {}
        viewers, ranges = list[int](), list[tuple[int, int]]()
        for variable in (each for each in rules.variables.values() if each.is_secret):
            self.first[variable] = len(viewers)
            viewers += [self._viewers(variable, n) for n in range(variable.instances)]
            ranges += [_range(rules, variable, words)] * variable.instances
        self.size, self.viewers = len(viewers), ir.Table(viewers)
        self.low, self.high = (ir.Table(each[end] for each in ranges) for end in (0, 1))
        self.values = layout.core.array(NAME, ir.I32, self.size)
        tail, entries = layout.tail, ENTRIES * bool(self.size)
        # By value: who knows it now; and what it was before the oldest entry, and who knew that.
        self.knowers, self.oldest, self.oldest_seers = (
            tail.array(name, ir.I32, self.size) for name in ("knowers", "oldest", "oldest seers")
        )
        self.count = tail.array("history", ir.I32, bool(self.size))
        # An entry is drawn where its `low` is at most its `high`, and must then pass its rule.
        self._fields = (
            self.target,
            self.rule,
            self.seers,
            self.result,
            self.least,
            self.most,
        ) = [
            tail.array(f"entry {name}", ir.I32, entries)
            for name in ("target", "rule", "seers", "result", "low", "high")
        ]
        self.arguments = tail.array("entry arguments", ir.I32, entries * MAX_ARGUMENTS)
        # Each takes the address of an entry's arguments, and comes with the values that it reads.
        self.rules: list[tuple[ir.Function, int]] = []
        self._sampler = HistorySampler(self)

    def _viewers(self, variable: Variable, instance: int) -> int:
        owner = 1 << (variable.owner(instance) or 0)
        return {"owner": owner, "others": self.everyone >> 1 & ~owner}.get(variable.seen_by, 0)

    def array_of(self, variable: Variable) -> ir.Array:
        start = self.values.offset + self.first[variable] * self.values.element.bytes
        return ir.Array(NAME, CORE, start, ir.I32, variable.instances)

    def numbers_of(self, variable: Variable) -> int:
        """A bit for each of a variable's values."""
        return (1 << variable.instances) - 1 << self.first[variable]

    def knows(self, observer: Num, number: Num) -> Num:
        return self.knowers[number] >> observer & 1

    @routine
    def add(self, target: Num, rule: Num, seers: Num, result: Num, low: Num, high: Num) -> Num:
        """Add an entry, whose target is -1 for a test. Gives where its arguments go."""
        with ir.when(self.count[0] == ENTRIES):
            self._forget_oldest(ENTRIES // 4)
        entry = self.count[0]
        for field, given in zip(
            self._fields, (target, rule, seers, result, low, high), strict=True
        ):
            field[entry] = given
        with ir.when(target >= 0):
            self.seers[entry] = self.knowers[target] = seers | self.viewers[target]
        self.count[0] = entry + 1
        return entry * MAX_ARGUMENTS

    def add_known(self, target: Num) -> None:
        self.add(target, NO_RULE, self.everyone, self.values[target], 1, 0)

    def set_arguments(self, start: Num, arguments: list[Num]) -> None:
        for position, argument in enumerate(arguments):
            self.arguments[start + position] = argument

    def _forget_oldest(self, count: int) -> None:
        with ir.count(count) as entry, ir.when(self.target[entry] >= 0):
            target = self.target[entry]
            self.oldest[target], self.oldest_seers[target] = (
                self.result[entry],
                self.seers[entry],
            )
        for array in (*self._fields, self.arguments):
            shift = count * array.length // ENTRIES
            with ir.count(array.length) as index:
                later = ir.minimum(index + shift, array.length - 1)
                array[index] = ir.select(index + shift < array.length, array[later], 0)
        self.count.add(0, -count)

    @routine
    def show(self, target: Num, seers: Num) -> None:
        self.knowers[target] = self.knowers[target] | seers
        with ir.count(self.count[0]) as age:
            entry = self.count[0] - 1 - age
            with ir.when(self.target[entry] == target):
                self.seers[entry] = self.seers[entry] | seers
                ir.return_()
        self.oldest_seers[target] = self.oldest_seers[target] | seers

    def forget(self, observer: Num, random: Callable[[], Num]) -> None:
        self._sampler.sample(observer, random())

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        with ir.count(self.size) as number:
            add(ir.select(self.knows(observer, number), self.values[number], FAILED))

    def fields(self, locate: Locate) -> dict[str, Any]:
        known = {v: locate(self.knowers).part(n, v.instances) for v, n in self.first.items()}
        return {"knowers": known}


def _range(rules: Rules, variable: Variable, words: Mapping[str, int]) -> tuple[int, int]:
    """The least and the most that a variable can hold, as it is stored."""
    numbers = [words[word] for word in variable.words]
    if variable.type == "cell":
        return -1, len(rules.board_of(variable).cells) - 1
    return {
        "number": (variable.low, variable.high),
        "truth": (0, 1),
        "player": (-1, rules.players - 1),
        "word": (min(numbers, default=-1), max(numbers, default=-1)),
    }[variable.type]
