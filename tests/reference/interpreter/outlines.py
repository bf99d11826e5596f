"""The cells that a piece covers, found by walking across the board from its first cell."""

import functools

from reference.interpreter import segments

# Steps between neighbours, clockwise, as (half cells across, rows up).
_STEPS = {
    "grid": [(2, 0), (0, -1), (-2, 0), (0, 1)],
    "hex": [(2, 0), (1, -1), (-1, -1), (-2, 0), (-1, 1), (1, 1)],
}


def circle(board):
    return 6 if board.type == "hex" else 4


def has_shape(kind, board):
    return bool(kind.shape) and board.type in _STEPS and not board.stacks


def squares(kind, board, turned, flipped):
    """Each square's mark, by its distance from the leftmost of the bottom row."""
    if not has_shape(kind, board):
        return {(0, 0): "#"}
    steps, is_hex, found = _STEPS[board.type], board.type == "hex", {}
    for up, marks in enumerate(reversed(kind.shape)):
        for column, mark in enumerate(marks):
            across = (2 * column + up % 2 * is_hex) * (-1 if flipped else 1)
            # So many steps east and so many upwards, each of which is then turned.
            easts = (across - up * is_hex) // 2
            east, upward = steps[turned % len(steps)], steps[(turned - 1) % len(steps)]
            if mark != ".":
                found[tuple(easts * e + up * u for e, u in zip(east, upward, strict=True))] = mark
    left, bottom = min(found, key=lambda point: point[::-1])
    return {(x - left, y - bottom): mark for (x, y), mark in found.items()}


def _look(face, turns):
    """A tile's sides, and its segments with what they touch."""
    plain = [
        (s.word, segments.ports(face, s, turns), sorted(s.properties.items()))
        for s in face.segments
    ]
    touched = [sorted(p for n, p in enumerate(plain) if s.touches >> n & 1) for s in face.segments]
    return repr(
        (face.sides[-turns:] + face.sides[:-turns], sorted(zip(plain, touched, strict=True)))
    )


@functools.lru_cache(maxsize=1 << 10)
def ways_round(kind, board):
    """Each as (turned, flipped); of those that look the same, the first."""
    found = {}
    for flipped in (False, True)[: 1 + kind.component.flips]:
        for turned in range(circle(board) if kind.component.turns else 1):
            look = frozenset(squares(kind, board, turned, flipped).items())
            look = look if kind.shape else (turned, flipped)
            found.setdefault(_look(kind.face, turned) if kind.face else look, (turned, flipped))
    return list(found.values())


@functools.lru_cache(maxsize=1 << 16)
def covered(kind, board, first, turned, flipped):
    """The numbers of the cells under it; None for each square that is off the board."""
    if not has_shape(kind, board):
        return [first]
    at = {(2 * c + r % 2 * (board.type == "hex"), r): n for n, (c, r) in enumerate(board.places)}
    x, y = list(at)[first]
    return [at.get((x + across, y + up)) for across, up in squares(kind, board, turned, flipped)]
