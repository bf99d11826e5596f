"""A search tree in flat arrays: find, expand, select and back up. It knows no game.

A node is a question and an edge is one of its answers. A node is found by the edge that led to
it and a key for what was then seen. Each edge is valued for the seat that chooses it.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.search.intrinsics import next_random, scramble
from kibitz.search.kernels import kernel

EXPLORATION = 1.4  # for returns from -1 to 1
NO_NODE = -1

_MOST_NODES, _MOST_EDGES = 1 << 21, 1 << 23  # about 350 MB; a full tree just stops growing

HEAD = np.dtype([("generator", "u8"), ("nodes", "i8"), ("edges", "i8")], align=True)
NODE = np.dtype(
    [("key", "i8"), ("parent", "i4"), ("first_edge", "i4"), ("width", "i4"), ("visits", "i4")],
    align=True,
)
EDGE = np.dtype(
    [
        ("mean", "f8"),
        ("doubt", "f8"),  # 1 / sqrt(visits), kept so that selection needs no division
        ("visits", "i4"),
        ("answer", "u2"),
        ("seat", "u2"),
    ],
    align=True,
)


class UctTree(NamedTuple):
    head: NDArray[Any]  # [1]
    nodes: NDArray[Any]
    edges: NDArray[Any]  # those of one node lie together
    slots: NDArray[np.int32]  # an open hash table of nodes, at most half full


def new_tree(simulations: int, widest: int) -> UctTree:
    nodes = min(2 * simulations + 64, _MOST_NODES)  # forced questions take nodes too
    edges = min((simulations + 1) * widest + nodes, _MOST_EDGES)
    slots = np.empty(1 << (2 * nodes - 1).bit_length(), np.int32)
    return UctTree(np.zeros(1, HEAD), np.empty(nodes, NODE), np.empty(edges, EDGE), slots)


def clear(tree: UctTree, seed: int) -> None:
    tree.head[0] = (seed, 0, 0)
    tree.slots.fill(NO_NODE)


@kernel
def find(tree: UctTree, parent: int, key: int) -> int:
    """The slot that holds this node, or else the empty one where it belongs."""
    mask = len(tree.slots) - 1
    slot: int = scramble(key + parent) & mask
    while tree.slots[slot] != NO_NODE:
        node = tree.nodes[tree.slots[slot]]
        if node.parent == parent and node.key == key:
            break
        slot = (slot + 1) & mask
    return slot


@kernel
def expand(tree: UctTree, parent: int, key: int, seat: int, answers: NDArray[np.uint16]) -> int:
    """Add a node and give its index, or NO_NODE if there is no room."""
    head = tree.head[0]
    index: int = head.nodes
    if index == len(tree.nodes) or head.edges + len(answers) > len(tree.edges):
        return NO_NODE
    node = tree.nodes[index]
    node.parent, node.key, node.visits = parent, key, 0
    node.first_edge, node.width = head.edges, len(answers)
    for offset in range(len(answers)):
        edge = tree.edges[head.edges + offset]
        edge.answer, edge.seat, edge.visits = answers[offset], seat, 0
        edge.mean, edge.doubt = 0.0, math.inf
    head.nodes += 1
    head.edges += len(answers)
    return index


@kernel
def select(tree: UctTree, index: int, jitter: bool) -> int:
    """Choose an edge: each once in a random order, and from then on by UCB1.

    Without `jitter`, seats that cannot see each other's choices fall into step, as if they could.
    """
    node, edges = tree.nodes[index], tree.edges
    first: int = node.first_edge
    tried: int = node.visits
    node.visits += 1
    if tried < node.width:
        fresh = edges[first + tried]
        drawn = edges[first + tried + next_random(tree.head[0]) % (node.width - tried)]
        fresh.answer, drawn.answer = drawn.answer, fresh.answer
        return first + tried
    weight = EXPLORATION * math.sqrt(math.log(tried))
    best, highest = first, -math.inf
    for each in range(first, first + node.width):
        bonus = weight * edges[each].doubt
        if jitter:
            bonus *= 0.75 + next_random(tree.head[0]) * 2.0**-64  # up to 1.25
        bound = edges[each].mean + bonus
        if bound > highest:
            best, highest = each, bound
    return best


@kernel
def back_up(tree: UctTree, path: NDArray[np.int32], values: NDArray[np.float64]) -> None:
    """Add a result, which is by seat, to each edge of the path."""
    for step in range(len(path)):
        edge = tree.edges[path[step]]
        edge.visits += 1
        edge.mean += (values[edge.seat] - edge.mean) / edge.visits
        edge.doubt = 1 / math.sqrt(edge.visits)


@kernel
def drop(tree: UctTree, path: NDArray[np.int32]) -> None:
    """End a simulation with no result. It counts as a try, or the same edge would get them all."""
    for step in range(len(path)):
        edge = tree.edges[path[step]]
        edge.doubt = 1 / math.sqrt(1 / edge.doubt**2 + 1)
