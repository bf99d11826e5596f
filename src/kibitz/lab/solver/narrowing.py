"""Narrowing the bounds of one position by deeper and deeper passes, and reading off the line."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from kibitz.lab.pool import LoadedGame
from kibitz.lab.solver import proof
from kibitz.lab.solver.proof import DEEPEST, OURS, OVER, THEIRS
from kibitz.lab.solver.puzzle import Line, Puzzle
from kibitz.lab.solver.steppers import SolverNode, is_native, stepper_for

_LARGEST_TABLE = 1 << 21  # entries, which take 80 MB
_MOST_ANSWERS = 1 << 16


@dataclass(frozen=True)
class Branch:
    """One way for the game to go from its first real choice."""

    opening: Line
    low: float
    high: float
    line: Line  # from the start; it makes sure of `low`
    nodes: int = 0  # that the latest attempt counted

    def matters(self, low: float, high: float) -> bool:
        """Whether knowing more of it could tighten these bounds."""
        return max(self.low, low) < min(self.high, high)


class _Known(NamedTuple):
    asked: int
    low: float
    high: float
    work: int = 0
    hint: int = -1


class _Spent(Exception):
    pass


class Prover:
    def __init__(self, loaded: LoadedGame, puzzle: Puzzle, allowance: int) -> None:
        self._stepper, self._abandoned = stepper_for(loaded, puzzle), loaded.abandoned
        self._allowance = self._until = allowance
        self._floor, self._ceiling = puzzle.limits(loaded.game)
        self._is_duel = bool(puzzle.perfect(loaded.game))
        self._tables = proof.ProofTables(
            head=np.zeros(1, proof.HEAD),
            frames=np.zeros(DEEPEST + 1, proof.FRAME),
            answers=np.zeros(proof.ROOM + _MOST_ANSWERS, np.uint16),
            table=np.zeros(min(1 << allowance.bit_length(), _LARGEST_TABLE), proof.ENTRY),
            merits=np.zeros((2, _MOST_ANSWERS), np.int64),
        )
        self._head = self._tables.head[0]
        self._head["floor"], self._head["ceiling"] = self._floor, self._ceiling
        self._head["glances"] = self._is_duel and is_native(loaded.game, puzzle)

    def narrow(self, branch: Branch, low: float, high: float) -> Branch:
        """Tighten a branch's bounds until it no longer matters, or the allowance is spent."""
        root, found = self._stepper.at(branch.opening), branch
        with contextlib.suppress(_Spent):
            for narrower in self._steps(root, branch, low, high):
                found = narrower
        found = replace(found, nodes=min(int(self._head["nodes"]), self._allowance))
        is_exact = found.low == found.high
        if is_exact or (found.low > branch.low and found.low >= low):
            return replace(found, line=branch.opening + self._line(root, found.low, is_exact))
        return found

    def _steps(self, root: SolverNode, branch: Branch, low: float, high: float) -> Iterator[Branch]:
        for depth in self._depths():
            for side in (OURS, THEIRS)[: 1 + self._is_duel]:
                while branch.matters(low, high):
                    aim = max(branch.low, low) if side == OURS else -min(branch.high, high)
                    least, most = self._pass(root, side, aim, depth)
                    branch = replace(
                        branch, low=max(branch.low, least), high=min(branch.high, most)
                    )
                    yield branch
                    if (least if side == OURS else -most) <= aim:
                        break
            if not branch.matters(low, high):
                return

    def _depths(self) -> Iterator[int]:
        """Yield each pass's depth. Shallow ones find short wins, so they need a rival."""
        depth = 2 if self._is_duel else DEEPEST
        while depth < DEEPEST:
            before = self._head["nodes"]
            yield depth
            is_cheap = (self._head["nodes"] - before) * 200 < self._allowance
            depth += depth if is_cheap else max(2, depth // 3)
        yield DEEPEST

    def _pass(
        self, root: SolverNode, side: int, threshold: float, depth: int
    ) -> tuple[float, float]:
        """The root's bounds, after trying to show that `side` is sure of more than this."""
        head, frame = self._head, self._tables.frames[0]
        head["top"], head["side"], head["threshold"], frame["depth"] = 0, side, threshold, depth
        head["number"] += 1
        self._stepper.open(self._tables, root)
        while not self._stepper.run(
            self._tables, min(self._until, head["nodes"] + self._stepper.stint)
        ):
            if head["nodes"] >= self._until or self._abandoned.is_set():
                raise _Spent
        low, high = float(frame["low"]), float(frame["high"])
        return (low, high) if side == OURS else (-high, -low)

    def _known(self, node: SolverNode) -> _Known:
        self._head["top"] = 0
        self._stepper.open(self._tables, node)
        frame, table = self._tables.frames[0], self._tables.table
        if frame["asked"] == OVER:
            return _Known(OVER, frame["value"], frame["value"])
        slot = frame["key"] & (len(table) - 1)
        for entry in (table[slot], table[slot ^ 1]):
            if entry["check"] == frame["check"]:
                return _Known(frame["asked"], *(entry[n] for n in ("low", "high", "work", "hint")))
        return _Known(frame["asked"], self._floor, self._ceiling)

    def _line(self, node: SolverNode, value: float, is_exact: bool) -> Line:
        """Read off the proven line, as far as proving again what the table forgot allows."""
        line: list[int] = []
        self._until = int(self._head["nodes"]) + 2 * self._allowance
        with contextlib.suppress(_Spent):
            while (known := self._known(node)).asked != OVER:
                node = self._follow(node, known, value, is_exact)
                line += node.given
        return tuple(line)

    def _follow(self, node: SolverNode, known: _Known, value: float, is_exact: bool) -> SolverNode:
        side, stepper = int(known.asked), self._stepper
        answers = sorted(stepper.answers(node), key=lambda answer: answer != known.hint)
        if len(answers) == 1:
            return stepper.after(node, answers[0])
        if value == (self._floor if side == OURS else self._ceiling) or not (
            side == OURS or is_exact
        ):
            # No answer is better than another, so take the one that was hardest to refute.
            children = [stepper.after(node, answer) for answer in answers]
            return max(children, key=lambda child: self._resistance(side, self._known(child)))
        depths = self._depths()
        while True:
            for child in (stepper.after(node, answer) for answer in answers):
                found = self._known(child)
                if found.low >= value if side == OURS else found.high <= value:
                    return child
            self._pass(node, side, math.nextafter(side * value, -math.inf), next(depths, DEEPEST))

    @staticmethod
    def _resistance(side: int, child: _Known) -> tuple[float, int]:
        is_searched = child.work or child.asked == OVER
        worth = child.high if side == OURS else -child.low
        return worth if is_searched else -math.inf, child.work


@dataclass(frozen=True)
class Narrowing:
    """A job for a pool, whose "deals" are the branches."""

    puzzle: Puzzle
    branches: tuple[Branch, ...]
    low: float
    high: float
    allowance: int

    def __call__(self, loaded: LoadedGame, which: range) -> Branch:
        prover = Prover(loaded, self.puzzle, self.allowance)
        return prover.narrow(self.branches[which.start], self.low, self.high)
