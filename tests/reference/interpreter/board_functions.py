"""Functions and names of the board."""

import itertools

from reference.interpreter import conversions, geometry
from reference.interpreter.registry import builtin, function
from reference.interpreter.values import Cell, Family, Group, Piece, Place

UNREACHABLE = 999


@builtin("orthogonal", "diagonal", "all_directions")
def compass(cx, name):
    board = cx.rules.board
    diagonal = [way for way in board.steps if board.type == "grid" and "_" in way]
    if name.name == "orthogonal":
        return tuple(way for way in board.steps if way not in diagonal)
    return tuple(diagonal if name.name == "diagonal" else board.steps)


@builtin("forward", "backward", "forward_diagonals")
def my_way(cx, name):
    return geometry.facing(cx.rules.board, cx.me, name.name)


@function("empty", "occupied", "mine", "enemy")
def cell_test(cx, call):
    def holds(cell):
        piece = cx.world.piece_at(cell.n)
        if piece is None:
            return call.name == "empty"
        owner = cx.world.piece_owner(piece)
        if call.name in ("empty", "occupied"):
            return call.name == "occupied"
        return owner is not None and (owner == cx.me.n) == (call.name == "mine")

    subject = cx.value(call.arguments[0])
    if subject is None or isinstance(subject, Cell | Piece):
        cell = conversions.cell(cx, subject)
        return cell is not None and holds(cell)
    is_pieces = isinstance(subject, Place | Family) or getattr(subject, "sort", None) is Piece
    if call.name == "empty" and is_pieces:
        return not conversions.pieces(cx.reading(), subject)
    return all(map(holds, conversions.cells(cx, subject)))


@function("full")
def full(cx, call):
    subject, world = cx.value(call.arguments[0]), cx.world
    if isinstance(subject, Place) and subject != world.board:
        container = world.container(subject)
        return len(world.held(subject)) >= (container.limit or container.size)
    return all(world.piece_at(cell.n) is not None for cell in conversions.cells(cx, subject))


def _directions(value):
    if isinstance(value, tuple):
        return [way for item in value for way in _directions(item)]
    return [value]


@function("step")
def step(cx, call):
    cell, direction = call.arguments
    return geometry.next_cell(cx.rules.board, cx.cell(cell), cx.single(direction))


@function("steps")
def steps(cx, call):
    cell, ways = cx.cell(call.arguments[0]), _directions(cx.value(call.arguments[1]))
    return Group.of(Cell, (geometry.next_cell(cx.rules.board, cell, way) for way in ways))


@function("rays")
def rays(cx, call):
    start, found = cx.cell(call.arguments[0]), []
    for way in _directions(cx.value(call.arguments[1])):
        for cell in geometry.line_from(cx.rules.board, start, way):
            found.append(cell)
            if cx.world.piece_at(cell.n) is not None:
                break
    return Group.of(Cell, found)


@function("leaps")
def leaps(cx, call):
    places, start = cx.rules.board.places, cx.cell(call.arguments[0])
    leap = sorted(abs(cx.number(each)) for each in call.arguments[1:])

    def lands(place):
        return sorted(abs(a - b) for a, b in zip(place, places[start.n], strict=True)) == leap

    return Group.of(Cell, (Cell(n) for n, place in enumerate(places) if start and lands(place)))


def _like(cx, cell):
    """The cells whose pieces have the owner of this one's, or its kind if nobody owns it."""
    world = cx.world

    def side(piece):
        owner = world.piece_owner(piece)
        return world.kind(piece) if owner is None else owner

    here = conversions.piece_at(cx, cell)
    return {Cell(at) for piece, at in world.cells.items() if here and side(piece) == side(here.n)}


@function("longest_line")
def longest_line(cx, call):
    board, cell = cx.rules.board, cx.cell(call.arguments[0])
    among = set(cx.cells(call.arguments[1])) if call.arguments[1:] else _like(cx, cell)

    def run(way):
        line = geometry.line_from(board, cell, way)
        return len(list(itertools.takewhile(among.__contains__, line)))

    if cell not in among:
        return 0
    return max(1 + run(way) + run(board.opposite(way)) for way in board.steps)


@function("neighbours")
def neighbours(cx, call):
    cells = set(cx.cells(call.arguments[0]))
    return Group.of(Cell, geometry.touching(cx.rules.board, cells) - cells)


@function("group")
def group(cx, call):
    cell = cx.cell(call.arguments[0])
    return Group.of(Cell, geometry.flood(cx.rules.board, [cell], _like(cx, cell)))


@function("region")
def region(cx, call):
    board, (start, within) = cx.rules.board, map(cx.cells, call.arguments)
    return Group.of(Cell, geometry.flood(board, {*start, *geometry.touching(board, start)}, within))


@function("reach")
def reach(cx, call):
    start, budget = cx.cell(call.arguments[0]), cx.number(call.arguments[1])
    within = set(cx.cells(call.arguments[2]))

    def cost(cell):
        return max(1, cx.naming("it", cell).number(call.arguments[3])) if call.arguments[3:] else 1

    def walk(cell, left):
        if left > most_left.get(cell, -1):
            most_left[cell] = left
            for onward in geometry.touching(cx.rules.board, [cell]) & within:
                walk(onward, left - cost(onward))

    most_left = {}
    if start:
        walk(start, budget)
    return Group.of(Cell, most_left.keys() - {start})


@function("distance")
def distance(cx, call):
    start, goal = map(cx.cell, call.arguments)
    reached = {start} - {None}
    for taken in range(len(cx.rules.board.cells)):
        if goal in reached:
            return taken
        reached |= geometry.touching(cx.rules.board, reached)
    return UNREACHABLE


@function("rank")
def rank(cx, call):
    board, cell = cx.rules.board, cx.cell(call.arguments[0])
    player = cx.present(call.arguments[1]) if call.arguments[1:] else cx.me
    behind = geometry.line_from(board, cell, geometry.facing(board, player, "backward"))
    return 1 + len(list(behind)) if cell else 0
