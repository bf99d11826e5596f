"""`lay` and `placements`."""

import itertools

from reference.interpreter import conversions, moving, outlines, sight, tiles
from reference.interpreter.referee import Refused, Skip
from reference.interpreter.registry import function, step
from reference.interpreter.values import Cell, Group, Piece, RuleError


def _piece(cx, expr):
    world, value = cx.world, cx.value(expr)
    if isinstance(value, str):
        boxed = (n for n in conversions.numbers_of(cx, value) if not world.in_play(n))
        own = (n for n in boxed if world.piece_owner(n) in (None, cx.me and cx.me.n))
        return next(map(Piece, own), None)
    if len(pieces := conversions.pieces(cx, value)) > 1:
        raise RuleError("these are several pieces", expr)
    return next(iter(pieces), None)


def _places(cx, piece, target, condition=None):
    """By first cell, the ways round that the piece can lie there."""
    world, cells, found = cx.world, conversions.cells(cx, target), {}
    if not (piece and cells):
        return found
    some, kind = cells.members[0], world.kind(piece.n)
    board, others = some.shape, {*world.held(world.place_under(some))} - {piece.n}
    room = {*range(len(board.cells))} if isinstance(target, Cell) else {cell.n for cell in cells}
    room -= {n for other in others for n in world.under(other, board) if not board.stacks}
    for first, way in itertools.product(cells, outlines.ways_round(kind, board)):
        if not room.issuperset(covered := outlines.covered(kind, board, first.n, *way)):
            continue
        if not tiles.matches(world, piece.n, first, way[0]):
            continue
        if condition:
            it = (
                Group.of(Cell, map(first.beside, covered))
                if outlines.has_shape(kind, board)
                else first
            )
            names = {"it": it, "turned": way[0], "flipped": way[1]}
            if not cx.but(scope={**cx.scope, **names}).truth(condition):
                continue
        found.setdefault(first, []).append(way)
    return found


@function("placements")
def placements(cx, call):
    piece = _piece(cx, call.arguments[0])
    sight.glimpse(cx, [piece])
    return Group.of(Cell, _places(cx, piece, cx.value(call.arguments[1])))


def _ask_way(cx, step, cell, ways):
    """The compiler leaves the question out if no piece that could come here has several."""
    degrees = 360 // outlines.circle(cell.shape)
    named = [(f"turned:{t * degrees}{' flipped' * f}", (t, f)) for t, f in ways]
    skip = Skip.MAYBE if ways == [(0, False)] else Skip.NO
    return cx.referee.ask(cx.me.n, lambda: named, step, skip)


@step("lay")
def lay(cx, step):
    reading, cell = cx.reading(), None
    piece, target = _piece(reading, step["piece"]), reading.value(step["on"])
    places = _places(reading, piece, target, step.get("where"))
    if isinstance(target, Cell) and places:
        cell = target
    elif places:
        named = [(f"at:{each.name}", each) for each in places]
        cell = cx.referee.ask(cx.me.n, lambda: named, step)
    elif not step["if_possible"]:
        raise Refused("it fits nowhere", step)
    if cell:
        moving.lay(cx, piece, cell, _ask_way(cx, step, cell, places[cell]), step)
    if "id" in step:
        cx.scope[step["id"].name] = cell
