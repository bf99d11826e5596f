"""A batch of games in which one network takes every seat, and the decisions that it makes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.encoders import Encoder
from kibitz.agents.inference import Floats
from kibitz.agents.network import Network
from kibitz.agents.refitting import INPUT_LIMIT
from kibitz.engine.game import Game
from kibitz.errors import KibitzError
from kibitz.learn import kernels
from kibitz.learn.hardware import Hardware
from kibitz.search.stepping import Addresses

_TRAIL = 4096  # answers kept of each game, to say how a rule that fails was reached
_LONGEST_SCATTER = 512
_LEAST_SPREAD = 0.25  # a feature that random play rarely shows must not become a huge input


class Minibatch(NamedTuple):
    inputs: Any  # a tensor by [decision, feature], or `SparseInputs`
    legal: Tensor  # [decision, option]: answers, with padding
    padding: Tensor  # [decision, option]
    chosen: Tensor  # [decision]: an option
    log_chance: Tensor  # [decision]: of that option, when it was chosen
    advantages: Tensor  # [decision]
    targets: Tensor  # [decision, seat], counted from the actor


class SelfPlay:
    """One thread's games. A game that ends is dealt again at once, from a seed of its own."""

    def __init__(
        self, encoder: Encoder, hardware: Hardware, *, games: int, steps: int, seed: int
    ) -> None:
        self.encoder, self.hardware, self.game = encoder, hardware, encoder.game
        self._generator = np.random.default_rng(seed)
        self._native = self.game._native.for_learning()
        players, features = self.game.players, len(encoder.features)
        self._rules = rules_of(self.game, encoder.address, self._native.address)
        self.games = new_games(encoder, games)
        self.games.entropy[:] = self._generator.integers(2**64, size=games, dtype=np.uint64)
        self.window = new_window(self.game, games, steps)
        self.inputs = self._new_inputs(players + steps, games, features)
        self._observed = np.zeros((games, features), np.float32)
        self._waiting = np.full((players, games), kernels.EMPTY, np.int64)
        self.judged = np.zeros(0, np.int64)  # the rows of the window that can be learned from

    def _new_inputs(self, slots: int, games: int, features: int) -> Tensor:
        dtype, device = self.hardware.dtype, self.hardware.device
        return torch.zeros((slots, games, features), dtype=dtype, device=device)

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
        slots = range(self.game.players, len(self.inputs))
        for slot in slots:
            self._observe(zeros, zeros)
            seen = self.games.features.astype(np.float64)
            moments += seen.mean(0), (seen * seen).mean(0)
            self._check(*kernels.act(self._rules, self.games, outputs, self.window, slot))
        self.take_totals()
        return moments / len(slots)

    def random_values(self) -> tuple[NDArray[np.int32], Floats]:
        """A new position of random play in every game: its features, and how such play ends."""
        values, scratch = np.zeros_like(self.games.returns), np.zeros_like(self.games.states[0])
        playout = self._native.address("playout")
        self._check(*kernels.wander(self._rules, self.games, playout, scratch, values))
        self.take_totals()
        return self.games.features, values

    @torch.no_grad()
    def play(self, network: Network, trace: float) -> None:
        """Fills the window with the network's decisions, and judges those that can be."""
        self._carry_over()
        self._fill(network)
        kernels.judge(self.window, trace, self._waiting)
        ready = self._learnable()
        seats, games = np.nonzero(self._waiting != kernels.EMPTY)
        ready[self._waiting[seats, games], games] = False
        self.judged = np.flatnonzero(ready)

    def _fill(self, network: Network) -> None:
        self._begin_play(network)
        for slot in range(self.game.players, len(self.inputs)):
            outputs = self._think(network, slot)
            self._steer(outputs, slot)
            self._check(*kernels.act(self._rules, self.games, outputs, self.window, slot))

    def _begin_play(self, network: Network) -> None:
        self._statistics = network.mean.cpu().numpy(), network.scale.cpu().numpy()

    def _think(self, network: Network, slot: int) -> Floats:
        """Keeps each game's inputs in the slot, and gives the network's outputs."""
        self._observe(*self._statistics)
        outputs: Tensor = network(self.inputs[slot].copy_(torch.from_numpy(self._observed)))
        return outputs.float().cpu().numpy()

    def _inputs_of(self, rows: NDArray[np.int64]) -> Any:
        return self.inputs.flatten(0, 1).index_select(0, self._tensor(rows))

    def _steer(self, outputs: Floats, slot: int) -> None:
        """Where a subclass overrules the network, for seats that are not its own."""

    def _learnable(self) -> NDArray[np.bool_]:
        taken: NDArray[np.bool_] = self.window.seat != kernels.EMPTY
        return taken

    def give(
        self, answers: NDArray[np.int64], opening: int
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_], Floats]:
        """Plays answers found elsewhere. Says who gave each, whether its game ended, and how."""
        seats = self.games.states.view(np.int32)[:, self._rules.seat_at // 4].copy()
        ended, returns = np.zeros(len(answers), np.bool_), np.zeros_like(self.games.returns)
        self._check(*kernels.give(self._rules, self.games, answers, opening, ended, returns))
        return seats, ended, returns

    def _observe(self, mean: Floats, scale: Floats) -> None:
        limit = np.float32(INPUT_LIMIT)
        self._check(*kernels.observe(self._rules, self.games, mean, scale, limit, self._observed))

    def _carry_over(self) -> None:
        """Dropping these would never teach the last decision before a rival's long turn."""
        players, games = self._waiting.shape
        rows = np.maximum(self._waiting, 0) * games + np.arange(games)
        for array in self.window:
            array[:players] = _flat(array)[rows]
        self.window.seat[:players][self._waiting == kernels.EMPTY] = kernels.EMPTY
        self.inputs[:players] = self.inputs.flatten(0, 1)[self._tensor(rows)]

    def minibatches(self, count: int) -> Iterator[Minibatch]:
        """The judged decisions, shuffled and cut into so many parts."""
        window = kernels.Window(*map(_flat, self.window))
        advantages = window.targets[:, 0] - window.values[:, 0]
        if len(self.judged):
            judged = advantages[self.judged]
            advantages = (advantages - judged.mean()) / (judged.std() + 1e-8)
        for rows in np.array_split(self._generator.permutation(self.judged), count):
            options = window.options[rows]
            width = options.max(initial=1)
            yield Minibatch(
                inputs=self._inputs_of(rows),
                legal=self._tensor(window.legal[:, :width][rows].astype(np.int64)),
                padding=self._tensor(np.arange(width) >= options[:, None]),
                chosen=self._tensor(window.chosen[rows]),
                log_chance=self._tensor(window.log_chance[rows]),
                advantages=self._tensor(advantages[rows]),
                targets=self._tensor(window.targets[rows]),
            )

    def take_totals(self) -> NDArray[np.int64]:
        """How many games have ended since the last call, and how many of them were cut off."""
        totals = self.games.totals.copy()
        self.games.totals[:] = 0
        return totals

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self.hardware.device)

    def _check(self, failure: int, index: int) -> None:
        if failure:
            raise explained(self.game, failure, self.games, index)


def rules_of(game: Game, encode: int, address: Addresses) -> kernels.Rules:
    native = game._native.for_learning()
    return kernels.Rules(
        address("setup"),
        address("answer"),
        address("quick_legal"),
        encode,
        native.seat_at,
        native.returns_at,
        native.cut_off_at,
        native.win_value,
    )


def new_games(encoder: Encoder, games: int) -> kernels.Games:
    native = encoder.game._native.for_learning()
    return kernels.Games(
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
        legal=np.zeros((*grid, game._native.for_learning().most_legal), np.uint16),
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


def explained(game: Game, failure: int, games: kernels.Games, index: int) -> KibitzError:
    if failure == kernels.NO_CHOICES:
        return KibitzError(f"there is nothing to learn: nobody has a choice in {game.name}")
    # Playing it again slowly raises the same error, with the moves that lead to it.
    native, seed = game._native.for_learning(), int(games.seeds[index])
    state = game.start(seed)
    for row in games.trails[index, : games.lengths[index]]:
        legal = state.answers()
        state = state.answer(legal[native.rows(state._block, legal).index(row)])
    state.answers()
    route = f"the moves {'; '.join(state.history)}" if state.history else "no moves"
    more = " and more" * (int(games.lengths[index]) > _TRAIL)
    return native.error(failure, f"reached from seed {seed} by {route}{more}")


def standardise(network: Network, moments: NDArray[np.float64], unit: int = 1) -> None:
    mean, square = torch.from_numpy(moments)
    network.standardise(mean, square, unit * _LEAST_SPREAD)


def bytes_per_decision(encoder: Encoder, hardware: Hardware) -> int:
    most_legal = encoder.game._native.for_learning().most_legal
    return len(encoder.features) * hardware.dtype.itemsize + 2 * most_legal


def _flat(array: Any) -> Any:
    """By row instead of by [slot, game]."""
    return array.reshape(-1, *array.shape[2:])
