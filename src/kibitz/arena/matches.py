"""A match: every deal is played from every seat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.arena.match_records import MatchRecords
from kibitz.arena.match_runner import MatchRunner
from kibitz.arena.series import Floats, MatchSeries, Progress
from kibitz.arena.sides import win_shares
from kibitz.arena.statistics import Interval, interval_of_share
from kibitz.errors import KibitzError
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.runtime.positions import checked_seed
from kibitz.workers.cluster import Cluster
from kibitz.workers.executor import checked_count
from kibitz.workers.interrupts import keep_partial_result

ENDED_IN_OPENING = "Every game ended within --opening, so these are the figures of random play."


@dataclass(frozen=True)
class MatchResult:
    specs: tuple[str, ...]
    games: int
    deals: int
    different_deals: int  # as many as the intervals rest on: fewer where the seats repeat games
    score: tuple[float, ...]  # by spec: its share of the wins, with draws and cut-offs split
    intervals: tuple[Interval, ...]  # of each score
    returns: tuple[float, ...]  # by spec: its mean return, which counts in a game for stakes
    draws: int
    cut_off: int  # games that the move cap ended; they are not among the draws
    first_seat: float  # p1's side's share of the wins; it is 1 / sides in a fair game
    first_seat_interval: Interval
    mean_moves: float
    longest: int  # the most moves in a game
    opening: int  # the random moves that each game began with, at the most
    random_openings: bool
    resigned: int = 0  # games that a seat gave up, and so lost

    @property
    def repeats(self) -> bool:
        """Whether copies of earlier deals are half of the match or more."""
        return 2 * self.different_deals <= self.deals

    def cautions(self) -> list[str]:
        """Warnings that the score says less than it seems to."""
        if self.opening and self.longest <= self.opening:
            return [ENDED_IN_OPENING]
        if not self.repeats:
            return []
        return [
            f"These seats repeat their games: the {self.deals:,} deals went only "
            f"{many(self.different_deals, 'way')}, and the intervals count each way once. "
            f"--opening {self.opening + 4} would vary the start."
        ]


def match(
    game: Game,
    specs: Sequence[str],
    *,
    games: int = 200,
    opening: int | None = 0,
    seed: int = 0,
    workers: int | None = None,
    cluster: Cluster | None = None,
    progress: Progress | None = None,
    out: Path | str | None = None,
) -> MatchResult:
    """Play every deal from every seat. `games` is rounded up to whole deals.

    The first `opening` moves of a deal are random. With None the games are played as for a rating,
    where only seats that repeat themselves get an opening. The result does not depend on who plays
    it. Ctrl-C raises `Interrupted`, with the match of the deals that had finished. The folder
    `out` gets a record of each game that is counted.
    """
    if opening is not None and (type(opening) is not int or opening < 0):
        raise KibitzError(f"an opening is a number of moves, 0 or more, not {opening!r}")
    series = MatchSeries(game, specs, checked_seed(seed), keeps_moves=out is not None)
    records = None if out is None else MatchRecords(Path(out), series)
    deals = series.deals_for(checked_count(games, "games"))

    def tell() -> None:
        if records and opening is not None:  # otherwise the first deals may yet be dropped
            records.write()
        if progress:
            progress(f"Played {series.games:,} of {deals * len(series.seating.lineups):,} games")

    with (
        keep_partial_result(lambda: _summary(series) if series.deals else None),
        MatchRunner(game, workers, cluster) as runner,
    ):
        runner.player.seats(series.specs)  # a bad spec is refused before any helper starts
        try:
            if opening is None:
                series.extend(runner, deals, tell)
            else:
                series.play(runner, deals, opening, tell)
        finally:
            if records:
                records.write()
    return _summary(series)


def _summary(series: MatchSeries) -> MatchResult:
    outcomes = [outcome for deal in series.deals for outcome in deal]
    wins = series.wins()
    first_seat = win_shares(series.game, series.returns())[:, :, 0].mean(axis=1)
    # Where chance or a random seat picks the line, a repeat shows how common that line is.
    is_sampled = series.game.has_chance or "random" in map(str.strip, series.specs)
    different = len(series.deals) if is_sampled else series.different_deals
    weight = different / len(series.deals)
    return MatchResult(
        specs=series.specs,
        games=series.games,
        deals=len(series.deals),
        different_deals=different,
        score=_means(wins),
        intervals=tuple(interval_of_share(each, weight) for each in wins.T),
        returns=_means(series.mean_returns()),
        draws=sum(not any(each.returns) and not each.cut_off for each in outcomes),
        cut_off=sum(each.cut_off for each in outcomes),
        first_seat=float(first_seat.mean()),
        first_seat_interval=interval_of_share(first_seat, weight),
        mean_moves=sum(each.moves for each in outcomes) / len(outcomes),
        longest=max(each.moves for each in outcomes),
        opening=series.opening.moves,
        random_openings=series.opening.moves > 0,
        resigned=sum(each.resigned is not None for each in outcomes),
    )


def _means(by_deal: Floats) -> tuple[float, ...]:
    return tuple(by_deal.mean(axis=0).tolist())


def interruption_note(played: int, asked: int, of: str = "") -> str:
    return f"Interrupted: the figures count the first {played:,} of {asked:,} games{of}."
