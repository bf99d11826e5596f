"""How the lead changes hands, and what it is worth."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kibitz.arena.series import Floats
from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.study import measures
from kibitz.lab.study.sample import Sample
from kibitz.lab.study.trace import NOBODY, STAGES, Ints, sole_leaders, stages

_FEWEST_GAMES = 150  # to learn from what makes a good position
_SHOWN = 0.3  # of games, in which a score must name a leader at half-time to count as one


@dataclass(frozen=True)
class Lead:
    sample: Sample
    by: str  # "score" or "position"
    leaders: Ints  # [game, stage]
    paths: Sequence[Ints]  # for each game, the leader each time that it was looked at

    def games_led(self, stage: int) -> NDArray[np.intp]:
        """The games that had one leader after this many stages, and were played to their end."""
        return np.flatnonzero((self.leaders[:, stage - 1] != NOBODY) & ~self.sample.cut_off)

    def _results(self, stage: int) -> Floats:
        games = self.games_led(stage)
        return np.asarray(self.sample.wins[games, self.leaders[games, stage - 1]])

    def holds(self, stage: int) -> measures.Measure:
        """Measure the share of the wins that goes to the leader at this stage."""
        return measures.share(self._results(stage))

    def comebacks(self, stage: int) -> Estimate:
        """Estimate how often the leader at this stage has no part in the win."""
        return measures.share(self._results(stage) == 0)(LEVEL)

    @property
    def foresight(self) -> float:
        """The leader's share of the wins, over all the stages."""
        return float(np.concatenate([self._results(stage) for stage in range(1, STAGES)]).mean())

    def changes(self) -> Estimate:
        """Estimate how often the lead changes hands in a game."""
        counts = [np.count_nonzero(np.diff(path[path != NOBODY])) for path in self.paths]
        return estimates.mean(counts).within(0, np.inf)


def by_score(sample: Sample) -> Lead | None:
    """Follow the lead on score. Gives None if the game keeps no score until its end."""
    leaders = np.stack([trace.leaders[stages(trace.moves)] for trace in sample.traces])
    if np.mean((leaders[:, STAGES // 2 - 1] != NOBODY) & ~sample.cut_off) < _SHOWN:
        return None
    return Lead(sample, "score", leaders, [trace.leaders for trace in sample.traces])


def by_position(sample: Sample, chances: Sequence[Floats]) -> Lead | None:
    """Follow the lead in winning chances. Gives None if the seats have nothing to count."""
    if sample.size < _FEWEST_GAMES:
        return None
    differ = (
        np.ptp(trace.snapshots[:, :, 2:], axis=1).max(initial=0) > 1 for trace in sample.traces
    )
    if np.mean(list(differ)) < _SHOWN:
        return None
    staged = [
        each[trace.snapshot_moves.searchsorted(stages(trace.moves))]
        for trace, each in zip(sample.traces, chances, strict=True)
    ]
    leaders = sole_leaders(sample.game, np.stack(staged))
    is_told = (leaders[~sample.cut_off] != NOBODY).any()
    return Lead(sample, "position", leaders, list(leaders)) if is_told else None
