"""Which board a value is on, and the same cell on another board.

A cell is a number within its board. Two boards share a cell if both have one of its name, so
`c` can be looked up on any player's wall.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language.boards import Board
from kibitz.language.placements import read_placement
from kibitz.language.syntax import Expr
from kibitz.lowering.face_down import FaceDownBoard
from kibitz.lowering.values import Bounds, Cell, Cells, Lane, Lanes, Piece, Place, Value, Word, same
from kibitz.state.boards import BoardState

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

ON_A_BOARD = Cell | Cells | Lane | Lanes
Found = TypeVar("Found", bound=Cell | Cells)
MAX_LOOKED_UP = 256  # cells times words of their sets; past it, tables would crowd the cache


class BoardFound(Exception):
    """Raised to lower the rules again, now that the board of a `var` is known."""


def of_value(cx: Context, value: Value) -> BoardState | None:
    """The board that a value is, or is on."""
    if isinstance(value, ON_A_BOARD):
        return value.board
    if isinstance(value, Place) and (board := cx.store.board_at(value.ids)):
        if board.shape.is_screened and value.owner is not None and not value.optional:
            return board.of_seat(value.owner)  # the very register, so that its player is recognised
        return board.of_place(ir.maximum(value.n, board.places[0]) if value.optional else value.n)
    return None


def mine(cx: Context, board: BoardState) -> BoardState:
    """The acting player's board. Where nobody is acting, only its cells' names mean anything."""
    return board.of_seat(cx.me.n) if cx.me else board


def layer(cx: Context, board: BoardState, shape: Board) -> BoardState:
    return cx.store.board_named[shape.name].of_seat(board.seat)


def as_place(board: BoardState) -> Place:
    ids = (board.place,) if isinstance(board.place, int) else board.places
    return Place(board.place, ids, board.seat if board.shape.per_player else None)


def bounds_on(board: BoardState) -> Bounds:
    secrets = board.secrets() if isinstance(board, FaceDownBoard) else ()
    return Bounds(board.holds, frozenset(as_place(board).ids), secrets, board.shape.per_player)


def cell_on(cx: Context, board: BoardState, piece: Piece, *, is_own: bool = False) -> Num:
    """A piece's cell if it is on this board, or on any player's like it; otherwise -1.

    With `is_own`, a hidden board of another player does not count.
    """
    cell = piece.entry_in(cx.store.cell_of, -1)
    for hidden in (each for each in cx.screens.boards if each.shape is board.shape):
        if is_own:
            is_there = piece.entry_in(cx.store.where, 0) == board.place
            piece = replace(piece, n=ir.select(is_there, piece.n, -1), optional=True)
        cell = hidden.read(piece, board.seat if is_own else None, cell, -1, lambda _, first: first)
        return ir.select(board.is_place(piece.entry_in(cx.store.where, 0)), cell, -1)
    if len(cx.store.board_named) == 1:
        return cell
    return ir.select(board.is_place(piece.entry_in(cx.store.where, 0)), cell, -1)


def _named_by_pieces(cx: Context, board: Board) -> list[int]:
    """For each piece, the cell that its kind is named after, or -1."""
    names = (group.kind.name if group and board.is_data else "" for group in cx.catalog.group_of)
    return [-1 if (cell := board.find(name)) is None else cell for name in names]


def _naming_pieces(cx: Context, board: Board) -> int:
    return ir.mask_of(p for p, cell in enumerate(cx.shared(_named_by_pieces, board)) if cell >= 0)


def cell_of_piece(cx: Context, piece: Piece, where: Expr, on: BoardState | None) -> Cell:
    """The cell that a piece lies on, or else the one that it is named after."""
    board = on or _likely_board(cx, piece.bounds, where)
    if cx.assumption and not piece.bounds.origins and board.shape.is_face_down:
        cx.assumption.give_up()  # it only stands for its kind
    if piece.bounds.named and board.shape.is_face_down:
        cx.secrecy.notice(piece.bounds, where)
    cell = cell_on(cx, board, piece, is_own=on is not None)
    if not on and len(cx.store.board_named) > 1:
        is_here = board.is_place(piece.entry_in(cx.store.where, 0))
        is_elsewhere = (is_here == 0) & (piece.entry_in(cx.store.cell_of, -1) >= 0)
        cx.fail_if(is_elsewhere, _which_board(cx, where), where.span)
    if board.shape.per_player and not (on and on.shape.is_screened):
        seat = piece.entry_in(cx.store.where, 0) - board.places[0]
        board = board.of_seat(ir.select(cell >= 0, seat, board.seat))
    if piece.bounds.possible & cx.shared(_naming_pieces, board.shape):
        cx.secrecy.notice(piece.bounds, where)
        named = piece.entry_in(ir.Table(cx.shared(_named_by_pieces, board.shape)), -1)
        cell = ir.select(cell >= 0, cell, named)
    return Cell(cell, board, optional=True)


def _which_board(cx: Context, where: Expr) -> str:
    subject, boards = where.text.removesuffix(".cell"), cx.rules.boards.values()
    names = (
        board.layers["cells"].name + f".{board.role}" * (board.role != "cells") for board in boards
    )
    ways = " or ".join(f"{name}[{subject}]" for name in itertools.islice(names, 3))
    fix = f'say which, as in {ways}; or if it only ever goes on one, give each board "holds"'
    return f'"{subject}" could be on several boards; {fix}'


def _likely_board(cx: Context, bounds: Bounds, where: Expr) -> BoardState:
    """The one board that these pieces go with, by the first clue that singles one out."""
    boards, spots, possible = list(cx.store.board_named.values()), cx.places.spots, bounds.possible
    if len(boards) <= 1:
        return cx.board(where)
    # The first pass takes any container to hold anything, so narrow that by the steps so far.
    offered = functools.reduce(operator.or_, (each.bounds.possible for each in bounds.claims), 0)
    for likely in (offered, cx.held_so_far(bounds.origins)):
        possible = possible & likely or possible
    able = [each for each in boards if spots[each.places[0]].declared & possible]
    guesses: Sequence[list[BoardState]] = (
        able,
        list(filter(None, [cx.store.board_at(bounds.origins)])),
        [each for each in boards if cx.shared(_naming_pieces, each.shape) & possible],
        [each for each in able if each.container.holds],
        [each for each in able if cx.shared(_starting_on, each.shape) & possible],
        [] if able else boards[:1],
    )
    if found := next((each for each in guesses if len(each) == 1), None):
        return mine(cx, found[0])
    raise where.error(_which_board(cx, where))


def _starting_on(cx: Context, board: Board) -> int:
    """All the pieces of the components that start on a board."""
    main, catalog, seats = board.layers["cells"], cx.catalog, cx.rules.seat_names
    whose = 0 if board.per_player else None
    placement = read_placement(main.start, main, catalog, seats, whose) if main.start else []
    names = {catalog.group(e.piece).kind.component.name for e in placement if e.board is board}
    return sum(catalog.classes[name] for name in names)


def named_by(cx: Context, word: Word) -> BoardState | None:
    """The board that has a cell for each of the words that this can be."""
    found = cx.rules.board_naming([cx.words.texts[option] for option in word.options])
    return mine(cx, cx.store.board_named[found.name]) if found else None


def cell_named(cx: Context, word: Word, board: BoardState, where: Expr) -> Cell:
    found = {n: board.shape.find(cx.words.texts[n]) for n in word.options}
    if all(cell is None for cell in found.values()):
        raise where.error(f'"{where.text}" is never the name of a cell of {board.shape.name}')
    cells = (found.get(n) for n in range(-1, max(word.options) + 1))
    table = ir.Table(-1 if cell is None else cell for cell in cells)
    return Cell(table[word.n + 1], board, optional=word.optional or None in found.values())


def _twins(cx: Context, source: Board, target: Board) -> list[int]:
    """For each cell of one board, that of its name on another, or -1."""
    return [-1 if (cell := target.find(name)) is None else cell for name in source.cells]


def share_cells(cx: Context, one: BoardState, other: BoardState) -> bool:
    return max(cx.shared(_twins, one.shape, other.shape)) >= 0


def _other_board(value: Cell | Cells, wanted: BoardState, where: Expr) -> RulesError:
    given, shape = value.board.shape, wanted.shape
    fix = f"; for those that touch it, add .{shape.role}" * (shape.role in given.touching)
    fix *= given.layers is shape.layers
    return where.error(f'"{where.text}" is on {given.name}, but {shape.name} is needed here{fix}')


def cell_moved_to(cx: Context, cell: Cell, board: BoardState, where: Expr) -> Cell:
    """The cell of the same name on a board of another shape."""
    if cell.board.shape is board.shape:
        return cell
    if not share_cells(cx, cell.board, board):
        raise _other_board(cell, board, where)
    twins = cx.shared(_twins, cell.board.shape, board.shape)
    return Cell(ir.Table([-1, *twins])[cell.n + 1], board, optional=cell.optional or -1 in twins)


def cells_moved_to(cx: Context, cells: Cells, board: BoardState, where: Expr) -> Cells:
    """The cells of the same names on a board of another shape."""
    if cells.board.shape is board.shape:
        return cells
    if cells.bits.constant != 0 and not share_cells(cx, cells.board, board):
        raise _other_board(cells, board, where)
    twins = cx.shared(_twins, cells.board.shape, board.shape)
    return Cells(mapped(cx, cells.bits, [1 << twin if twin >= 0 else 0 for twin in twins]), board)


def on_one_board(cx: Context, value: Found, board: BoardState | None, where: Expr) -> Found:
    """Fail if a value is on one player's board and is used on another's, where those differ."""
    if board and board.shape.varies and not same(value.board.seat, board.seat):
        is_any = value.bits.any() if isinstance(value, Cells) else value.n >= 0
        name = board.shape.layers["cells"].name
        message = f"this is on another player's {name}; for its cell on yours, write {name}[cell]"
        cx.fail_if(is_any & (value.board.seat != board.seat), message, where.span)
    return value


def mapped(cx: Context, cells: Bits, sets: Sequence[int]) -> Bits:
    """The union of these cells' sets."""
    if (known := cells.constant) is not None:
        union = ir.either(sets[cell] for cell in ir.members_of(known))
        assert isinstance(union, int)
        return Bits.of(union)
    table, everywhere = ir.BitsTable(sets), (1 << len(sets)) - 1
    words = Bits.of(table.possible).words
    if cx.fast and len(sets) * len(words) <= MAX_LOOKED_UP:
        return Bits(
            ir.call(cx.shared(_word_of_union, tuple(sets), n), *cells.padded(everywhere))
            if possible
            else 0
            for n, possible in enumerate(words)
        )
    found = Bits.variable(table.possible)
    with cells.each() as cell:
        found.set(found | table[cell])
    return found


def _word_of_union(cx: Context, sets: tuple[int, ...], word: int) -> ir.Function:
    """Build a function for one word of `mapped`, which looks up eight cells at a time."""
    cells, found = Bits.parameter((1 << len(sets)) - 1), list[Num]()
    with ir.function("union", *cells.registers) as function:
        for start in range(0, len(sets), 8):
            unions = [0]
            for each in sets[start : start + 8]:
                unions += [union | each >> 64 * word & ir.WORD for union in unions]
            found.append(ir.Table(unions)[cells.word(start >> 6) >> (start & 63) & len(unions) - 1])
        ir.return_(ir.either(found))
    function.is_pure = True
    return function
