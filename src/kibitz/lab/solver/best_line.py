"""The whole search: rounds of growing size, each shared out by the game's first real choice.

A round's jobs depend only on the rounds before, so the result does not depend on the workers.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from kibitz.errors import KibitzError
from kibitz.lab.playing import PlayedMove, as_moves
from kibitz.lab.pool import LabPool
from kibitz.lab.solver import heuristics
from kibitz.lab.solver.budget import Budget
from kibitz.lab.solver.heuristics import Attempt, HillClimbJob
from kibitz.lab.solver.narrowing import Branch, Narrowing
from kibitz.lab.solver.puzzle import Line, Puzzle
from kibitz.lab.solver.steppers import StateStepper, is_native
from kibitz.runtime.game import Game

_FIRST_ROUND, _FIRST_NATIVE_ROUND = 256, 1 << 16
_CLIMBERS = 4
_NATIVE_STEPS_A_STEP = 256  # that take as long as one of a climber's


@dataclass(frozen=True)
class BestLine:
    low: float  # the best that the seat can do is proven to lie within these
    high: float
    moves: list[PlayedMove]
    guesser: str | None  # the bot that chose the line, where nothing was proven about one
    budget: int
    nodes: int

    @property
    def is_proven(self) -> bool:
        return self.low == self.high


def best_line(pool: LabPool, game: Game, puzzle: Puzzle, budget: Budget) -> BestLine:
    game.need_search()
    search, spent = _Search(pool, game, puzzle), 0
    for total in budget.rounds(_FIRST_NATIVE_ROUND if search.native else _FIRST_ROUND):
        search.round(total - spent, f"Searching up to {total:,} positions")
        spent = total
        if search.low == search.high:
            break
    line, guesser = search.line(), None
    if search.low == puzzle.limits(game)[0] < search.high and not search.attempt:
        guesser = heuristics.guesser(game, spent)
        line = search.guessed(guesser)
    moves = _moves(game, puzzle, line, search.low if not guesser else None)
    return BestLine(search.low, search.high, moves, guesser, spent, search.nodes)


class _Search:
    def __init__(self, pool: LabPool, game: Game, puzzle: Puzzle) -> None:
        self._pool, self._game, self._puzzle = pool, game, puzzle
        self.native, self.nodes = is_native(game, puzzle), 0
        self.attempt: Attempt | None = None
        stepper = StateStepper(pool.load(game), puzzle)
        root = stepper.at(())
        trunk = root.given
        while len(answers := stepper.answers(root)) == 1:
            root = stepper.after(root, answers[0])
            trunk += root.given
        self._best = max if puzzle.is_ours(root.held.seat) else min
        self._branches = []
        for node in [stepper.after(root, a) for a in answers] or [replace(root, given=())]:
            ends = [puzzle.value(node.held)] * 2 if node.held.over else puzzle.limits(game)
            opening = trunk + node.given
            self._branches.append(Branch(opening, ends[0], ends[1], opening))

    @property
    def low(self) -> float:
        proven = self._best(branch.low for branch in self._branches)
        return max(proven, self.attempt.value) if self.attempt else proven

    @property
    def high(self) -> float:
        return self._best(branch.high for branch in self._branches)

    def round(self, allowance: int, label: str) -> None:
        if self.low < self.high and not self._puzzle.perfect(self._game):
            allowance -= allowance // 2
            self._climb(allowance, label)
        low, high = self.low, self.high
        places = [n for n, branch in enumerate(self._branches) if branch.matters(low, high)]
        unsettled = tuple(self._branches[place] for place in places)
        job = Narrowing(self._puzzle, unsettled, low, high, max(1, allowance // (len(places) or 1)))
        results = self._pool.run(
            self._game, job, len(places), batch=1, label=label, native=self.native
        )
        for place, branch in zip(places, results, strict=True):
            self._branches[place], self.nodes = branch, self.nodes + branch.nodes

    def _climb(self, allowance: int, label: str) -> None:
        weight = _NATIVE_STEPS_A_STEP if self.native else 1
        job = HillClimbJob(self._puzzle, self.attempt, allowance // weight // _CLIMBERS)
        attempts = list(self._pool.run(self._game, job, _CLIMBERS, batch=1, label=label))
        self.attempt = max(attempts, key=lambda attempt: attempt.merit)
        self.nodes += sum(attempt.nodes for attempt in attempts)

    def _chosen(self) -> Branch:
        """Choose the best branch. Between equals, a losing side takes the hardest to refute."""
        sign = 1 if self._best is max else -1
        is_losing = sign * (self.high if sign > 0 else self.low) <= 0

        def merit(branch: Branch) -> tuple[float, float, int]:
            sure, hoped = (branch.low, branch.high) if sign > 0 else (-branch.high, -branch.low)
            return sure, hoped, branch.nodes if is_losing else -branch.nodes

        return max(self._branches, key=merit)

    def line(self) -> Line:
        branch = self._chosen()
        return (
            self.attempt.line if self.attempt and self.attempt.value >= branch.low else branch.line
        )

    def guessed(self, bot: str) -> Line:
        """Take the bot's own line, unless its first choice has been proven worse than another."""
        loaded, chosen = self._pool.load(self._game), self._chosen()
        line = heuristics.guess(loaded, self._puzzle, bot, ())
        for branch in self._branches:
            is_taken = line[: len(branch.opening)] == branch.opening
            if is_taken and not branch.matters(self.low, self.high) and branch is not chosen:
                return heuristics.guess(loaded, self._puzzle, bot, chosen.opening)
        return line


def _moves(game: Game, puzzle: Puzzle, line: Line, promised: float | None) -> list[PlayedMove]:
    """Replay a line as moves, and check that it gives the value that was promised."""
    found = list(as_moves(start := puzzle.start(game), line))
    state = found[-1].after if found else start
    if promised is not None and state.over and puzzle.value(state) < promised:
        raise KibitzError(
            "the same moves did not give the same game twice, so nothing can be proven; "
            "a seat or a Python game must draw its chance only from the seed it is given"
        )
    return found
