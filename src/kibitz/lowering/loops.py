"""Loops whose bodies are filled in later, once the type of every item is known."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.syntax import Expr
from kibitz.lowering import face_down
from kibitz.lowering.values import (
    Cell,
    Cells,
    Group,
    Lane,
    Lanes,
    Piece,
    Pieces,
    Player,
    Value,
)

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


MAX_NESTED_ROUNDS = 10**9  # of loops inside one another
TOO_MANY_ROUNDS = "these loops inside one another could run a billion times"


@dataclass(frozen=True)
class Visit:
    value: Value
    subject: Value  # the item that a generator made the value from
    most: int  # times that the body can run
    block: ir.Block
    after: ir.Block
    rest: Bits | None = None  # what the loop has yet to visit

    @contextmanager
    def body(self) -> Iterator[Value]:
        with ir.building(self.block):
            yield self.value
            ir.jump(self.after)


def hole(value: Value, most: int, subject: Value | None = None) -> Visit:
    """Leave an empty block here, for code that is written later."""
    after = ir.Block()
    block = ir.Block(exit=ir.Exit("jump", targets=(after,)))
    ir.jump(block)
    ir.begin(after)
    return Visit(value, subject or value, most, block, after)


def member(group: Group, n: ir.Num, *, optional: bool = False) -> Value:
    match group:
        case Pieces(bounds=bounds):
            return Piece(n, bounds, optional=optional)
        case Lanes(board=board, which=which):
            return Lane(n, board, which, optional=optional)
        case Cells(board=board):
            return Cell(n, board, optional=optional)
    return Player(n, optional=optional)


def possible(cx: Context, group: Group) -> int:
    """Everything that could be a member."""
    if isinstance(group, Pieces):
        universe = group.bounds.possible
    elif isinstance(group, Lanes):
        universe = (1 << len(group.board.shape.lanes(group.which))) - 1
    else:
        universe = (
            group.board.shape.everywhere if isinstance(group, Cells) else (1 << cx.players) - 1
        )
    return universe & group.bits.possible


def each_member(cx: Context, group: Group) -> Visit:
    rest = Bits.variable(possible(cx, group), group.bits)
    bounds = group.bounds if isinstance(group, Pieces) else None
    with face_down.drain_in_sight(cx, rest, bounds) if bounds else rest.drain() as n:
        if isinstance(group, Pieces):
            cx.saved.set(rest, group.bounds)
            cx.saved.piece(Piece(n, group.bounds))
        found = hole(member(group, n), possible(cx, group).bit_count())
    return replace(found, rest=rest)


@contextmanager
def repeating(cx: Context, visit: Visit, where: Expr) -> Iterator[None]:
    """Count a loop's rounds, and refuse loops inside one another that would seem never to end."""
    before = cx.rounds
    cx.rounds *= max(1, visit.most)
    cx.inner_loops.append(cx.rounds)
    try:
        if cx.rounds > MAX_NESTED_ROUNDS and not cx.is_first_pass:
            raise where.error(TOO_MANY_ROUNDS)
        yield
    finally:
        cx.rounds = before
