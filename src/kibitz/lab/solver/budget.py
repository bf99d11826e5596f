"""How much a search may do. It is counted in positions, so that a search can be run again."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.arena.cost_model import CostModel
from kibitz.lab.solver.puzzle import Puzzle
from kibitz.lab.solver.steppers import is_native
from kibitz.runtime.game import Game

_USUAL_SECONDS, _MOST_SECONDS = 4, 20
_PYTHON_A_STEP = 3e-5  # seconds
_GROWTH = 4


@dataclass(frozen=True)
class Budget:
    nodes: float = math.inf
    seconds: float = math.inf

    @staticmethod
    def usual(game: Game, puzzle: Puzzle) -> Budget:
        """Estimate the positions for a few seconds. The clock cuts in only if that is far out."""
        cost = 6 * game.entry_points.seconds_an_answer
        if not is_native(game, puzzle):
            costs, answers = CostModel(game), max(1, game.playouts(32).mean_answers)
            replies = sum(costs.seconds(spec, spec) for spec in puzzle.stated.values())
            replies *= 3  # the seat's own strategy guides the climbers, and lines are replayed
            cost = (
                game.entry_points.seconds_an_answer
                + _PYTHON_A_STEP
                + replies / game.players / answers
            )
        return Budget(float(f"{max(_USUAL_SECONDS / cost, 100):.1g}"), _MOST_SECONDS)

    def rounds(self, first: int) -> Iterator[int]:
        """The total to have spent by the end of each round.

        With `nodes` set to the last of these, and no clock, they come out the same again.
        """
        total, most, ends = 0, self.nodes, time.monotonic() + self.seconds
        while most >= 2 * total:
            usual, began = total * _GROWTH or first, time.monotonic()
            before, total = total, usual if 2 * usual <= most else int(most)
            yield total
            if total != usual:
                return
            if before and math.isfinite(ends):  # the first round's time is mostly compiling
                rate = (total - before) / max(time.monotonic() - began, 1e-3)
                most = min(self.nodes, total + rate * (ends - time.monotonic()))
