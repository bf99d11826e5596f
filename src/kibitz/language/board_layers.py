"""The places between a board's cells: a grid's edges and corners, and a map's links."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from kibitz.errors import RulesError, Span
from kibitz.ir import mask_of, members_of
from kibitz.language.boards import COMPASS, MAX_CELLS, Board, neighbours_from, plain_name

# Clockwise from the centre of a cell, in units that make every position whole. Each edge runs
# from the corner in the same position to the next.
CORNERS = {
    "grid": {"nw": (-1, 1), "ne": (1, 1), "se": (1, -1), "sw": (-1, -1)},
    "hex": {
        **{"n": (0, 2), "ene": (1, 1), "ese": (1, -1)},
        **{"s": (0, -2), "wsw": (-1, -1), "wnw": (-1, 1)},
    },
}
EDGES = {"grid": ("n", "e", "s", "w"), "hex": ("nne", "e", "sse", "ssw", "w", "nnw")}
_UNITS = {"grid": (1 / 2, 1 / 2), "hex": (1 / 2, 3**0.5 / 6)}  # in widths of a cell


def add_edges_and_corners(board: Board, where: Span) -> None:
    """Give a grid both layers. Each place is named after a cell beside it, as `c3_ne` is."""
    corners: dict[tuple[int, int], list[tuple[int, str]]] = {}  # their cells, and their names
    edges: dict[frozenset[tuple[int, int]], list[tuple[int, str]]] = {}
    for cell, (column, row) in enumerate(board.places):
        x, y = (2 * column + row % 2, 3 * row) if board.type == "hex" else (2 * column, 2 * row)
        ring = [(x + across, y + up) for across, up in CORNERS[board.type].values()]
        sides = zip(ring, [*ring[1:], ring[0]], strict=True)
        for name, point in zip(CORNERS[board.type], ring, strict=True):
            corners.setdefault(point, []).append((cell, f"{board.cells[cell]}_{name}"))
        for name, side in zip(EDGES[board.type], sides, strict=True):
            edges.setdefault(frozenset(side), []).append((cell, f"{board.cells[cell]}_{name}"))
    if len(edges) > MAX_CELLS:
        raise RulesError(f"this board has {len(edges):,} edges; the most is {MAX_CELLS}", where)
    number, (wide, high) = {point: n for n, point in enumerate(corners)}, _UNITS[board.type]
    ends = [(min(map(number.__getitem__, e)), max(map(number.__getitem__, e))) for e in edges]
    corner_layer = _beside_cells(board, "corners", list(corners.values()))
    corner_layer.neighbours = neighbours_from(len(corners), ends)
    corner_layer.points = [(x * wide, -y * high) for x, y in corners]
    edge_layer = _beside_cells(board, "edges", list(edges.values()))
    _join(edge_layer, corner_layer, ends)
    _add_steps(corner_layer, board.type, [frozenset([point]) for point in corners])
    _add_steps(edge_layer, board.type, list(edges))


def _add_steps(layer: Board, type_: str, places: Sequence[frozenset[tuple[int, int]]]) -> None:
    """From each place, given as its corners, find the like one a cell away in each direction."""
    number, (wide, high) = (
        {p: n for n, p in enumerate(places)},
        (1, 3) if type_ == "hex" else (2, 2),
    )
    for direction, (across, up) in COMPASS[type_].items():
        moved = (frozenset((x + wide * across, y + high * up) for x, y in p) for p in places)
        layer.steps[direction] = [number.get(place, -1) for place in moved]


def add_links(board: Board, ends: Sequence[tuple[int, int]]) -> Board:
    """Make a map's links into places, named like `Paris-Rome`, and then `Paris-Rome-2`."""
    names, aliases, seen = [], dict[str, int](), dict[frozenset[int], int]()
    for link, pair in enumerate(ends):
        nth = seen[frozenset(pair)] = seen.get(frozenset(pair), 0) + 1
        a, b = (board.cells[end] for end in pair)
        suffix = f"-{nth}" * (nth > 1)
        names.append(f"{a}-{b}{suffix}")
        aliases |= dict.fromkeys((plain_name(names[-1]), plain_name(f"{b}-{a}{suffix}")), link)
    layer = _layer(board, "links", names, aliases)
    _join(layer, board, ends)
    return layer


def add_segments(board: Board) -> None:
    """Give a board a layer for its tiles' segments, which gets its cells once those are read."""
    _layer(board, "segments", [], {})


def _layer(board: Board, role: str, names: list[str], aliases: dict[str, int]) -> Board:
    name = f"{board.name}_{role}"
    layer = Board(name, "graph", names, [], aliases=aliases, role=role, layers=board.layers)
    board.layers[role] = layer
    return layer


def _beside_cells(board: Board, role: str, places: Sequence[Sequence[tuple[int, str]]]) -> Board:
    aliases = {plain_name(name): n for n, each in enumerate(places) for _, name in each}
    layer = _layer(board, role, [each[0][1] for each in places], aliases)
    _touch(layer, board, [mask_of(cell for cell, _ in each) for each in places])
    return layer


def _join(lines: Board, points: Board, ends: Sequence[tuple[int, int]]) -> None:
    """Make each line run between two points. Lines that share a point are neighbours."""
    _touch(lines, points, [mask_of(pair) for pair in ends])
    meeting = (itertools.combinations(members_of(at), 2) for at in points.touching[lines.role])
    lines.neighbours = neighbours_from(len(ends), itertools.chain.from_iterable(meeting))
    if spots := points.points:
        lines.points = [
            ((spots[a][0] + spots[b][0]) / 2, (spots[a][1] + spots[b][1]) / 2) for a, b in ends
        ]


def _touch(layer: Board, other: Board, sets: list[int]) -> None:
    layer.touching[other.role], back = sets, [0] * len(other.cells)
    for place, touched in enumerate(sets):
        for each in members_of(touched):
            back[each] |= 1 << place
    other.touching[layer.role] = back
