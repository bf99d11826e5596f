"""Fitting a calibration, by logistic regression of results on a network's opinions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from kibitz.agents.calibration import IDENTITY, STAGES, Calibration
from kibitz.agents.state_batch import Reals, Rows
from kibitz.runtime.game import Game

_WORTH_OF_A_GAME = 3  # in independent results, since all its positions share one
_PRIOR, _SMOOTHNESS = 1.5, 2.0  # pull a map towards the identity, and its stages together
_NEARLY_ALWAYS = 0.95


class Opinions(NamedTuple):
    """A row for each position that was judged."""

    returns: Reals  # [row, seat]: as expected
    move_counts: NDArray[np.int32]
    games: Rows  # the number of the game that it is from


def fit_calibration(
    game: Game, opinions: Mapping[str, Opinions], returns: Reals, typical_moves: float
) -> Calibration:
    """Fit a map for each sort of opinion. `returns` has the games' results, by [game, seat]."""
    results = (returns + 1) / 2
    is_cooperative = bool((returns == returns[:, :1]).all() and returns.any())
    groups = [0] * game.players if is_cooperative else list(game.side_of)
    totals, counts = np.unique(results.sum(1).round(6), return_counts=True)
    is_fixed = any(groups) and counts.max() >= _NEARLY_ALWAYS * len(results)
    total = float(totals[counts.argmax()]) if is_fixed else None
    if not returns.any() and len(game.sides) != 2:  # draws alone say nothing of who else can win
        total = None
    plain = Calibration({}, typical_moves, groups, total)
    # A result that varies little, as for small stakes, says more than a win or a loss does.
    spread = results.mean() * (1 - results.mean())
    evidence = _WORTH_OF_A_GAME * len(results) * np.clip(spread / (results.var() + 1e-9), 1, 25)
    maps = {
        name: _fitted(plain.terms(each.returns, each.move_counts), results[each.games], evidence)
        for name, each in opinions.items()
    }
    return replace(plain, maps=maps)


def _fitted(terms: Reals, results: Reals, evidence: float) -> Reals:
    inputs, targets = terms.reshape(results.size, -1), results.ravel()
    steps = np.kron(np.diff(np.eye(len(STAGES)), axis=0), np.eye(IDENTITY.shape[1]))
    penalty = _PRIOR * np.eye(IDENTITY.size) + _SMOOTHNESS * steps.T @ steps
    weight = evidence / len(targets)

    def loss(coefficients: Reals) -> tuple[float, Reals]:
        log_odds, change = inputs @ coefficients, coefficients - IDENTITY.ravel()
        misfit = (np.logaddexp(0, log_odds) - targets * log_odds).sum()
        slope = (special.expit(log_odds) - targets) @ inputs
        return weight * misfit + change @ penalty @ change / 2, weight * slope + penalty @ change

    monotone = [(None, None), (0, None), (0, None)] * len(STAGES)
    found = optimize.minimize(loss, IDENTITY.ravel(), jac=True, bounds=monotone)
    return np.asarray(found.x.reshape(IDENTITY.shape).round(4))
