"""The segments of the tiles on a board. `world.faces` has each laid tile's first segment."""

import bisect

from kibitz.language.tiles import PORT_NAMES
from reference.interpreter import geometry, growing
from reference.interpreter.values import Cell


def laid(world, piece, cell):
    """A tile takes the first of its kind's faces that is free."""
    if layer := cell.shape.layers.get("segments"):
        used = {world.faces.get(each) for each in world.held(world.place_under(cell))}
        faces = [first for kind, first, _ in layer.copies if kind == world.kind(piece).name]
        if free := [first for first in faces if first not in used]:
            world.faces[piece] = free[0]


def of_tile(world, piece):
    if piece not in world.faces:
        return []
    cell, count = world.cell_of(piece), len(world.kind(piece).face.segments)
    layer, first = cell.shape.layers["segments"], world.faces[piece]
    return [Cell.on(layer, first + n, cell.seat) for n in range(count)]


def in_play(world, layer, seat):
    board = world.place_under(Cell.on(layer.layers["cells"], 0, seat))
    return sorted(each for piece in world.held(board) for each in of_tile(world, piece))


def on_cell(world, cell):
    return [each for piece in (world.stack(cell) if cell else ()) for each in of_tile(world, piece)]


def _copy(segment):
    copies = segment.shape.copies
    return copies[bisect.bisect(copies, segment.n, key=lambda each: each.first) - 1]


def tile_of(world, segment):
    """None if it has been taken away."""
    board = world.place_under(Cell.on(segment.shape.layers["cells"], 0, segment.seat))
    first = _copy(segment).first
    return next((each for each in world.held(board) if world.faces.get(each) == first), None)


def _printed(world, segment):
    tile = tile_of(world, segment)
    return tile, world.kind(tile).face.segments[segment.n - world.faces[tile]]


def ports(face, printed, turns):
    """Where a segment reaches its tile's edge, as (side, third of that side), both clockwise."""
    reached = [divmod(port, 3) for port in range(3 * face.corners) if printed.ports >> port & 1]
    return sorted(((side + turns) % face.corners, third) for side, third in reached)


def _ports(world, segment):
    tile, printed = _printed(world, segment)
    return ports(world.kind(tile).face, printed, world.way_of(tile)[0])


def beyond(world, segment):
    """For each port of a segment, the cell on its other side and the port that it meets there."""
    if (tile := tile_of(world, segment)) is not None:
        cell = world.cell_of(tile)
        ways = growing.sides(cell.shape)
        for side, third in _ports(world, segment):
            met = ways.index(cell.shape.opposite(ways[side])), 2 - third
            yield geometry.next_cell(world, cell, ways[side]), met


def _word(segment):
    return segment.shape.properties["type"][segment.n]


def joined(world, segment):
    return [
        other
        for cell, port in beyond(world, segment)
        for other in on_cell(world, cell)
        if _word(other) == _word(segment) and port in _ports(world, other)
    ]


def touched(world, segment):
    """It goes by the print alone, so the tile need not be in play."""
    _, first, face = _copy(segment)
    touches = face.segments[segment.n - first].touches
    return [segment.beside(first + n) for n in range(len(face.segments)) if touches >> n & 1]


def name(world, segment):
    if (tile := tile_of(world, segment)) is None:
        return segment.name
    alike = [each for each in of_tile(world, tile) if _word(each) == _word(segment)]
    text = f"{geometry.name(world, world.cell_of(tile))}_{_word(segment)}"
    if len(alike) == 1:
        return text
    if not (reached := _ports(world, segment)):
        return f"{text}_{alike.index(segment) + 1}"
    side, third = min(reached, key=lambda port: port[1] != 1)
    return f"{text}_{PORT_NAMES[world.kind(tile).face.corners][3 * side + third]}"
