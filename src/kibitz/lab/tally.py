"""Running totals of results. A tally's size does not grow with the number of games."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kibitz.lab.estimates import Moments
from kibitz.lab.results import BatchResults, Floats

_SUM, _SQUARES, _NONZERO, _LEAST, _MOST = range(5)
MOST_TRANSCRIPTS = 64  # enough to tell whether the bots repeat themselves


@dataclass(frozen=True)
class Tally:
    games: int = 0
    names: tuple[str, ...] = ()
    totals: Floats = field(default_factory=lambda: np.zeros((5, 0)))  # [kind of total, name]
    lengths: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))  # by moves
    transcripts: frozenset[int] = frozenset()
    different: int | None = None  # how many games there were, if the rest were only copies

    @property
    def sample_size(self) -> int:
        """As many games as the intervals rest on."""
        return self.different or self.games

    @staticmethod
    def of(results: BatchResults) -> Tally:
        rows = results.rows
        if not rows.shape[1]:
            return Tally()
        totals = np.zeros((5, len(rows)))
        copies = np.ones(rows.shape[1]) if results.copies is None else results.copies
        for total, terms in ((_SUM, rows), (_SQUARES, rows * rows), (_NONZERO, rows != 0)):
            totals[total] = np.einsum("ij,j->i", terms, copies)  # BLAS would start threads
        totals[_LEAST], totals[_MOST] = rows.min(axis=1), rows.max(axis=1)
        # In a tally of differences, some are negative.
        moves = np.abs(results.row("moves")).astype(np.int64)
        lengths = np.bincount(moves, copies).astype(np.int64)
        return Tally(int(copies.sum()), results.names, totals, lengths, results.transcripts)

    def __add__(self, other: Tally) -> Tally:
        if not (self.games and other.games):
            return self if self.games else other
        names = self.names
        if names != other.names:
            names = tuple(dict.fromkeys(names + other.names))
        mine, theirs = self._spread(names), other._spread(names)
        totals = mine + theirs
        totals[_LEAST] = np.minimum(mine[_LEAST], theirs[_LEAST])
        totals[_MOST] = np.maximum(mine[_MOST], theirs[_MOST])
        short, long = sorted((self.lengths, other.lengths), key=len)
        lengths = long.copy()
        lengths[: len(short)] += short
        seen = frozenset(sorted(self.transcripts | other.transcripts)[:MOST_TRANSCRIPTS])
        return Tally(self.games + other.games, names, totals, lengths, seen)

    def _spread(self, names: tuple[str, ...]) -> Floats:
        """Lay the totals out by these names. A row that it lacks was 0 in every game."""
        if names == self.names:
            return self.totals
        totals, place = np.zeros((5, len(names))), {name: n for n, name in enumerate(names)}
        totals[:, [place[name] for name in self.names]] = self.totals
        return totals

    def _of(self, name: str) -> list[float]:
        known = name in self.names
        return list(map(float, self.totals[:, self.names.index(name)])) if known else [0.0] * 5

    def total(self, name: str) -> float:
        return self._of(name)[_SUM]

    def games_with(self, action: str) -> int:
        return int(self._of(action)[_NONZERO])

    def extremes(self, name: str) -> tuple[float, float]:
        return self._of(name)[_LEAST], self._of(name)[_MOST]

    def moments(self, name: str) -> Moments:
        total, squares, _, least, most = self._of(name)
        if least == most:
            return Moments(self.sample_size, least, 0.0)
        squares = max(0.0, squares - total**2 / self.games) * (self.sample_size / self.games)
        return Moments(self.sample_size, total / self.games, squares)

    def length_at(self, share: float) -> int:
        """The length that this share of the games did not pass."""
        return int(np.searchsorted(self.lengths.cumsum(), share * self.games))
