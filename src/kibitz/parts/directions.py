"""Directions, and the cells that lie in them: steps, rays, leaps and lines."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.boards import DIRECTIONS, MAX_SIDE, Board
from kibitz.language.syntax import Attribute, Call, Expr, Name
from kibitz.lowering import cell_values, convert, registry
from kibitz.lowering.context import Context
from kibitz.lowering.registry import attribute, builtin, function
from kibitz.lowering.values import (
    Cell,
    Cells,
    Lane,
    ListValue,
    Number,
    Pieces,
    Place,
    Player,
    Thing,
    Value,
    Word,
)
from kibitz.parts.cells import directed, grid, with_steps
from kibitz.semantics import types
from kibitz.semantics.types import (
    A_CELL,
    A_WHOLE_NUMBER,
    A_WORD,
    SOME_CELLS,
    Sort,
    Want,
)
from kibitz.state.boards import BoardState
from kibitz.wording.phrases import by_values

_RELATIVE = ("forward", "backward", "forward_diagonals")
SOME_DIRECTIONS = Want(Sort.WORD | Sort.LIST, "a direction or a list of them")


def _with_directions(cx: Context, where: Expr) -> Board:
    """The board that a direction is for: that of the cell at hand, or else the first with any."""
    others = (each for each in cx.store.board_named.values() if each.shape.steps)
    board = cx.on_board or next(others, None) or cx.board(where)
    return directed(cx.store.board_named[board.shape.layers["cells"].name], where)


@builtin(types.WORDS, "orthogonal", "diagonal", "all_directions")
def compass(cx: Context, name: Name) -> ListValue:
    wanted = {"orthogonal": (False,), "diagonal": (True,), "all_directions": (False, True)}
    board = _with_directions(cx, name)
    found = [d for d in board.steps if ("_" in d and board.type == "grid") in wanted[name.name]]
    return ListValue(tuple(map(cx.words.constant, found)))


def _facing(cx: Context, player: Player, name: str, where: Expr) -> Value:
    board = _with_directions(cx, where)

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


def ways(cx: Context, board: BoardState, where: Expr) -> list[tuple[str, Num]]:
    """Each direction that an expression could give on this board, and whether it does."""
    with cx.within(on_board=board):
        return list(_ways(cx, directed(board, where), cx.value(where), where))


def _ways(cx: Context, board: Board, value: Value, where: Expr) -> Iterator[tuple[str, Num]]:
    if isinstance(value, ListValue):
        for item in value.items:
            yield from _ways(cx, board, item, where)
        return
    names = (
        [cx.words.texts[option] for option in value.options] if isinstance(value, Word) else [""]
    )
    if not isinstance(value, Word) or not set(names) <= board.steps.keys():
        raise where.error(f"this should be a direction: {', '.join(board.steps)}")
    for name, option in zip(names, value.options, strict=True):
        yield name, value.n == option


def _step(cx: Context, cell: Cell, direction: Value, where: Expr) -> Cell:
    found: Num = -1
    board = with_steps(cell.board, where)
    for name, is_it in _ways(cx, board, direction, where):
        found = ir.select(is_it, cell.board.next_to(cell.n, name), found)
    return Cell(found, cell.board, optional=cell.optional or board.type != "ring")


@attribute(Cell, types.CELL, "forward", "backward", *DIRECTIONS)
def next_cell(cx: Context, cell: Cell, expr: Attribute) -> Cell:
    if expr.name in _RELATIVE:
        with cx.within(on_board=cell.board):
            return _step(cx, cell, _facing(cx, cx.acting(expr), expr.name, expr), expr)
    return _step(cx, cell, cx.words.constant(expr.name), expr)


@attribute(Cell, types.CELL, "next", "previous", later=True)
def along_track(cx: Context, cell: Cell, expr: Attribute) -> Cell:
    if not cell.board.shape.is_track:
        raise expr.error(f"only the cells of a track or a ring have a {expr.name} one")
    return _step(cx, cell, cx.words.constant("up" if expr.name == "next" else "down"), expr)


@function(
    "step(cell, direction, times?)",
    types.CELL,
    A_CELL,
    A_WORD,
    A_WHOLE_NUMBER,
    words=by_values("the next cell {1} from {0}", "the cell {2} steps {1} from {0}"),
)
def step(cx: Context, call: Call) -> Cell:
    cell, where = cx.cell(call.arguments[0]), call.arguments[1]
    with cx.within(on_board=cell.board):
        direction = convert.word(cx, cx.value(where), where)
    if not call.arguments[2:]:
        return _step(cx, cell, direction, where)
    board, times, found = with_steps(cell.board, where), cx.whole(call.arguments[2]).n, ir.var(-1)
    for name, is_it in _ways(cx, board, direction, where):
        with ir.when(is_it & (cell.n >= 0) if cell.optional else is_it):
            if growth := cell.board.growth:
                found.set(growth.stepped(cell.board, cell.n, name, times))
            else:
                found.set(_far_step(board, cell.n, name, times))
    is_certain = board.type == "ring" and not (cell.optional or direction.optional)
    return Cell(ir.frozen(found), cell.board, optional=not is_certain)


def _distance_up(cx: Context, call: Call, board: BoardState) -> Num:
    """How far a `step` goes up a track: below 0 for down, and off its end for no direction."""
    where = call.arguments[1]
    with cx.within(on_board=board):
        direction = convert.word(cx, cx.value(where), where)
    times = cx.whole(call.arguments[2]).n if call.arguments[2:] else 1
    found: Num = board.size
    for name, is_it in _ways(cx, board.shape, direction, where):
        found = ir.select(is_it, times if name == "up" else -times, found)
    return found


registry.TRACK_STEPS["step"] = _distance_up


def _far_step(board: Board, cell: Num, direction: str, times: Num) -> Num:
    """So many steps, or as many back for a negative number; -1 if any leaves the board."""
    size = len(board.cells)
    if board.is_track:
        reached = cell + times if direction == "up" else cell - times
        if board.type == "ring":
            return (reached + (size << 40)) % size
        return ir.select((reached >= 0) & (reached < size), reached, -1)
    both = ir.Table([-1, *board.steps[direction], -1, *board.steps[board.opposite(direction)]])
    at, row = ir.var(cell), ir.select(times < 0, size + 2, 1)
    with ir.count(ir.minimum(ir.maximum(times, -times), MAX_SIDE)):
        at.set(both[row + at])
    return at


def _table(board: Board, cells: Callable[[int], list[int]]) -> ir.BitsTable:
    """A set of cells for each cell, indexed by cell + 1 so that none gives nothing."""
    return ir.BitsTable([0, *(ir.mask_of(cells(cell)) for cell in range(len(board.cells)))])


@function(
    "steps(cell, directions)",
    types.CELLS,
    SOME_CELLS,
    SOME_DIRECTIONS,
    words=by_values("the next cells from {0} (going {1})"),
)
def steps(cx: Context, call: Call) -> Cells:
    """The next cell in each direction, from one cell or from each of several."""
    start, directions = call.arguments
    given = convert.single(cx, cx.value(start), start)
    if isinstance(given, Thing | Pieces) and not isinstance(given, Lane | Place):
        cell = convert.cell(cx, given, start)
        return _steps_from(cx, cell, ways(cx, cell.board, directions))
    cells = convert.cells(cx, given, start)
    board, every = cells.board, ways(cx, cells.board, directions)
    found = Bits.variable(board.shape.everywhere)
    with cells.bits.each() as n:
        found.set(found | _steps_from(cx, Cell(n, board), every).bits)
    return Cells(found, board)


def _steps_from(cx: Context, cell: Cell, directions: list[tuple[str, Num]]) -> Cells:
    found, certain = Bits(), []
    for name, is_it in directions:
        if cell.board.growth:
            onward = cell.board.next_to(cell.n, name)
            found |= Bits.single(onward, cell.board.shape.everywhere).only_if(is_it)
        elif isinstance(is_it, int):
            certain += [name] * is_it
        else:
            found |= cx.shared(_adjacent, cell.board.shape, (name,))[cell.n + 1].only_if(is_it)
    found |= cx.shared(_adjacent, cell.board.shape, tuple(certain))[cell.n + 1]
    return Cells(found, cell.board)


def _adjacent(cx: Context, board: Board, directions: tuple[str, ...]) -> ir.BitsTable:
    return _table(board, lambda cell: [c for d in directions for c in board.ray(cell, d)[:1]])


def _whole_ray(cx: Context, board: Board, direction: str) -> ir.BitsTable:
    return _table(board, lambda cell: board.ray(cell, direction))


def ray(cx: Context, on: BoardState, cell: Num, direction: str, blockers: Bits) -> Bits:
    """The cells in a direction, up to and including the first blocker."""
    board = on.shape
    if not cx.fast or board.type == "ring" or board.grows:
        found, at = Bits.variable(board.everywhere), ir.var(cell)
        with ir.loop() as walking:
            at.set(on.next_to(at, direction))
            walking.stop_if((at < 0) | (at == cell))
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


@function(
    "rays(cell, directions)",
    types.CELLS,
    A_CELL,
    SOME_DIRECTIONS,
    words=by_values("the cells from {0} as far as the first piece (going {1})"),
)
def rays(cx: Context, call: Call) -> Cells:
    cell, found = cx.cell(call.arguments[0]), Bits()
    for name, is_it in ways(cx, cell.board, call.arguments[1]):
        found |= ray(cx, cell.board, cell.n, name, cell.board.taken()).only_if(is_it)
    return Cells(found, cell.board)


@function(
    "leaps(cell, a, b)",
    types.CELLS,
    A_CELL,
    A_WHOLE_NUMBER,
    A_WHOLE_NUMBER,
    words=by_values("the cells {1} one way and {2} the other from {0}"),
)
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


@function(
    "longest_line(cell, among?)",
    types.WHOLE,
    A_CELL,
    SOME_CELLS,
    words=by_values(
        "the length of the longest line through {0}",
        "the length of the longest line of {1} through {0}",
    ),
)
def longest_line(cx: Context, call: Call) -> Number:
    """The most cells in a straight row through this one that have pieces of its owner."""
    cell = cx.cell(call.arguments[0])
    board = directed(cell.board, call)
    friends = (
        cx.cells(call.arguments[1], cell.board).bits if call.arguments[1:] else alike(cx, cell)
    )
    strangers, longest = Bits.of(board.everywhere) - friends, ir.total([])
    for direction in list(board.steps)[: len(board.steps) // 2]:
        both = (
            ray(cx, cell.board, cell.n, d, strangers)
            for d in (direction, board.opposite(direction))
        )
        longest = ir.maximum(longest, ((next(both) | next(both)) & friends).count() + 1)
    most = len(board.cells) if board.grows else max(board.columns, board.rows)
    return Number(ir.select(friends.has(cell.n), longest, 0), 0, most)


def alike(cx: Context, cell: Cell) -> Bits:
    """The cells whose pieces have the owner of this one's, or its kind if nobody owns it."""
    store, piece = cx.store, cell_values.top(cell)
    found = Bits.variable(cell.board.shape.everywhere)
    with ir.when(piece.n >= 0):
        owner = store.owner[piece.n]
        unowned = any(store.owner.values[each] < 0 for each in ir.members_of(piece.bounds.possible))
        if unowned:
            cx.secrecy.notice(piece.bounds, cx.latest)
        with ir.when(owner < 0 if unowned else 0):
            with cell.board.taken().each() as other:
                same = store.kind[cell.board.at[other]] == store.kind[piece.n]
                found.set(found | Bits.single(other, found.possible).only_if(same))
        with ir.otherwise():
            found.set(cell.board.owned_by(owner))
            if cell.board.shape.stacks:  # a stack goes by its top piece
                with found.each() as other:
                    differs = store.owner[cell.board.at[other]] != owner
                    found.set(found - Bits.single(other, found.possible).only_if(differs))
    return found
