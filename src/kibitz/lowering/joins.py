"""One value from several branches, whose common type is known only once all are lowered."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language.fixes import Fix
from kibitz.language.syntax import Expr
from kibitz.lowering import arithmetic, boards, bundles, convert
from kibitz.lowering.boards import ON_A_BOARD
from kibitz.lowering.values import (
    NONE,
    Bundle,
    Cell,
    Cells,
    Group,
    Lane,
    Lanes,
    ListValue,
    Nothing,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Scalar,
    Thing,
    Truth,
    Value,
    Word,
    same,
)
from kibitz.state.boards import BoardState

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


class Join:
    def __init__(self, cx: Context, where: Expr) -> None:
        self.cx, self.where = cx, where
        self._arms: list[tuple[ir.Block, Value]] = []

    def add(self, value: Value) -> None:
        """End this branch with the value."""
        value = convert.single(self.cx, value, self.where)
        self._arms.append((ir.here(), value))
        ir.begin(ir.Block())

    def finish(self) -> Value:
        coerce = coercion(self.cx, [value for _, value in self._arms], self.where)
        ends = []
        for block, value in self._arms:
            ir.begin(block)
            value = coerce(value)
            ends.append((ir.here(), value))
        result, after = merged([value for _, value in ends], self.where), ir.Block()
        for block, value in ends:
            ir.begin(block)
            assign(result, value)
            ir.jump(after)
        ir.begin(after)
        return result


def looked_up(cx: Context, items: Sequence[Value], position: ir.Num, where: Expr) -> Value | None:
    """A list's entry by a table, with no branch for each. None unless all are like constants."""
    if {type(item) for item in items} not in ({Number}, {Cell}, {Word}):
        return None
    if any(isinstance(item, Cell) and item.board.shape.per_player for item in items):
        return None
    values = [*reversed(items), NONE]  # in a join's order, which is that of a word's options
    values = list(map(coercion(cx, values, where), values))
    constants = [each.n for each in values if isinstance(each, Scalar) and isinstance(each.n, int)]
    if len(constants) < len(values):
        return None
    found, table = merged(values, where), ir.Table(reversed(constants))
    assert isinstance(found, Scalar) and isinstance(found.n, ir.Local)
    found.n.set(table[ir.maximum(0, ir.minimum(position, len(items)))])
    return found


def coercion(cx: Context, values: Sequence[Value], where: Expr) -> Callable[[Value], Value]:
    """What turns each of these values into their common type."""
    types = {type(value) for value in values} - {Nothing}
    if Bundle in types:
        return lambda value: convert.bundle(cx, value, where)
    if Number in types and all(bundles.are_goods(cx, v) for v in values if isinstance(v, Word)):
        types -= {Word}
    on = next((value.board for value in values if isinstance(value, ON_A_BOARD)), None)
    if types & {Cells} or (Lane in types and len(types) > 1):
        return lambda value: convert.cells(cx, value, where, on)
    if Players in types:
        return lambda value: convert.players(cx, value, where)
    items = [item for v in values for item in (v.items if isinstance(v, ListValue) else [v])]
    cells = [item for item in items if isinstance(item, Cell | Cells)]
    if ListValue in types and cells and all(item in (*cells, NONE) for item in items):
        cx.fixes.add(Fix.LISTS_OF_CELLS)
        if not _plain_lists(cx, values):
            return lambda value: convert.cells(cx, value, where, cells[0].board)
    if lists := _plain_lists(cx, values):
        each = coercion(cx, [item for listed in lists for item in listed.items], where)
        return functools.partial(_padded, each, max(len(listed.items) for listed in lists))
    if types & {Pieces, ListValue} or {Piece, Place} <= types:
        return lambda value: convert.pieces(cx, value, where)
    names = (boards.named_by(cx, value) for value in values if isinstance(value, Word))
    if Word in types and not (Cell in types and all(names)):
        return lambda value: convert.word(cx, value, where)
    if Cell in types:
        return lambda value: convert.cell(cx, value, where, on)
    if Number in types:
        decimal = any(isinstance(value, Number) and value.decimal for value in values)

        def as_number(value: Value) -> Value:
            number = Number.of(0) if value is NONE else convert.number(cx, value, where)
            return arithmetic.scaled(cx, number, decimal, where)

        return as_number
    return lambda value: Truth(0) if value is NONE and Truth in types else value


def _plain_lists(cx: Context, values: Sequence[Value]) -> list[ListValue]:
    """The values, if all are lists of things that stand for no pieces, such as directions."""

    def is_plain(item: Value) -> bool:
        if isinstance(item, Word):
            return convert.class_of(cx, item) is None
        return isinstance(item, Number | Truth | Player | Cell)

    lists = [
        v for v in values if isinstance(v, ListValue) and v.items and all(map(is_plain, v.items))
    ]
    return lists if len(lists) == len(values) else []


def _padded(coerce: Callable[[Value], Value], size: int, listed: Value) -> Value:
    if not isinstance(listed, ListValue):
        return listed
    items = list(map(coerce, listed.items))
    length = len(items) if listed.length is None else listed.length
    return ListValue((*items, *items[-1:] * (size - len(items))), length)


def merged(values: Sequence[Value], where: Expr) -> Value:
    """A fresh variable that any of these can be assigned to."""
    real = [value for value in values if not isinstance(value, Nothing)]
    if not real:
        return NONE
    first, n = real[0], ir.Local(mutable=True)
    for value in real:
        lanes = isinstance(value, Lane | Lanes) and value.which != getattr(first, "which", "")
        if type(value) is not type(first) or lanes:
            raise where.error(f"this is {first.noun} one way and {value.noun} another")
    if isinstance(first, ON_A_BOARD):
        first = replace(first, board=_merged_board(real, where))
    if isinstance(first, ListValue) and first.length is not None and len(real) == len(values):
        columns = zip(*(each.items for each in real if isinstance(each, ListValue)), strict=True)
        return ListValue(tuple(merged(column, where) for column in columns), n)
    if isinstance(first, Bundle):
        goods = zip(*(each.counts for each in real if isinstance(each, Bundle)), strict=True)
        highs = (max(count.high for count in counts) for counts in goods)
        return Bundle(tuple(Number(ir.Local(mutable=True) if n else 0, 0, n) for n in highs))
    if isinstance(first, Piece | Pieces):
        bounds = convert.NO_PIECES
        for each in real:
            assert isinstance(each, Piece | Pieces)
            bounds |= each.bounds
        if isinstance(first, Pieces):
            return Pieces(Bits.unset(bounds.possible), bounds)
        first = Piece(n, bounds)
    elif isinstance(first, Group):
        possible = ir.either(each.bits.possible for each in real if isinstance(each, Group))
        assert isinstance(possible, int)
        return replace(first, bits=Bits.unset(possible))
    elif isinstance(first, Number):
        numbers = [each for each in real if isinstance(each, Number)]
        return Number(n, min(e.low for e in numbers), max(e.high for e in numbers), first.decimal)
    elif isinstance(first, Word):
        options = (option for each in real if isinstance(each, Word) for option in each.options)
        is_one_column = all(getattr(each, "column", "") == first.column for each in real)
        first = Word(n, tuple(dict.fromkeys(options)), column=first.column * is_one_column)
    elif isinstance(first, Place):
        places = [each for each in real if isinstance(each, Place)]
        owner = first.owner if all(same(each.owner, first.owner) for each in places) else None
        first = Place(n, tuple(sorted({i for each in places for i in each.ids})), owner)
    elif isinstance(first, Player):
        ways = [each.backwards for each in real if isinstance(each, Player)]
        one_way = all(same(way, ways[0]) and isinstance(way, int) for way in ways)
        first = Player(n, ways[0] if one_way else ir.Local(mutable=True))
    if isinstance(first, Thing):
        optional = any(isinstance(value, Thing) and value.optional for value in values)
        return replace(first, n=n, optional=optional)
    if isinstance(first, Truth):
        return Truth(n)
    raise where.error(f"{first.noun} cannot be picked out like this")


def _merged_board(values: Sequence[Value], where: Expr) -> BoardState:
    first, *others = (value.board for value in values if isinstance(value, ON_A_BOARD))
    for other in others:
        if other.shape is not first.shape:
            raise where.error(
                f"this is on {first.shape.name} one way and {other.shape.name} another"
            )
    return first.of_seat(ir.Local(mutable=True))


def assign(variable: Value, value: Value) -> None:
    if isinstance(variable, ListValue) and isinstance(value, ListValue):
        assert isinstance(variable.length, ir.Local) and value.length is not None
        variable.length.set(value.length)
        for pair in zip(variable.items, value.items, strict=True):
            assign(*pair)
    elif isinstance(variable, Bundle):
        for position, count in enumerate(variable.counts):
            assign(count, value.counts[position] if isinstance(value, Bundle) else bundles.EMPTY)
    elif isinstance(variable, Group):
        variable.bits.set(value.bits if isinstance(value, Group) else Bits())
    elif isinstance(variable, Scalar) and isinstance(variable.n, ir.Local):
        assert isinstance(value, Scalar)
        variable.n.set(value.n)
    if isinstance(variable, ON_A_BOARD) and isinstance(variable.board.seat, ir.Local):
        variable.board.seat.set(value.board.seat if isinstance(value, ON_A_BOARD) else 0)
    if isinstance(variable, Player) and isinstance(variable.backwards, ir.Local):
        variable.backwards.set(value.backwards if isinstance(value, Player) else 0)


def copied(variable: Value) -> Value:
    """A variable's value as it is now, whatever is assigned to it later."""
    if isinstance(variable, ON_A_BOARD):
        variable = replace(variable, board=variable.board.of_seat(ir.frozen(variable.board.seat)))
    match variable:
        case Bundle(counts=counts):
            return Bundle(tuple(replace(count, n=ir.frozen(count.n)) for count in counts))
        case Group(bits=bits):
            return replace(variable, bits=bits.frozen())
    assert isinstance(variable, Scalar)
    return replace(variable, n=ir.frozen(variable.n))
