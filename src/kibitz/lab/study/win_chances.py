"""Who is ahead: each seat's chances, judged from what it has.

A logistic regression on the score, the variables, the sizes of containers and the numbers printed
on the pieces held, each against the rivals' and each changing with the stage of the game.
"""

from __future__ import annotations

import numpy as np
from scipy import special

from kibitz.arena.series import Floats
from kibitz.arena.sides import side_totals
from kibitz.lab.study.rivalry import has_rivals
from kibitz.lab.study.sample import Sample

_MOST_ROWS = 30_000
_PRIOR = 4.0  # the precision of a weight, on measures of unit spread, against whole games
_STEPS = 8


def chances(sample: Sample) -> list[Floats]:
    """Predict each game's result, by [snapshot, seat]. Even games judge odd, and odd even."""
    sizes = [len(trace.snapshot_moves) for trace in sample.traces]
    games = np.repeat(np.arange(sample.size), sizes)
    snapshots = np.concatenate([trace.snapshots for trace in sample.traces])
    # Against the usual length: this game's own length would tell of its future.
    made = np.concatenate([trace.snapshot_moves for trace in sample.traces])
    clock = (made / max(float(np.median(sample.moves)), 1)).clip(0, 1.5).astype(np.float32)
    players, seats = sample.game.players, np.arange(sample.game.players)
    openers = np.array([trace.opener for trace in sample.traces])[games]
    order = np.stack(
        [np.broadcast_to(seats, snapshots.shape[:2]), (seats - openers[:, None]) % players], 2
    )
    measures = np.concatenate([snapshots, order == 0, order == players - 1], 2, dtype=np.float32)
    if has_rivals(sample.game):
        measures -= measures.mean(axis=1, keepdims=True)
    else:
        measures -= measures.mean(axis=(0, 1))
    # One freak game, such as one that ran to the move cap, must not set the scale.
    furthest = np.quantile(np.abs(measures[:: 1 + len(measures) // _MOST_ROWS]), 0.995, axis=(0, 1))
    furthest = np.where(furthest > 0, furthest, np.inf).astype(np.float32)
    measures = measures.clip(-furthest, furthest)
    spread = measures.std(axis=(0, 1))
    measures = measures[:, :, spread > 1e-6] / spread[spread > 1e-6]

    def rows(which: np.ndarray) -> np.ndarray:
        own = measures[which]
        when = np.broadcast_to(clock[which, None, None], (len(which), players, 1))
        return np.concatenate([own, own * (2 * when - 1), when, np.ones_like(when)], axis=2)

    found = np.full((len(games), players), sample.points.mean())
    for half in range(2 * (sample.size > 1)):
        learn, judge = np.flatnonzero(games % 2 != half), np.flatnonzero(games % 2 == half)
        learn = learn[np.random.default_rng(0).permutation(len(learn))[: _MOST_ROWS // players]]
        # The rows of one game share its result, so together they count as about one.
        prior = _PRIOR * len(learn) * players / len(np.unique(games[learn])) / 2
        weights = _fitted(rows(learn), sample.points[games[learn]], prior)
        for part in np.array_split(judge, 1 + len(judge) // _MOST_ROWS):
            found[part] = special.expit(rows(part) @ weights)
    if has_rivals(sample.game):
        sizes_of_sides = list(map(len, sample.game.sides))
        by_side = side_totals(sample.game, found) / sizes_of_sides + 1e-12
        found = (by_side / by_side.sum(axis=1, keepdims=True))[:, list(sample.game.side_of)]
    return np.split(found.round(6), np.cumsum(sizes)[:-1])


def _fitted(rows: np.ndarray, points: Floats, prior: float) -> Floats:
    """Fit logistic weights by Newton's method. The last is the constant, with next to no prior."""
    inputs, wanted = rows.reshape(-1, rows.shape[-1]).astype(np.float64), points.ravel()
    weights, penalty = np.zeros(inputs.shape[1]), np.full(inputs.shape[1], prior)
    penalty[-1] = prior / 100
    for _ in range(_STEPS):
        guess = special.expit(inputs @ weights)
        curve = (inputs.T * (guess * (1 - guess))) @ inputs + np.diag(penalty)
        step = np.linalg.solve(curve, inputs.T @ (wanted - guess) - penalty * weights)
        weights += step
        if np.abs(step).max() < 1e-3:
            break
    return weights
