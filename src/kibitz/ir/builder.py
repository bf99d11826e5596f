"""Control flow and arithmetic for the function being built."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from kibitz.ir.form import (
    WORD,
    Block,
    Cursor,
    Exit,
    Function,
    Local,
    Num,
    compute,
    cursor,
    frozen,
)


@contextmanager
def function(name: str, *parameters: Local, inline: bool | None = None) -> Iterator[Function]:
    """Build a function. These nest, so a helper can be built where it is first needed."""
    built = Function(name, parameters, inline)
    with building(built.entry):
        yield built


@contextmanager
def building(block: Block) -> Iterator[None]:
    """Append to `block` for a while, then go back."""
    token = cursor.set(Cursor(block))
    try:
        yield
    finally:
        cursor.reset(token)


def pointer() -> Local:
    return Local(mutable=True, is_pointer=True)


def parameter() -> Local:
    return Local()


def var(start: Num = 0) -> Local:
    local = Local(mutable=True)
    local.set(start)
    return local


def here() -> Block:
    return cursor.get().block


def begin(block: Block) -> None:
    """Carry on in `block`, without jumping to it."""
    cursor.get().block = block


def leave(kind: str, *operands: Num, targets: tuple[Block, ...] = (), detail: Any = None) -> None:
    """End the block. What follows is unreachable until the next `begin`."""
    here().exit = Exit(kind, operands, targets, detail)
    begin(Block())


def mark(kind: str, detail: Any = None) -> None:
    """Leave a sign in the flow for a later pass, and carry on."""
    after = Block()
    leave(kind, targets=(after,), detail=detail)
    begin(after)


def jump(target: Block) -> None:
    leave("jump", targets=(target,))


def land(block: Block) -> None:
    """Fall through into `block`."""
    jump(block)
    begin(block)


def branch(condition: Num, yes: Block, no: Block) -> None:
    if isinstance(condition, int):
        jump(yes if condition else no)
    else:
        leave("branch", condition, targets=(yes, no))


def jump_if(condition: Num, target: Block) -> None:
    otherwise_ = Block()
    branch(condition, target, otherwise_)
    begin(otherwise_)


def return_(value: Num = 0) -> None:
    leave("return", value)


def return_if(condition: Num, value: Num = 0) -> None:
    with when(condition):
        return_(value)


@contextmanager
def when(condition: Num) -> Iterator[None]:
    yes, after = Block(), Block()
    no = Block(exit=Exit("jump", targets=(after,)))
    branch(condition, yes, no)
    begin(yes)
    yield
    land(after)
    cursor.get().last_else = no


@contextmanager
def otherwise() -> Iterator[None]:
    """Begin the other side of the `when` that has just closed."""
    no, after = cursor.get().last_else, here()
    assert no is not None and no.exit.targets == (after,) and not after.instructions
    begin(no)
    yield
    land(after)


@dataclass
class Loop:
    again: Block = field(default_factory=Block)
    after: Block = field(default_factory=Block)

    def stop_if(self, condition: Num) -> None:
        jump_if(condition, self.after)


@contextmanager
def loop() -> Iterator[Loop]:
    handle = Loop()
    land(handle.again)
    yield handle
    jump(handle.again)
    begin(handle.after)


@contextmanager
def count(stop: Num, start: Num = 0) -> Iterator[Local]:
    """Run the body with start, start + 1, ... below stop."""
    stop, following = frozen(stop), var(start)
    with loop() as counting:
        counting.stop_if(following >= stop)
        index = compute("copy", following)
        yield index
        following.set(index + 1)


def dispatch(value: Num, cases: Mapping[int, Block], default: Block) -> None:
    if isinstance(value, int):
        jump(cases.get(value, default))
    else:
        leave("switch", value, targets=(default, *cases.values()), detail=tuple(cases))


@dataclass
class Switch:
    cases: dict[int, Block] = field(default_factory=dict)
    after: Block = field(default_factory=Block)

    @contextmanager
    def case(self, *values: int) -> Iterator[None]:
        body = Block()
        self.cases.update(dict.fromkeys(values, body))
        begin(body)
        yield
        jump(self.after)


@contextmanager
def switch(value: Num) -> Iterator[Switch]:
    """Branch on a value. One with no case does nothing."""
    head, cases = here(), Switch()
    yield cases
    begin(head)
    dispatch(value, cases.cases, cases.after)
    begin(cases.after)


def call(callee: Function, *arguments: Num, flags: frozenset[str] | None = None) -> Local:
    """Call a function, which is compiled with `flags`, or else with its caller's."""
    assert len(arguments) == len(callee.parameters), callee.name
    return compute("call", *arguments, detail=(callee, flags))


def flag(name: str) -> Local:
    """A constant that is chosen when the function is compiled, so one source has variants."""
    return compute("flag", detail=name)


def select(condition: Num, yes: Num, no: Num) -> Num:
    if isinstance(condition, int):
        return frozen(yes if condition else no)
    if isinstance(yes, int) and isinstance(no, int) and yes == no:
        return yes
    is_pointer = isinstance(yes, Local) and yes.is_pointer
    return compute("select", condition, yes, no, is_pointer=is_pointer)


def minimum(a: Num, b: Num) -> Num:
    return select(a < b, a, b)


def maximum(a: Num, b: Num) -> Num:
    return select(a > b, a, b)


def total(values: Iterable[Num]) -> Num:
    result: Num = 0
    for value in values:
        result = result + value
    return result


def either(values: Iterable[Num]) -> Num:
    result: Num = 0
    for value in values:
        result = result | value
    return result


def popcount(word: Num) -> Num:
    return (word & WORD).bit_count() if isinstance(word, int) else compute("ctpop", word)


def trailing_zeros(word: Num) -> Num:
    """Count the zero bits below the lowest one; 64 for 0."""
    if isinstance(word, int):
        return (word & -word).bit_length() - 1 if word else 64
    return compute("cttz", word)


def leading_zeros(word: Num) -> Num:
    """Count the zero bits above the highest one; 64 for 0."""
    return 64 - (word & WORD).bit_length() if isinstance(word, int) else compute("ctlz", word)
