"""Boards that grow. A *point* is (half cells across, rows up) from the centre.

Answers go by the slots that cells are given, so slots are handed out here as the docs describe.
"""

import functools
from dataclasses import dataclass, replace

from reference.interpreter.values import Cell, Group, RuleError

FARTHEST = 126
STEPS = {  # clockwise
    "grid": {
        **{"north": (0, 1), "north_east": (2, 1), "east": (2, 0), "south_east": (2, -1)},
        **{"south": (0, -1), "south_west": (-2, -1), "west": (-2, 0), "north_west": (-2, 1)},
    },
    "hex": {
        **{"north_east": (1, 1), "east": (2, 0), "south_east": (1, -1)},
        **{"south_west": (-1, -1), "west": (-2, 0), "north_west": (-1, 1)},
    },
}


@dataclass(frozen=True)
class Slots:
    points: tuple = ((0, 0),)
    latest: int = 0  # to be handed out
    vacated: int = 0  # the last that a piece left


def sides(board):
    """The directions in which cells share an edge."""
    return [way for way in STEPS[board.type] if board.type == "hex" or "_" not in way]


def stepped(board, point, way, times=1):
    return tuple(at + times * by for at, by in zip(point, STEPS[board.type][way], strict=True))


def _around(board, point):
    return [stepped(board, point, way) for way in sides(board)]


def _slots(world, cell):
    return world.slots.get((cell.board, cell.seat), Slots())


def _change(world, cell, **changes):
    world.slots[cell.board, cell.seat] = replace(_slots(world, cell), **changes)


def point_of(world, cell):
    return _slots(world, cell).points[cell.n]


def point_at(board, column, row):
    return 2 * column + row % 2 * (board.type == "hex"), row


def coordinates(world, cell):
    across, up = point_of(world, cell)
    return across // 2, up


def name(world, cell):
    column, row = coordinates(world, cell)
    parts = (("n" if row > 0 else "s", row), ("e" if column > 0 else "w", column))
    return "".join(f"{way}{abs(n)}" for way, n in parts if n) or "centre"


def in_play(world, some):
    """By point, the cells of that cell's board that have a piece or touch one."""
    taken = tuple(world.cells[piece] for piece in world.held(world.place_under(some)))
    return _in_play(some.shape, some.seat, _slots(world, some).points, taken)


@functools.lru_cache(maxsize=1 << 8)
def _in_play(board, seat, points, taken):
    near = {each for n in taken for each in (points[n], *_around(board, points[n]))} or {(0, 0)}
    return {point: Cell.on(board, n, seat) for n, point in enumerate(points) if point in near}


def distance(world, one, other):
    (x, y), (to_x, to_y) = point_of(world, one), point_of(world, other)
    across, up = abs(x - to_x), abs(y - to_y)
    return up + max(0, across - up * (one.shape.type == "hex")) // 2


def _needed(world, some):
    """The slots that keep their points."""
    held = [*in_play(world, some).values(), *world.variables.values(), *world.states.values()]
    held += [member for value in held if isinstance(value, Group) for member in value]
    found = {each.n for each in held if isinstance(each, Cell) and each.board == some.board}
    return found | {0, _slots(world, some).vacated}


def claim(world, some, point):
    """The cell at a point, which gets the next free slot if it has none."""
    slots, size = _slots(world, some), len(some.shape.cells)
    if point in slots.points:
        return some.beside(slots.points.index(point))
    needed = _needed(world, some)
    n = next(n % size for n in range(slots.latest + 1, 2 * size) if n % size not in needed)
    _change(world, some, points=(*slots.points[:n], point, *slots.points[n + 1 :]), latest=n)
    return some.beside(n)


def need_room(world, cell, where):
    board, points = cell.shape, _slots(world, cell).points
    (across, up), around = points[cell.n], _around(board, points[cell.n])
    if max(abs(across - up * (board.type == "hex")) // 2, abs(up)) > FARTHEST:
        raise RuleError("that is too far from the centre", where)
    kept = {points[n] for n in _needed(world, cell)}
    if len({*kept, points[cell.n], *around}) >= len(board.cells):
        raise RuleError("the pieces lie too far apart", where)


def filled(world, cell):
    for point in _around(cell.shape, point_of(world, cell)):
        claim(world, cell, point)


def vacated(world, cell):
    _change(world, cell, vacated=cell.n)
