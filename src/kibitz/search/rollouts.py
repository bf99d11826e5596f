"""Rollout search: UCT where nothing is hidden, and information-set search where anything is.

With secrets, every simulation deals a new world, and each seat walks a tree of its own: a node is
found by that seat's previous answer and by what that seat now sees. So no seat's choice in the
search can depend on another's hand or sealed bid. A world in which a rule fails is dropped.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game
from kibitz.search.intrinsics import call, int32_at, int64_at, next_random, scramble
from kibitz.search.kernels import entry_point, kernel
from kibitz.search.tree import (
    NO_NODE,
    UctTree,
    back_up,
    clear,
    drop,
    expand,
    find,
    new_tree,
    select,
)

_DEEPEST = 1024
_AT_A_TIME = 2048  # simulations between chances for Python to notice Ctrl-C

_RULES = np.dtype(
    [
        *((address, "i8") for address in ("answer", "legal", "playout", "sample", "view_key")),
        *((number, "i8") for number in ("seat_at", "returns_at", "win_value")),
        *((flag, "i8") for flag in ("has_secrets", "is_uncertain", "drops_failures")),
    ]
)


class _RolloutBuffers(NamedTuple):
    rules: NDArray[Any]  # [1]
    root: NDArray[np.int64]  # [words of a state]
    state: NDArray[np.int64]  # [words of a state]
    legal: NDArray[np.uint16]  # [most legal answers]
    path: NDArray[np.int32]  # [deepest] the edges of this simulation
    latest: NDArray[np.int64]  # [seats] the edge that each seat's next node hangs from
    values: NDArray[np.float64]  # [seats]


@kernel
def _key(buffers: _RolloutBuffers, seat: int, width: int) -> int:
    """Hash the seat's view and legal answers, so that a node never offers an illegal one."""
    key: int = call(buffers.rules[0].view_key, (buffers.state.ctypes.data, seat))
    for index in range(width):
        key = scramble(key + buffers.legal[index])
    return key


@kernel
def _descend(tree: UctTree, buffers: _RolloutBuffers, given: int) -> tuple[int, int]:
    """Plays down to an answer never tried before. Gives the path's length, and 0 or a failure.

    `given` counts the answers that lie between the root and the top of the tree.
    """
    rules, state, depth = buffers.rules[0], buffers.state.ctypes.data, 0
    while depth < len(buffers.path):
        seat, key = int32_at(state + rules.seat_at), 0
        if seat < 0:
            break
        width: int = (
            call(rules.legal, (state, buffers.legal.ctypes.data)) if rules.is_uncertain else 0
        )
        if width < 0:
            return depth, width
        if width == 1 and given + depth > 0:
            failure: int = call(rules.answer, (state, buffers.legal[0], 0))
            if failure < 0:
                return depth, failure
            continue
        if rules.is_uncertain and given + depth > 0:
            key = _key(buffers, seat, width)
        walker = seat if rules.has_secrets else 0
        slot = find(tree, buffers.latest[walker], key)
        if tree.slots[slot] == NO_NODE:
            if not rules.is_uncertain:
                width = call(rules.legal, (state, buffers.legal.ctypes.data))
            if width < 0:
                return depth, width
            tree.slots[slot] = expand(
                tree, buffers.latest[walker], key, seat, buffers.legal[:width]
            )
            if tree.slots[slot] == NO_NODE:
                break
        edge = select(tree, tree.slots[slot], rules.has_secrets != 0)
        buffers.path[depth] = buffers.latest[walker] = edge
        depth += 1
        code: int = call(rules.answer, (state, tree.edges[edge].answer, 0))
        if code < 0:
            return depth, code
        if tree.edges[edge].visits == 0 and tree.nodes[tree.slots[slot]].width > 1:
            break
    return depth, 0


@entry_point
def _simulate(tree: UctTree, buffers: _RolloutBuffers, simulations: int) -> int:
    """Run so many simulations. Gives 0, or the code of a rule that failed."""
    rules, head, state = buffers.rules[0], tree.head[0], buffers.state.ctypes.data
    searcher = int32_at(buffers.root.ctypes.data + rules.seat_at)
    for _ in range(simulations):
        for word in range(len(buffers.root)):
            buffers.state[word] = buffers.root[word]
        for seat in range(len(buffers.latest)):
            buffers.latest[seat] = -1 - seat
        if rules.is_uncertain:
            failure: int = call(rules.sample, (state, searcher, next_random(head)))
            if failure < 0:
                return failure
        depth, code = _descend(tree, buffers, 0)
        if code >= 0:
            code = call(rules.playout, (state, next_random(head)))
        if code < 0 and not rules.drops_failures:
            return code
        if code < 0:
            drop(tree, buffers.path[:depth])
            continue
        for seat in range(len(buffers.values)):
            buffers.values[seat] = int64_at(state + rules.returns_at + 8 * seat) / rules.win_value
        back_up(tree, buffers.path[:depth], buffers.values)
    return 0


@entry_point
def _play_on(
    tree: UctTree,
    buffers: _RolloutBuffers,
    line: NDArray[np.int64],
    observer: int,
    seeds: NDArray[np.int64],
    is_searching: bool,
    results: NDArray[np.float64],
) -> int:
    """Run a simulation for each seed, beginning with the line. Gives 0, or a failure."""
    rules, state = buffers.rules[0], buffers.state.ctypes.data
    for trial in range(len(seeds)):
        for word in range(len(buffers.root)):
            buffers.state[word] = buffers.root[word]
        for seat in range(len(buffers.latest)):
            buffers.latest[seat] = -1 - seat
        depth, code = 0, 0
        if rules.is_uncertain:
            code = call(rules.sample, (state, observer, seeds[trial]))
        for given in range(len(line)):
            if code >= 0:
                code = call(rules.answer, (state, line[given], 0))
        if code >= 0 and is_searching:
            depth, code = _descend(tree, buffers, len(line))
        if code >= 0:
            code = call(rules.playout, (state, scramble(seeds[trial])))
        if code < 0 and not rules.drops_failures:
            return code
        if code < 0:
            drop(tree, buffers.path[:depth])
            results[trial] = np.nan
            continue
        for seat in range(len(buffers.values)):
            buffers.values[seat] = int64_at(state + rules.returns_at + 8 * seat) / rules.win_value
        back_up(tree, buffers.path[:depth], buffers.values)
        results[trial] = buffers.values[observer]
    return 0


@dataclass(frozen=True)
class AnswerStats:
    answer: int
    visits: int
    value: float  # the mean return of the seat that is asked


class RolloutSearch:
    """A tree search that values positions by random play. Each thread needs its own."""

    def __init__(self, game: Game, simulations: int) -> None:
        native = self._native = game.entry_points  # held, since the addresses die with it
        self.simulations = simulations
        self._tree = new_tree(simulations, native.most_legal)
        self._buffers = _RolloutBuffers(
            rules=_describe(game),
            root=np.zeros(native.state_bytes // 8, np.int64),
            state=np.zeros(native.state_bytes // 8, np.int64),
            legal=np.zeros(native.most_legal, np.uint16),
            path=np.zeros(_DEEPEST, np.int32),
            latest=np.zeros(game.players, np.int64),
            values=np.zeros(game.players, np.float64),
        )

    def run(self, block: bytes, seed: int) -> list[AnswerStats]:
        """Search the block's pending question. Gives the answers that have a result, best first."""
        tree, buffers = self._tree, self._buffers
        clear(tree, seed)
        buffers.root[:] = np.frombuffer(block, np.int64)
        for done in range(0, self.simulations, _AT_A_TIME):
            with self._native.running():
                code = _simulate(tree, buffers, min(_AT_A_TIME, self.simulations - done))
                if code < 0:
                    raise self._native.error(code, "reached in one of a search's random games")
        width = tree.nodes[0]["width"] if tree.head[0]["nodes"] else 0
        edges = tree.edges[:width].tolist()
        found = [
            AnswerStats(answer, visits, mean) for mean, _, visits, answer, _ in edges if visits
        ]
        return sorted(found, key=lambda each: (-each.visits, -each.value))

    def results_after(
        self,
        block: bytes,
        observer: int,
        line: Sequence[int],
        seeds: NDArray[np.int64],
        *,
        is_searching: bool = True,
    ) -> NDArray[np.float64]:
        """Search what follows some answers. Gives the observer's return in each simulation.

        Each seed deals one simulation's world from the observer's view, so lines with the same
        seeds meet the same luck. A world that fails gives NaN. Without `is_searching`, all the play
        after the line is random.
        """
        tree, buffers, results = self._tree, self._buffers, np.zeros(len(seeds))
        clear(tree, int(seeds[0]))
        buffers.root[:] = np.frombuffer(block, np.int64)
        answers = np.array(line, np.int64)
        with self._native.running():
            code = _play_on(tree, buffers, answers, observer, seeds, is_searching, results)
            if code < 0:
                raise self._native.error(code, "reached in one of a search's random games")
        return results


def _describe(game: Game) -> NDArray[Any]:
    native, rules = game.entry_points, np.zeros(1, _RULES)
    uncertain = not game.is_foreseeable
    rules["has_secrets"], rules["is_uncertain"] = game.has_secrets, uncertain
    rules["drops_failures"] = game.samples_may_fail
    rules["answer"] = native.address("answer" if uncertain else "quiet_answer")
    rules["legal"], rules["playout"] = native.address("quick_legal"), native.address("playout")
    if uncertain:
        rules["sample"], rules["view_key"] = native.address("sample"), native.address("view_key")
    rules["seat_at"], rules["returns_at"] = native.seat_at, native.returns_at
    rules["win_value"] = native.win_value
    return rules
