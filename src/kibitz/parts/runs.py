"""Straight stretches of cells: `run` and `between`."""

from __future__ import annotations

from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.syntax import Call
from kibitz.lowering import registry
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function
from kibitz.lowering.values import Cells
from kibitz.parts.cells import directed, grid
from kibitz.parts.directions import SOME_DIRECTIONS, ray, ways
from kibitz.semantics import types
from kibitz.semantics.types import A_CELL, SOME_CELLS
from kibitz.state.boards import BoardState
from kibitz.wording.phrases import by_values


def _sets(cx: Context, call: Call, board: BoardState) -> list[Bits]:
    """What a run goes through, and what must close it if that is given."""
    return [cx.cells(each, board).bits for each in call.arguments[2:]]


@function(
    "run(cell, directions, through, closed_by?)",
    *(types.CELLS, A_CELL, SOME_DIRECTIONS, SOME_CELLS, SOME_CELLS),
    words=by_values(
        "the unbroken lines from {0} (going {1}) through {2}",
        "the unbroken lines from {0} (going {1}) through {2}, which end at one of {3}",
    ),
    later=True,
)
def run(cx: Context, call: Call) -> Cells:
    cell, found = cx.cell(call.arguments[0]), Bits()
    board, (through, *closers) = directed(cell.board, call), _sets(cx, call, cell.board)
    for name, is_it in ways(cx, cell.board, call.arguments[1]):
        line = ray(cx, cell.board, cell.n, name, Bits.of(board.everywhere) - through)
        is_closed: Num = ((line - through) & closers[0]).any() if closers else 1
        found |= (line & through).only_if(is_it & is_closed)
    return Cells(found, cell.board)


def _shifts(cx: Context, board: Board, direction: str) -> dict[int, int]:
    """For each difference in cell numbers, the cells whose step in this direction is that far."""
    found: dict[int, int] = {}
    for cell, other in enumerate(board.steps[direction]):
        if other >= 0:
            found[other - cell] = found.get(other - cell, 0) | 1 << cell
    return found


def _starts_of_runs(cx: Context, call: Call, board: BoardState) -> Bits:
    """All the cells that have a run, found at once by walking back from where runs can end."""
    shape, (through, *closers), found = grid(board, call), _sets(cx, call, board), Bits()
    for name, is_it in ways(cx, board, call.arguments[1]):

        def back(cells: Bits, name: str = name) -> Bits:
            stepped = Bits()
            for distance, able in cx.shared(_shifts, shape, shape.opposite(name)).items():
                stepped |= (cells & Bits.of(able)).shifted(distance)
            return stepped.within(shape.everywhere)

        line = back(closers[0] - through) & through if closers else through
        for _ in range(max(shape.rows, shape.columns) - 2 if closers else 0):
            line |= back(line) & through
        found |= back(line).only_if(is_it)
    return found


registry.SET_TESTS["run"] = _starts_of_runs


@function("between(a, b)", types.CELLS, A_CELL, A_CELL, words="the cells between {}", later=True)
def between(cx: Context, call: Call) -> Cells:
    """The cells between two in a straight line; on a ring, going up from the first."""
    start, found = cx.cell(call.arguments[0]), Bits()
    board = directed(start.board, call)
    end = cx.cell(call.arguments[1], start.board)
    last = Bits.single(end.n, board.everywhere)
    for direction in ["up"] if board.type == "ring" else board.steps:
        line = ray(cx, start.board, start.n, direction, last)
        found |= (line - last).only_if((line & last).any())
    return Cells(found, start.board)
