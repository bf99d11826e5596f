"""MuZero's search: the engine shows the root, and a learned model imagines all that is below it.

It grows the same trees as AlphaZero's search. Below the root every answer may be tried, and no
game is known to be over. A leaf is worth the results imagined on the way to it, plus its own value
times the chance that the game has lasted so far, so an end absorbs. What happens above an edge
affects all its siblings alike, so one sum serves the whole path.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple, Protocol, Unpack

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game
from kibitz.search import forest as trees
from kibitz.search.forest import NONE, Forest, abandon, back_up, expand, may_begin, select, settle
from kibitz.search.intrinsics import call, int32_at
from kibitz.search.kernels import entry_point, inlined
from kibitz.search.results import SearchResults, search_results, tried
from kibitz.search.stepping import GameCalls, States, game_calls, row_at

Floats = NDArray[np.float32]
Numbers = NDArray[np.int64]


class SearchModel(Protocol):
    def first(self, features: NDArray[np.int32]) -> tuple[Floats, Floats]:
        """Each root's latent; and its answers' logits and seats' values, from the asked one."""

    def after(self, hidden: Floats, answers: Numbers, movers: Numbers) -> tuple[Floats, Floats]:
        """The latent and memory after each answer; and logits, values, turns, gains and risk."""


class ModelShape(NamedTuple):
    """The sizes of a learned model."""

    latent: int
    memory: int
    horizon: int  # gains are summed over so many steps, and then the memory is wiped


class Roots(NamedTuple):
    """All that the search is ever told by the engine."""

    features: NDArray[np.int32]  # [root, feature]
    legal: NDArray[np.bool_]  # [root, answer]
    seats: NDArray[np.int32]  # [root]


class _ModelBuffers(NamedTuple):
    hidden: Floats  # [node, latent and memory]
    gains: NDArray[np.float64]  # [node, seat]: since the root
    lasting: NDArray[np.float64]  # [node]: the chance that the game is still on
    seats: Numbers  # [node]: who is asked
    parents: Numbers  # [node]
    anchors: Numbers  # [node]: where the horizon that its children belong to began
    asked_hidden: Floats  # [row, ...]: what the model is asked about
    asked_answers: Numbers
    asked_movers: Numbers
    every: NDArray[np.uint16]  # [answer]
    legal: NDArray[np.uint16]  # [option]: scratch
    values: NDArray[np.float64]  # [seat]: scratch


@entry_point
def _read(rules: GameCalls, states: States, listed: NDArray[np.uint16], roots: Roots) -> Any:
    for root in range(len(states)):
        state = row_at(states, root)
        roots.seats[root] = int32_at(state + rules.seat_at)
        code = call(rules.encode, (state, roots.seats[root], row_at(roots.features, root)))
        count = call(rules.legal, (state, row_at(listed, 0))) if code >= 0 else code
        if count < 0:
            return count
        for option in range(count):
            roots.legal[root, listed[option]] = True
    return 0


@entry_point
def _expand_roots(
    forest: Forest, buffers: _ModelBuffers, roots: Roots, latents: Floats, outputs: Floats
) -> None:
    lanes, answers = len(forest.lanes) // len(forest.trees), len(buffers.every)
    for root in range(len(roots.seats)):
        width = 0
        for answer in range(answers):
            if roots.legal[root, answer]:
                buffers.legal[width], width = answer, width + 1
        forest.lanes[root * lanes].depth = 0
        expand(forest, root * lanes, 0, roots.seats[root], buffers.legal[:width])
        settle(forest, root * lanes, outputs[root], min(max(outputs[root, answers], -1.0), 1.0))
        buffers.seats[root], buffers.anchors[root] = roots.seats[root], root
        buffers.lasting[root] = 1
        for seat in range(len(buffers.values)):
            buffers.gains[root, seat] = 0
        for column in range(latents.shape[1]):
            buffers.hidden[root, column] = latents[root, column]


@inlined
def _take_output(
    forest: Forest,
    buffers: _ModelBuffers,
    shape: ModelShape,
    at: int,
    hidden: Floats,
    outputs: Floats,
) -> None:
    lane, players, answers = forest.lanes[at], len(buffers.values), len(buffers.every)
    leaf, found, turn = lane.leaf, outputs[lane.row], 0
    anchor = buffers.anchors[buffers.parents[leaf]]
    turns = answers + players
    gains = answers + 2 * players
    for other in range(1, players):
        if found[turns + other] > found[turns + turn]:
            turn = other
    asked = buffers.seats[leaf] = (buffers.seats[buffers.parents[leaf]] + turn) % players
    buffers.anchors[leaf] = anchor if lane.depth % shape.horizon else leaf
    lasted = buffers.lasting[anchor]
    buffers.lasting[leaf] = lasting = lasted * math.exp(-found[gains + players])
    for other in range(players):
        seat = (buffers.seats[anchor] + other) % players
        buffers.gains[leaf, seat] = buffers.gains[anchor, seat] + lasted * found[gains + other]
    for other in range(players):
        seat = (asked + other) % players
        value = min(max(found[answers + other], -1.0), 1.0)
        buffers.values[seat] = buffers.gains[leaf, seat] + lasting * value
    source, target = hidden[lane.row], buffers.hidden[leaf]
    for column in range(len(source)):
        target[column] = source[column]
    for option in range(answers):
        forest.edges[forest.nodes[leaf].first_edge + option].seat = asked
    settle(forest, at, found, buffers.values[asked])
    back_up(forest, at, buffers.values)


@inlined
def _descend(forest: Forest, buffers: _ModelBuffers, shape: ModelShape, at: int, row: int) -> bool:
    """Makes a new leaf, and puts its question in the row; unless it runs into another lane's."""
    lane = forest.lanes[at]
    lane.depth, child = 0, lane.tree
    while child != NONE:
        if not forest.nodes[child].settled:
            return False
        node, edge = child, forest.edges[select(forest, at, child)]
        child, buffers.asked_answers[row] = edge.child, edge.answer
    expand(forest, at, 0, 0, buffers.every)
    lane.row, buffers.parents[lane.leaf], anchor = row, node, buffers.anchors[node]
    buffers.asked_movers[row] = (buffers.seats[node] - buffers.seats[anchor]) % len(buffers.values)
    source, target = buffers.hidden[node], buffers.asked_hidden[row]
    for column in range(shape.latent):
        target[column] = source[column]
    for column in range(shape.latent, len(source)):
        target[column] = 0 if anchor == node else source[column]
    return True


@entry_point
def _grow(
    forest: Forest,
    buffers: _ModelBuffers,
    shape: ModelShape,
    roots: int,
    hidden: Floats,
    outputs: Floats,
) -> int:
    """Takes the model's outputs for the last leaves, and counts the new ones."""
    lanes, rows = len(forest.lanes) // len(forest.trees), 0
    for index in range(roots):
        tree, first = forest.trees[index], index * lanes
        for at in range(first, first + tree.waiting):
            _take_output(forest, buffers, shape, at, hidden, outputs)
        while tree.waiting < lanes and may_begin(forest, index):
            at = first + tree.waiting
            if not _descend(forest, buffers, shape, at, rows):
                abandon(forest, at)
                break
            rows += 1
    return rows


def bytes_per_tree(simulations: int, answers: int, shape: ModelShape) -> int:
    hidden = 4 * (shape.latent + shape.memory)
    return trees.bytes_per_tree(simulations, answers) + (simulations + 1) * hidden


class RootReader:
    """Reads the roots' features and legal answers. Nothing else in this search asks the engine."""

    def __init__(self, game: Game, encode: int, features: int) -> None:
        self._native = game.entry_points.for_learning()  # held, since the addresses die with it
        self._rules, self._shape = game_calls(game, encode), (features, len(game.answer_names))
        self._listed = np.zeros(self._native.most_legal, np.uint16)

    def read(self, states: States) -> Roots:
        roots = Roots(
            features=np.zeros((len(states), self._shape[0]), np.int32),
            legal=np.zeros((len(states), self._shape[1]), np.bool_),
            seats=np.zeros(len(states), np.int32),
        )
        with self._native.running():
            self._native.checked(_read(self._rules, states, self._listed, roots))
        return roots


class ModelSearch:
    """A batch of tree searches in a learned model. Each thread needs its own."""

    def __init__(
        self,
        game: Game,
        encode: int,
        features: int,
        shape: ModelShape,
        *,
        roots: int,
        simulations: int,
        **options: Unpack[trees.SearchOptions],
    ) -> None:
        self.reader, self._shape = RootReader(game, encode, features), shape
        answers, players = len(game.answer_names), game.players
        puct = options.get("puct", False)
        self._forest = trees.new_forest(
            roots, simulations, answers, players, min_max=puct, **options
        )
        nodes, rows = len(self._forest.nodes), len(self._forest.lanes)
        columns = shape.latent + shape.memory
        self._buffers = _ModelBuffers(
            hidden=np.zeros((nodes, columns), np.float32),
            gains=np.zeros((nodes, players)),
            lasting=np.zeros(nodes),
            seats=np.zeros(nodes, np.int64),
            parents=np.zeros(nodes, np.int64),
            anchors=np.zeros(nodes, np.int64),
            asked_hidden=np.zeros((rows, columns), np.float32),
            asked_answers=np.zeros(rows, np.int64),
            asked_movers=np.zeros(rows, np.int64),
            every=np.arange(answers, dtype=np.uint16),
            legal=np.zeros(answers, np.uint16),
            values=np.zeros(players),
        )

    def run(self, states: States, seeds: NDArray[np.uint64], model: SearchModel) -> SearchResults:
        """Searches the pending question of each state. No state's game may be over."""
        return self.search_roots(self.reader.read(states), seeds, model)

    def search_roots(
        self, roots: Roots, seeds: NDArray[np.uint64], model: SearchModel
    ) -> SearchResults:
        forest, buffers, count = self._forest, self._buffers, len(seeds)
        trees.clear(forest, seeds)
        hidden, outputs = model.first(roots.features)
        _expand_roots(forest, buffers, roots, hidden, outputs)
        while rows := _grow(forest, buffers, self._shape, count, hidden, outputs):
            asked = (
                buffers.asked_hidden[:rows],
                buffers.asked_answers[:rows],
                buffers.asked_movers[:rows],
            )
            hidden, outputs = model.after(*asked)
        return search_results(forest, roots.features, len(buffers.every))

    def tried(self, root: int) -> list[tuple[int, int, float]]:
        return tried(self._forest, root)
