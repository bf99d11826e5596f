"""Functions and names of the board."""

import itertools

from kibitz.language.boards import COMPASS
from reference.interpreter import conversions, geometry, growing, sight
from reference.interpreter.registry import builtin, function
from reference.interpreter.values import Cell, Family, Group, Piece, Place, Stream

UNREACHABLE = 999


@builtin("orthogonal", "diagonal", "all_directions")
def compass(cx, name):
    board = cx.directed_board
    diagonal = [way for way in board.steps if board.type == "grid" and "_" in way]
    if name.name == "orthogonal":
        return tuple(way for way in board.steps if way not in diagonal)
    return tuple(diagonal if name.name == "diagonal" else board.steps)


@builtin("forward", "backward", "forward_diagonals")
def my_way(cx, name):
    return geometry.facing(cx.directed_board, cx.me, name.name)


@function("empty", "occupied", "mine", "enemy")
def cell_test(cx, call):
    def is_wanted(piece):
        owner = cx.world.piece_owner(piece)
        return owner is not None and (owner == cx.me.n) == (call.name == "mine")

    def holds(cell):
        stack = cx.world.stack(cell)
        sight.peek(cx, cell.shape)
        if call.name in ("empty", "occupied"):
            return bool(stack) == (call.name == "occupied")
        return any(map(is_wanted, stack))

    subject = cx.value(call.arguments[0])
    if isinstance(subject, Piece) and call.name in ("mine", "enemy"):
        return subject.n in cx.world.cells and is_wanted(subject.n)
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
    if isinstance(subject, Place) and not world.board_at(subject):
        container = world.container(subject)
        return len(world.held(subject)) >= (container.limit or container.size)
    return all(map(world.stack, conversions.cells(cx, subject)))


def _directions(cx, cell, expr):
    def flat(value):
        return [way for item in value for way in flat(item)] if type(value) is tuple else [value]

    return flat(conversions.single((cx.naming("on board", cell.shape) if cell else cx).value(expr)))


@function("step")
def step(cx, call):
    cell = cx.cell(call.arguments[0])
    (way,) = _directions(cx, cell, call.arguments[1])
    times = cx.number(call.arguments[2]) if call.arguments[2:] else 1
    return geometry.next_cell(cx.world, cell, way, times)


@function("steps")
def steps(cx, call):
    given = cx.single(call.arguments[0])
    are_pieces = isinstance(given, Group) and given.sort is Piece  # the first stands for them
    found = (
        geometry.next_cell(cx.world, cell, way)
        for cell in ([cx.cell(call.arguments[0])] if are_pieces else cx.cells(call.arguments[0]))
        if cell
        for way in _directions(cx, cell, call.arguments[1])
    )
    return Group.of(Cell, found)


@function("rays")
def rays(cx, call):
    start, found = cx.cell(call.arguments[0]), []
    for way in _directions(cx, start, call.arguments[1]):
        for cell in geometry.line_from(cx.world, start, way):
            found.append(cell)
            if cx.world.stack(cell):
                break
    return Group.of(Cell, found)


@function("run")
def run(cx, call):
    start, found = cx.cell(call.arguments[0]), []
    through, *closers = (set(cx.cells(each)) for each in call.arguments[2:])
    for way in _directions(cx, start, call.arguments[1]):
        line = list(geometry.line_from(cx.world, start, way))
        inside = list(itertools.takewhile(through.__contains__, line))
        if not closers or closers[0].intersection(line[len(inside) :][:1]):
            found += inside
    return Group.of(Cell, found)


@function("between")
def between(cx, call):
    start, end = map(cx.cell, call.arguments)
    ways = ["up"] if start and start.shape.type == "ring" else start.shape.steps if start else ()
    lines = (list(geometry.line_from(cx.world, start, way)) for way in ways)
    return Group.of(Cell, (c for line in lines if end in line for c in line[: line.index(end)]))


@function("leaps")
def leaps(cx, call):
    start = cx.cell(call.arguments[0])
    leap = sorted(abs(cx.number(each)) for each in call.arguments[1:])
    places = start.shape.places if start else []

    def lands(place):
        return sorted(abs(a - b) for a, b in zip(place, places[start.n], strict=True)) == leap

    return Group.of(Cell, (start.beside(n) for n, place in enumerate(places) if lands(place)))


def _like(cx, cell):
    """The cells whose pieces have the owner of this one's, or its kind if nobody owns it."""
    world = cx.world

    def side(piece):
        owner = world.piece_owner(piece)
        return world.kind(piece) if owner is None else owner

    here = conversions.piece_at(cx, cell)
    every = geometry.whole(cx.world, cell.shape, cell.seat) if here else ()
    return {c for c in every if world.stack(c) and side(world.stack(c)[-1]) == side(here.n)}


@function("longest_line")
def longest_line(cx, call):
    cell = cx.cell(call.arguments[0])
    among = set(cx.cells(call.arguments[1])) if call.arguments[1:] else _like(cx, cell)

    def run(way):
        line = geometry.line_from(cx.world, cell, way)
        return len(list(itertools.takewhile(among.__contains__, line)))

    if cell not in among:
        return 0
    return max(1 + run(way) + run(cell.shape.opposite(way)) for way in cell.shape.steps)


@function("neighbours")
def neighbours(cx, call):
    cells = set(cx.cells(call.arguments[0]))
    return Group.of(Cell, geometry.touching(cx.world, cells) - cells)


@function("group")
def group(cx, call):
    cell = cx.cell(call.arguments[0])
    return Group.of(Cell, geometry.flood(cx.world, [cell], _like(cx, cell)))


@function("region")
def region(cx, call):
    start, within = map(cx.cells, call.arguments)
    return Group.of(
        Cell, geometry.flood(cx.world, {*start, *geometry.touching(cx.world, start)}, within)
    )


@function("groups")
def groups(cx, call):
    cells = cx.cells(call.arguments[0])
    found = dict.fromkeys(Group.of(Cell, geometry.flood(cx.world, [cell], cells)) for cell in cells)
    return Stream(lambda: found)


@function("reach")
def reach(cx, call):
    start, budget = cx.cell(call.arguments[0]), cx.number(call.arguments[1])
    within = set(cx.cells(call.arguments[2]))

    def cost(cell):
        return max(1, cx.naming("it", cell).number(call.arguments[3])) if call.arguments[3:] else 1

    def walk(cell, left):
        if left > most_left.get(cell, -1):
            most_left[cell] = left
            for onward in geometry.touching(cx.world, [cell]) & within:
                walk(onward, left - cost(onward))

    most_left = {}
    if start:
        walk(start, budget)
    return Group.of(Cell, most_left.keys() - {start})


@function("distance")
def distance(cx, call):
    start, goal = map(cx.cell, call.arguments)
    if start and goal and start.shape.grows:
        return growing.distance(cx.world, start, goal)
    reached = {start} - {None}
    for taken in range(len(start.shape.cells) if start else 0):
        if goal in reached:
            return taken
        reached |= geometry.touching(cx.world, reached)
    return UNREACHABLE


@function("rank")
def rank(cx, call):
    cell = cx.cell(call.arguments[0])
    player = cx.present(call.arguments[1]) if call.arguments[1:] else cx.me
    if cell is None:
        return 0
    back = geometry.facing(cell.shape, player, "backward")
    if cell.shape.is_track:
        return cell.n + 1 if back == "down" else len(cell.shape.cells) - cell.n
    (across, up), shift = COMPASS[cell.shape.type][back], cell.shape.type == "hex"
    points = [(column * (1 + shift) + row % 2 * shift, row) for column, row in cell.shape.places]
    x, y = points[cell.n]
    return 1 + max(n for n in range(len(points)) if (x + n * across, y + n * up) in points)
