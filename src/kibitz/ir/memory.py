"""Arrays: behind a pointer, on the stack, or constant."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from dataclasses import dataclass, replace

from kibitz.ir.form import WORD, Instruction, Local, Num, append, compute


@dataclass(frozen=True, slots=True)
class Element:
    bytes: int
    signed: bool = True

    @staticmethod
    def holding(low: int, high: int) -> Element:
        """The smallest element that holds every value from low to high."""
        for size in (1, 2, 4):
            if low >= 0 and high < 1 << 8 * size:
                return Element(size, signed=False)
            if low >= -(1 << 8 * size - 1) and high < 1 << 8 * size - 1:
                return Element(size)
        return I64

    @property
    def code(self) -> str:
        """The element's letter, as `struct` and `memoryview` spell it."""
        letter = {1: "b", 2: "h", 4: "i", 8: "q"}[self.bytes]
        return letter if self.signed else letter.upper()


U8, U16, I16, I32, I64 = Element(1, False), Element(2, False), Element(2), Element(4), Element(8)


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    """An array behind a pointer. Those of different names never overlap, as LLVM is told."""

    name: str
    base: Local
    offset: int  # in bytes
    element: Element
    length: int

    def __getitem__(self, index: Num) -> Local:
        return compute("load", self.base, index, detail=self)

    def __setitem__(self, index: Num, value: Num) -> None:
        append(Instruction("store", None, (self.base, index, value), self))

    @property
    def bytes(self) -> int:
        return self.length * self.element.bytes

    def on(self, base: Local) -> Array:
        """The same field of another block of memory."""
        return replace(self, base=base)

    def address(self, index: Num = 0) -> Local:
        return offset(self.base, self.offset + index * self.element.bytes)

    def clear(self) -> None:
        clear(self.address(), self.bytes)

    def add(self, index: Num, amount: Num) -> None:
        self[index] = self[index] + amount

    def swap(self, first: Num, second: Num) -> None:
        self[first], self[second] = self[second], self[first]

    def flip(self, start: Num, member: Num) -> None:
        """Add or remove a member of the set whose first word is at `start`."""
        index = start + (member >> 6)
        self[index] = self[index] ^ 1 << (member & 63)

    def has(self, start: Num, member: Num) -> Num:
        return self[start + (member >> 6)] >> (member & 63) & 1

    def view(self, block: builtins.bytes | bytearray, origin: int) -> memoryview:
        """This array from Python, in a block where its base is at `origin`."""
        start = origin + self.offset
        return memoryview(block)[start : start + self.bytes].cast(self.element.code)  # type: ignore[call-overload, no-any-return]


class Table:
    """A table of constants. A constant index folds to its value."""

    def __init__(self, values: Iterable[int], element: Element | None = None) -> None:
        self.values = tuple(int(value) for value in values) or (0,)
        self.element = element or Element.holding(min(self.values), max(self.values))
        self._uniform = len(set(self.values)) == 1

    def __getitem__(self, index: Num) -> Num:
        if self._uniform:
            return self.values[0]
        if isinstance(index, int):
            # Out of range only in code that a constant guard has made unreachable.
            return self.values[index] if 0 <= index < len(self.values) else 0
        return compute("lookup", index, detail=self)

    def address(self) -> Local:
        return compute("table", detail=self, is_pointer=True)


@dataclass(frozen=True, slots=True, eq=False)
class Room:
    """Stack space, reserved once a call."""

    bytes: int


def room(size: int | Room) -> Local:
    """Stack space. Within a function, one `Room` is always the same space."""
    return compute(
        "room", detail=Room(max(size, 8)) if isinstance(size, int) else size, is_pointer=True
    )


def scratch(name: str, element: Element, length: int) -> Array:
    """An array on the stack, with whatever was there before."""
    return Array(name, room(element.bytes * length), 0, element, length)


def offset(base: Local, distance: Num) -> Local:
    return compute("offset", base, distance, is_pointer=True)


def null() -> Local:
    return compute("null", is_pointer=True)


def is_set(address: Local) -> Local:
    return compute("is_set", address)


def copy(destination: Local, source: Local, size: int) -> None:
    """Copy bytes. The two may be the very same block, but must not otherwise overlap."""
    append(Instruction("memcpy", None, (destination, source, size)))


def clear(destination: Local, size: int) -> None:
    append(Instruction("memset", None, (destination, size)))


def signed(value: int) -> int:
    """A constant as a 64-bit register holds it."""
    value &= WORD
    return value - (1 << 64) if value >> 63 else value
