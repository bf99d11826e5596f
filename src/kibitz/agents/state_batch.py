"""Many states of one game, stepped in place by an agent's policy. It needs no Numba."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.agent import Agent
from kibitz.agents.files import Floats
from kibitz.errors import RulesError
from kibitz.runtime.game import Game

Rows = NDArray[np.intp]
Reals = NDArray[np.float64]


class StateBatch:
    """Copies of some blocks, each in a row. Answers are the rows of a network.

    In a Python game, a block that is taken from it lasts only until its row is next changed.
    """

    def __init__(self, game: Game, blocks: Sequence[bytes], *, fast: bool) -> None:
        """`fast` uses optimised code, which first takes seconds to compile."""
        self._game, self._native = game, game.entry_points.for_learning()
        self._function = self._native.fast_function if fast else self._native.function
        self._memory = np.frombuffer(bytearray().join(blocks), np.uint8).reshape(len(blocks), -1)
        self._drops_failures = False
        self.failed = np.zeros(len(blocks), np.bool_)
        self._legal = np.zeros((len(blocks), self._native.most_legal), np.uint16)
        self.widths = np.zeros(len(blocks), np.intp)  # how many answers `going` last found legal

    @staticmethod
    def dealt(game: Game, seeds: Sequence[int]) -> StateBatch:
        """New games, at their first questions."""
        empty, rows = bytes(game.entry_points.state_bytes), np.arange(len(seeds))
        batch = StateBatch(game, [empty] * len(seeds), fast=True)
        batch._call("setup", rows, seeds)
        batch.answer(rows, [0] * len(seeds))
        return batch

    def sample(self, observers: Iterable[int], seeds: Iterable[int]) -> None:
        """Make each row a world that its observer cannot tell from it.

        A rule may fail in such a world, so from here on a row that fails is marked and left.
        """
        self._drops_failures = self._game.samples_may_fail
        self._call("sample", np.arange(len(self.failed)), observers, seeds)

    def going(self, among: Rows | None = None) -> Rows:
        """The rows that have neither ended nor failed. It lists their legal answers."""
        rows = np.arange(len(self.failed)) if among is None else among
        rows = rows[(self.seats[rows] >= 0) & ~self.failed[rows]]
        self.widths[rows] = self._call("legal", rows, _addresses(self._legal, rows))
        return rows[~self.failed[rows]]

    def legal(self, row: int) -> list[int]:
        found: list[int] = self._legal[row, : self.widths[row]].tolist()
        return found

    def answer(self, rows: Rows, answers: Iterable[int]) -> None:
        self._call("answer", rows, answers, [0] * len(rows))

    def play(self, agent: Agent, rows: Rows, draws: Reals, temperature: float = 1) -> None:
        """Answer by the policy in rows that are `going`, given a draw from 0 to 1 for each."""
        picks, is_open = np.zeros(len(rows), np.intp), self.widths[rows] > 1
        if len(choosing := rows[is_open]):
            widths = self.widths[choosing]
            legal = self._legal[choosing, : widths.max()].astype(np.intp)
            logits = np.take_along_axis(self.evaluate(agent, choosing)[0], legal, 1).astype(float)
            logits[np.arange(legal.shape[1]) >= widths[:, None]] = -np.inf
            below_best = logits - logits.max(1, keepdims=True)
            running = np.exp(below_best / max(temperature, 1e-9)).cumsum(1)
            picks[is_open] = (running <= draws[is_open, None] * running[:, -1:]).sum(1)
        sound = ~self.failed[rows]
        self.answer(rows[sound], self._legal[rows, picks][sound].tolist())

    def evaluate(self, agent: Agent, rows: Rows) -> tuple[Floats, Floats]:
        """The agent's logits and values, for the seat that is asked. They are 0 in a failed row."""
        try:
            return agent.evaluate(self.blocks(rows), self.seats[rows].tolist())
        except RulesError:
            if not self._drops_failures:
                raise
        if len(rows) > 1:
            halves = [self.evaluate(agent, half) for half in np.array_split(rows, 2)]
            logits, values = map(np.concatenate, zip(*halves, strict=True))
            return logits, values
        self.failed[rows], answers = True, len(self._game.answer_names)
        return np.zeros((1, answers), np.float32), np.zeros((1, self._game.players), np.float32)

    def blocks(self, rows: Rows | None = None) -> list[bytes]:
        return [row.tobytes() for row in (self._memory if rows is None else self._memory[rows])]

    @property
    def seats(self) -> NDArray[np.int32]:
        """Who is asked in each row; negative once it is over."""
        return self._header(self._native.seat_at, np.int32)[:, 0]

    @property
    def move_counts(self) -> NDArray[np.int32]:
        return self._header(self._native.moves_at, np.int32)[:, 0]

    @property
    def mid_move(self) -> NDArray[np.bool_]:
        return self._header(self._native.unsettled_at, np.int16)[:, 0].astype(np.bool_)

    @property
    def returns(self) -> Reals:
        stored = self._header(self._native.returns_at, np.int64, self._game.players)
        return stored.astype(np.float64) / self._native.win_value

    def _header(self, start: int, kind: type[np.integer], count: int = 1) -> NDArray[np.int32]:
        return self._memory[:, start : start + count * np.dtype(kind).itemsize].view(kind)

    def _call(self, name: str, rows: Rows, *arguments: Iterable[int]) -> list[int]:
        function: Callable[..., int] = self._function(name)
        codes = []
        with self._native.running():
            for given in zip(_addresses(self._memory, rows), *arguments, strict=True):
                if (code := function(*given)) < 0 and not self._drops_failures:
                    raise self._native.error(code, "reached as an agent played against itself")
                codes.append(code)
        self.failed[rows] |= np.less(codes, 0)
        return codes


def _addresses(array: NDArray[np.integer], rows: Rows) -> list[int]:
    found: list[int] = (array.ctypes.data + rows * array.strides[0]).tolist()
    return found
