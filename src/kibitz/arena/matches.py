"""A match: every deal is played from every seat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.arena.cluster import Cluster
from kibitz.arena.crew import Crew
from kibitz.arena.executor import counted
from kibitz.arena.series import Floats, Progress, Series, win_shares
from kibitz.arena.statistics import Interval, interval_of_share
from kibitz.engine.game import Game
from kibitz.engine.view import checked_seed


@dataclass(frozen=True)
class Match:
    specs: tuple[str, ...]
    games: int
    deals: int
    score: tuple[float, ...]  # by spec: its share of the wins, with draws and cut-offs split
    intervals: tuple[Interval, ...]  # of each score
    returns: tuple[
        float, ...
    ]  # by spec: its mean return, which is what counts in a game for stakes
    draws: int
    cut_off: int  # games that the move cap ended; they are not among the draws
    first_seat: float  # p1's share of the wins; it is 1 / players in a fair game
    first_seat_interval: Interval
    mean_moves: float
    random_openings: bool  # the seats repeated themselves, so games began with random moves


def match(
    game: Game,
    specs: Sequence[str],
    *,
    games: int = 200,
    seed: int = 0,
    workers: int | None = None,
    cluster: Cluster | None = None,
    progress: Progress | None = None,
) -> Match:
    """`games` is rounded up to whole deals. The result does not depend on who plays it."""
    series = Series(game, specs, checked_seed(seed))
    deals = series.deals_for(counted(games, "games"))

    def tell() -> None:
        if progress:
            progress(f"Played {series.games:,} of {deals * len(series.seating.lineups):,} games")

    with Crew(game, workers, cluster) as crew:
        crew.dealer.seats(series.specs)  # a bad spec is refused before any helper starts
        series.extend(crew, deals, tell)
    return _summary(series)


def _summary(series: Series) -> Match:
    outcomes = [outcome for deal in series.deals for outcome in deal]
    wins, first_seat = series.wins(), win_shares(series.returns())[:, :, 0].mean(axis=1)
    return Match(
        specs=series.specs,
        games=series.games,
        deals=len(series.deals),
        score=_means(wins),
        intervals=tuple(interval_of_share(each) for each in wins.T),
        returns=_means(series.mean_returns()),
        draws=sum(not any(each.returns) and not each.cut_off for each in outcomes),
        cut_off=sum(each.cut_off for each in outcomes),
        first_seat=float(first_seat.mean()),
        first_seat_interval=interval_of_share(first_seat),
        mean_moves=sum(each.moves for each in outcomes) / len(outcomes),
        random_openings=series.opening > 0,
    )


def _means(by_deal: Floats) -> tuple[float, ...]:
    return tuple(by_deal.mean(axis=0).tolist())
