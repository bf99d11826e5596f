"""All the deals between one set of specs, and each spec's share of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from kibitz.arena import sides
from kibitz.arena.match_runner import MatchRunner
from kibitz.arena.paired_games import Deal, DealBatch, RandomOpening, Seating
from kibitz.runtime.game import Game
from kibitz.workers.executor import growing_batches

Floats = NDArray[np.float64]
Progress = Callable[[str], None]

_LARGEST_BATCH = 32  # deals
_TRIAL = 8  # deals that show whether the seats repeat themselves


class MatchSeries:
    def __init__(
        self, game: Game, specs: Sequence[str], seed: int, *, keeps_moves: bool = False
    ) -> None:
        self.game, self.specs, self._seed = game, tuple(specs), seed
        self._keeps_moves = keeps_moves
        self.seating = Seating.of(game, len(specs))
        self.deals: list[Deal] = []
        self.opening = RandomOpening()

    @property
    def games(self) -> int:
        return len(self.deals) * len(self.seating.lineups)

    @property
    def rivals(self) -> int:
        """How many the first spec has to beat."""
        return len(self.specs if self.seating.apart else self.game.sides) - 1

    def deals_for(self, games: float) -> int:
        return max(1, int(-(-games // len(self.seating.lineups))))

    @property
    def different_deals(self) -> int:
        """How many deals are left if those that were played alike, move for move, count once."""
        return len({tuple(outcome.transcript for outcome in deal) for deal in self.deals})

    def play(self, runner: MatchRunner, deals: int, opening: int, told: Callable[[], None]) -> None:
        """Plays a whole match, with this many random moves first. `told` is called as deals come.

        The batches do not depend on `deals`, so a shorter match is the start of a longer one.
        """
        self.opening = RandomOpening(opening)
        self._play(runner, growing_batches(deals, 1, _LARGEST_BATCH), told)

    def extend(
        self, runner: MatchRunner, deals: int, told: Callable[[], None] = lambda: None
    ) -> None:
        """Plays this many more deals for a rating. Seats that repeat themselves get openings."""
        wanted = len(self.deals) + deals
        if len(self.deals) < _TRIAL and not self.opening.moves and not self.game.has_chance:
            self._play_up_to(runner, min(wanted, _TRIAL), told)
            if self._repeats_itself():
                self.deals.clear()
                most = max(1, round(self.game.playouts(32).mean_moves / 4))
                self.opening = RandomOpening(most, is_exact=False)
        self._play_up_to(runner, wanted, told)

    def _repeats_itself(self) -> bool:
        return len(self.deals) > 1 and self.different_deals <= max(1, len(self.deals) // 4)

    def _play_up_to(self, runner: MatchRunner, wanted: int, told: Callable[[], None]) -> None:
        begun = len(self.deals)
        size = min(max(1, (wanted - begun) // 8), _LARGEST_BATCH)
        firsts = range(begun, wanted, size)
        self._play(runner, (range(first, min(first + size, wanted)) for first in firsts), told)

    def _play(self, runner: MatchRunner, ranges: Iterable[range], told: Callable[[], None]) -> None:
        batches = (
            DealBatch(self.specs, self._seed, r.start, len(r), self.opening, self._keeps_moves)
            for r in ranges
        )
        for deals in runner.play(self.specs, batches):
            self.deals += deals
            told()

    def returns(self) -> Floats:
        """The returns, by [deal, game, seat]."""
        return np.array([[outcome.returns for outcome in deal] for deal in self.deals])

    def _by_spec(self, by_seat: Floats) -> Floats:
        """Turn [deal, game, seat] into [deal, spec]: the sum over its sides, mean over games."""
        seats = sides.first_seats(self.game)
        sits = np.eye(len(self.specs))[np.array(self.seating.lineups)[:, seats]]
        total: Floats = np.einsum("dgs,gsp->dp", by_seat[..., seats], sits) / len(sits)
        return total

    def mean_returns(self) -> Floats:
        """Each spec's mean return, by [deal, spec]."""
        returns = self.returns()
        return self._by_spec(returns) / self._by_spec(np.ones_like(returns))

    def wins(self) -> Floats:
        """The shares of wins, by [deal, spec], with draws split."""
        if self.seating.apart:
            return sides.split_win(self.returns()[:, :, 0])
        return self._by_spec(sides.win_shares(self.game, self.returns()))

    def points(self) -> Floats:
        """What the first spec is rated on, by deal: its share of the wins, or of the stakes."""
        if self.seating.apart or not self.game.has_stakes:
            return self.wins()[:, 0]
        return self._by_spec(sides.stake_shares(self.game, self.returns()))[:, 0]
