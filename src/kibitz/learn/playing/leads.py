"""Each seat's lead in score, as something to forecast and to learn from early in training.

One result after hundreds of decisions says little about any of them, while the score moves all the
time. So the network also forecasts how much each seat's lead will yet change, and a decision that
beats the forecast counts as a good one, with a weight that fades to nothing.

What a game's last move does to the score is left to the result. Otherwise, where a blunder wipes
out the score, the network learns never to risk scoring before it learns how to.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.files import Floats
from kibitz.agents.leads import lead_matrix
from kibitz.learn.playing.kernels import EMPTY, Window
from kibitz.runtime.game import Game
from kibitz.search.intrinsics import call
from kibitz.search.kernels import entry_point
from kibitz.search.stepping import row_at

Scores = NDArray[np.int64]  # [game, seat], in thousandths
_UNIT_PACE = 0.1  # a batch
_LONG = 40  # answers of each seat, in random play
_TRUE_SCORE = -1  # the observer who counts secrets too; a score only ever rewards, and is no input


def are_worth_following(game: Game) -> bool:
    """Whether the score says more than the result: in a long game, or one without rivals."""
    if not (game.is_native and game.has_scores):
        return False
    return len(game.sides) == 1 or game.playouts(8).mean_answers >= _LONG * game.players


@entry_point
def _read_scores(scores_at: int, states: NDArray[np.uint8], scores: Scores) -> None:
    """Read each game's scores. One that cannot be counted in mid-game keeps what it had."""
    for game in range(len(states)):
        call(scores_at, (row_at(states, game), _TRUE_SCORE, row_at(scores, game)))


@entry_point
def _changes(
    window: Window,
    leads: Floats,
    forecasts: Floats,
    trace: float,
    discount: float,
    targets: Floats,
) -> None:
    """Fill in discounted lambda-returns of the change in each lead, along a seat's decisions."""
    slots, games, players = forecasts.shape
    for game in range(games):
        for actor in range(players):
            end = sequel = EMPTY
            for slot in range(slots - 1, -1, -1):
                if window.seat[slot, game] != EMPTY and window.ended[slot, game]:
                    end, sequel = slot, EMPTY
                if window.seat[slot, game] != actor:
                    continue
                for other in range(players):
                    seat = (actor + other) % players
                    if sequel != EMPTY:
                        guess = forecasts[sequel, game, other]
                        later = guess + trace * (targets[sequel, game, other] - guess)
                        change = leads[sequel, game, seat] - leads[slot, game, seat]
                        target = change + discount * later
                    elif end != EMPTY:
                        target = leads[end, game, seat] - leads[slot, game, seat]
                    else:
                        target = forecasts[slot, game, other]
                    targets[slot, game, other] = target
                sequel = slot


class LeadWindow:
    """The leads and forecasts that go with a `Window`, by [slot, game, seat], in points.

    Forecasts and targets are of the change that is still to come, by seat from the actor.
    """

    def __init__(self, game: Game, window: Window, trace: float, discount: float) -> None:
        self._trace, self._discount = trace, discount
        self.unit = 1.0  # the points that an output of 1 stands for
        self._matrix, self._has_moved = lead_matrix(game) / 1000, False
        self._scores_at = game.entry_points.address("quick_scores")
        self._scores = np.zeros(window.values.shape[1:], np.int64)
        self.leads, self.forecasts, self.targets = (np.zeros_like(window.values) for _ in range(3))

    def note(self, states: NDArray[np.uint8], slot: int, outputs: Floats) -> None:
        """Note the leads at a decision, and the network's forecasts, which are in `unit`s."""
        _read_scores(self._scores_at, states, self._scores)
        self.leads[slot], self.forecasts[slot] = self._scores @ self._matrix, outputs * self.unit

    def carry_over(self, rows: NDArray[np.int64]) -> None:
        for array in (self.leads, self.forecasts):
            array[: len(rows)] = array.reshape(-1, array.shape[2])[rows]

    def judge(self, window: Window) -> None:
        """Fill in the targets, and move `unit` towards their size."""
        _changes(window, self.leads, self.forecasts, self._trace, self._discount, self.targets)
        if np.ptp(self.leads[self.leads.shape[2] :], axis=0).any():
            size = float(np.sqrt(np.square(self.targets).mean())) or self.unit
            self.unit += (size - self.unit) * (_UNIT_PACE if self._has_moved else 1)
            self._has_moved = True

    def advantages(self) -> Floats | None:
        """How far each decision beat its forecast. None while no lead has changed in mid-game."""
        return (self.targets - self.forecasts)[..., 0].ravel() if self._has_moved else None
