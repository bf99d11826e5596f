"""Trees guided by a network, one for each game of a batch, in shared flat arrays.

It knows no game and no network: the caller supplies transitions and evaluations. Tree n has node n
as its root. An edge is valued for the seat that chooses it, and has a child for each thing that
chance has shown after it.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.search.kernels import inner_kernel
from kibitz.search.machine import next_random

NONE = -1
CONSIDERED = 16  # answers that sequential halving starts with
_VISIT_OFFSET, _VALUE_SCALE = 50.0, 0.1  # Gumbel's sigma, on returns from -1 to 1
_EXPLORATION, _NOISE_SHARE = 2.0, 0.25  # PUCT's

TREE = np.dtype(
    [
        ("generator", "u8"),
        *((count, "i8") for count in ("simulations", "depth")),
        *((index, "i8") for index in ("leaf", "row", "winner")),  # each may be NONE
    ],
    align=True,
)
NODE = np.dtype(
    [
        ("key", "i8"),
        ("value", "f8"),  # the network's, for the seat that is asked
        *((number, "i4") for number in ("first_edge", "width", "sibling", "forced")),
    ],
    align=True,
)
EDGE = np.dtype(
    [
        ("total", "f8"),
        *((number, "f4") for number in ("logit", "prior")),
        *((number, "i4") for number in ("visits", "child", "answer", "seat")),
    ],
    align=True,
)


class Forest(NamedTuple):
    trees: NDArray[Any]
    nodes: NDArray[Any]
    edges: NDArray[Any]  # those of one node lie together
    used: NDArray[np.int64]  # nodes and edges
    paths: NDArray[np.int32]  # [tree, depth]: the edges of the simulation under way
    noise: NDArray[np.float64]  # [tree, option]: Gumbel noise at the root
    totals: NDArray[np.float64]  # [tree, option, seat]: of the root's edges
    scores: NDArray[np.float64]  # [option]: scratch
    schedule: NDArray[np.int32]  # [answers considered, simulation]: see `halving`
    temperature: float  # scales the noise
    puct: bool


def new_forest(
    trees: int, simulations: int, widest: int, players: int, *, temperature: float, puct: bool
) -> Forest:
    nodes = trees * (simulations + 1)
    return Forest(
        trees=np.zeros(trees, TREE),
        nodes=np.empty(nodes, NODE),
        edges=np.empty(nodes * widest, EDGE),
        used=np.zeros(2, np.int64),
        paths=np.empty((trees, simulations + 1), np.int32),
        noise=np.zeros((trees, widest)),
        totals=np.zeros((trees, widest, players)),
        scores=np.zeros(widest),
        schedule=np.array([halving(n, simulations) for n in range(CONSIDERED + 1)], np.int32),
        temperature=float(temperature),
        puct=puct,
    )


def bytes_per_tree(simulations: int, widest: int) -> int:
    return (simulations + 1) * (NODE.itemsize + widest * EDGE.itemsize)


def halving(considered: int, simulations: int) -> list[int]:
    """For each simulation, how many visits the answer that gets it has had before."""
    if considered < 2:
        return list(range(simulations))
    schedule: list[int] = []
    phases, visits = math.ceil(math.log2(considered)), 0
    while len(schedule) < simulations:
        for _ in range(max(1, simulations // (phases * considered))):
            schedule += [visits] * considered
            visits += 1
        considered = max(2, considered // 2)
    return schedule[:simulations]


def clear(forest: Forest, seeds: NDArray[np.uint64]) -> None:
    forest.trees[:] = (0, 0, 0, NONE, NONE, NONE)
    forest.trees["generator"][: len(seeds)] = seeds
    forest.used[:] = len(seeds), 0
    forest.totals.fill(0)


@inner_kernel
def _gumbel(tree: Any) -> Any:
    return -math.log(-math.log(((next_random(tree) >> 11) + 0.5) / 2**52))


@inner_kernel
def _softmax(scores: NDArray[np.float64], width: int) -> None:
    highest, total = -math.inf, 0.0
    for option in range(width):
        highest = max(highest, scores[option])
    for option in range(width):
        scores[option] = math.exp(scores[option] - highest)
        total += scores[option]
    for option in range(width):
        scores[option] /= total


@inner_kernel
def _highest(scores: NDArray[np.float64], width: int) -> int:
    best = 0
    for option in range(1, width):
        if scores[option] > scores[best]:
            best = option
    return best


@inner_kernel
def find(forest: Forest, edge: int, key: int) -> int:
    child: int = forest.edges[edge].child
    while child != NONE and forest.nodes[child].key != key:
        child = forest.nodes[child].sibling
    return child


@inner_kernel
def expand(forest: Forest, index: int, key: int, seat: int, answers: NDArray[np.uint16]) -> None:
    """Makes the tree's leaf: a new node at the end of its path, which waits for `settle`."""
    tree = forest.trees[index]
    tree.leaf = forest.used[0] if tree.depth else index
    node = forest.nodes[tree.leaf]
    node.key, node.first_edge, node.width = key, forest.used[1], len(answers)
    if tree.depth:
        parent = forest.edges[forest.paths[index, tree.depth - 1]]
        node.sibling, parent.child = parent.child, tree.leaf
        forest.used[0] += 1
    for option in range(len(answers)):
        edge = forest.edges[node.first_edge + option]
        edge.answer, edge.seat, edge.child = answers[option], seat, NONE
        edge.visits, edge.total = 0, 0.0
    forest.used[1] += len(answers)


@inner_kernel
def settle(forest: Forest, index: int, logits: NDArray[np.float32], value: float) -> None:
    """Gives the tree's leaf its evaluation. A root also draws its noise."""
    tree, scores = forest.trees[index], forest.scores
    node = forest.nodes[tree.leaf]
    node.value, edges = value, forest.edges[node.first_edge :]
    for option in range(node.width):
        scores[option] = edges[option].logit = logits[edges[option].answer]
    _softmax(scores, node.width)
    for option in range(node.width):
        edges[option].prior = scores[option]
    if tree.depth:
        return
    for option in range(node.width):
        drawn = _gumbel(tree)
        forest.noise[index, option], scores[option] = forest.temperature * drawn, -drawn
    if forest.puct and forest.temperature > 0:
        _softmax(scores, node.width)  # a flat Dirichlet draw
        for option in range(node.width):
            edges[option].prior += _NOISE_SHARE * (scores[option] - edges[option].prior)


@inner_kernel
def _score(forest: Forest, node: Any) -> tuple[int, int]:
    """Fills `scores` with logit + sigma(Q), or PUCT's bounds. Gives all visits, and the most."""
    edges, visits, most, mass, weighted = forest.edges[node.first_edge :], 0, 0, 1e-30, 0.0
    for option in range(node.width):
        edge = edges[option]
        if edge.visits:
            visits, most = visits + edge.visits, max(most, edge.visits)
            mass += edge.prior
            weighted += edge.prior * edge.total / edge.visits
    mixed = (node.value + visits * weighted / mass) / (1 + visits)
    for option in range(node.width):
        edge = edges[option]
        value = edge.total / edge.visits if edge.visits else mixed
        if forest.puct:
            score = value + _EXPLORATION * edge.prior * math.sqrt(visits + 1) / (1 + edge.visits)
        else:
            score = edge.logit + (_VISIT_OFFSET + most) * _VALUE_SCALE * value
        forest.scores[option] = score
    return visits, most


@inner_kernel
def _survivor(forest: Forest, index: int, visits: int) -> int:
    """The best of the root's options that have had so many visits, by `scores` and the noise."""
    root, scores = forest.nodes[index], forest.scores
    best, highest = 0, -math.inf
    for option in range(root.width):
        score = scores[option] + forest.noise[index, option]
        if forest.edges[root.first_edge + option].visits == visits and score > highest:
            best, highest = option, score
    return best


@inner_kernel
def select(forest: Forest, index: int, at: int) -> int:
    """An edge of the node `at`, which is added to the tree's path."""
    tree, node, scores = forest.trees[index], forest.nodes[at], forest.scores
    visits, _ = _score(forest, node)
    if tree.depth == 0 and tree.winner != NONE:
        option = tree.winner
    elif forest.puct:
        option = _highest(scores, node.width)
    elif tree.depth == 0:
        option = _survivor(forest, index, forest.schedule[min(node.width, CONSIDERED), visits])
    else:
        _softmax(scores, node.width)
        for each in range(node.width):
            scores[each] -= forest.edges[node.first_edge + each].visits / (1 + visits)
        option = _highest(scores, node.width)
    edge: int = node.first_edge + option
    forest.paths[index, tree.depth] = edge
    tree.depth += 1
    return edge


@inner_kernel
def back_up(forest: Forest, index: int, values: NDArray[np.float64]) -> None:
    """Ends a simulation. `values` is by seat."""
    tree = forest.trees[index]
    for step in range(tree.depth):
        edge = forest.edges[forest.paths[index, step]]
        edge.visits += 1
        edge.total += values[edge.seat]
    option = forest.paths[index, 0] - forest.nodes[index].first_edge
    for seat in range(len(values)):
        forest.totals[index, option, seat] += values[seat]
    tree.simulations += 1


@inner_kernel
def conclude(
    forest: Forest, index: int, policy: NDArray[np.float32], values: NDArray[np.float32]
) -> int:
    """The answer to give. Writes the improved policy by answer, and adds up the value by seat."""
    tree, root, scores = forest.trees[index], forest.nodes[index], forest.scores
    edges = forest.edges[root.first_edge :]
    visits, most = _score(forest, root)
    if forest.puct or tree.winner != NONE:
        for option in range(root.width):
            noise = forest.temperature * _gumbel(tree)
            count = edges[option].visits
            scores[option] = math.log(count) + noise if count else -math.inf
        chosen = _highest(scores, root.width)
        for option in range(root.width):
            scores[option] = edges[option].visits / visits
    else:
        chosen = _survivor(forest, index, most)
        _softmax(scores, root.width)
    mass = 0.0
    for option in range(root.width):
        policy[edges[option].answer] = scores[option]
        mass += scores[option] + 1e-12 if edges[option].visits else 0.0
    for option in range(root.width):
        if edges[option].visits:
            weight = (scores[option] + 1e-12) / mass / edges[option].visits
            for seat in range(len(values)):
                values[seat] += weight * forest.totals[index, option, seat]
    answer: int = edges[chosen].answer
    return answer
