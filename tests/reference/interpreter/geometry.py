"""Walking about a board. None is off the board."""

from reference.interpreter.values import Cell


def whole(shape, seat=0):
    return [Cell.on(shape, n, seat) for n in range(len(shape.cells))]


def members(shape, mask, seat=0):
    return [cell for cell in whole(shape, seat) if mask >> cell.n & 1]


def next_cell(cell, direction):
    if cell is None or direction is None or cell.shape.steps[direction][cell.n] < 0:
        return None
    return cell.beside(cell.shape.steps[direction][cell.n])


def line_from(start, direction):
    cell = start
    while (cell := next_cell(cell, direction)) and cell != start:
        yield cell


def facing(board, player, name):
    """A player's `forward`, `backward` or `forward_diagonals`."""
    forward = board.forward[player.n]
    if name == "forward_diagonals":
        return board.turned(forward, -1), board.turned(forward, 1)
    return forward if name == "forward" else board.opposite(forward)


def touching(cells, role=None):
    """Their neighbours, or the places of another sort that touch them."""
    found = set()
    for cell in cells:
        shape = cell.shape
        layer = shape.layers[shape.ends if role == "ends" else role or shape.role]
        masks = shape.neighbours if layer is shape else shape.touching[layer.role]
        found.update(members(layer, masks[cell.n], cell.seat))
    return found


def flood(start, within):
    reached = edge = set(start) & set(within)
    while edge := (touching(edge) & set(within)) - reached:
        reached = reached | edge
    return reached
