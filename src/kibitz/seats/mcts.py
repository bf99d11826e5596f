"""`mcts:N`: rollout search with N simulations a question."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.search.rollouts import RolloutSearch
from kibitz.seats.base import Considered, Decision, MoveBuilder, Seat, answer_by_answer

MOST_SIMULATIONS = 1_000_000_000


class SearchSeat(Seat):
    def __init__(self, game: Game, simulations: int, seed: int) -> None:
        super().__init__(f"mcts:{simulations}", game, seed)
        self._search = RolloutSearch(game, simulations)

    def __deepcopy__(self, memo: object) -> SearchSeat:
        return SearchSeat(self.game, self._search.simulations, 0).with_progress_of(self)

    def choose_many(self, views: Sequence[View]) -> list[Decision]:
        return answer_by_answer(self, views, self._pick)

    def _pick(self, builders: Sequence[MoveBuilder], options: Sequence[list[int]]) -> list[int]:
        return list(map(self._searched, builders, options))

    def _searched(self, builder: MoveBuilder, legal: list[int]) -> int:
        total = self._search.simulations
        found = self._search.run(builder.move.block, builder.entropy())
        if not found:  # a rule failed in every world
            return legal[builder.entropy() % len(legal)]
        builder.weigh(Considered(f.answer, f.visits / total, f.value, f.visits) for f in found)
        return found[0].answer


def make(argument: str, game: Game, seed: int) -> Seat:
    is_number = argument.isascii() and argument.isdigit() and len(argument) < 20
    if not is_number or not 1 <= int(argument) <= MOST_SIMULATIONS:
        raise KibitzError(
            f'"mcts:{argument}" needs a whole number of simulations, '
            f"from 1 to {MOST_SIMULATIONS:,}, as in mcts:1000"
        )
    return SearchSeat(game, int(argument), seed)
