"""Games of one bot against copies of itself."""

from __future__ import annotations

import collections
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kibitz.arena.series import Floats
from kibitz.arena.sides import first_seats, stake_shares, win_shares
from kibitz.lab.pool import LoadedGame
from kibitz.lab.study import bots
from kibitz.lab.study.options import Topic
from kibitz.lab.study.python_reader import PythonGameReader
from kibitz.lab.study.rivalry import has_rivals
from kibitz.lab.study.rules_reader import RulesReader
from kibitz.lab.study.strengths import Strength
from kibitz.lab.study.trace import GameTrace
from kibitz.runtime.game import Game

CLOSELY_READ = 100  # the first games, in which single options are counted too


def traced_games(
    strength: Strength, seed: int, loaded: LoadedGame, deals: range
) -> list[GameTrace]:
    game = loaded.game
    tables = bots.play(loaded, [strength.spec], [[0] * game.players], seed, deals, strength.opening)
    reader = RulesReader(game) if game.has_rules else PythonGameReader(game)
    numbered = zip(deals, tables, strict=True)
    return [reader.read(table, closely=deal < CLOSELY_READ) for deal, table in numbered]


class Sample:
    def __init__(self, game: Game, strength: Strength, traces: Sequence[GameTrace]) -> None:
        self.game, self.strength, self.traces, self.size = game, strength, traces, len(traces)
        self.returns: Floats = np.array([trace.outcome.returns for trace in traces])  # [game, seat]
        self.cut_off: NDArray[np.bool_] = np.array([trace.outcome.cut_off for trace in traces])
        self.moves: NDArray[np.int64] = np.array([trace.moves for trace in traces])

    @cached_property
    def wins(self) -> Floats:
        """One win, split between the sides with the best result, by [game, seat]."""
        return win_shares(self.game, self.returns)

    @cached_property
    def points(self) -> Floats:
        """The win, the stakes or the result that all share, from 0 to 1, by [game, seat]."""
        if not has_rivals(self.game):
            return (self.returns + 1) / 2
        return stake_shares(self.game, self.returns) if self.game.has_stakes else self.wins

    @cached_property
    def winners(self) -> NDArray[np.intp]:
        """How many sides share the best result, in each game."""
        return np.asarray(np.count_nonzero(self.wins[:, first_seats(self.game)], axis=1))

    @cached_property
    def ties(self) -> NDArray[np.bool_]:
        """Whether each game was drawn, or won jointly where players do not win as teams."""
        drawn = self.winners == len(self.game.sides)
        in_teams = (self.winners[~drawn] == 1).sum() < 0.05 * (~drawn).sum()
        return np.asarray((drawn if in_teams else self.winners > 1) & ~self.cut_off)

    @cached_property
    def usage(self) -> dict[Topic, tuple[list[int], NDArray[np.float32]]]:
        """For each topic, the games in which it was ever legal, and its counts in them."""
        games = collections.defaultdict[Topic, list[int]](list)
        rows = collections.defaultdict[Topic, list[int]](list)
        row = 0
        for number, trace in enumerate(self.traces):
            for topic in trace.usage.topics:
                games[topic].append(number)
                rows[topic].append(row)
                row += 1
        counts = np.concatenate([trace.usage.counts for trace in self.traces])
        return {topic: (games[topic], counts[rows[topic]]) for topic in sorted(games)}
