"""Tiles' sides, and the functions of features."""

from reference.interpreter import geometry, growing, segments
from reference.interpreter.registry import function
from reference.interpreter.values import Cell, Group, Stream


def word_on(world, piece, turns, board, way):
    """None if the piece has no sides."""
    face, ways = world.kind(piece).face, growing.sides(board)
    return face.sides[ways.index(way) - turns] if face and face.sides else None


def _word_at(world, cell, way, but=None):
    for tile in world.stack(cell)[-1:] if cell else ():
        return None if tile == but else word_on(world, tile, world.way_of(tile)[0], cell.shape, way)
    return None


def matches(world, piece, cell, turns):
    board = cell.shape
    for way in (
        growing.sides(board) if world.kind(piece).face and board.type in growing.STEPS else ()
    ):
        met = _word_at(world, geometry.next_cell(world, cell, way), board.opposite(way), but=piece)
        if len({met, word_on(world, piece, turns, board, way)} - {None}) > 1:
            return False
    return True


@function("side")
def side(cx, call):
    cell = cx.cell(call.arguments[0])
    return cell and _word_at(
        cx.world, cell, cx.naming("on board", cell.shape).single(call.arguments[1])
    )


def _feature(world, some):
    """Of those that are in play."""
    every = [each for one in some[:1] for each in geometry.whole(world, one.shape, one.seat)]
    return Group.of(Cell, geometry.flood(world, some, every))


@function("feature")
def feature(cx, call):
    return _feature(cx.world, cx.cells(call.arguments[0]).members)


@function("features")
def features(cx, call):
    found = dict.fromkeys(_feature(cx.world, [each]) for each in cx.cells(call.arguments[0]))
    return Stream(lambda: found)


@function("open_sides", "closed")
def open_sides(cx, call):
    found = {
        (segment, port[0])
        for segment in cx.cells(call.arguments[0])
        for cell, port in segments.beyond(cx.world, segment)
        if not (cell and cx.world.stack(cell))
    }
    return not found if call.name == "closed" else len(found)


@function("touching")
def touching(cx, call):
    given = set(cx.cells(call.arguments[0]))
    return Group.of(Cell, {t for each in given for t in segments.touched(cx.world, each)} - given)
