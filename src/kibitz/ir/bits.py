"""Sets of small integers, as 64-bit words. A word that is known to be 0 costs nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from kibitz.ir import builder
from kibitz.ir.form import WORD, Block, Local, Num, frozen
from kibitz.ir.memory import Array, Table

_FEW_WORDS = 2  # up to so many, working on every word costs less than branching


class Bits:
    __slots__ = ("words",)

    def __init__(self, words: Iterable[Num] = ()) -> None:
        self.words: tuple[Num, ...] = tuple(w & WORD if isinstance(w, int) else w for w in words)

    @staticmethod
    def of(mask: int) -> Bits:
        return Bits(mask >> shift for shift in range(0, mask.bit_length(), 64))

    @staticmethod
    def single(member: Num, possible: int) -> Bits:
        """The set of one member of `possible`; empty for -1."""
        if isinstance(member, int):
            return Bits.of(1 << member if member >= 0 else 0)
        bit, word = 1 << (member & 63), member >> 6
        return Bits(
            builder.select(word == index, bit, 0) if allowed else 0
            for index, allowed in enumerate(Bits.of(possible).words)
        )

    @staticmethod
    def variable(possible: int, start: Bits | None = None) -> Bits:
        """A set that can be `set` to any part of `possible`."""
        words = enumerate(Bits.of(possible).words)
        return Bits(builder.var((start or Bits()).word(i)) if used else 0 for i, used in words)

    @staticmethod
    def unset(possible: int) -> Bits:
        """Like `variable`, but it must be `set` before it is read."""
        return Bits(Local(mutable=True) if used else 0 for used in Bits.of(possible).words)

    @staticmethod
    def parameter(possible: int) -> Bits:
        """A set that a function takes as its `registers`, and its callers give `padded`."""
        return Bits(builder.parameter() for _ in Bits.of(possible).words)

    @property
    def registers(self) -> list[Local]:
        return [word for word in self.words if isinstance(word, Local)]

    def padded(self, possible: int) -> list[Num]:
        """Its words, as many as `possible` has."""
        return [self.word(index) for index in range(len(Bits.of(possible).words))]

    @staticmethod
    def load(array: Array, start: Num, possible: int) -> Bits:
        words = enumerate(Bits.of(possible).words)
        return Bits(array[start + index] if used else 0 for index, used in words)

    def store(self, array: Array, start: Num, words: int) -> None:
        for index in range(words):
            array[start + index] = self.word(index)

    def word(self, index: int) -> Num:
        return self.words[index] if 0 <= index < len(self.words) else 0

    def used(self) -> list[tuple[int, Num]]:
        """Each word that may be other than 0, with its index."""
        return [(i, w) for i, w in enumerate(self.words) if isinstance(w, Local) or w]

    @property
    def constant(self) -> int | None:
        words = [word for word in self.words if isinstance(word, int)]
        if len(words) < len(self.words):
            return None
        return sum(word << 64 * index for index, word in enumerate(words))

    @property
    def possible(self) -> int:
        """Everything that could be a member."""
        return sum((w if isinstance(w, int) else WORD) << 64 * i for i, w in self.used())

    def set(self, value: Bits) -> None:
        for index, word in self.used():
            assert isinstance(word, Local)
            word.set(value.word(index))

    def frozen(self) -> Bits:
        return Bits(map(frozen, self.words))

    def within(self, possible: int) -> Bits:
        """The same set, where it is known to lie within `possible`."""
        return Bits(w if possible >> 64 * i & WORD else 0 for i, w in enumerate(self.words))

    def __and__(self, other: Bits) -> Bits:
        return Bits(a & b for a, b in zip(self.words, other.words, strict=False))

    def __or__(self, other: Bits) -> Bits:
        return Bits(a | b for a, b in zip_longest(self.words, other.words, fillvalue=0))

    def __sub__(self, other: Bits) -> Bits:
        return Bits(word & ~other.word(index) for index, word in enumerate(self.words))

    def only_if(self, condition: Num) -> Bits:
        return Bits(builder.select(condition, word, 0) for word in self.words)

    def shifted(self, distance: int) -> Bits:
        """Every member plus `distance`; those that fall below 0 are lost."""
        whole, part = divmod(distance, 64)
        return Bits(
            self.word(i - whole) << part | (self.word(i - whole - 1) >> 64 - part if part else 0)
            for i in range(len(self.words) + whole + bool(part))
        )

    def any(self) -> Num:
        return builder.either(self.words) != 0

    def none(self) -> Num:
        return builder.either(self.words) == 0

    def equals(self, other: Bits) -> Num:
        pairs = zip_longest(self.words, other.words, fillvalue=0)
        return builder.either(a ^ b for a, b in pairs) == 0

    def count(self) -> Num:
        return builder.total(map(builder.popcount, self.words))

    def has(self, member: Num) -> Num:
        """Whether it has this member; false for -1."""
        if isinstance(member, int):
            return self.word(member >> 6) >> (member & 63) & 1
        index = member >> 6
        word = builder.either(builder.select(index == i, w, 0) for i, w in self.used())
        return word >> (member & 63) & 1

    def lowest(self) -> Num:
        """The lowest member, or -1 if there is none."""
        found: Num = -1
        for index, word in reversed(self.used()):
            found = builder.select(word != 0, builder.trailing_zeros(word) + 64 * index, found)
        return found

    def highest(self) -> Num:
        """The highest member, or -1 if there is none."""
        found: Num = -1
        for index, word in self.used():
            found = builder.select(word != 0, 64 * index + 63 - builder.leading_zeros(word), found)
        return found

    def without_lowest(self) -> Bits:
        words = list(self.words)
        earlier: Num = 0
        for index, word in self.used():
            words[index] = builder.select(earlier != 0, word, word & word - 1)
            earlier = earlier | word
        return Bits(words)

    def starting_at(self, member: Num) -> Bits:
        """The members from `member` up."""
        index, upper = member >> 6, WORD << (member & 63) & WORD
        if len(self.used()) == 1 and self.used()[0][0] == 0:
            return self & Bits([upper])
        return Bits(
            word & builder.select(index == i, upper, builder.select(index < i, -1, 0))
            for i, word in enumerate(self.words)
        )

    def nth(self, position: Num) -> Num:
        """The member that has so many below it, or -1 if there is none. It is found by halves."""
        word: Num = 0
        start: Num = 0
        left = rest = frozen(position)
        for index, each in self.used():
            is_reached = rest >= 0
            word, start = (
                builder.select(is_reached, each, word),
                builder.select(is_reached, 64 * index, start),
            )
            left, rest = builder.select(is_reached, rest, left), rest - builder.popcount(each)
        for width in (32, 16, 8, 4, 2, 1):
            lower = builder.popcount(word & (1 << width) - 1)
            shift = builder.select(left >= lower, width, 0)
            word, start, left = (
                word >> shift,
                start + shift,
                builder.select(shift, left - lower, left),
            )
        return builder.select(rest < 0, start, -1)

    @contextmanager
    def drain(self) -> Iterator[Num]:
        """Take each member out of this variable, lowest first."""
        with builder.loop() as members:
            if len(self.used()) > _FEW_WORDS:
                member = self._take_lowest(members.after)
            else:
                members.stop_if(self.none())
                member = self.lowest()
                self.set(self.without_lowest())
            yield member

    def _take_lowest(self, if_empty: Block) -> Num:
        """Take the lowest member out of this variable, touching no word above its own."""
        member, found = Local(mutable=True), Block()
        for index, word in self.used():
            assert isinstance(word, Local)
            with builder.when(word != 0):
                member.set(builder.trailing_zeros(word) + 64 * index)
                word.set(word & word - 1)
                builder.jump(found)
        builder.jump(if_empty)
        builder.begin(found)
        return frozen(member)

    @contextmanager
    def each(self) -> Iterator[Num]:
        """Each member, lowest first."""
        with Bits.variable(self.possible, self).drain() as member:
            yield member


class BitsTable:
    """A table of constant sets, looked up by number."""

    def __init__(self, masks: Sequence[int]) -> None:
        self.possible = 0
        for mask in masks:
            self.possible |= mask
        shifts = range(0, self.possible.bit_length(), 64)
        self._words = [Table(mask >> shift & WORD for mask in masks) for shift in shifts]

    def __getitem__(self, index: Num) -> Bits:
        return Bits(table[index] for table in self._words)

    def within(self, index: Num, wanted: Bits) -> Bits:
        """`self[index] & wanted`, without looking up the words that `wanted` lacks."""
        used = dict(wanted.used())
        return Bits(t[index] & used[i] if i in used else 0 for i, t in enumerate(self._words))
