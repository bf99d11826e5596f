"""Indexing: containers and variables kept `per` something, lists, score tables and dice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import suggest_or_list
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.model import Axis, Indexed
from kibitz.language.syntax import Expr
from kibitz.lowering import boards, bundles, convert, families, joins, properties
from kibitz.lowering.families import of_player, settle
from kibitz.lowering.values import (
    NONE,
    Bundle,
    Cell,
    Dice,
    Family,
    Lane,
    Lanes,
    ListValue,
    Number,
    Piece,
    Place,
    Player,
    Value,
    Word,
)
from kibitz.state.boards import BoardState

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def reference(cx: Context, expr: Expr) -> Family | None:
    """The container or variable that an expression names, with the indexes that it gives."""
    rules = cx.rules
    match expr:
        case syntax.Name(name=name) if name not in cx.scope:
            declared = rules.containers.get(name) or rules.variables.get(name)
            return of_player(declared, cx.me) if declared else None
        case syntax.Attribute(name=name):
            declared = rules.containers.get(name) or rules.variables.get(name)
            if declared and (declared.takes_player or declared.is_per_cell):
                subject = cx.value(expr.subject)
                if declared.is_per_cell and isinstance(subject, Piece):
                    if not properties.is_of_pieces(cx, name):
                        subject = convert.cell(cx, subject, expr.subject)
                if declared.is_per_cell and isinstance(subject, Cell | Word):
                    if not convert.are_sides(cx, subject):
                        return of_cell(cx, declared, subject, expr.subject)
                if convert.are_sides(cx, subject) and not declared.is_per_player:
                    return with_index(cx, of_player(declared, None), subject, expr.subject)
                if isinstance(subject, Player):
                    return of_player(declared, convert.player(cx, subject, expr.subject))
        case syntax.Index():
            family = reference(cx, expr.subject)
            return family and with_indexes(cx, family, expr.indexes)
    return None


def of_cell(cx: Context, declared: Indexed, cell: Cell | Word, where: Expr) -> Family:
    """What is kept for one cell; on a player's own board, that player's."""
    is_own = isinstance(cell, Cell) and cell.board.shape.per_player
    owner = Player(cell.board.seat) if isinstance(cell, Cell) and is_own else cx.me
    return with_index(cx, of_player(declared, owner), cell, where)


def with_indexes(cx: Context, family: Family, given: Sequence[Expr]) -> Family:
    for expr in given:
        family = with_index(cx, family, cx.value(expr), expr)
    return family


def with_index(cx: Context, family: Family, value: Value, where: Expr) -> Family:
    axes, indexes = family.declared.axes, list(family.indexes)
    value = convert.single(cx, value, where)
    if isinstance(value, Player):
        fitting = [n for n, axis in enumerate(axes) if axis.takes_player]
    else:
        fitting = [n for n, axis in enumerate(axes) if not axis.is_player and indexes[n] is None]
        if convert.are_sides(cx, value):  # in place of the acting player's
            fitting = [n for n, axis in enumerate(axes) if axis.of_seats] or fitting
        is_cell = isinstance(value, Cell | Piece)
        is_cell |= isinstance(value, Word) and bool(boards.named_by(cx, value))
        fitting = [n for n in fitting if bool(axes[n].board) == is_cell] or fitting
    if not fitting:
        kept = " and ".join(f"per {axis.name or 'label'}" for axis in axes)
        raise where.error(
            f'{value.noun} does not fit here; "{family.declared.name}" is kept {kept}'
        )
    at = next((n for n in fitting if indexes[n] is None), fitting[0])
    indexes[at] = _position(cx, family.declared.name, axes[at], value, where)
    return replace(family, indexes=tuple(indexes))


def _position(cx: Context, name: str, axis: Axis, value: Value, where: Expr) -> Num:
    if isinstance(value, Player):
        found = families.index_for(axis, convert.player(cx, value, where))
        assert found is not None
        return found
    if axis.board and not isinstance(value, Number):
        cell = convert.cell(
            cx, value, where, boards.mine(cx, cx.store.board_named[axis.board.name])
        )
        convert.present(cx, cell, where)
        return cell.n
    if isinstance(value, Number) and not value.decimal and all(map(str.isdecimal, axis.labels)):
        numbered = {int(label): position for position, label in enumerate(axis.labels)}
        n, low, high = value.n, min(numbered), max(numbered)
    else:
        word = convert.word(cx, value, where)
        numbered = {cx.words.number(label): position for position, label in enumerate(axis.labels)}
        n, low, high = word.n, min(numbered), max(numbered)
    if isinstance(n, int) and n not in numbered and isinstance(where, syntax.Name | syntax.Numeral):
        if where.text not in cx.scope:
            hint = suggest_or_list(where.text, axis.labels)
            raise where.error(f'there is no {name} for "{where.text}"{hint}')
    place = ir.var(-1)
    if high - low < 1 << 16:
        table = ir.Table(numbered.get(each, -1) for each in range(low, high + 1))
        if isinstance(n, int) and n in numbered:
            return numbered[n]
        with ir.when((n >= low) & (n <= high)):
            place.set(table[n - low])
    else:
        for key, position in numbered.items():
            place.set(ir.select(n == key, position, place))
    cx.fail_if(place < 0, f'there is no {name} for what "{where.text}" is here', where.span)
    return ir.frozen(place)


def index(cx: Context, subject: Value, expr: syntax.Index) -> Value:
    if isinstance(subject, Place) and expr in cx.checked.findings.positions:
        return _piece_at(cx, convert.place(cx, subject, expr.subject), cx.whole(expr.indexes[0]).n)
    if isinstance(subject, Lanes):
        n = cx.whole(expr.indexes[0]).n - 1
        is_there = (n >= 0) & (n < len(subject.board.shape.lanes(subject.which)))
        return Lane(ir.select(is_there, n, -1), subject.board, subject.which, optional=True)
    if isinstance(subject, Place) and (board := boards.of_value(cx, subject)):
        if not isinstance(first := cx.value(expr.indexes[0]), Player):
            return _cell_at(cx, board, first, expr)
    if (family := reference(cx, expr)) is not None:
        return settle(cx, family)
    if isinstance(subject := convert.single(cx, subject, expr.subject), Bundle):
        good = expr.indexes[0]
        return bundles.amount_of(cx, subject, convert.word(cx, cx.value(good), good))
    if isinstance(subject, Family):
        return settle(cx, with_indexes(cx, subject, expr.indexes))
    if not isinstance(subject, ListValue | Dice) or len(expr.indexes) != 1:
        raise expr.error(f'"{expr.subject.text}" is {subject.noun}, which takes no such index')
    position = cx.whole(expr.indexes[0]).n
    if isinstance(subject, Dice):
        width = subject.sides.bit_length()
        face = subject.n >> ((position - 1) * width & 63) & (1 << width) - 1
        rolled = (position >= 1) & (position <= subject.most)
        return Number(ir.select(rolled, face, 0), 0, subject.sides)
    return entry(cx, subject, position, expr)


def _cell_at(cx: Context, board: BoardState, first: Value, expr: syntax.Index) -> Cell:
    """A board's cell: by its column and row, by its number on a track, or as named elsewhere."""
    shape, where = board.shape, expr.indexes[0]
    first = convert.single(cx, first, where)
    if board.growth and len(expr.indexes) == 2:
        column, row = convert.whole(cx, first, where).n, cx.whole(expr.indexes[1]).n
        n = board.growth.cell_at(board, column, row)
    elif board.growth and isinstance(first, Cell) and first.board.growth:
        column, row = first.board.growth.coordinates(first.board.seat, ir.maximum(first.n, 0))
        n = ir.select(first.n >= 0, board.growth.cell_at(board, column, row), -1)
    elif expr.indexes[1:]:
        if not shape.places or expr.indexes[2:]:
            raise expr.error(f"this should read like {expr.subject.text}[column, row], on a grid")
        column, row = convert.whole(cx, first, where).n - 1, cx.whole(expr.indexes[1]).n - 1
        is_inside = (column >= 0) & (column < shape.width) & (row >= 0) & (row < shape.rows)
        at = {(r - 1) * shape.width + c: cell for cell, (c, r) in enumerate(shape.coordinates)}
        cells = ir.Table(at.get(n, -1) for n in range(shape.rows * shape.width + 1))
        n = cells[ir.select(is_inside, row * shape.width + column + 1, 0)]
    elif isinstance(first, Number) and shape.is_track:
        n = convert.whole(cx, first, where).n - shape.first_number
        if shape.type == "ring":
            n = (n + (board.size << 40)) % board.size
        n = ir.select((n >= 0) & (n < board.size), n, -1)
    else:
        found = convert.cell(cx, first, where, board)
        return Cell(found.n, board, optional=found.optional)
    is_there = (shape.type == "ring" and not expr.indexes[1:]) or (isinstance(n, int) and n >= 0)
    return Cell(n, board, optional=not is_there)


def _piece_at(cx: Context, place: Place, position: Num) -> Piece:
    """From 1: the oldest of a row, or the top of a pile."""
    found, length = ir.var(-1), cx.store.length[place.n]
    is_row = cx.places.table(lambda spot: spot.container.counts_from_oldest)[place.n]
    with ir.when((position >= 1) & (position <= length)):
        found.set(cx.store.listed(place.n, ir.select(is_row, position - 1, length - position)))
    contents = convert.contents(cx, place)
    if cx.observer is not None:
        found.set(ir.select(contents.bits.has(found), found, -1))
    return Piece(found, contents.bounds, by_position=True, optional=True)


def entry(cx: Context, table: ListValue, position: Num, expr: Expr) -> Value:
    """A list's entry, from 1. Below that there is nothing, and past the end the last one holds."""
    items = table.items
    if isinstance(position, int) and 1 <= position <= len(items):
        return items[position - 1]
    if (found := joins.looked_up(cx, items, position, expr)) is not None:
        return found
    join = joins.Join(cx, expr)
    for number, item in reversed(list(enumerate(items, 1))):
        with ir.when(position >= number):
            join.add(item)
    join.add(NONE)
    return join.finish()
