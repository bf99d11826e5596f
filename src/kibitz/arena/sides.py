"""Results by side. In a game without teams, every seat is a side."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.game import Game

Floats = NDArray[np.float64]


def first_seats(game: Game) -> list[int]:
    """One seat of each side, which is enough where partners have the same result."""
    return [seats[0] for seats in game.sides]


def even_share(game: Game) -> float:
    return 1 / len(game.sides)


def side_totals(game: Game, by_seat: Floats) -> Floats:
    """Add up each side's seats, along the last axis."""
    return by_seat @ np.eye(len(game.sides))[list(game.side_of)]


def split_win(returns: Floats) -> Floats:
    """Split one win between those with the highest return, along the last axis."""
    best = returns == returns.max(axis=-1, keepdims=True)
    shares: Floats = best / best.sum(axis=-1, keepdims=True)
    return shares


def win_shares(game: Game, returns: Floats) -> Floats:
    """Each seat's side's share of one win, along the last axis."""
    return split_win(returns[..., first_seats(game)])[..., list(game.side_of)]


def stake_shares(game: Game, returns: Floats) -> Floats:
    """Each seat's side's share of the returns, each counted from -1, along the last axis."""
    stakes = returns + 1 + 1e-12
    shares: Floats = stakes / stakes[..., first_seats(game)].sum(axis=-1, keepdims=True)
    return shares
