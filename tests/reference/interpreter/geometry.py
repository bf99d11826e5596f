"""Walking about a board. None is off the board."""

from reference.interpreter.values import Cell


def next_cell(board, cell, direction):
    if cell is None or direction is None or board.steps[direction][cell.n] < 0:
        return None
    return Cell(board.steps[direction][cell.n])


def line_from(board, cell, direction):
    while cell := next_cell(board, cell, direction):
        yield cell


def facing(board, player, name):
    """A player's `forward`, `backward` or `forward_diagonals`."""
    forward = board.forward[player.n]
    if name == "forward_diagonals":
        return board.turned(forward, -1), board.turned(forward, 1)
    return forward if name == "forward" else board.opposite(forward)


def touching(board, cells):
    every = range(len(board.cells))
    return {Cell(n) for cell in cells for n in every if board.neighbours[cell.n] >> n & 1}


def flood(board, start, within):
    reached = edge = set(start) & set(within)
    while edge := (touching(board, edge) & set(within)) - reached:
        reached = reached | edge
    return reached
