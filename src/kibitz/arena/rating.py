"""Placing a newcomer on the ladder."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Mapping, Sequence

from kibitz.arena import ladder
from kibitz.arena.cost_model import CostModel
from kibitz.arena.match_runner import MatchRunner
from kibitz.arena.rungs import Rating, Rung, RungResult
from kibitz.arena.series import MatchSeries, Progress
from kibitz.arena.statistics import Pairing, RatingEstimate, fit
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import checked_seed
from kibitz.seats.base import mix
from kibitz.workers.cluster import Cluster
from kibitz.workers.executor import checked_count
from kibitz.workers.interrupts import keep_partial_result

_USUAL_GAMES, _FEWEST_GAMES = 400, 40
_USUAL_SECONDS = 90  # estimated, on one core: slow games get fewer than the usual number
_ROUND_SECONDS = 3  # estimated: how far a round may run past a time limit
_INFORMATIVE = 240  # the gap at which the stronger scores 80%
_NEWCOMER = ""


def rate(
    game: Game,
    spec: str,
    *,
    games: int | None = None,
    seconds: float | None = None,
    near: float | None = None,
    rungs: Sequence[Rung] | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: Cluster | None = None,
    progress: Progress | None = None,
) -> Rating:
    """Rate a seat, until `games` or `seconds` run out. Without `seconds`, a seed fixes the result.

    `near` is a guess at the rating, which only decides the first rung that is met.
    `rungs` takes the place of the whole ladder.
    The time does not count fitting the ladder, where these rules have none yet.
    Ctrl-C raises `Interrupted`, with the rating from the deals that had finished.
    """
    if games is not None:
        checked_count(games, "games")
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise KibitzError(f"the number of seconds should be above 0, not {seconds!r}")
    seed, progress = checked_seed(seed), progress or (lambda _: None)
    placement: _Placement | None = None
    with (
        keep_partial_result(lambda: placement.rating() if placement and placement.games else None),
        MatchRunner(game, workers, cluster) as runner,
    ):
        runner.player.seats([spec])  # a bad spec is refused before a ladder is fitted
        rungs = rungs or ladder.load_with(runner, progress)
        for rung in rungs:
            if rung.spec == spec.strip():
                return Rating(
                    rung.rating, rung.interval, False, False, spec, 0, _results(rungs, {})
                )
        placement = _Placement(runner, spec, rungs, seed, near)
        deadline = time.monotonic() + (seconds or math.inf)
        while (left := placement.games_left(games, seconds)) > 0:
            placement.play_round(left)
            progress(
                f"Rating: about {placement.estimate.rating:.0f} after {placement.games:,} games"
            )
            if time.monotonic() >= deadline:
                break
    return placement.rating()


def first_rung(rungs: Sequence[Rung], costs: CostModel, near: float | None) -> Rung:
    """Choose the first opponent: the nearest to a guess, or the quickest of the upper half."""
    if near is not None:
        return min(rungs, key=lambda rung: abs(rung.rating - near))
    return min(rungs[len(rungs) // 2 :], key=lambda rung: costs.seconds(_NEWCOMER, rung.spec))


class _Placement:
    """Rounds of games, each against a rung near the estimate so far."""

    def __init__(
        self, runner: MatchRunner, spec: str, rungs: Sequence[Rung], seed: int, near: float | None
    ) -> None:
        self._runner, self._spec, self._rungs, self._seed = runner, spec, rungs, seed
        self._costs, self._rounds, self._cost = CostModel(runner.game), itertools.count(), 0.0
        self._played: dict[Rung, MatchSeries] = {}
        first = first_rung(rungs, self._costs, near)
        self.estimate = RatingEstimate(first.rating, first.interval)

    @property
    def games(self) -> int:
        return sum(series.games for series in self._played.values())

    def games_left(self, games: int | None, seconds: float | None) -> float:
        if games or seconds:
            return (games or math.inf) - self.games
        return (_USUAL_GAMES if self._cost < _USUAL_SECONDS else _FEWEST_GAMES) - self.games

    def _next_rung(self) -> Rung:
        """Choose the least played of the rungs that it scores 20 to 80% against."""
        guess, rungs = self.estimate.rating, self._rungs
        near = [rung for rung in rungs if abs(rung.rating - guess) <= _INFORMATIVE]
        below = [rung for rung in rungs if rung.rating <= guess][-1:]
        above = [rung for rung in rungs if rung.rating > guess][:1]
        # A sweep says only "higher", so the next rung up is tried even if it looks too far.
        untried = [r for r in (*above, *below) if r not in self._played and not near]

        def spent(rung: Rung) -> tuple[float, float]:
            games = self._played[rung].games if rung in self._played else 0
            return games * self._costs.seconds(_NEWCOMER, rung.spec), abs(rung.rating - guess)

        nearest = min(rungs, key=lambda rung: abs(rung.rating - guess))
        return min([*near, *untried] or [nearest], key=spent)

    def play_round(self, most_games: float) -> None:
        rung = self._next_rung()
        if rung not in self._played:
            seed = mix(self._seed, len(self._played))
            self._played[rung] = MatchSeries(self._runner.game, (self._spec, rung.spec), seed)
        series, cost = self._played[rung], self._costs.seconds(_NEWCOMER, rung.spec)
        growing = 16 * next(self._rounds) if series.deals else 8
        games = min(growing, 256, max(4, _ROUND_SECONDS / cost), most_games)
        series.extend(self._runner, series.deals_for(games))
        self._cost += games * cost
        self.estimate = self._fit()

    def _fit(self) -> RatingEstimate:
        met = {rung: series for rung, series in self._played.items() if series.deals}
        pairings = [Pairing(_NEWCOMER, r.spec, s.points(), s.rivals) for r, s in met.items()]
        return fit(pairings, {rung.spec: rung.rating for rung in met})[_NEWCOMER]

    def rating(self) -> Rating:
        """Fit the rating from every finished deal, even those of an interrupted round."""
        rating, (low, high) = self._fit()
        results = _results(self._rungs, self._played)
        met = [result for result in results if result.games]
        above = met[-1].score == 1 and rating > met[-1].rating
        below = met[0].score == 0 and rating < met[0].rating
        rating = low if above else high if below else rating
        interval = round(low, 1), round(high, 1)
        return Rating(round(rating, 1), interval, above, below, self._spec, self.games, results)


def _results(rungs: Sequence[Rung], played: Mapping[Rung, MatchSeries]) -> tuple[RungResult, ...]:
    def result(rung: Rung, series: MatchSeries | None) -> RungResult:
        if series is None or not series.deals:
            return RungResult(rung.name, rung.rating, 0, None)
        return RungResult(rung.name, rung.rating, series.games, float(series.points().mean()))

    return tuple(result(rung, played.get(rung)) for rung in rungs)
