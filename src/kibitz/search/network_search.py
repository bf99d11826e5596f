"""AlphaZero's search for games with nothing hidden: the engine's moves, a network's judgement.

A simulation replays its line from the root with new dice, so no node stores a state. The network
is asked about the waiting leaves of all the trees at once.
"""

from __future__ import annotations

from typing import Any, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game
from kibitz.search import forest as trees
from kibitz.search.forest import (
    NONE,
    Forest,
    abandon,
    back_up,
    expand,
    find,
    may_begin,
    select,
    settle,
)
from kibitz.search.intrinsics import call, int32_at, next_random, scramble
from kibitz.search.kernels import entry_point, inlined
from kibitz.search.results import SearchResults, search_results, tried
from kibitz.search.stepping import (
    Evaluator,
    GameCalls,
    States,
    copy,
    game_calls,
    result_of,
    row_at,
)

IN_A_SIMULATION = "reached in one of a search's simulations"
_BLOCKED = 1
_GAMES_TO_FIND_ENDINGS, _ANSWERS_TO_FIND_ENDINGS = 1000, 100_000


class SearchBuffers(NamedTuple):
    state: NDArray[np.int64]  # [word]
    trial: NDArray[np.int64]  # [word]
    legal: NDArray[np.uint16]  # [option]
    values: NDArray[np.float64]  # [seat]
    features: NDArray[np.int32]  # [row, feature]: of the leaves that wait for the network
    endings: NDArray[np.bool_]  # [answer]: whether it is worth trying for a win at once
    chance: NDArray[np.int64]  # the offset of each int32 in which a state counts shuffles or rolls


@inlined
def _winner(rules: GameCalls, buffers: SearchBuffers, seat: int, width: int) -> int:
    """An option that wins at once and without luck, leaving its end in `trial`; or NONE."""
    state, trial = buffers.state.ctypes.data, buffers.trial.ctypes.data
    for option in range(width):
        if not buffers.endings[buffers.legal[option]]:
            continue
        copy(buffers.state, buffers.trial)
        if call(rules.answer, (trial, buffers.legal[option], 0)) < 0:
            continue  # the failure is reported if a simulation goes that way
        won = int32_at(trial + rules.seat_at) < 0 and result_of(rules, trial, seat) >= 1
        for counter in range(len(buffers.chance)):
            at = buffers.chance[counter]
            won = won and int32_at(state + at) == int32_at(trial + at)
        if won:
            return option
    return NONE


@inlined
def _descend(rules: GameCalls, forest: Forest, buffers: SearchBuffers, at: int) -> Any:
    """Plays the lane down to a new leaf, or to the game's end. Gives 0, a failure or _BLOCKED."""
    lane, state = forest.lanes[at], buffers.state.ctypes.data
    tree = forest.trees[lane.tree]
    node, edge, forced, planted = tree.planted, NONE, 0, tree.planted != NONE
    while True:
        if node != NONE:
            if not forest.nodes[node].settled:
                return _BLOCKED
            edge, forced = select(forest, at, node), 0
            code = call(rules.answer, (state, forest.edges[edge].answer, 0))
            if code < 0:
                return code
            node = NONE if rules.sample else forest.edges[edge].child
            if node != NONE and not forest.nodes[node].forced:
                continue
        seat, node = int32_at(state + rules.seat_at), NONE
        if seat < 0:
            return 0
        width: int = call(rules.legal, (state, buffers.legal.ctypes.data))
        if width < 0:
            return width
        if width == 1 and planted:
            code = call(rules.answer, (state, buffers.legal[0], 0))
            forced = 1
            if code < 0:
                return code
            continue
        key = 0
        if rules.sample:
            key = call(rules.view_key, (state, seat))
            for option in range(width):
                key = scramble(key + buffers.legal[option])
        node = find(forest, edge, key) if planted else NONE
        if node != NONE:
            continue
        winner = _winner(rules, buffers, seat, width)
        if not planted:
            tree.winner = winner
        elif winner != NONE:
            copy(buffers.trial, buffers.state)
            return 0
        expand(forest, at, key, seat, buffers.legal[:width])
        forest.nodes[lane.leaf].forced = forced
        return 0


@inlined
def _take_output(
    forest: Forest, buffers: SearchBuffers, at: int, outputs: NDArray[np.float32]
) -> None:
    lane, players = forest.lanes[at], len(buffers.values)
    asked = forest.edges[forest.nodes[lane.leaf].first_edge].seat
    for turn in range(players):
        value = outputs[lane.row, outputs.shape[1] - players + turn]
        buffers.values[(asked + turn) % players] = min(max(value, -1.0), 1.0)
    settle(forest, at, outputs[lane.row], buffers.values[asked])
    if lane.depth:
        back_up(forest, at, buffers.values)


@entry_point
def grow(
    rules: GameCalls,
    forest: Forest,
    buffers: SearchBuffers,
    roots: States,
    outputs: NDArray[np.float32],
) -> int:
    """Takes the network's outputs for the last leaves. Counts the new ones, or fails."""
    state, lanes, rows = buffers.state.ctypes.data, len(forest.lanes) // len(forest.trees), 0
    for index in range(len(roots)):
        tree, first = forest.trees[index], index * lanes
        for at in range(first, first + tree.waiting):
            _take_output(forest, buffers, at, outputs)
        while tree.waiting < lanes and may_begin(forest, index):
            at = first + tree.waiting
            lane, code = forest.lanes[at], 0
            lane.depth = 0
            copy(roots[index], buffers.state)
            if rules.sample:
                asked = int32_at(state + rules.seat_at)
                code = call(rules.sample, (state, asked, next_random(tree)))
            if code >= 0:
                code = _descend(rules, forest, buffers, at)
            if code == _BLOCKED:
                abandon(forest, at)
                break
            if code >= 0 and lane.leaf != NONE:
                asked = int32_at(state + rules.seat_at)
                code = call(rules.encode, (state, asked, row_at(buffers.features, rows)))
                lane.row, rows = rows, rows + 1
            if code < 0:
                return code
            if lane.leaf == NONE:
                for seat in range(len(buffers.values)):
                    buffers.values[seat] = result_of(rules, state, seat)
                back_up(forest, at, buffers.values)
    return rows


class NetworkSearch:
    """A batch of tree searches, guided by a network. Each thread needs its own."""

    def __init__(
        self,
        game: Game,
        encode: int,
        features: int,
        *,
        roots: int,
        simulations: int,
        **options: Unpack[trees.SearchOptions],
    ) -> None:
        self._native = game.entry_points.for_learning()  # held, since the addresses die with it
        self._rules, self._answers = game_calls(game, encode), len(game.answer_names)
        widest = self._native.most_legal
        self._forest = trees.new_forest(roots, simulations, widest, game.players, **options)
        self._buffers = new_buffers(game, len(self._forest.lanes), features)

    def run(self, roots: States, seeds: NDArray[np.uint64], evaluate: Evaluator) -> SearchResults:
        """Searches the pending question of each root. No root's game may be over."""
        forest, buffers, count = self._forest, self._buffers, len(roots)
        trees.clear(forest, seeds)
        rows = self._leaves(roots, np.zeros((0, 0), np.float32))
        features = buffers.features[:count].copy()
        while rows:
            rows = self._leaves(roots, evaluate(buffers.features[:rows]))
        return search_results(forest, features, self._answers)

    def tried(self, root: int) -> list[tuple[int, int, float]]:
        return tried(self._forest, root)

    def _leaves(self, roots: States, outputs: NDArray[np.float32]) -> int:
        with self._native.running():
            rows = grow(self._rules, self._forest, self._buffers, roots, outputs)
            if rows < 0:
                raise self._native.error(rows, IN_A_SIMULATION)
        return rows


def new_buffers(game: Game, rows: int, features: int) -> SearchBuffers:
    native = game.entry_points.for_learning()
    buffers = SearchBuffers(
        state=np.zeros(native.state_bytes // 8, np.int64),
        trial=np.zeros(native.state_bytes // 8, np.int64),
        legal=np.zeros(native.most_legal, np.uint16),
        values=np.zeros(game.players),
        features=np.zeros((rows, features), np.int32),
        endings=np.zeros(len(game.answer_names), np.bool_),
        chance=np.array(native.chance_at, np.int64),
    )
    if game.is_native:  # a module does not say when it has used chance
        entries = tuple(map(native.address, ("setup", "quiet_answer", "draw")))
        _find_endings(entries, native.seat_at, buffers.state, buffers.endings)
    return buffers


@entry_point
def _find_endings(
    entries: tuple[int, ...], seat_at: int, block: NDArray[np.int64], endings: NDArray[np.bool_]
) -> None:
    """Marks the answers that end random games. Trying every answer at every node would be dear."""
    state, answers = block.ctypes.data, 0
    for game in range(_GAMES_TO_FIND_ENDINGS):
        answer, code = 0, call(entries[0], (state, game))
        while code >= 0 and answer >= 0 and answers < _ANSWERS_TO_FIND_ENDINGS:
            code, answers = call(entries[1], (state, answer, 0)), answers + 1
            if code < 0 or int32_at(state + seat_at) < 0:
                endings[answer] = True
                break
            answer = call(entries[2], (state, scramble(answers) << 1))
