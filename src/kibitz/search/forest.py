"""Trees guided by a network, one for each game of a batch, in shared flat arrays.

It knows no game and no network: the caller supplies transitions and evaluations. Tree n has node n
as its root. An edge is valued for the seat that chooses it, and has a child for each thing that
chance has shown after it.

A simulation is under way in a lane, and a tree may have several. Sequential halving gives each
lane its own answer at the root, so they never meet. PUCT keeps them apart with a virtual loss.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from kibitz.search.intrinsics import next_random
from kibitz.search.kernels import inlined

NONE = -1
CONSIDERED = 16  # answers that sequential halving starts with
_VISIT_OFFSET, VALUE_SCALE = 50.0, 0.1  # Gumbel's sigma, on returns from -1 to 1
_EXPLORATION, _NOISE_SHARE = 2.0, 0.25  # PUCT's, on returns from -1 to 1
_MIN_MAX_EXPLORATION = 1.25  # on values rescaled to run from 0 to 1
_LEAST_SPAN = 0.05  # or rescaling would blow the noise in a level position up into a preference

TREE = np.dtype(
    [
        ("generator", "u8"),
        *((count, "i8") for count in ("begun", "waiting")),  # simulations
        *((index, "i8") for index in ("planted", "winner")),  # each may be NONE
        *((bound, "f8") for bound in ("lowest", "highest")),  # of its edges' mean values so far
    ],
    align=True,
)
LANE = np.dtype([(number, "i8") for number in ("tree", "depth", "leaf", "row")])
NODE = np.dtype(
    [
        ("key", "i8"),
        ("value", "f8"),  # the network's, for the seat that is asked
        *((number, "i4") for number in ("first_edge", "width", "sibling", "forced", "settled")),
    ],
    align=True,
)
EDGE = np.dtype(
    [
        ("total", "f8"),
        *((number, "f4") for number in ("logit", "prior")),
        *((number, "i4") for number in ("visits", "pending", "child")),
        *((number, "u2") for number in ("answer", "seat")),
    ],
    align=True,
)


class Forest(NamedTuple):
    trees: NDArray[Any]
    lanes: NDArray[Any]  # those of one tree lie together; `leaf` is NONE in an idle one
    nodes: NDArray[Any]
    edges: NDArray[Any]  # those of one node lie together
    used: NDArray[np.int64]  # nodes and edges
    paths: NDArray[np.int32]  # [lane, depth]: the edges of the simulation under way
    noise: NDArray[np.float64]  # [tree, option]: Gumbel noise at the root
    totals: NDArray[np.float64]  # [tree, option, seat]: of the root's edges
    scores: NDArray[np.float64]  # [option]: scratch
    schedule: NDArray[np.int32]  # [answers considered, simulation]: see `halving`
    temperature: float  # scales the noise
    value_scale: float  # how far a searched value can overrule the policy
    puct: bool
    min_max: bool  # PUCT rescales values by each tree's own bounds, as MuZero does


class SearchOptions(TypedDict, total=False):
    """How a search plays. `new_forest` has the defaults, and `Forest` says what each does."""

    temperature: float
    puct: bool
    leaves: int  # simulations under way at once in one tree
    value_scale: float


def new_forest(
    trees: int,
    simulations: int,
    widest: int,
    players: int,
    *,
    temperature: float = 1.0,
    puct: bool = False,
    leaves: int = 1,
    value_scale: float = VALUE_SCALE,
    min_max: bool = False,
) -> Forest:
    nodes, lanes = trees * (simulations + 1), np.zeros(trees * leaves, LANE)
    lanes["tree"] = np.arange(len(lanes)) // leaves
    return Forest(
        trees=np.zeros(trees, TREE),
        lanes=lanes,
        nodes=np.empty(nodes, NODE),
        edges=np.empty(nodes * widest, EDGE),
        used=np.zeros(2, np.int64),
        paths=np.empty((len(lanes), simulations + 1), np.int32),
        noise=np.zeros((trees, widest)),
        totals=np.zeros((trees, widest, players)),
        scores=np.zeros(widest),
        schedule=np.array([halving(n, simulations) for n in range(CONSIDERED + 1)], np.int32),
        temperature=float(temperature),
        value_scale=float(value_scale),
        puct=puct,
        min_max=min_max,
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
    forest.trees[:] = (0, 0, 0, NONE, NONE, math.inf, -math.inf)
    forest.lanes["leaf"] = NONE
    forest.trees["generator"][: len(seeds)] = seeds
    forest.used[:] = len(seeds), 0
    forest.totals.fill(0)


@inlined
def _gumbel(tree: Any) -> Any:
    return -math.log(-math.log(((next_random(tree) >> 11) + 0.5) / 2**52))


@inlined
def _softmax(scores: NDArray[np.float64], width: int) -> None:
    highest, total = -math.inf, 0.0
    for option in range(width):
        highest = max(highest, scores[option])
    for option in range(width):
        scores[option] = math.exp(scores[option] - highest)
        total += scores[option]
    for option in range(width):
        scores[option] /= total


@inlined
def _highest(scores: NDArray[np.float64], width: int) -> int:
    best = 0
    for option in range(1, width):
        if scores[option] > scores[best]:
            best = option
    return best


@inlined
def find(forest: Forest, edge: int, key: int) -> int:
    child: int = forest.edges[edge].child
    while child != NONE and forest.nodes[child].key != key:
        child = forest.nodes[child].sibling
    return child


@inlined
def expand(forest: Forest, at: int, key: int, seat: int, answers: NDArray[np.uint16]) -> None:
    """Makes the leaf of the lane `at`: a new node at the end of its path, to wait for `settle`."""
    lane = forest.lanes[at]
    lane.leaf = forest.used[0] if lane.depth else lane.tree
    node = forest.nodes[lane.leaf]
    node.key, node.first_edge, node.width, node.settled = key, forest.used[1], len(answers), 0
    forest.trees[lane.tree].waiting += 1
    if lane.depth:
        parent = forest.edges[forest.paths[at, lane.depth - 1]]
        node.sibling, parent.child = parent.child, lane.leaf
        forest.used[0] += 1
    for option in range(len(answers)):
        edge = forest.edges[node.first_edge + option]
        edge.answer, edge.seat, edge.child = answers[option], seat, NONE
        edge.visits, edge.pending, edge.total = 0, 0, 0.0
    forest.used[1] += len(answers)


@inlined
def settle(forest: Forest, at: int, logits: NDArray[np.float32], value: float) -> None:
    """Gives the lane's leaf its evaluation. A root also draws its noise."""
    lane, scores = forest.lanes[at], forest.scores
    tree, node = forest.trees[lane.tree], forest.nodes[lane.leaf]
    node.value, node.settled, edges = value, 1, forest.edges[node.first_edge :]
    lane.leaf, tree.waiting = NONE, tree.waiting - 1
    for option in range(node.width):
        scores[option] = edges[option].logit = logits[edges[option].answer]
    _softmax(scores, node.width)
    for option in range(node.width):
        edges[option].prior = scores[option]
    if lane.depth:
        return
    tree.planted = lane.tree
    for option in range(node.width):
        drawn = _gumbel(tree)
        forest.noise[lane.tree, option], scores[option] = forest.temperature * drawn, -drawn
    if forest.puct and forest.temperature > 0:
        _softmax(scores, node.width)  # a flat Dirichlet draw
        for option in range(node.width):
            edges[option].prior += _NOISE_SHARE * (scores[option] - edges[option].prior)


@inlined
def _score(forest: Forest, tree: Any, node: Any) -> tuple[int, int]:
    """Fills `scores` with logit + sigma(Q), or PUCT's bounds. Gives all visits, and the most."""
    edges, visits, most, mass, weighted = forest.edges[node.first_edge :], 0, 0, 1e-30, 0.0
    for option in range(node.width):
        edge = edges[option]
        if edge.visits:
            visits, most = visits + edge.visits, max(most, edge.visits)
            mass += edge.prior
            weighted += edge.prior * edge.total / edge.visits
    mixed = (node.value + visits * weighted / mass) / (1 + visits)
    exploration = _EXPLORATION
    if forest.min_max:  # widening the bonus by the span ranks as dividing the values by it would
        exploration = _MIN_MAX_EXPLORATION * max(tree.highest - tree.lowest, _LEAST_SPAN)
    for option in range(node.width):
        edge = edges[option]
        value = edge.total / edge.visits if edge.visits else mixed
        if forest.puct:
            tried = edge.visits + edge.pending
            if edge.pending:
                value = (value * edge.visits - edge.pending) / tried
            score = value + exploration * edge.prior * math.sqrt(visits + 1) / (1 + tried)
        else:
            score = edge.logit + (_VISIT_OFFSET + most) * forest.value_scale * value
        forest.scores[option] = score
    return visits, most


@inlined
def _survivor(forest: Forest, index: int, visits: int) -> int:
    """The best of the root's options that have had so many visits, by `scores` and the noise."""
    root, scores = forest.nodes[index], forest.scores
    best, highest = 0, -math.inf
    for option in range(root.width):
        score = scores[option] + forest.noise[index, option]
        edge = forest.edges[root.first_edge + option]
        if edge.visits + edge.pending == visits and score > highest:
            best, highest = option, score
    return best


@inlined
def may_begin(forest: Forest, index: int) -> bool:
    """Whether the tree has a simulation to begin now. Halving waits for each sweep to end."""
    tree = forest.trees[index]
    if tree.begun == forest.schedule.shape[1] or not tree.waiting:
        return bool(tree.begun < forest.schedule.shape[1])
    if tree.planted == NONE:
        return False
    schedule = forest.schedule[min(forest.nodes[index].width, CONSIDERED)]
    return bool(forest.puct or schedule[tree.begun] == schedule[tree.begun - 1])


@inlined
def select(forest: Forest, at: int, below: int) -> int:
    """Choose an edge of the node `below`, and add it to the path of the lane `at`."""
    lane, node, scores = forest.lanes[at], forest.nodes[below], forest.scores
    tree = forest.trees[lane.tree]
    visits, _ = _score(forest, tree, node)
    if lane.depth == 0 and tree.winner != NONE:
        option = tree.winner
    elif forest.puct:
        option = _highest(scores, node.width)
    elif lane.depth == 0:
        due = forest.schedule[min(node.width, CONSIDERED), tree.begun]
        option = _survivor(forest, lane.tree, due)
    else:
        _softmax(scores, node.width)
        for each in range(node.width):
            scores[each] -= forest.edges[node.first_edge + each].visits / (1 + visits)
        option = _highest(scores, node.width)
    edge: int = node.first_edge + option
    forest.edges[edge].pending += 1
    forest.paths[at, lane.depth] = edge
    tree.begun += lane.depth == 0
    lane.depth += 1
    return edge


@inlined
def abandon(forest: Forest, at: int) -> None:
    """Takes back a simulation that has run into another's leaf."""
    lane = forest.lanes[at]
    for step in range(lane.depth):
        forest.edges[forest.paths[at, step]].pending -= 1
    forest.trees[lane.tree].begun -= 1


@inlined
def back_up(forest: Forest, at: int, values: NDArray[np.float64]) -> None:
    """Ends the lane's simulation. `values` is by seat."""
    lane = forest.lanes[at]
    for step in range(lane.depth):
        edge = forest.edges[forest.paths[at, step]]
        edge.visits, edge.pending = edge.visits + 1, edge.pending - 1
        edge.total += values[edge.seat]
        if forest.min_max:
            tree, mean = forest.trees[lane.tree], edge.total / edge.visits
            tree.lowest, tree.highest = min(tree.lowest, mean), max(tree.highest, mean)
    option = forest.paths[at, 0] - forest.nodes[lane.tree].first_edge
    for seat in range(len(values)):
        forest.totals[lane.tree, option, seat] += values[seat]


@inlined
def conclude(
    forest: Forest, index: int, policy: NDArray[np.float32], values: NDArray[np.float32]
) -> int:
    """Choose the answer. It also writes the improved policy, and adds up the value by seat."""
    tree, root, scores = forest.trees[index], forest.nodes[index], forest.scores
    edges = forest.edges[root.first_edge :]
    visits, most = _score(forest, tree, root)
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
