"""Random games in native code, counted as they are played."""

from __future__ import annotations

import functools
import itertools
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from kibitz.lab.actions import Actions
from kibitz.lab.playing import deal_seed
from kibitz.lab.pool import KEPT_GAMES
from kibitz.lab.results import BatchResults, RawResults, measure
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.search.intrinsics import call, int32_at, int64_at, scramble
from kibitz.search.kernels import entry_point, kernel
from kibitz.seats.base import mix

Words = NDArray[np.int64]

_GOLDEN = 0x9E3779B97F4A7C15 - 2**64  # as a signed word
# A game's numbers. From `_SEATS` on come the returns, the scores and the uses of each action.
_COPIES, _CUT_OFF, _MOVES, _OPTIONS, _PROBES, _SEATS = range(6)
_ROOM = 4096  # different games that are held at once
_MOVES_A_CALL = 100_000  # native code heeds no Ctrl-C, so it comes back this often
# These are compiled together, so a simulation waits for one group of entry points only.
_ENTRIES = ("quiet_setup", "draw", "quiet_answer", "quick_legal", "quick_scores")
_RULES = np.dtype(
    [
        *((address, "i8") for address in _ENTRIES),
        *((name, "i8") for name in ("seat_at", "question_at", "returns_at", "cut_off_at")),
        *((name, "i8") for name in ("unsettled_at", "players", "win_value")),
    ]
)


@kernel
def _entropy(seed: int, step: int) -> Any:
    """Make the random word for a step. It is shifted, as `scramble` leaves the top bit clear."""
    return scramble(~seed + step * _GOLDEN) << 1


@numba.njit(inline="always")  # a call shows in a game of a few moves
def _play(
    rules: Any,
    tables: tuple[Words, Words],
    work: tuple[Words, NDArray[np.uint8], NDArray[np.uint16], Words],
    out: NDArray[np.float64],
    seed: int,
    stride: int,
) -> int:
    """Play one game into `out`. Listing answers is dear, so one move in `stride` is probed."""
    (of_question, of_answer), (block, octets, legal, scores) = tables, work
    state, uses = block.ctypes.data, _SEATS + 2 * rules.players
    if call(rules.quiet_setup, (state, seed)) < 0 or call(rules.quiet_answer, (state, 0, 0)) < 0:
        return -1
    step, moves, wait, product = 0, 0, (seed & 0xFFFFFF) * stride >> 24, 1.0
    starting = True
    while int32_at(state + rules.seat_at) >= 0:
        step += 1
        answer = call(rules.draw, (state, _entropy(seed, step)))
        if answer < 0:
            return -1
        if starting:
            asked = of_question[int32_at(state + rules.question_at)]
            out[uses + (of_answer[answer] if asked < 0 else asked)] += 1
        if wait == 0:
            product *= max(1, call(rules.quick_legal, (state, legal.ctypes.data)))
        if call(rules.quiet_answer, (state, answer, 0)) < 0:
            return -1
        starting = not octets[rules.unsettled_at] | octets[rules.unsettled_at + 1]
        if starting:
            if wait == 0:  # the product of the widths is Knuth's estimate of the legal moves
                out[_OPTIONS] += product
                out[_PROBES] += 1
                wait, product = stride, 1.0
            moves, wait = moves + 1, wait - 1
    if rules.quick_scores and call(rules.quick_scores, (state, -1, scores.ctypes.data)) < 0:
        return -1
    out[_CUT_OFF], out[_MOVES] = octets[rules.cut_off_at], moves
    for seat in range(rules.players):
        out[_SEATS + seat] = int64_at(state + rules.returns_at + 8 * seat) / rules.win_value
        if rules.quick_scores:
            out[_SEATS + rules.players + seat] = scores[seat] / 1000
    return 0


@kernel
def _merged(new: NDArray[np.float64], old: NDArray[np.float64]) -> bool:
    for column in range(_CUT_OFF, len(new)):
        if new[column] != old[column]:
            return False
    old[_COPIES] += 1
    for column in range(len(new)):
        new[column] = 0
    return True


@entry_point
def _play_all(
    rules: NDArray[Any],
    tables: tuple[Words, Words],
    work: tuple[Words, NDArray[np.uint8], NDArray[np.uint16], Words],
    rows: NDArray[np.float64],
    seen: Words,
    filled: int,
    first: int,
    games: int,
    stride: int,
) -> tuple[int, int]:
    """Play games into rows. Gives how many, and the rows filled, or -1 if the next one failed.

    `seen` holds rows by hash, counted from 1. With room in it, games that are alike share a row.
    """
    moves = 0.0
    for game in range(games):
        if filled == len(rows) or moves > _MOVES_A_CALL:
            return game, filled
        seed, out = scramble(first + game + _GOLDEN) >> 10, rows[filled]  # as in `deal_seed`
        if _play(rules[0], tables, work, out, seed, stride) < 0:
            return game, -1
        moves += out[_MOVES]
        if len(seen):
            key = 0
            for column in range(_CUT_OFF, len(out)):
                key = key * 31 + int(out[column])
            slot = scramble(key) & (len(seen) - 1)
            if seen[slot] and _merged(out, rows[seen[slot] - 1]):
                continue
            seen[slot] = filled + 1
        out[_COPIES] = 1
        filled += 1
    return games, filled


@functools.lru_cache(maxsize=KEPT_GAMES)
def _describe(game: Game) -> tuple[NDArray[Any], tuple[Words, Words], list[str], int]:
    native, rules, actions = game.entry_points, np.zeros(1, _RULES), Actions(game)
    for name in _RULES.names or ():
        rules[name] = native.address(name) if name in _ENTRIES else getattr(native, name)
    rules["quick_scores"] *= game.has_scores
    return rules, (actions.of_question, actions.of_answer), actions.names, len(actions.declared)


def play(
    game: Game, seed: int, deals: range, stride: int, stop: threading.Event | None = None
) -> BatchResults:
    """Play deals at random, with a column for each. It lets go of the lock, so threads help."""
    return _some(game, seed, deals, stride, stop, merging=False)[0]


def merged(
    game: Game, seed: int, deals: range, stride: int, stop: threading.Event | None = None
) -> Iterator[BatchResults]:
    """As `play`, with like games in one column, since adding up short games outlasts playing."""
    while deals:
        results, played = _some(game, seed, deals, stride, stop, merging=True)
        deals = deals[played:]
        yield results


def _some(
    game: Game, seed: int, deals: range, stride: int, stop: threading.Event | None, *, merging: bool
) -> tuple[BatchResults, int]:
    native, seats = game.entry_points, game.players
    room = min(len(deals), _ROOM) if merging else len(deals)
    rules, tables, names, declared = _describe(game)
    block = np.zeros(native.state_bytes // 8, np.int64)
    legal, scores = np.zeros(native.most_legal, np.uint16), np.zeros(seats, np.int64)
    work, seen = (block, block.view(np.uint8), legal, scores), np.zeros(1024 * merging, np.int64)
    games = np.zeros((room, _SEATS + 2 * seats + len(names)))
    played = filled = 0
    while played < len(deals) and 0 <= filled < room:
        if stop and stop.is_set():
            raise CancelledError
        first, left = (mix(seed) + deals[played] + 2**63) % 2**64 - 2**63, len(deals) - played
        more, filled = _play_all(rules, tables, work, games, seen, filled, first, left, stride)
        played += more
    if filled < 0:
        retrace(game, deal_seed(seed, deals[played])).scores  # noqa: B018  (it raises the failure)
        raise AssertionError("a rule failed in native code but not when it was retraced")
    rows = np.ascontiguousarray(games[:filled].T)
    copies, cut_off, moves, options, probes = rows[:_SEATS]
    returns = rows[_SEATS:][:seats]
    points = rows[_SEATS:][seats:][:seats]
    uses = rows[-len(names) :]
    kept = [row for row in range(len(names)) if row < declared or uses[row].max()]
    actions = [names[row] for row in kept]
    ends = RawResults(returns, points, cut_off, moves, options, probes, actions, uses[kept])
    return replace(measure(game, ends), copies=copies), played


def retrace(game: Game, seed: int) -> State:
    """Play the same game through `State`, whose failures give the moves that reach them."""
    state, draw = game.start(seed), functools.partial(game.entry_points.changed, "draw")
    for step in itertools.count():
        if not state.answers():
            break
        word = ~seed + step * _GOLDEN  # `mix` adds one more step
        state = state.answer(game.entry_points.checked(draw(state.block, mix(word) << 1)[1]))
    return state
