"""AlphaZero's search for games with nothing hidden: the engine's moves, a network's judgement.

A simulation replays its line from the root with new dice, so no node stores a state. The network
is asked about the waiting leaves of all the trees at once.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game
from kibitz.search import forest as trees
from kibitz.search.findings import Findings, findings, tried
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
from kibitz.search.kernels import entry_point, inlined
from kibitz.search.machine import call, int32_at, next_random, scramble
from kibitz.search.stepping import Evaluator, Rules, States, copy_state, describe, result_of, row_at

IN_A_SIMULATION = "reached in one of a search's simulations"
_BLOCKED = 1
_GAMES_TO_FIND_ENDINGS, _ANSWERS_TO_FIND_ENDINGS = 1000, 100_000


class Desk(NamedTuple):
    state: NDArray[np.int64]  # [word]
    trial: NDArray[np.int64]  # [word]
    legal: NDArray[np.uint16]  # [option]
    values: NDArray[np.float64]  # [seat]
    features: NDArray[np.int32]  # [row, feature]: of the leaves that wait for the network
    endings: NDArray[np.bool_]  # [answer]: whether it is worth trying for a win at once
    chance: NDArray[np.int64]  # the offset of each int32 in which a state counts shuffles or rolls


@inlined
def _winner(rules: Rules, desk: Desk, seat: int, width: int) -> int:
    """An option that wins at once and without luck, leaving its end in `trial`; or NONE."""
    state, trial = desk.state.ctypes.data, desk.trial.ctypes.data
    for option in range(width):
        if not desk.endings[desk.legal[option]]:
            continue
        copy_state(desk.state, desk.trial)
        if call(rules.answer, (trial, desk.legal[option], 0)) < 0:
            continue  # the failure is reported if a simulation goes that way
        won = int32_at(trial + rules.seat_at) < 0 and result_of(rules, trial, seat) >= 1
        for counter in range(len(desk.chance)):
            at = desk.chance[counter]
            won = won and int32_at(state + at) == int32_at(trial + at)
        if won:
            return option
    return NONE


@inlined
def _descend(rules: Rules, forest: Forest, desk: Desk, at: int) -> Any:
    """Plays the lane down to a new leaf, or to the game's end. Gives 0, a failure or _BLOCKED."""
    lane, state = forest.lanes[at], desk.state.ctypes.data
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
        width: int = call(rules.legal, (state, desk.legal.ctypes.data))
        if width < 0:
            return width
        if width == 1 and planted:
            code = call(rules.answer, (state, desk.legal[0], 0))
            forced = 1
            if code < 0:
                return code
            continue
        key = 0
        if rules.sample:
            key = call(rules.view_key, (state, seat))
            for option in range(width):
                key = scramble(key + desk.legal[option])
        node = find(forest, edge, key) if planted else NONE
        if node != NONE:
            continue
        winner = _winner(rules, desk, seat, width)
        if not planted:
            tree.winner = winner
        elif winner != NONE:
            copy_state(desk.trial, desk.state)
            return 0
        expand(forest, at, key, seat, desk.legal[:width])
        forest.nodes[lane.leaf].forced = forced
        return 0


@inlined
def _take_output(forest: Forest, desk: Desk, at: int, outputs: NDArray[np.float32]) -> None:
    lane, players = forest.lanes[at], len(desk.values)
    asked = forest.edges[forest.nodes[lane.leaf].first_edge].seat
    for turn in range(players):
        value = outputs[lane.row, outputs.shape[1] - players + turn]
        desk.values[(asked + turn) % players] = min(max(value, -1.0), 1.0)
    settle(forest, at, outputs[lane.row], desk.values[asked])
    if lane.depth:
        back_up(forest, at, desk.values)


@entry_point
def grow(
    rules: Rules, forest: Forest, desk: Desk, roots: States, outputs: NDArray[np.float32]
) -> int:
    """Takes the network's outputs for the last leaves. Counts the new ones, or fails."""
    state, lanes, rows = desk.state.ctypes.data, len(forest.lanes) // len(forest.trees), 0
    for index in range(len(roots)):
        tree, first = forest.trees[index], index * lanes
        for at in range(first, first + tree.waiting):
            _take_output(forest, desk, at, outputs)
        while tree.waiting < lanes and may_begin(forest, index):
            at = first + tree.waiting
            lane, code = forest.lanes[at], 0
            lane.depth = 0
            copy_state(roots[index], desk.state)
            if rules.sample:
                asked = int32_at(state + rules.seat_at)
                code = call(rules.sample, (state, asked, next_random(tree)))
            if code >= 0:
                code = _descend(rules, forest, desk, at)
            if code == _BLOCKED:
                abandon(forest, at)
                break
            if code >= 0 and lane.leaf != NONE:
                asked = int32_at(state + rules.seat_at)
                code = call(rules.encode, (state, asked, row_at(desk.features, rows)))
                lane.row, rows = rows, rows + 1
            if code < 0:
                return code
            if lane.leaf == NONE:
                for seat in range(len(desk.values)):
                    desk.values[seat] = result_of(rules, state, seat)
                back_up(forest, at, desk.values)
    return rows


class GuidedSearch:
    """It owns its arrays, so each thread needs its own."""

    def __init__(
        self,
        game: Game,
        encode: int,
        features: int,
        *,
        roots: int,
        simulations: int,
        temperature: float = 1.0,
        puct: bool = False,
        leaves: int = 1,
        value_scale: float = trees.VALUE_SCALE,
    ) -> None:
        native = self._native = (
            game.entry_points.for_learning()
        )  # held, since the addresses die with it
        self._rules, self._answers = describe(game, encode), len(game.answer_names)
        self._forest = trees.new_forest(
            roots,
            simulations,
            native.most_legal,
            game.players,
            temperature=temperature,
            puct=puct,
            leaves=leaves,
            value_scale=value_scale,
        )
        self._desk = new_desk(game, roots * leaves, features)

    def run(self, roots: States, seeds: NDArray[np.uint64], evaluate: Evaluator) -> Findings:
        """Searches the pending question of each root. No root's game may be over."""
        forest, desk, count = self._forest, self._desk, len(roots)
        trees.clear(forest, seeds)
        rows = self._leaves(roots, np.zeros((0, 0), np.float32))
        features = desk.features[:count].copy()
        while rows:
            rows = self._leaves(roots, evaluate(desk.features[:rows]))
        return findings(forest, features, self._answers)

    def tried(self, root: int) -> list[tuple[int, int, float]]:
        return tried(self._forest, root)

    def _leaves(self, roots: States, outputs: NDArray[np.float32]) -> int:
        with self._native.running():
            rows = grow(self._rules, self._forest, self._desk, roots, outputs)
            if rows < 0:
                raise self._native.error(rows, IN_A_SIMULATION)
        return rows


def new_desk(game: Game, rows: int, features: int) -> Desk:
    native = game.entry_points.for_learning()
    desk = Desk(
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
        _find_endings(entries, native.seat_at, desk.state, desk.endings)
    return desk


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
