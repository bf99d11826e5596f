"""One bot against copies of another, with every deal played from every seat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.arena.paired_games import GameResult
from kibitz.arena.series import MatchSeries
from kibitz.lab.pool import LoadedGame
from kibitz.lab.study import bots, measures, rivalry
from kibitz.lab.study.bots import Bot
from kibitz.lab.study.examples import Example
from kibitz.lab.study.trace import Ints, ints
from kibitz.runtime.game import Game


class DuelGame(NamedTuple):
    seed: int
    lineup: Sequence[int]
    answers: Ints
    outcome: GameResult


def duel_games(
    pair: tuple[Bot, Bot], seed: int, opening: int, loaded: LoadedGame, deals: range
) -> list[DuelGame]:
    lineups = rivalry.seating(loaded.game).lineups
    return [
        DuelGame(it.cursor.seed, it.lineup, ints(it.cursor.answers), it.cursor.outcome())
        for it in bots.play(loaded, pair, lineups, seed, deals, opening)
    ]


class Duel:
    """The games between two bots. Its shares are those of the first."""

    def __init__(self, game: Game, names: tuple[str, str], bouts: Sequence[DuelGame]) -> None:
        self.names, self.games, self._bouts = names, len(bouts), bouts
        series = MatchSeries(game, names, 0)
        series.seating = rivalry.seating(game)
        each = len(series.seating.lineups)
        series.deals = [
            [b.outcome for b in bouts[n : n + each]] for n in range(0, len(bouts), each)
        ]
        self.even = 1 / (series.rivals + 1)
        self.points = measures.paired_share(series.points())  # of the wins, or of any stakes

    def __str__(self) -> str:
        return " against ".join(self.names)

    def upset(self, note: str) -> Example:
        """The game that went best for the second bot."""

        def result(bout: DuelGame) -> float:
            theirs = np.asarray(bout.outcome.returns)[np.asarray(bout.lineup) == 1]
            return float(theirs.max(initial=-2))

        bout = max(self._bouts, key=result)
        return Example(bout.seed, [self.names[bot] for bot in bout.lineup], bout.answers, note)
