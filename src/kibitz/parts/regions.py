"""Cells that touch: neighbours, groups, regions, distance and reach."""

from __future__ import annotations

from collections.abc import Callable

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.boards import Board
from kibitz.language.syntax import Call, Clause, Generator, Name
from kibitz.lowering import boards, convert
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function
from kibitz.lowering.values import Cell, Cells, Number, Piece, Stream
from kibitz.parts.directions import alike
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.types import (
    A_CELL,
    A_WHOLE_NUMBER,
    SOME_CELLS,
    Sort,
    Type,
    Want,
)
from kibitz.state.boards import BoardState
from kibitz.wording.phrases import by_values

MAX_SHIFTS = 12
UNREACHABLE = 999


def _shifts(cx: Context, board: Board) -> dict[int, int]:
    """For each difference in cell numbers, the cells that have a neighbour that far on."""
    found: dict[int, int] = {}
    for cell, neighbours in enumerate(board.neighbours):
        for other in ir.members_of(neighbours):
            found[other - cell] = found.get(other - cell, 0) | 1 << cell
    return found


def _spread(cx: Context, on: BoardState, cells: Bits) -> Bits:
    """Every cell that touches one of these."""
    board = on.shape
    if cx.fast and not board.varies and len(cx.shared(_shifts, board)) <= MAX_SHIFTS:
        found = Bits()
        for distance, able in cx.shared(_shifts, board).items():
            found |= (cells & Bits.of(able)).shifted(distance)
        return found.within(board.everywhere)
    if not board.varies:
        return boards.mapped(cx, cells, board.neighbours)
    found = Bits.variable(board.everywhere)
    with cells.each() as cell:
        found.set(found | on.touching(cell))
    return found


def flood(cx: Context, board: BoardState, seeds: Bits, within: Bits) -> Bits:
    """The cells of `within` that are joined to the seeds that are in it."""
    if board.segments:
        return board.segments.flood(board.seat, seeds, within)
    reached = Bits.variable(board.shape.everywhere, seeds & within)
    if board.growth:
        waiting = Bits.variable(board.shape.everywhere, reached)
        with waiting.drain() as cell:
            fresh = (board.touching(cell) & within) - reached
            waiting.set(waiting | fresh)
            reached.set(reached | fresh)
        return reached
    with ir.loop() as flooding:
        more = (_spread(cx, board, reached) & within) - reached
        flooding.stop_if(more.none())
        reached.set(reached | more)
    return reached


@function("neighbours(cells)", types.CELLS, SOME_CELLS, words=by_values("the neighbours of {0}"))
def neighbours(cx: Context, call: Call) -> Cells:
    where = call.arguments[0]
    subject = cx.value(where)
    if isinstance(subject, Cell | Piece):
        cell = convert.cell(cx, subject, where)
        if isinstance(subject, Cell) or not cell.board.figures:
            return Cells(cell.board.touching(cell.n), cell.board)
    cells = convert.cells(cx, subject, where)
    return Cells(_spread(cx, cells.board, cells.bits) - cells.bits, cells.board)


@function("group(cell)", types.CELLS, A_CELL, words=by_values("the group at {0}"))
def group(cx: Context, call: Call) -> Cells:
    """The cells joined to this one by pieces of the same owner."""
    cell = cx.cell(call.arguments[0])
    start = Bits.single(cell.n, cell.board.shape.everywhere)
    return Cells(flood(cx, cell.board, start, alike(cx, cell)), cell.board)


@function(
    "region(cells, within)",
    types.CELLS,
    SOME_CELLS,
    SOME_CELLS,
    words=by_values("the part of {1} that is connected to {0}"),
)
def region(cx: Context, call: Call) -> Cells:
    """The cells of `within` that can be reached from these without leaving it."""
    seeds = cx.cells(call.arguments[0])
    start = seeds.bits | _spread(cx, seeds.board, seeds.bits)
    return Cells(
        flood(cx, seeds.board, start, cx.cells(call.arguments[1], seeds.board).bits),
        seeds.board,
    )


@function(
    "groups(cells)",
    Type(Sort.STREAM, types.CELLS),
    SOME_CELLS,
    later=True,
    words=by_values("the connected groups of {0}"),
)
def groups(cx: Context, call: Call) -> Stream:
    """Each set of these cells that hangs together: `region(c, cells)` for one `c` of each."""
    cells = cx.cells(call.arguments[0])
    board = cells.board.shape
    rest, firsts = Bits.variable(board.everywhere, cells.bits), Bits.variable(board.everywhere)
    with rest.drain() as cell:
        first = Bits.single(cell, board.everywhere)
        firsts.set(firsts | first)
        rest.set(rest - flood(cx, cells.board, first, cells.bits))
    at = call.source, call.start, call.end
    each, among = Name(*at, "one of a group"), Name(*at, "all the groups")
    generator = Generator(*at, Call(*at, "region", (each, among)), (Clause(*at, each, call, None),))
    scope = {among.name: Cells(cells.bits.frozen(), cells.board)}
    return Stream(generator, Cells(firsts, cells.board), scope, cx.me)


def _distances(cx: Context, board: Board) -> ir.Table:
    size = len(board.cells) + 1
    found = [UNREACHABLE] * size**2
    for start in range(size - 1):
        seen = ring = 1 << start
        for distance in range(size):
            further = 0
            for cell in ir.members_of(ring):
                found[(start + 1) * size + cell + 1] = distance
                further |= board.neighbours[cell]
            ring = further & ~seen
            seen |= ring
            if not ring:
                break
    return ir.Table(found)


@function("distance(a, b)", types.WHOLE, A_CELL, A_CELL, words="the distance between {}")
def distance(cx: Context, call: Call) -> Number:
    """The steps from neighbour to neighbour between two cells, whatever is in the way."""
    start = cx.cell(call.arguments[0])
    end = cx.cell(call.arguments[1], start.board)
    if start.board.segments:
        raise call.error("this needs cells, and not segments; for their tiles', add .cell")
    if growth := start.board.growth:
        apart = growth.distance(start.board.seat, ir.maximum(start.n, 0), ir.maximum(end.n, 0))
        return Number(ir.select((start.n | end.n) < 0, UNREACHABLE, apart), 0, UNREACHABLE)
    pair = (start.n + 1) * (start.board.size + 1) + end.n + 1
    return Number(cx.shared(_distances, start.board.shape)[pair], 0, UNREACHABLE)


def with_cost(gives: Type, *takes: Want) -> Callable[[Checker, Call], Type]:
    """Check a call whose last value is a number, worked out for each place as `it`."""

    def check(checker: Checker, call: Call) -> Type:
        for argument, want in zip(call.arguments, takes, strict=False):
            checker.expect(argument, want)
        for cost in call.arguments[len(takes) :]:
            with checker.within(scope={**checker.scope, "it": types.CELL}):
                checker.expect(cost, A_WHOLE_NUMBER)
        return gives

    return check


@function(
    "reach(cell, budget, within, cost?)",
    with_cost(types.CELLS, A_CELL, A_WHOLE_NUMBER, SOME_CELLS),
    words=by_values(
        "the cells within {1} steps of {0} by way of {2}",
        "the cells within {1} of {0} by way of {2} (entering each costs {3})",
    ),
)
def reach(cx: Context, call: Call) -> Cells:
    """Where a walk through `within` can end. `cost` is the price of entering `it`, 1 at least."""
    start = cx.cell(call.arguments[0])
    board = start.board.shape
    budget, within = cx.whole(call.arguments[1]).n, cx.cells(call.arguments[2], start.board).bits
    home = Bits.single(start.n, board.everywhere)
    left = ir.scratch("left", ir.I64, len(board.cells))
    reached, waiting = (Bits.variable(board.everywhere, home) for _ in range(2))
    with home.each() as cell:
        left[cell] = budget
    with waiting.drain() as cell, (start.board.touching(cell) & within).each() as onward:
        with cx.naming({"it": Cell(onward, start.board)}):
            cost = ir.maximum(cx.whole(call.arguments[3]).n, 1) if call.arguments[3:] else 1
        rest = left[cell] - cost
        with ir.when(rest > ir.select(reached.has(onward), left[onward], -1)):
            left[onward] = rest
            for cells in (reached, waiting):
                cells.set(cells | Bits.single(onward, board.everywhere))
    return Cells(reached - home, start.board)
