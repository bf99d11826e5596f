"""Taking a value as the type that its place in the rules calls for."""

from kibitz.language import syntax
from reference.interpreter import cells as cell_values
from reference.interpreter import families, geometry, growing, sides, sight
from reference.interpreter.values import (
    Bundle,
    Cell,
    Column,
    Effect,
    Family,
    Good,
    Group,
    Lane,
    Piece,
    Place,
    Player,
    RuleError,
    Stream,
)


def single(value):
    """Of a property of several pieces, the first one's."""
    if isinstance(value, Column):
        return value.values[0] if value.values else value.blank
    return value


def present(value, where):
    if value is None:
        raise RuleError(f"{where.text} is none", where)
    return value


def number(value):
    value = single(value)
    if isinstance(value, Good):
        return value.amount
    return int(value or 0) if value is None or isinstance(value, bool) else value


def truth(cx, value, where=None):
    match value := single(value):
        case Place():
            return bool(cx.world.held(value))
        case Family():
            return bool(families.members(cx, value))
        case Good():
            return value.amount > 0
        case Effect():
            return value.steps is not None
        case str() if _tests_it(cx, value, where):
            return is_a(cx, cx.scope["it"], value)
        case str() if _tests_cell(cx, value, where):
            return cell_values.is_a(cx, cx.scope["it"], value)
    return bool(value)


def _tests_it(cx, word, where):
    """`hand where luxury` is short for `it is luxury`."""
    if not isinstance(where, syntax.Name | syntax.Quoted) or where.text in cx.rules.variables:
        return False
    catalog = cx.rules.catalog
    return isinstance(cx.scope.get("it"), Piece) and word in (*catalog.classes, *catalog.values)


def _tests_cell(cx, word, where):
    if not isinstance(where, syntax.Name | syntax.Quoted) or where.text in cx.rules.variables:
        return False
    at = cx.scope.get("it")
    return isinstance(at, Cell) and word in (*cx.rules.catalog.classes, *at.shape.words)


def is_a(cx, piece, word):
    sight.look_at(cx, [piece])
    kind, catalog = cx.world.kind(piece.n), cx.rules.catalog
    if word in catalog.classes:
        return describes(word, kind)
    return any(text == word for text in catalog.properties(kind).values())


def describes(word, kind):
    return word in (kind.name, kind.component.name, *kind.tags)


def numbers_of(cx, word):
    """The pieces that a component, a kind or a tag stands for."""
    groups = cx.rules.catalog.groups
    return [n for group in groups if describes(word, group.kind) for n in group.pieces]


def pieces(cx, value):
    match value:
        case None:
            found = []
        case Piece():
            found = [value]
        case Group() if value.sort is Piece:
            return value
        case Place():
            found = sight.found_in(cx, value, cx.world.held(value))
        case str():
            found = sight.named(cx, numbers_of(cx, value))
        case Cell():
            found = [piece_at(cx, value, [piece]) for piece in cx.world.stack(value)]
        case _:
            found = [piece for item in items(cx, value) for piece in pieces(cx, item)]
    return Group.of(Piece, found)


def piece_at(cx, at, among=None):
    """The top piece of a cell, or of some of its stack."""
    stack = [] if at is None else cx.world.stack(at) if among is None else among
    return Piece(stack[-1], by_cell=True) if stack else None


def _named(cx, word, on):
    board = on or cx.rules.board_naming([word])
    n = board.find(word) if board else None
    return None if n is None else Cell.on(board, n, cx.me.n if cx.me else 0)


def cell(cx, value, on=None):
    """`on` is a board on which it has to be."""
    match value := single(value):
        case Piece():
            found = cx.world.cell_of(value.n)
            if found and on in (None, found.shape):
                return found
            name = cx.world.kind(value.n).name
            return _named(cx, name, on) if cx.rules.board_naming([name]) else None
        case Group():
            return cell(cx, next(iter(value), None), on)
        case str():
            return _named(cx, value, on)
        case Cell() if on not in (None, value.shape):
            return _named(cx, value.name, on)
    return value


def coordinates(cx, at):
    """A cell's column and row: from 1, or from the centre of a board that grows."""
    if at.shape.grows:
        return growing.coordinates(cx.world, at)
    board, (column, row) = at.shape, at.shape.places[at.n]
    number = board.rows - row if board.counts_down else row + 1
    if board.slants:  # in half cells, from the start of the first row
        first_row = board.rows - 1 if board.counts_down else 0
        column = (2 * column + row % 2 - first_row % 2 - (number - 1)) // 2
    return column + 1, number


def cells(cx, value, on=None):
    match value:
        case Piece() if (first := cx.world.cell_of(value.n)) and on in (None, first.shape):
            found = map(first.beside, cx.world.under(value.n, first.shape))
        case None | Cell() | Piece():
            found = [cell(cx, value, on)]
        case str() if cx.rules.board_naming([value]):
            found = [cell(cx, value, on)]
        case Lane():
            every, axis = cells(cx, value.place), value.which == "rows"
            found = [each for each in every if coordinates(cx, each)[axis] == value.n + 1]
        case Place() if board := cx.world.board_at(value):
            found = [
                cell(cx, each, on)
                for each in geometry.whole(cx.world, board, cx.world.instance(value))
            ]
        case _:
            found = [each for item in items(cx, value) for each in cells(cx, item, on)]
    return Group.of(Cell, found)


def players(cx, value):
    if sides.is_side(cx, value):
        return Group.of(Player, map(Player, sides.members(cx, value)))
    if value is None or isinstance(value, Player):
        return Group.of(Player, [value])
    return Group.of(Player, (each for item in items(cx, value) for each in players(cx, item)))


def of_sort(cx, sort, value):
    return {Piece: pieces, Cell: cells, Player: players}[sort](cx, value)


def as_group(cx, value):
    """The value as a set, or None if it is not one. The board is a set of cells."""
    match value:
        case Group():
            return value
        case None:
            return Group(None, ())
        case Cell() | Lane():
            return cells(cx, value)
        case Place() if cx.world.board_at(value):
            return cells(cx, value)
        case Place() | Piece():
            return pieces(cx, value)
        case str() if value in cx.rules.catalog.classes:
            return pieces(cx, value)
        case Player():
            return players(cx, value)
        case str() if sides.is_side(cx, value):
            return players(cx, value)
    return None


def items(cx, value):
    """What going through a collection meets, in order."""
    match value:
        case tuple() | range():
            return value
        case Bundle():
            return tuple(good for good, count in value.items() if count)
        case Column():
            return value.values
        case Stream():
            return value.make()
        case Family():
            return families.members(cx, value)
    return as_group(cx, value).members


def gathered(cx, value):
    """Pieces, cells or players, however they were written, as one set."""
    groups = [as_group(cx, single(item)) for item in items(cx, value)]
    sort = next((group.sort for group in groups if group.sort), None)
    return Group.of(sort, (each for group in groups for each in group))


def kept(cx, value):
    """The value as it is now, whatever later steps do."""
    if isinstance(value, Stream):
        return gathered(cx, value)
    return tuple(kept(cx, item) for item in value) if type(value) is tuple else value
