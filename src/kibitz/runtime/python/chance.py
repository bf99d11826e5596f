"""The `rng` that a module is handed. It is frozen: records rest on every number that it gives."""

from __future__ import annotations

import operator
from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

WORD, GOLDEN = 2**64 - 1, 0x9E3779B97F4A7C15
Item = TypeVar("Item")


class Rng:
    """splitmix64 and Fisher-Yates, as in compiled games."""

    __slots__ = ("word",)

    def __init__(self, word: int) -> None:
        self.word = word & WORD

    def _next(self) -> int:
        word = self.word = (self.word + GOLDEN) & WORD
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & WORD
        word = (word ^ word >> 27) * 0x94D049BB133111EB & WORD
        return word ^ word >> 31

    def below(self, stop: int) -> int:
        stop = operator.index(stop)
        if not 1 <= stop <= 2**64:
            raise ValueError(f"rng.below needs a number from 1 to 2**64, not {stop}")
        return (self._next() >> 32) * stop >> 32 if stop <= 2**32 else self._next() * stop >> 64

    def choice(self, items: Sequence[Item]) -> Item:
        if isinstance(items, set | frozenset | dict):
            raise TypeError(f"rng.choice needs a list, not a {type(items).__name__}; sort it first")
        if not len(items):
            raise ValueError("rng.choice has nothing to choose from")
        return items[self.below(len(items))]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]
