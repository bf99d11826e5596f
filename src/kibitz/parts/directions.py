"""Directions, and the cells that lie in them: steps, rays, leaps and lines."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.boards import DIRECTIONS, Board
from kibitz.language.syntax import Attribute, Call, Expr, Name
from kibitz.lowering import convert
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute, builtin, function
from kibitz.lowering.values import Cell, Cells, ListValue, Number, Player, Value, Word
from kibitz.parts.cells import grid
from kibitz.semantics import types
from kibitz.semantics.types import (
    A_CELL,
    A_WHOLE_NUMBER,
    A_WORD,
    SOME_CELLS,
    Sort,
    Want,
)

_RELATIVE = ("forward", "backward", "forward_diagonals")
_DIRECTIONS = Want(Sort.WORD | Sort.LIST, "a direction or a list of them")


@builtin(types.WORDS, "orthogonal", "diagonal", "all_directions")
def compass(cx: Context, name: Name) -> ListValue:
    wanted = {"orthogonal": (False,), "diagonal": (True,), "all_directions": (False, True)}
    board = grid(cx.board(name), name)
    found = [d for d in board.steps if ("_" in d and board.type == "grid") in wanted[name.name]]
    return ListValue(tuple(map(cx.words.constant, found)))


def _facing(cx: Context, player: Player, name: str, where: Expr) -> Value:
    board = grid(cx.board(where), where)

    def turned(clockwise: int) -> Word:
        words = cx.words.several(board.turned(forward, clockwise) for forward in board.forward)
        return Word(
            ir.Table([-1, *words])[player.n + 1],
            tuple(dict.fromkeys(words)),
            optional=player.optional,
        )

    if name == "forward_diagonals":
        return ListValue((turned(-1), turned(1)))
    return turned(0 if name == "forward" else len(board.steps) // 2)


@builtin(types.WORD, "forward", "backward")
@builtin(types.WORDS, "forward_diagonals")
def my_way(cx: Context, name: Name) -> Value:
    return _facing(cx, cx.acting(name), name.name, name)


@attribute(Player, types.WORD, "forward", "backward")
@attribute(Player, types.WORDS, "forward_diagonals")
def their_way(cx: Context, player: Player, expr: Attribute) -> Value:
    return _facing(cx, player, expr.name, expr)


def _ways(cx: Context, cell: Cell, value: Value, where: Expr) -> Iterator[tuple[str, Num]]:
    """Each direction that the value could hold on the cell's board, and whether it does."""
    if isinstance(value, ListValue):
        for item in value.items:
            yield from _ways(cx, cell, item, where)
        return
    names = (
        [cx.words.texts[option] for option in value.options] if isinstance(value, Word) else [""]
    )
    if not isinstance(value, Word) or not set(names) <= grid(cell.board, where).steps.keys():
        raise where.error(f"this should be a direction: {', '.join(grid(cell.board, where).steps)}")
    for name, option in zip(names, value.options, strict=True):
        yield name, value.n == option


def _step(cx: Context, cell: Cell, direction: Value, where: Expr) -> Cell:
    found: Num = -1
    for name, is_it in _ways(cx, cell, direction, where):
        found = ir.select(
            is_it, ir.Table([-1, *grid(cell.board, where).steps[name]])[cell.n + 1], found
        )
    return Cell(found, cell.board, optional=True)


@attribute(Cell, types.CELL, "forward", "backward", *DIRECTIONS)
def next_cell(cx: Context, cell: Cell, expr: Attribute) -> Cell:
    if expr.name in _RELATIVE:
        return _step(cx, cell, _facing(cx, cx.acting(expr), expr.name, expr), expr)
    return _step(cx, cell, cx.words.constant(expr.name), expr)


@function("step(cell, direction)", types.CELL, A_CELL, A_WORD)
def step(cx: Context, call: Call) -> Cell:
    direction = convert.word(cx, cx.value(call.arguments[1]), call.arguments[1])
    return _step(cx, cx.cell(call.arguments[0]), direction, call.arguments[1])


def _table(board: Board, cells: Callable[[int], list[int]]) -> ir.BitsTable:
    """A set of cells for each cell, indexed by cell + 1 so that none gives nothing."""
    return ir.BitsTable([0, *(ir.mask_of(cells(cell)) for cell in range(len(board.cells)))])


@function("steps(cell, directions)", types.CELLS, A_CELL, _DIRECTIONS)
def steps(cx: Context, call: Call) -> Cells:
    cell, found, certain = cx.cell(call.arguments[0]), Bits(), []
    for name, is_it in _ways(cx, cell, cx.value(call.arguments[1]), call.arguments[1]):
        if isinstance(is_it, int):
            certain += [name] * is_it
        else:
            found |= cx.shared(_adjacent, cell.board.shape, (name,))[cell.n + 1].only_if(is_it)
    found |= cx.shared(_adjacent, cell.board.shape, tuple(certain))[cell.n + 1]
    return Cells(found, cell.board)


def _adjacent(cx: Context, board: Board, directions: tuple[str, ...]) -> ir.BitsTable:
    return _table(board, lambda cell: [c for d in directions for c in board.ray(cell, d)[:1]])


def _whole_ray(cx: Context, board: Board, direction: str) -> ir.BitsTable:
    return _table(board, lambda cell: board.ray(cell, direction))


def _ray(cx: Context, board: Board, cell: Num, direction: str, blockers: Bits) -> Bits:
    """The cells in a direction, up to and including the first blocker."""
    if not cx.fast:
        found, at = Bits.variable(board.everywhere), ir.var(cell)
        with ir.loop() as walking:
            at.set(ir.Table([-1, *board.steps[direction]])[at + 1])
            walking.stop_if(at < 0)
            found.set(found | Bits.single(at, board.everywhere))
            walking.stop_if(blockers.has(at))
        return found
    table = cx.shared(_whole_ray, board, direction)
    ray = table[cell + 1]
    upwards = any(to > start for start, to in enumerate(board.steps[direction]))
    if len(board.cells) <= 64:
        met = (ray & blockers).word(0)
        return ray & Bits([met ^ met - 1 if upwards else -1 << (ir.leading_zeros(met | 1) ^ 63)])
    nearest = (ray & blockers).lowest() if upwards else (ray & blockers).highest()
    return ray - table[nearest + 1]


@function("rays(cell, directions)", types.CELLS, A_CELL, _DIRECTIONS)
def rays(cx: Context, call: Call) -> Cells:
    cell, found = cx.cell(call.arguments[0]), Bits()
    board = grid(cell.board, call)
    for name, is_it in _ways(cx, cell, cx.value(call.arguments[1]), call.arguments[1]):
        found |= _ray(cx, board, cell.n, name, cell.board.taken()).only_if(is_it)
    return Cells(found, cell.board)


@function("leaps(cell, a, b)", types.CELLS, A_CELL, A_WHOLE_NUMBER, A_WHOLE_NUMBER)
def leaps(cx: Context, call: Call) -> Cells:
    origin = cx.cell(call.arguments[0])
    board, (a, b) = grid(origin.board, call), (cx.whole(each).n for each in call.arguments[1:])
    if board.type != "grid" or not isinstance(a, int) or not isinstance(b, int):
        raise call.error("a leap is two fixed numbers, on a square grid")
    jumps = {(x * p, y * q) for x, y in ((a, b), (b, a)) for p in (1, -1) for q in (1, -1)}

    def landings(cell: int) -> list[int]:
        column, row = board.places[cell]
        return [board.at[spot] for x, y in jumps if (spot := (column + x, row + y)) in board.at]

    return Cells(_table(board, landings)[origin.n + 1], origin.board)


@function("longest_line(cell, among?)", types.WHOLE, A_CELL, SOME_CELLS)
def longest_line(cx: Context, call: Call) -> Number:
    """The most cells in a straight row through this one that have pieces of its owner."""
    cell = cx.cell(call.arguments[0])
    board = grid(cell.board, call)
    friends = cx.cells(call.arguments[1]).bits if call.arguments[1:] else alike(cx, cell)
    strangers, longest = Bits.of(board.everywhere) - friends, ir.total([])
    for direction in list(board.steps)[: len(board.steps) // 2]:
        both = (
            _ray(cx, board, cell.n, d, strangers) for d in (direction, board.opposite(direction))
        )
        longest = ir.maximum(longest, ((next(both) | next(both)) & friends).count() + 1)
    return Number(ir.select(friends.has(cell.n), longest, 0), 0, max(board.columns, board.rows))


def alike(cx: Context, cell: Cell) -> Bits:
    """The cells whose pieces have the owner of this one's, or its kind if nobody owns it."""
    store, piece = cx.store, convert.piece_at(cx, cell)
    found = Bits.variable(cell.board.shape.everywhere)
    with ir.when(piece.n >= 0):
        owner = store.owner[piece.n]
        unowned = any(store.owner.values[each] < 0 for each in ir.members_of(piece.bounds.possible))
        with ir.when(owner < 0 if unowned else 0):
            with cell.board.taken().each() as other:
                same = store.kind[cell.board.at[other]] == store.kind[piece.n]
                found.set(found | Bits.single(other, found.possible).only_if(same))
        with ir.otherwise():
            found.set(cell.board.owned_by(owner))
    return found
