"""Frozen chance: splitmix64, keyed by the seed, a name, an owner and how often it was used."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any

from kibitz import ir
from kibitz.ir import WORD, Num
from kibitz.language.scenarios import MAX_ROLLS
from kibitz.state.kind import Locate, StateKind
from kibitz.state.layout import KNOWING, Layout

GOLDEN = 0x9E3779B97F4A7C15


def mix(x: Num) -> Num:
    x = x & WORD
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & WORD
    x = (x ^ x >> 27) * 0x94D049BB133111EB & WORD
    return x ^ x >> 31


def stable_hash(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8], "little")


class RandomStream:
    def __init__(self, seed: Num) -> None:
        self.state = ir.var(seed)

    def next(self) -> Num:
        self.state.add(GOLDEN)
        return mix(self.state)

    def skip(self, count: Num) -> None:
        self.state.add(count * GOLDEN)

    def below(self, stop: Num) -> Num:
        return (self.next() >> 32) * stop >> 32

    def shuffle(self, array: ir.Array, start: Num, length: Num) -> None:
        with ir.count(length - 1) as done:
            last = length - 1 - done
            array.swap(start + last, start + self.below(last + 1))


class Chance(StateKind):
    def __init__(self, layout: Layout, has_scenarios: bool) -> None:
        self._tail = layout.tail
        self.seed = layout.tail.array("seed", ir.I64)
        # Scenarios' rolls: how many are left, then the faces with the next one last.
        self.fixed = layout.tail.array("fixed_rolls", ir.U8, (1 + MAX_ROLLS) * has_scenarios)
        self.rolled = layout.tail.array("rolled", ir.I64)  # a hash of every open roll so far
        self.counters: dict[str, ir.Array] = {}  # of each shuffle's or die's uses, by owner
        self.uses = 0  # places in the rules that use chance

    def generator(self, name: str, owner: Num, owners: int) -> RandomStream:
        if name not in self.counters:
            self.counters[name] = self._tail.array(f"uses of {name}", ir.I32, owners)
        self.uses += 1
        uses = self.counters[name]
        nth = uses[owner]
        uses[owner] = nth + 1
        return RandomStream(mix(mix(self.seed[0] + stable_hash(name)) + (owner << 32) + nth))

    def below(self, stop: Num, generator: RandomStream, *, is_private: bool) -> Num:
        """Roll a number from 0, unless a scenario has fixed it."""
        result = ir.var(generator.below(stop))
        if self.fixed.length:
            with ir.when(ir.flag(KNOWING)), ir.when(self.fixed[0] > 0):
                result.set(ir.minimum(self.fixed[self.fixed[0]], stop) - 1)
                self.fixed.add(0, -1)
        if not is_private:
            self.rolled[0] = self.rolled[0] * GOLDEN + result + 1
        return result

    def forget(self, observer: Num, random: Callable[[], Num]) -> None:
        self.seed[0] = random()
        self.fixed.clear()

    def hash(self, observer: Num, add: Callable[[Num], None]) -> None:
        add(self.rolled[0])

    def fields(self, locate: Locate) -> dict[str, Any]:
        counters = {name: locate(array) for name, array in self.counters.items()}
        return {
            "seed": locate(self.seed),
            "fixed_rolls": locate(self.fixed),
            "chance_counters": counters,
        }
