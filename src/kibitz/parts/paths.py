"""Routes: whether places are connected, and the shortest path.

A route runs through cells of its ends' own sort, or along the edges or links between them.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.syntax import Call, Expr
from kibitz.language.variables import DEFAULT_BOUND
from kibitz.lowering import convert
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function
from kibitz.lowering.values import Cell, Cells, Truth
from kibitz.parts.regions import flood, with_cost
from kibitz.semantics import types
from kibitz.semantics.types import A_CELL, SOME_CELLS
from kibitz.wording.phrases import by_values


def cost_of(cx: Context, given: tuple[Expr, ...], place: Cell) -> Num:
    with cx.naming({"it": place}):
        return ir.minimum(ir.maximum(cx.whole(given[0]).n, 0), DEFAULT_BOUND) if given else 1


def _route(cx: Context, start: Cell | Cells, given: tuple[Expr, ...]) -> Cells:
    """What a route may use: cells of the board that it starts on, or the lines between them."""
    shape = start.board.shape
    if not given:
        return Cells(start.board.cells(), start.board)
    via = cx.cells(given[0])
    if via.board.shape.layers is shape.layers and via.board.shape.ends and not shape.varies:
        return via
    return convert.cells(cx, via, given[0], on=start.board)


def touching(cx: Context, board: Board, role: str) -> ir.BitsTable:
    return ir.BitsTable(board.touching[role])


def end_sums(cx: Context, lines: Board, role: str) -> ir.Table:
    """For each line, the sum of its ends' numbers, so that either gives the other."""
    ends = (list(ir.members_of(each)) for each in lines.touching[role])
    return ir.Table(each[0] + each[-1] for each in ends)


@contextmanager
def _onward(cx: Context, board: Board, cell: Num, via: Cells) -> Iterator[tuple[Num, Num]]:
    """Each way on from a cell: the cell or line that it uses, and the cell that it reaches."""
    lines = via.board.shape
    ways = (
        via.board.touching(cell) if lines is board else cx.shared(touching, board, lines.role)[cell]
    )
    with (ways & via.bits).each() as used:
        yield used, used if lines is board else cx.shared(end_sums, lines, board.role)[used] - cell


@function(
    "connected(a, b, via?)",
    *(types.TRUTH, SOME_CELLS, SOME_CELLS, SOME_CELLS),
    later=True,
    words=by_values("{0} is connected to {1}", "{0} is connected to {1} by way of {2}"),
)
def connected(cx: Context, call: Call) -> Truth:
    start = cx.cells(call.arguments[0])
    board, via = start.board.shape, _route(cx, start, call.arguments[2:])
    goal = cx.cells(call.arguments[1], start.board).bits
    if via.board.shape is board:
        return Truth((flood(cx, start.board, start.bits & via.bits, via.bits) & goal).any())
    reached, waiting = (Bits.variable(board.everywhere, start.bits) for _ in range(2))
    with waiting.drain() as cell, _onward(cx, board, cell, via) as (_, onward):
        fresh = Bits.single(onward, board.everywhere) - reached
        waiting.set(waiting | fresh)
        reached.set(reached | fresh)
    return Truth((reached & goal).any())


@function(
    "shortest_path(a, b, via?, cost?)",
    with_cost(types.CELLS, A_CELL, SOME_CELLS, SOME_CELLS),
    later=True,
    words=by_values(
        "the shortest route from {0} to {1}",
        "the shortest route from {0} to {1} by way of {2}",
        "the cheapest route from {0} to {1} by way of {2} (each costs {3})",
    ),
)
def shortest_path(cx: Context, call: Call) -> Cells:
    """The cells entered, or the lines used, on a cheapest way to the nearest of some cells."""
    start = cx.cell(call.arguments[0])
    board, via = start.board.shape, _route(cx, start, call.arguments[2:3])
    goal = cx.cells(call.arguments[1], start.board).bits
    cost, came_by, came_from = (
        ir.scratch(name, ir.I64, len(board.cells)) for name in ("cost", "came_by", "came_from")
    )
    home = Bits.single(start.n, board.everywhere)
    reached, waiting = (Bits.variable(board.everywhere, home) for _ in range(2))
    with home.each() as cell:
        cost[cell] = 0
    with waiting.drain() as cell, _onward(cx, board, cell, via) as (used, onward):
        total = cost[cell] + cost_of(cx, call.arguments[3:], Cell(used, via.board))
        with ir.when(total < ir.select(reached.has(onward), cost[onward], 1 << 62)):
            cost[onward], came_by[onward], came_from[onward] = total, used, cell
            for cells in (reached, waiting):
                cells.set(cells | Bits.single(onward, board.everywhere))
    end, least = ir.var(start.n), ir.var(1 << 62)
    with (reached & goal).each() as cell, ir.when(cost[cell] < least):
        end.set(cell)
        least.set(cost[cell])
    path = Bits.variable(via.board.shape.everywhere)
    with ir.loop() as back:
        back.stop_if(end == start.n)
        path.set(path | Bits.single(came_by[end], via.board.shape.everywhere))
        end.set(came_from[end])
    return Cells(path, via.board)
