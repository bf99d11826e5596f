"""The program form: functions of blocks of three-address instructions over 64-bit integers.

An operator on a `Local` appends an instruction to the function being built, so code that emits
a program reads like that program. Python ints are the constants, and fold as usual.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

WORD = (1 << 64) - 1
_serials = itertools.count()


class Local:
    """An integer or an address. Only one made by `var` or `pointer` may be `set`."""

    __slots__ = ("is_pointer", "mutable", "serial")

    def __init__(self, *, mutable: bool = False, is_pointer: bool = False) -> None:
        self.serial = next(_serials)
        self.mutable = mutable
        self.is_pointer = is_pointer

    def set(self, value: Num) -> None:
        assert self.mutable
        append(Instruction("copy", self, (value,)))

    def add(self, amount: Num) -> None:
        self.set(self + amount)

    def __bool__(self) -> bool:
        raise TypeError("a Local has no value until the program runs: use ir.when")

    def __hash__(self) -> int:
        return self.serial

    # fmt: off
    def __add__(self, other: Num) -> Num: return binary("add", self, other)
    def __radd__(self, other: Num) -> Num: return binary("add", self, other)
    def __sub__(self, other: Num) -> Num: return binary("sub", self, other)
    def __rsub__(self, other: Num) -> Num: return binary("sub", other, self)
    def __mul__(self, other: Num) -> Num: return binary("mul", self, other)
    def __rmul__(self, other: Num) -> Num: return binary("mul", self, other)
    def __and__(self, other: Num) -> Num: return binary("and", self, other)
    def __rand__(self, other: Num) -> Num: return binary("and", self, other)
    def __or__(self, other: Num) -> Num: return binary("or", self, other)
    def __ror__(self, other: Num) -> Num: return binary("or", self, other)
    def __xor__(self, other: Num) -> Num: return binary("xor", self, other)
    def __rxor__(self, other: Num) -> Num: return binary("xor", self, other)
    def __neg__(self) -> Num: return binary("sub", 0, self)
    def __invert__(self) -> Num: return binary("xor", self, -1)
    # Division and right shifts are unsigned, and shifts are by 0 to 63. Comparisons are signed.
    def __floordiv__(self, other: Num) -> Num: return binary("udiv", self, other)
    def __rfloordiv__(self, other: Num) -> Num: return binary("udiv", other, self)
    def __mod__(self, other: Num) -> Num: return binary("urem", self, other)
    def __rmod__(self, other: Num) -> Num: return binary("urem", other, self)
    def __lshift__(self, other: Num) -> Num: return binary("shl", self, other)
    def __rlshift__(self, other: Num) -> Num: return binary("shl", other, self)
    def __rshift__(self, other: Num) -> Num: return binary("lshr", self, other)
    def __rrshift__(self, other: Num) -> Num: return binary("lshr", other, self)
    def __lt__(self, other: Num) -> Num: return binary("slt", self, other)
    def __le__(self, other: Num) -> Num: return binary("sle", self, other)
    def __gt__(self, other: Num) -> Num: return binary("sgt", self, other)
    def __ge__(self, other: Num) -> Num: return binary("sge", self, other)
    def __eq__(self, other: Num) -> Num: return binary("eq", self, other)  # type: ignore[override]
    def __ne__(self, other: Num) -> Num: return binary("ne", self, other)  # type: ignore[override]
    # fmt: on


Num = int | Local


@dataclass(slots=True, eq=False)
class Instruction:
    op: str
    result: Local | None
    operands: tuple[Num, ...]
    detail: Any = None  # the array of a load, the function of a call, the name of a flag


@dataclass(slots=True, eq=False)
class Exit:
    """How a block ends: jump, branch, switch, return, or a kind that a later pass rewrites."""

    kind: str
    operands: tuple[Num, ...] = ()
    targets: tuple[Block, ...] = ()
    detail: Any = None


@dataclass(slots=True, eq=False)
class Block:
    instructions: list[Instruction] = field(default_factory=list)
    exit: Exit = field(default_factory=lambda: Exit("return", (0,)))


@dataclass(eq=False)
class Function:
    """A function of integers and addresses, which returns one integer."""

    name: str
    parameters: tuple[Local, ...]
    inline: bool | None = None  # None leaves it to the optimiser
    entry: Block = field(default_factory=Block)
    is_pure: bool = False  # a call whose result is not used can be left out


@dataclass(eq=False)
class Cursor:
    """Where the next instruction goes."""

    block: Block
    last_else: Block | None = None


cursor: ContextVar[Cursor] = ContextVar("cursor")


def append(instruction: Instruction) -> None:
    cursor.get().block.instructions.append(instruction)


def compute(op: str, *operands: Num, detail: Any = None, is_pointer: bool = False) -> Local:
    result = Local(is_pointer=is_pointer)
    append(Instruction(op, result, operands, detail))
    return result


def assign(register: Local, value: Num) -> None:
    """`set` for any register, for passes that put back one that was saved."""
    append(Instruction("copy", register, (value,)))


def frozen(value: Num) -> Num:
    """The value as it is now, whatever is assigned later."""
    if isinstance(value, Local) and value.mutable:
        return compute("copy", value, is_pointer=value.is_pointer)
    return value


_IDENTITY = {"add": 0, "sub": 0, "or": 0, "xor": 0, "shl": 0, "lshr": 0, "mul": 1, "udiv": 1}


def binary(op: str, left: Num, right: Num) -> Num:
    if isinstance(right, int):
        if _IDENTITY.get(op) == right or (op == "and" and right & WORD == WORD):
            return frozen(left)
        if right == 0 and op in ("and", "mul"):
            return 0
    elif isinstance(left, int) and left == 0 and op in ("shl", "lshr"):
        return 0
    return compute(op, left, right)


def reachable(*starts: Block) -> Iterator[Block]:
    """Each block that the starts lead to, once, depth first."""
    seen = set(starts)
    waiting = list(reversed(starts))
    while waiting:
        block = waiting.pop()
        yield block
        for target in reversed(block.exit.targets):
            if target not in seen:
                seen.add(target)
                waiting.append(target)


def with_callees(*roots: Function) -> Iterator[tuple[Function, list[Instruction]]]:
    """These functions and every function that they call, once each, with its instructions."""
    functions = list(roots)
    for function in functions:
        instructions = [each for block in reachable(function.entry) for each in block.instructions]
        yield function, instructions
        callees = dict.fromkeys(each.detail[0] for each in instructions if each.op == "call")
        functions += [callee for callee in callees if callee not in functions]
