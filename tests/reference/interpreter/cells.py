"""What a cell has: what is printed on it, the places beside it, and its pieces."""

from fractions import Fraction

from kibitz.language import forms
from kibitz.language.boards import DIRECTIONS, ROLES
from reference.interpreter import attributes, conversions, families, geometry, outlines
from reference.interpreter.values import Cell, Group, Piece, Stream


def is_own(cx, name):
    """Whether cells have this themselves, and do not take it from their pieces."""
    declared = families.declared(cx, name)
    is_printed = any(name in board.properties for board in cx.rules.boards.values())
    return is_printed or bool(declared and declared.is_per_cell)


def printed(board, name, cell):
    """`cell` may be None."""
    text = board.properties[name][cell.n] if cell else ""
    match board.property_type(name):
        case "number":
            has_decimals = any("." in each for each in board.properties[name])
            return Fraction(text or 0) if has_decimals else int(text or 0)
        case "truth":
            return bool(forms.truth_of(text))
    return text or None


def of_several(cx, cells, expr):
    """None if it is something that their pieces have."""
    if expr.name in (*ROLES, "segments", "ends"):
        return Group.of(Cell, geometry.touching(cx.world, cells, expr.name))
    declared = families.declared(cx, expr.name)
    if (declared and declared.is_per_cell) or (
        is_own(cx, expr.name) and all(expr.name in cell.shape.properties for cell in cells)
    ):
        return Stream(lambda: (of_cell(cx, cell, expr) for cell in cells))
    return None


def of_cell(cx, cell, expr):
    board, name, stack = cell.shape, expr.name, cx.world.stack(cell)
    if name in board.properties:
        return printed(board, name, cell)
    if (declared := families.declared(cx, name)) and declared.is_per_cell:
        return families.settled(cx, families.of_cell(cx, declared, cell, expr.subject))
    if name in ("column", "row"):
        return conversions.coordinates(cx, cell)[name == "row"]
    if name in ("forward", "backward"):
        return geometry.next_cell(cx.world, cell, geometry.facing(board, cx.me, name))
    if name in DIRECTIONS:
        return geometry.next_cell(cx.world, cell, name)
    if board.is_track and name in ("next", "previous"):
        return geometry.next_cell(cx.world, cell, "up" if name == "next" else "down")
    if board.is_track and name == "number":
        return cell.n + board.first_number
    if name in board.layers or (name == "ends" and board.ends):
        return of_several(cx, [cell], expr)
    if name == "square" and name not in cx.rules.catalog.property_types:
        return _square(cx.world, cell, stack[-1]) if stack else 0
    if name == "cell" and board.role == "segments":
        return min(geometry.touching(cx.world, [cell], "cells"), default=None)
    if name == "pieces":
        return conversions.pieces(cx, cell)
    if name == "piece" or (
        name in ("top", "bottom") and name not in cx.rules.catalog.property_types
    ):
        return conversions.piece_at(cx, cell, stack[:1] if name == "bottom" else stack)
    return attributes.of_piece(cx, piece_with(cx, cell, name), name)


def _square(world, cell, piece):
    marks = outlines.squares(world.kind(piece), cell.shape, *world.way_of(piece)).values()
    mark = dict(zip(world.under(piece, cell.shape), marks, strict=True))[cell.n]
    return 0 if mark == "#" else int(mark)


def piece_with(cx, cell, name):
    """Of a stack, the highest piece that has this property."""
    world, catalog = cx.world, cx.rules.catalog

    def has_it(kind):
        is_printed = catalog.properties(kind).get(name) or conversions.describes(name, kind)
        return (
            kind.component.owned if name == "owner" else is_printed or name in kind.component.state
        )

    stack = world.stack(cell)
    if cell.shape.stacks and any(map(has_it, catalog.kinds)):
        stack = [piece for piece in stack if has_it(world.kind(piece))]
    return conversions.piece_at(cx, cell, stack)


def is_a(cx, cell, word):
    """Whether a word names the cell, is printed on it, or describes a piece on it."""
    board = cell.shape
    if cx.rules.board_naming([word]):
        return board.find(word) == cell.n
    if word in board.words:
        return any(values[cell.n] == word for values in board.properties.values())
    return any(conversions.is_a(cx, Piece(piece), word) for piece in cx.world.stack(cell))


def indexed(cx, place, indexes):
    """A board's cell: by column and row, by number, or as it is named elsewhere."""
    board, seat = cx.world.board_at(place), cx.world.instance(place)
    first = indexes[0]
    if board.grows and isinstance(first, Cell):
        indexes = conversions.coordinates(cx, first)
    if indexes[1:]:
        wanted, every = tuple(map(conversions.number, indexes)), conversions.cells(cx, place)
        n = next((each.n for each in every if conversions.coordinates(cx, each) == wanted), None)
    elif isinstance(first, int):
        n = first - board.first_number
        n = n % len(board.cells) if board.type == "ring" else n
    else:
        found = conversions.cell(cx, first, board)
        n = found and found.n
    return Cell.on(board, n, seat) if n in range(len(board.cells)) else None
