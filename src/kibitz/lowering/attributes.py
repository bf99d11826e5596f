"""What follows a dot."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kibitz import ir
from kibitz.ir import Bits
from kibitz.language import syntax
from kibitz.language.boards import Board
from kibitz.language.syntax import Attribute
from kibitz.lowering import (
    boards,
    bundles,
    cell_values,
    convert,
    families,
    hidden_sides,
    indexing,
    loops,
    sequences,
)
from kibitz.lowering.properties import ATTRIBUTES, is_of_pieces, no_such, of_kind, of_piece
from kibitz.lowering.values import (
    Bundle,
    Cell,
    Cells,
    Column,
    Family,
    Group,
    Lane,
    ListValue,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Stream,
    Truth,
    Value,
    Word,
    same,
)
from kibitz.semantics.meanings import LATER_ATTRIBUTES
from kibitz.state.places import BOX

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


def read(cx: Context, subject: Value, expr: Attribute) -> Value:
    if isinstance(subject, Column):
        subject = subject if expr.name == "count" else convert.single(cx, subject, expr)
    if isinstance(subject, ListValue) and expr.name != "count":
        if subject.items and all(isinstance(item, Cell) for item in subject.items):
            subject = convert.cells(cx, subject, expr.subject)
    if isinstance(subject, Word) and subject.column and (named := boards.named_by(cx, subject)):
        subject = boards.cell_named(cx, subject, named, expr.subject)
    if (board := boards.of_value(cx, subject)) and _is_of_cells(cx, board.shape, expr.name):
        return _of_cells(cx, subject, expr)
    if isinstance(subject, Cell) and (segments := subject.board.segments) and expr.name == "cell":
        seat, n = subject.board.seat, ir.maximum(subject.n, 0)
        cell = ir.select(subject.n >= 0, segments.cell_of(seat, n), -1)
        return Cell(cell, segments.tiles.of_seat(seat), optional=True)
    if reader := ATTRIBUTES.get(type(subject), {}).get(expr.name):
        is_new = board and (board.shape.is_track or expr.name in board.shape.layers)
        gives_way = (subject.sort, expr.name) in LATER_ATTRIBUTES and not is_new
        if not (gives_way and is_of_pieces(cx, expr.name)):
            return reader(cx, subject, expr)
    if expr.name == "count":
        return count(cx, subject, expr)
    if convert.are_sides(cx, subject):
        if (family := indexing.reference(cx, expr)) is not None:
            return families.settle(cx, family)
        subject = convert.players(cx, subject, expr.subject)
    match subject:
        case Bundle() if expr.name in cx.rules.goods:
            return bundles.amount_of(cx, subject, cx.words.constant(expr.name))
        case Piece() if is_of_pieces(cx, expr.name) or not cx.rules.boards:
            return of_piece(cx, subject, expr)
        case Piece():
            return read(cx, convert.cell(cx, subject, expr.subject), expr)
        case Player():
            return _of_player(cx, subject, expr)
        case Players():
            return of_each(cx, subject, expr)
        case Word() if all(option < len(cx.catalog.kinds) for option in subject.options):
            return of_kind(cx, subject, expr)
        case Cell() if is_of_pieces(cx, expr.name):
            return of_piece(cx, cell_values.piece_with(cx, subject, expr.name), expr)
        case Pieces() | Place() | Cells() | Lane() | Family() | Word():
            if expr.name == "pieces":
                return convert.pieces(cx, subject, expr.subject)
            if is_of_pieces(cx, expr.name):
                return Column(convert.pieces(cx, subject, expr.subject), expr)
            if isinstance(subject, Pieces | Cells) and cx.rules.boards:
                return of_each(cx, subject, expr)
    raise no_such(subject, expr)


def _is_of_cells(cx: Context, board: Board, name: str) -> bool:
    """Whether it is printed on a board's cells, or is kept for each."""
    declared = cx.rules.containers.get(name) or cx.rules.variables.get(name)
    return name in board.properties or bool(declared and declared.is_per_cell)


def _of_cells(cx: Context, subject: Value, expr: Attribute) -> Value:
    if not isinstance(subject, Cell):
        return of_each(cx, convert.cells(cx, subject, expr.subject), expr)
    if expr.name in subject.board.shape.properties:
        return cell_values.printed(cx, subject, expr.name)
    declared = cx.rules.containers.get(expr.name) or cx.rules.variables[expr.name]
    return families.settle(cx, indexing.of_cell(cx, declared, subject, expr.subject))


def count(cx: Context, subject: Value, where: Any) -> Number:
    if isinstance(subject, Cell) and subject.board.shape.stacks:
        return cell_values.height(subject)
    if isinstance(subject, Place):
        # How many there are is public, whoever is counting.
        with cx.within(observer=None):
            subject = convert.contents(cx, subject)
    if isinstance(subject, Bundle) or bundles.are_goods(cx, subject):
        return bundles.total(cx, convert.bundle(cx, subject, where), where)
    if isinstance(subject, Family) and not families.is_groups(subject):
        subject = convert.pieces(cx, subject, where)
    if isinstance(subject, Word | Piece | Lane):
        subject = convert.as_group(cx, subject, where) or subject
    if isinstance(subject, Group):
        n, most = subject.bits.count(), loops.possible(cx, subject).bit_count()
        least = int(subject.least) if isinstance(subject, Pieces) else 0
        return Number.of(n) if isinstance(n, int) else Number(n, min(least, most), most)
    total, most = ir.var(0), 0
    for visit in sequences.visits(cx, subject, where):
        with visit.body() as item:
            total.add(item.n if isinstance(item, Truth) else 1)
        most += visit.most
    return Number(total, 0, most)


def _of_player(cx: Context, player: Player, expr: Attribute) -> Value:
    rules, name = cx.rules, expr.name
    declared = rules.containers.get(name) or rules.variables.get(name)
    if declared and declared.takes_player:
        player = convert.player(cx, player, expr.subject)
        return families.settle(cx, families.of_player(declared, player))
    if name in rules.goods:
        player = convert.player(cx, player, expr.subject)
        return bundles.amount_owned(cx, player, cx.words.constant(name))
    if name in rules.definitions and not rules.definitions[name].parameters:
        with cx.within(me=convert.player(cx, player, expr.subject), scope={}):
            return cx.value(rules.definitions[name].name)
    owned = [g for g in cx.catalog.groups if g.owner is not None]
    if name == "pieces" or any(g.mask & cx.catalog.classes.get(name, 0) for g in owned):
        return _owned(cx, player, cx.catalog.classes.get(name, -1), expr)
    if name == "side" and rules.sides_held_in:
        return convert.single(cx, hidden_sides.side_of(cx, player, expr.subject), expr)
    if name == "side" and rules.sides:
        words = cx.words.several(rules.sides.labels)
        by_seat = ir.Table([-1, *(words[side] for side in rules.sides.of_seats)])
        return Word(by_seat[player.n + 1], words, optional=player.optional)
    raise no_such(player, expr)


def of_each(cx: Context, several: Group, expr: Attribute | syntax.CallFor) -> Value:
    """Read an attribute of each of several: `others.coins` is `p.coins for p in others`."""
    at = expr.source, expr.start, expr.end
    each = syntax.Name(*at, f"each of {expr.subject.text}")
    clause = syntax.Clause(*at, each, expr.subject, None)
    generator = syntax.Generator(*at, replace(expr, subject=each), (clause,))
    return Stream(generator, several, dict(cx.scope), cx.me)


def owned_by(cx: Context) -> list[int]:
    """The pieces of nobody, then of each seat."""
    groups = cx.catalog.groups
    return [sum(g.mask for g in groups if g.owner == seat) for seat in (None, *range(cx.players))]


def _owned(cx: Context, player: Player, wanted: int, expr: Attribute) -> Value:
    """A player's one piece of a kind, or else those that are in play."""
    masks = [0, *(mask & wanted for mask in cx.shared(owned_by)[1:])]
    bounds = cx.secrecy.anywhere(sum(masks))
    if all(mask.bit_count() == 1 for mask in masks[1:]) and expr.name != "pieces":
        piece = ir.Table(mask.bit_length() - 1 for mask in masks)[player.n + 1]
        return Piece(piece, bounds, optional=player.optional)
    boxed = convert.contents(cx, Place(BOX, (BOX,)))
    if not (cx.me and same(cx.me.n, player.n)):
        cx.secrecy.notice(boxed.bounds.tested_for(bounds.possible), expr)
    bits: Bits = ir.BitsTable(masks)[player.n + 1] - boxed.bits.within(bounds.possible)
    return Pieces(convert.as_observed(cx, bits, bounds), bounds)
