"""Walking about a board. None is off the board."""

from reference.interpreter import growing, segments
from reference.interpreter.values import Cell


def whole(world, shape, seat=0):
    if shape.grows:
        return list(growing.in_play(world, Cell.on(shape, 0, seat)).values())
    if shape.role == "segments":
        return segments.in_play(world, shape, seat)
    return members(shape, -1, seat)


def members(shape, mask, seat=0):
    return [Cell.on(shape, n, seat) for n in range(len(shape.cells)) if mask >> n & 1]


def name(world, cell):
    """As a record has it."""
    if cell.shape.role == "segments":
        return segments.name(world, cell)
    return growing.name(world, cell) if cell.shape.grows else cell.name


def next_cell(world, cell, direction, times=1):
    if cell is None or direction is None:
        return None
    if (board := cell.shape).grows:
        point = growing.stepped(board, growing.point_of(world, cell), direction, times)
        return growing.in_play(world, cell).get(point)
    for _ in range(abs(times)):
        if (n := board.steps[direction if times > 0 else board.opposite(direction)][cell.n]) < 0:
            return None
        cell = cell.beside(n)
    return cell


def line_from(world, start, direction):
    cell = start
    while (cell := next_cell(world, cell, direction)) and cell != start:
        yield cell


def facing(board, player, name):
    """A player's `forward`, `backward` or `forward_diagonals`."""
    forward = board.forward[player.n]
    if name == "forward_diagonals":
        return board.turned(forward, -1), board.turned(forward, 1)
    return forward if name == "forward" else board.opposite(forward)


def touching(world, cells, role=None):
    """Their neighbours, or the places of another sort that touch them."""
    return {each for cell in cells for each in _touching(world, cell, role)} - {None}


def _touching(world, cell, role):
    shape = cell.shape
    layer = shape.layers[shape.ends if role == "ends" else role or shape.role]
    if layer.role == "segments":
        return (segments.joined if layer is shape else segments.on_cell)(world, cell)
    if shape.role == "segments":
        return [world.cell_of(segments.tile_of(world, cell))]
    if shape.grows:
        return [next_cell(world, cell, way) for way in growing.sides(shape)]
    masks = shape.neighbours if layer is shape else shape.touching[layer.role]
    return members(layer, masks[cell.n], cell.seat)


def flood(world, start, within):
    reached = edge = set(start) & set(within)
    while edge := (touching(world, edge) & set(within)) - reached:
        reached = reached | edge
    return reached
