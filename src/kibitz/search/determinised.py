"""Trying an answer where things are hidden: deal a world that fits the view, and let a policy play.

A line runs until the searcher is asked again after a rival, and ends on the network's value. Every
seat chooses from its own view of that world. Lines with one seed share their deal, dice and draws,
so that the differences between answers are measured with little noise. For the same reason, a world
in which a rule fails is dropped for all the answers.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game
from kibitz.search.intrinsics import call, int32_at, next_random
from kibitz.search.kernels import entry_point, inlined
from kibitz.search.stepping import Evaluator, GameCalls, States, game_calls, result_of, row_at

_HORIZON = 24  # choices in a line at most
_AT_A_TIME = 2048  # lines
_FRESH, _ENDED = -1, -2

_LINE = np.dtype(
    [
        ("generator", "u8"),
        ("value", "f8"),  # for the searcher; NaN if a rule failed
        ("row", "i8"),  # where it waits for the network; or fresh, or ended
        ("deal", "i8"),  # the seed of its world; if negative, the generator gives that too
        *((number, "i8") for number in ("answer", "searcher", "width", "choices", "rival_asked")),
    ],
    align=True,
)


class _LineBuffers(NamedTuple):
    lines: NDArray[Any]
    states: States
    legal: NDArray[np.uint16]  # [line, option]
    features: NDArray[np.int32]  # [row, feature]


@inlined
def _drawn(line: Any, legal: NDArray[np.uint16], logits: NDArray[np.float32]) -> Any:
    best, total = -np.inf, 0.0
    for option in range(line.width):
        best = max(best, logits[legal[option]])
    for option in range(line.width):
        total += np.exp(logits[legal[option]] - best)
    left = (next_random(line) >> 11) / 2**52 * total
    for option in range(line.width - 1):
        left -= np.exp(logits[legal[option]] - best)
        if left < 0:
            return legal[option]
    return legal[line.width - 1]


@inlined
def _advance(rules: GameCalls, line: Any, state: int, legal: NDArray[np.uint16]) -> Any:
    """Gives the line's answer and any forced ones, or ends it. Negative is a failure."""
    while True:
        code = call(rules.answer, (state, line.answer, 0))
        if code < 0:
            return code
        seat = int32_at(state + rules.seat_at)
        if seat < 0:
            line.value, line.row = result_of(rules, state, line.searcher), _ENDED
            return 0
        line.rival_asked |= seat != line.searcher
        line.width = call(rules.legal, (state, legal.ctypes.data))
        if line.width != 1:
            return line.width
        line.answer = legal[0]


@entry_point
def _step(
    rules: GameCalls,
    buffers: _LineBuffers,
    count: int,
    players: int,
    outputs: NDArray[np.float32],
    drops_failures: bool,
) -> Any:
    """Takes every line one choice on. Counts those that wait for the network, or fails."""
    rows = 0
    for index in range(count):
        line, state, code = buffers.lines[index], row_at(buffers.states, index), 0
        if line.row == _ENDED:
            continue
        seat = int32_at(state + rules.seat_at)
        if line.row == _FRESH:
            line.searcher, drawn = seat, next_random(line)
            code = call(rules.sample, (state, seat, drawn if line.deal < 0 else line.deal))
        elif line.choices == _HORIZON or (line.rival_asked and seat == line.searcher):
            column = outputs.shape[1] - players + (line.searcher - seat) % players
            line.value, line.row = min(max(outputs[line.row, column], -1.0), 1.0), _ENDED
            continue
        else:
            line.answer = _drawn(line, buffers.legal[index], outputs[line.row])
            line.choices += 1
        if code >= 0:
            code = _advance(rules, line, state, buffers.legal[index])
        if code >= 0 and line.row != _ENDED:
            seat = int32_at(state + rules.seat_at)
            code = call(rules.encode, (state, seat, row_at(buffers.features, rows)))
            line.row, rows = rows, rows + (code >= 0)
        if code < 0 and not drops_failures:
            return code
        if code < 0:
            line.value, line.row = np.nan, _ENDED
    return rows


class DeterminisedSearch:
    """Values answers by playing on in sampled worlds. Each thread needs its own."""

    def __init__(self, game: Game, encode: int, features: int) -> None:
        native = self._native = game.entry_points.for_learning()  # held, or its code is freed
        self._rules, self._drops_failures = game_calls(game, encode), game.samples_may_fail
        self._buffers = _LineBuffers(
            lines=np.zeros(_AT_A_TIME, _LINE),
            states=np.zeros((_AT_A_TIME, native.state_bytes // 8), np.int64),
            legal=np.zeros((_AT_A_TIME, native.most_legal), np.uint16),
            features=np.zeros((_AT_A_TIME, features), np.int32),
        )

    def by_world(
        self,
        root: NDArray[np.int64],
        answers: NDArray[np.int64],
        seeds: NDArray[np.uint64],
        evaluate: Evaluator,
        deals: NDArray[np.int64] | None = None,
    ) -> NDArray[np.float64]:
        """The values by [world, answer], with NaN where a rule failed.

        `deals` has the seed of each world's sample, where those have been picked beforehand.
        """
        buffers, values = self._buffers, np.zeros((len(seeds), len(answers)))
        for first in range(0, len(seeds) * len(answers), _AT_A_TIME):
            numbers = np.arange(first, min(first + _AT_A_TIME, len(seeds) * len(answers)))
            worlds, options = np.divmod(numbers, len(answers))
            lines = buffers.lines[: len(numbers)]
            lines.fill(0)
            lines["generator"], lines["answer"] = seeds[worlds], answers[options]
            lines["deal"] = -1 if deals is None else deals[worlds]
            lines["row"], buffers.states[: len(lines)] = _FRESH, root
            outputs = np.zeros((0, 0), np.float32)
            while rows := self._waiting(len(lines), outputs):
                outputs = evaluate(buffers.features[:rows])
            values[worlds, options] = lines["value"]
        return values

    def _waiting(self, count: int, outputs: NDArray[np.float32]) -> int:
        with self._native.running():
            given = self._rules, self._buffers, count, self._native.players
            rows: int = _step(*given, outputs, self._drops_failures)
            if rows < 0:
                raise self._native.error(rows, "reached in one of a search's sampled worlds")
        return rows
