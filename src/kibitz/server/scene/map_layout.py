"""Positions for a map that has none, and the scale at which any map's cells stand apart."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence

from kibitz.bitsets import members_of
from kibitz.language.boards import Board, Point

_USUAL_GAP = 2.2  # from a cell to its nearest, in widths of a cell
_GAP_WITH_LINKS = 3.4  # where pieces lie on the links too
_LEAST_GAP = 1.15
_LONGEST_SIDE = 120
_LENGTHS = ("length", "distance", "size", "spaces", "cost")


def pairs(board: Board) -> list[tuple[int, int]]:
    """Each two cells that touch, once."""
    both = ((a, b) for a, others in enumerate(board.neighbours) for b in members_of(others))
    return sorted({(min(pair), max(pair)) for pair in both if pair[0] != pair[1]})


def length_property(links: Board) -> str:
    """The property that says how long a link is, or ""."""
    numbers = (name for name in _LENGTHS if name in links.properties)
    return next((name for name in numbers if links.property_type(name) == "number"), "")


def positions(board: Board) -> list[Point]:
    """Cells as far apart as their links make them, with the longer side of the map across."""
    import networkx as nx
    import numpy as np

    graph = nx.Graph()
    graph.add_nodes_from(range(count := len(board.cells)))
    graph.add_edges_from(pairs(board), weight=1.0)
    if (links := board.layers.get("links")) and (name := length_property(links)):
        for ends, length in zip(links.touching["cells"], links.properties[name], strict=True):
            if ends.bit_count() == 2:
                graph.add_edge(*members_of(ends), weight=1 + min(abs(float(length or 0)), 8) / 2)
    firsts = [min(each) for each in nx.connected_components(graph)]
    graph.add_edges_from(((firsts[0], other) for other in firsts[1:]), weight=2.0)
    if count < 3:
        return [(float(n), 0.0) for n in range(count)]
    found = nx.kamada_kawai_layout(graph, pos=nx.spring_layout(graph, weight=None, seed=0))
    points = np.array([found[cell] for cell in range(count)])
    points -= points.mean(axis=0)
    axes = np.linalg.svd(points, full_matrices=False).Vh
    return [(x, y) for x, y in (points @ axes.T).tolist()]


def scale(board: Board, points: Sequence[Point]) -> float:
    """How many widths of a cell one unit of these positions is."""
    gaps = [min((math.dist(a, b) for b in points if b != a), default=0) for a in points]
    if not min(gaps):
        return 1.0
    usual = _GAP_WITH_LINKS if "links" in board.layers else _USUAL_GAP
    wanted = max(usual / statistics.median(gaps), _LEAST_GAP / min(gaps))
    extent = max(max(axis) - min(axis) for axis in zip(*points, strict=True))
    return float(min(wanted, _LONGEST_SIDE / extent))
