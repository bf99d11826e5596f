"""Taking a value as the type that its place in the rules calls for."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Bits, Num
from kibitz.language.fixes import Fix
from kibitz.language.model import Container
from kibitz.language.syntax import Attribute, Expr
from kibitz.lowering import (
    boards,
    bundles,
    cell_values,
    face_down,
    families,
    hidden_sides,
    loops,
    properties,
)
from kibitz.lowering.values import (
    Bounds,
    Bundle,
    Cell,
    Cells,
    Column,
    Effect,
    Family,
    Group,
    Lane,
    ListValue,
    Nothing,
    Number,
    Piece,
    Pieces,
    Place,
    Player,
    Players,
    Stream,
    Thing,
    Truth,
    Value,
    Word,
)
from kibitz.state.boards import BoardState

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

NO_PIECES = Bounds(0, frozenset())


def mismatch(value: Value, wanted: str, where: Expr) -> RulesError:
    """The error for a wrong type that the checker let pass, as it rests on what is in the game."""
    return where.error(f'"{where.text}" is {value.noun}, but {wanted} is needed here')


def single(cx: Context, value: Value, where: Expr, *, is_used: bool = True) -> Value:
    """Take a property of several pieces as the first one's, and any other value as it is."""
    if isinstance(value, Column):
        name = value.attribute.name
        if value.checksum is not None:
            message = f'{name} has changed since "{where.text}" was named; name a number instead'
            changed = cx.piece_states.checksum(name, value.pieces.bits) != value.checksum
            cx.fail_if(changed, f"{message}, such as sum({value.attribute.text})", where.span)
        if is_used and (name in cx.piece_states or name in ("cell", "container", "holder")):
            cx.note_order(value.pieces)
        first = Piece(
            value.pieces.bits.lowest(), value.pieces.bounds, optional=not value.pieces.least
        )
        return properties.of_piece(cx, first, value.attribute)
    return value


def truth(cx: Context, value: Value, where: Expr) -> Num:
    match value := single(cx, value, where):
        case Truth(n=n):
            return n
        case Place():
            return pieces(cx, value, where).bits.any()
        case Family() if families.is_groups(value):
            return pieces(cx, value, where).bits.any()
        case Bundle():
            return bundles.has_any(value)
        case Word(column=name) if name not in ("", "kind", "component"):
            cx.catalog.refuse_text_as_truth(name)
            return cx.words.is_among(value, [None, *cx.catalog.false_words(name)]) == 0
        case Word() if isinstance(subject := cx.scope.get("it"), Piece) and is_class(cx, value):
            if isinstance(value.n, ir.Local):
                cx.fixes.add(Fix.CHOSEN_WORD)
            return is_one_of(cx, subject, value, where)
        case Word(column="") if isinstance(it := cx.scope.get("it"), Piece) and is_value(cx, value):
            cx.fixes.add(Fix.BARE_VALUE)
            return is_one_of(cx, it, value, where)
        case Word() if isinstance(at := cx.scope.get("it"), Cell) and describes_cells(
            cx, at, value
        ):
            return cell_is(cx, at, value, where)
        case Word(n=int()) if bundles.are_goods(cx, value):
            return number(cx, value, where).n > 0
        case Word(n=int()) if "it" in cx.scope and is_class(cx, value):
            pass
        case Thing(n=n):
            return n >= 0 if value.optional else 1
        case Group(bits=bits):
            return bits.any()
        case Effect(name=name, kind=kind):
            has = (name in each.effects for each in cx.catalog.kinds)
            return ir.Table([0, *has])[kind.n + 1]
        case Number(n=n) if isinstance(where, Attribute) and cx.catalog.is_flag(where.name):
            return n != 0
    raise mismatch(value, "true or false", where)


def number(cx: Context, value: Value, where: Expr) -> Number:
    value = single(cx, value, where)
    if isinstance(value, Truth):
        return Number(value.n, 0, 1) if isinstance(value.n, ir.Local) else Number.of(int(value.n))
    if isinstance(value, Word) and bundles.are_goods(cx, value):
        if any(cx.rules.goods[cx.words.texts[each]].is_per_player for each in value.options):
            cx.acting(where)
        found = bundles.amount_owned(cx, cx.me, value)
        return found if value.amount is None else replace(found, n=value.amount)
    if isinstance(value, Word) and value.column:
        cx.catalog.refuse_stray_word(value.column, wanted_as_number=True)
    if not isinstance(value, Number):
        raise mismatch(value, "a number", where)
    return value


def bundle(cx: Context, value: Value, where: Expr) -> Bundle:
    match value := single(cx, value, where):
        case Bundle():
            return value
        case Word() if bundles.are_goods(cx, value):
            return bundles.of_good(cx, value, Number.of(1))
        case Nothing() | Number(low=0, high=0):
            return bundles.empty(cx)
        case ListValue(items=items, length=None):
            add = functools.partial(bundles.combine, cx, "+", where=where)
            return functools.reduce(
                add, (bundle(cx, each, where) for each in items), bundles.empty(cx)
            )
    raise mismatch(value, "an amount of goods", where)


def whole(cx: Context, value: Value, where: Expr) -> Number:
    found = number(cx, value, where)
    if found.decimal:
        raise where.error("a whole number is needed here; write floor(...) round it")
    return found


def player(cx: Context, value: Value, where: Expr) -> Player:
    """Take a value as a player who is really there: `none` is a rule error."""
    value = single(cx, value, where)
    if not isinstance(value, Player):
        raise mismatch(value, "a player", where)
    present(cx, value, where)
    return replace(value, optional=False) if value.optional else value


def present(cx: Context, value: Thing, where: Expr) -> None:
    if value.optional:
        cx.fail_if(value.n < 0, f'"{where.text}" is none here', where.span)


def players(cx: Context, value: Value, where: Expr) -> Players:
    if isinstance(value, ListValue | Stream):
        value = cx.gather(value, where)
    match value:
        case Players():
            return value
        case Player(n=n) | Nothing(n=n):
            return Players(Bits.single(n, (1 << cx.players) - 1))
        case Word() if cx.rules.sides_held_in and are_sides(cx, value):
            return hidden_sides.members(cx, value, where)
        case Word() if cx.rules.sides and are_sides(cx, value):
            labels, masks = cx.rules.sides.labels, [0] * (max(value.options) + 2)
            for seat, side in enumerate(cx.rules.sides.of_seats):
                if (number := cx.words.number(labels[side])) in value.options:
                    masks[number + 1] |= 1 << seat
            return Players(ir.BitsTable(masks)[value.n + 1])
    raise mismatch(value, "a player or several", where)


def are_sides(cx: Context, value: Value) -> bool:
    """Whether a value is a word that can only be a side, or none."""
    if not isinstance(value, Word) or not value.options or not cx.rules.side_names:
        return False
    return all(cx.words.texts[option] in cx.rules.side_names for option in value.options)


def cell(cx: Context, value: Value, where: Expr, on: BoardState | None = None) -> Cell:
    """Take a value as a cell, which may have to be `on` a board of a certain shape."""
    default = on or cx.board(where)
    match value := single(cx, value, where):
        case Cell():
            return boards.cell_moved_to(cx, value, on, where) if on else value
        case Nothing():
            return Cell(-1, default, optional=True)
        case Piece():
            return boards.cell_of_piece(cx, value, where, on)
        case Pieces() if face_down.can_be_pointed_at(cx, value.bounds):
            first = face_down.first_in_sight(cx, value.bits)
            return cell(cx, Piece(first, value.bounds, optional=True), where, on)
        case Pieces():
            return cell(cx, Piece(value.bits.lowest(), value.bounds, optional=True), where, on)
        case Word() if named := boards.named_by(cx, value):
            return boards.cell_named(cx, value, on or named, where)
    raise mismatch(value, "a cell", where)


def cells(cx: Context, value: Value, where: Expr, on: BoardState | None = None) -> Cells:
    """Take a value as a set of cells, which may have to be `on` a board of a certain shape."""
    default = on or cx.board(where)
    match value:
        case Cells():
            return boards.cells_moved_to(cx, value, on, where) if on else value
        case Word() if not boards.named_by(cx, value):
            pass
        case Cell() | Piece() | Nothing() | Word():
            one = cell(cx, value, where, on)
            if isinstance(value, Piece) and one.board.figures:
                return cell_values.covered_by(cx, value, one)
            return Cells(Bits.single(one.n, one.board.shape.everywhere), one.board)
        case Lane(board=board):
            bits = ir.BitsTable([0, *board.shape.lanes(value.which)])[value.n + 1]
            return cells(cx, Cells(bits, board), where, on)
        case Place() if whole := boards.of_value(cx, value):
            return cells(cx, Cells(whole.cells(), whole), where, on)
        case Player() | Players():
            raise mismatch(value, "a cell or several", where)
    start, parts = loops.hole(value, 1), list[loops.Visit]()
    for visit in cx.visits(value, where):
        with visit.body() as item:
            parts.append(loops.hole(part := cells(cx, item, where, on), 1))
            on = on or (None if isinstance(item, Nothing) else part.board)
    return union_of_cells(cx, start, parts, on or default, where)


def union_of_cells(
    cx: Context, start: loops.Visit, parts: Sequence[loops.Visit], board: BoardState, where: Expr
) -> Cells:
    """Add up sets of cells that are found in turn. All must be on one player's board."""
    with start.body():
        found = Bits.variable(board.shape.everywhere)
        seat = ir.var(0) if board.shape.per_player else None
    for part in parts:
        with part.body() as item:
            assert isinstance(item, Cells)
            item = boards.cells_moved_to(cx, item, board, where)
            if seat is not None:
                with ir.when(item.bits.any()):
                    message = (
                        "these cells are on several players' boards; take one player at a time"
                    )
                    cx.fail_if(found.any() & (seat != item.board.seat), message, where.span)
                    seat.set(item.board.seat)
            found.set(found | item.bits)
    return Cells(found, board if seat is None else board.of_seat(ir.frozen(seat)))


def cell_is(cx: Context, at: Cell, word: Word, where: Expr) -> Num:
    """Whether a word names a cell, is printed on it, or describes a piece on it."""
    if boards.named_by(cx, word):
        return (at.n >= 0) & (at.n == cell(cx, word, where, at.board).n)
    if (described := cell_values.described_by(cx, at.board.shape, word)) is not None:
        return described.has(at.n)
    if class_of(cx, word) is None and not is_value(cx, replace(word, optional=False)):
        raise where.error(f'nothing on {at.board.shape.name} is ever "{where.text}"')
    if at.board.shape.seen_by != "everyone":
        return is_one_of(cx, cell_values.top(at), word, where)
    return cell_values.first_among(at, named_pieces(cx, word)) >= 0


def describes_cells(cx: Context, at: Cell, word: Word) -> bool:
    """Whether a word, as a condition after `where`, is short for `it is` that word."""
    if word.optional or word.column:
        return False
    printed = cell_values.described_by(cx, at.board.shape, word) is not None
    return printed or is_class(cx, word)


def place(cx: Context, value: Value, where: Expr) -> Place:
    if not isinstance(value, Place):
        raise mismatch(value, "a container", where)
    present(cx, value, where)
    return replace(value, optional=False)


def class_of(cx: Context, word: Word) -> int | None:
    """The pieces that a word stands for, if each of its options is a component, kind or tag."""
    texts = [cx.words.texts[option] for option in word.options]
    found = [
        None if text in cx.hidden_good_names else cx.catalog.classes.get(text) for text in texts
    ]
    return None if None in found else functools.reduce(operator.or_, filter(None, found), 0)


def is_class(cx: Context, word: Word) -> bool:
    """Whether a word, as a condition after `where`, is short for `it is` that word."""
    return not word.optional and word.about is None and class_of(cx, word) is not None


def is_value(cx: Context, word: Word) -> bool:
    """Whether a word picks out pieces by a property's value, as `Ship` does by their suit."""
    texts = [cx.words.texts[option] for option in word.options]
    return not word.optional and bool(texts) and all(text in cx.catalog.values for text in texts)


def _described_by(cx: Context, number: int) -> int:
    text = cx.words.texts[number]
    return cx.catalog.classes.get(text) or cx.catalog.values.get(text, 0)


def named_pieces(cx: Context, word: Word) -> Bits:
    if isinstance(word.n, int):
        return Bits.of(_described_by(cx, word.n) if word.n >= 0 else 0)
    masks = [0] * (max(word.options, default=0) + 2)
    for option in word.options:
        masks[option + 1] = _described_by(cx, option)
    return ir.BitsTable(masks)[word.n + 1]


def is_one_of(cx: Context, piece: Piece, word: Word, where: Expr) -> Num:
    return named_pieces(cx, word).has(face_down.look_at(cx, piece, where).n)


def contents(cx: Context, where_from: Place) -> Pieces:
    containers = cx.places.containers(where_from.ids)
    secrets = tuple(s for c in containers for s in cx.secrecy.look_into(c, where_from.owner))
    bounds = Bounds(
        cx.places.held_by(where_from.ids), frozenset(where_from.ids), secrets, together=True
    )
    if where_from.optional:
        bits = cx.store.contents(ir.maximum(where_from.n, 0), bounds.possible)
        return Pieces(as_observed(cx, bits.only_if(where_from.n >= 0), bounds), bounds)
    bits = as_observed(cx, cx.store.contents(where_from.n, bounds.possible), bounds)
    return Pieces(bits, bounds, all_of=where_from, whole=True)


def as_observed(cx: Context, bits: Bits, bounds: Bounds) -> Bits:
    if cx.observer is None or not bounds.secrets:
        return bits
    return bits & cx.knowledge.known(cx.observer)


def pieces(cx: Context, value: Value, where: Expr) -> Pieces:
    match value:
        case Pieces():
            return value
        case Piece(n=n, bounds=bounds):
            return Pieces(Bits.single(n, bounds.possible), bounds, least=not value.optional)
        case Place():
            return contents(cx, value)
        case Nothing():
            return Pieces(Bits(), NO_PIECES)
        case Word() if (possible := class_of(cx, value)) is not None:
            bounds = cx.secrecy.anywhere(possible)
            return Pieces(as_observed(cx, named_pieces(cx, value), bounds), bounds)
        case Cell() if not value.board.shape.stacks:
            return pieces(cx, cell_values.top(value), where)
        case Cell() | Cells() | Lane():
            found = cell_values.pieces_on(cells(cx, value, where))
            return replace(found, bounds=replace(found.bounds, one_cell=isinstance(value, Cell)))
        case Family(declared=Container()):
            return pieces(cx, ListValue(tuple(families.members(cx, value, where))), where)
        case ListValue(items=items):
            bits, bounds = Bits(), NO_PIECES
            for part in (pieces(cx, item, where) for item in items):
                bits, bounds = bits | part.bits, bounds | part.bounds
            return Pieces(bits, bounds)
        case Stream():
            return pieces(cx, cx.gather(value, where), where)
    raise mismatch(value, "a piece or several", where)


def word(cx: Context, value: Value, where: Expr) -> Word:
    match value := single(cx, value, where):
        case Word():
            return value
        case Nothing():
            return Word(-1, (), optional=True)
        case Number(decimal=False) if value.high - value.low < 1024:
            options = cx.words.several(map(str, range(value.low, value.high + 1)))
            return Word(ir.Table(options)[value.n - value.low], options)
    raise mismatch(value, "a word", where)


def as_group(cx: Context, value: Value, where: Expr) -> Group | None:
    """The collection as a set, where it is one. The board is a set of cells."""
    match value:
        case Group():
            return value
        case Lane() | Cell():
            return cells(cx, value, where)
        case Place() if cx.store.board_at(value.ids):
            return cells(cx, value, where)
        case Place() | Piece() | Nothing():
            return pieces(cx, value, where)
        case Word() if class_of(cx, value) is not None:
            return pieces(cx, value, where)
        case Player():
            return players(cx, value, where)
        case Word() if are_sides(cx, value):
            return players(cx, value, where)
    return None
