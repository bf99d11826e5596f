"""One thread's games. A game that ends is dealt again at once, from a seed of its own."""

from __future__ import annotations

import numpy as np
import torch
from numpy.typing import NDArray

from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Floats
from kibitz.agents.network import Network
from kibitz.agents.refitting import INPUT_LIMIT
from kibitz.errors import KibitzError
from kibitz.learn.playing import kernels
from kibitz.runtime.game import Game
from kibitz.search.stepping import game_calls

RANDOM_STEPS = 16  # of every game, to scale the inputs

_TRAIL = 4096  # answers kept of each game, to say how a rule that fails was reached
_LONGEST_SCATTER = 512
_LEAST_SPREAD = 0.25  # a feature that random play rarely shows must not become a huge input


class GameBatch:
    def __init__(
        self, encoder: Encoder, *, games: int, seed: int, random_steps: int = RANDOM_STEPS
    ) -> None:
        self.encoder, self.game, self._random_steps = encoder, encoder.game, random_steps
        self._generator = np.random.default_rng(seed)
        self._native = self.game.entry_points.for_learning()
        self._rules = game_calls(self.game, encoder.address, deals=True)
        self.games = new_games(encoder, games)
        self.games.entropy[:] = self._generator.integers(2**64, size=games, dtype=np.uint64)
        self._observed = np.zeros((games, len(encoder.features)), np.float32)

    def scatter(self) -> None:
        """Deals the games and leaves each at a random point of random play."""
        most = longest_scatter(self.game, self._generator)
        self._check(*kernels.scatter(self._rules, self.games, most))
        self.take_totals()

    def random_moments(self) -> NDArray[np.float64]:
        """The mean of each feature, and of its square, over some random play."""
        games, features = self._observed.shape
        outputs = np.zeros((games, len(self.game.answer_names) + self.game.players), np.float32)
        zeros, moments = np.zeros(features, np.float32), np.zeros((2, features))
        scratch = new_window(self.game, games, 0)
        for _ in range(self._random_steps):
            self._observe(zeros, zeros)
            seen = self.games.features.astype(np.float64)
            moments += seen.mean(0), (seen * seen).mean(0)
            self._check(*kernels.act(self._rules, self.games, outputs, scratch, 0))
        self.take_totals()
        return moments / self._random_steps

    def random_values(self) -> tuple[NDArray[np.int32], Floats]:
        """A new position of random play in every game: its features, and how such play ends."""
        values, scratch = np.zeros_like(self.games.returns), np.zeros_like(self.games.states[0])
        playout = self._native.address("playout")
        self._check(*kernels.random_values(self._rules, self.games, playout, scratch, values))
        self.take_totals()
        return self.games.features, values

    def asked(self) -> NDArray[np.int32]:
        """The seat that is asked in each game."""
        return self.games.states.view(np.int32)[:, self._rules.seat_at // 4].copy()

    def give(
        self, answers: NDArray[np.int64], opening: int
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_], Floats]:
        """Plays answers found elsewhere. Says who gave each, whether its game ended, and how."""
        seats = self.asked()
        ended, returns = np.zeros(len(answers), np.bool_), np.zeros_like(self.games.returns)
        self._check(*kernels.give(self._rules, self.games, answers, opening, ended, returns))
        return seats, ended, returns

    def _observe(self, mean: Floats, scale: Floats) -> None:
        limit = np.float32(INPUT_LIMIT)
        self._check(*kernels.observe(self._rules, self.games, mean, scale, limit, self._observed))

    def take_totals(self) -> NDArray[np.int64]:
        """How many games have ended since the last call, and how many of them were cut off."""
        totals = self.games.totals.copy()
        self.games.totals[:] = 0
        return totals

    def _check(self, failure: int, index: int) -> None:
        if failure:
            raise explained(self.game, failure, self.games, index)


def new_games(encoder: Encoder, games: int) -> kernels.SelfPlayGames:
    native = encoder.game.entry_points.for_learning()
    return kernels.SelfPlayGames(
        states=np.zeros((games, native.state_bytes), np.uint8),
        legal=np.zeros((games, native.most_legal), np.uint16),
        options=np.zeros(games, np.int32),
        features=np.zeros((games, len(encoder.features)), np.int32),
        returns=np.zeros((games, encoder.game.players), np.float32),
        entropy=np.zeros(games, np.uint64),
        seeds=np.zeros(games, np.int64),
        trails=np.zeros((games, _TRAIL), np.uint16),
        lengths=np.zeros(games, np.int64),
        running=np.zeros(native.most_legal, np.float32),
        totals=np.zeros(2, np.int64),
    )


def new_window(game: Game, games: int, steps: int) -> kernels.Window:
    players, grid = game.players, (game.players + steps, games)
    return kernels.Window(
        seat=np.full(grid, kernels.EMPTY, np.int8),
        legal=np.zeros((*grid, game.entry_points.for_learning().most_legal), np.uint16),
        options=np.zeros(grid, np.int32),
        chosen=np.zeros(grid, np.int64),
        log_chance=np.zeros(grid, np.float32),
        values=np.zeros((*grid, players), np.float32),
        ended=np.zeros(grid, np.bool_),
        returns=np.zeros((*grid, players), np.float32),
        targets=np.zeros((*grid, players), np.float32),
    )


def longest_scatter(game: Game, generator: np.random.Generator) -> int:
    typical = game.playouts(8, int(generator.integers(2**63))).mean_answers
    return min(round(2 * typical), _LONGEST_SCATTER)


def explained(game: Game, failure: int, games: kernels.SelfPlayGames, index: int) -> KibitzError:
    if failure == kernels.NO_CHOICES:
        return KibitzError(f"there is nothing to learn: nobody has a choice in {game.name}")
    # Playing it again slowly raises the same error, with the moves that lead to it.
    native, seed = game.entry_points.for_learning(), int(games.seeds[index])
    state = game.start(seed)
    for row in games.trails[index, : games.lengths[index]]:
        legal = state.answers()
        state = state.answer(legal[native.rows(state.block, legal).index(row)])
    state.answers()
    route = f"the moves {'; '.join(state.history)}" if state.history else "no moves"
    more = " and more" * (int(games.lengths[index]) > _TRAIL)
    return native.error(failure, f"reached from seed {seed} by {route}{more}")


def standardise(network: Network, moments: NDArray[np.float64], unit: int = 1) -> None:
    mean, square = torch.from_numpy(moments)
    network.standardise(mean, square, unit * _LEAST_SPREAD)
