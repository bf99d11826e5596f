"""`SelfPlay` on the GPU. From the same seed it plays the same games.

Each thread has a batch of one game and its own window, so tensors here are by [game, slot].
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.encoders import Encoder
from kibitz.agents.network import Network
from kibitz.agents.refitting import INPUT_LIMIT
from kibitz.gpu.arguments import as_tensor, row_of, tensor_of
from kibitz.gpu.batch import GpuBatch
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing import batch, kernels
from kibitz.learn.playing.kernels import EMPTY, lambda_returns
from kibitz.learn.playing.selfplay import Minibatch
from kibitz.search.kernels import inlined
from kibitz.search.stepping import game_calls


@inlined
def _judge(window: kernels.Window, trace: float, waiting: NDArray[np.int64]) -> tuple[int, int]:
    lambda_returns(window, trace, waiting)
    return 0, 0


class GpuSelfPlay:
    def __init__(
        self, encoder: Encoder, hardware: Hardware, *, games: int, steps: int, seed: int
    ) -> None:
        self.encoder, self.game = encoder, encoder.game
        self._generator, players = np.random.default_rng(seed), self.game.players
        threads = self._threads = GpuBatch(encoder, games, hardware.device)
        rules = self._rules = game_calls(self.game, threads.encode, threads.address, deals=True)
        self.games = threads.spread(batch.new_games(encoder, 1))
        entropy = self._generator.integers(2**64, size=games, dtype=np.uint64)
        self.games.entropy.tensor[:, 0] = as_tensor(entropy)
        self._windows = threads.spread(batch.new_window(self.game, 1, steps))
        self.window: Any = kernels.Window._make(tensor_of(n)[:, :, 0] for n in self._windows)
        self.inputs = threads.zeros(players + steps, len(encoder.features))
        self._slots = range(players, players + steps)
        self._waiting = threads.zeros(players, 1, dtype=torch.int64).fill_(EMPTY)
        self.judged = torch.zeros(0, dtype=torch.int64)  # rows of the flattened window

        plays, self._playout = (rules.setup, rules.answer, rules.legal), threads.address("playout")
        self._scatter, self._act, self._give = (
            threads.kernel(work, plays) for work in (kernels.scatter, kernels.act, kernels.give)
        )
        self._observe = threads.kernel(kernels.observe, [rules.encode])
        self._wander = threads.kernel(kernels.random_values, [*plays, rules.encode, self._playout])
        self._judge = threads.kernel(_judge)

    def scatter(self) -> None:
        self._scatter(self._rules, self.games, batch.longest_scatter(self.game, self._generator))
        self.take_totals()

    def random_moments(self) -> NDArray[np.float64]:
        outputs = self._threads.zeros(1, len(self.game.answer_names) + self.game.players)
        zeros = self.inputs.new_zeros(len(self.encoder.features))
        moments = zeros.new_zeros((2, len(zeros)), dtype=torch.float64)
        for slot in self._slots:
            self._look(zeros, zeros, slot)
            seen = self.games.features[:, 0].double()
            moments += torch.stack([seen.mean(0), seen.square().mean(0)])
            self._act(self._rules, self.games, outputs, self._windows, slot)
        self.take_totals()
        return (moments / len(self._slots)).cpu().numpy()

    def random_values(self) -> tuple[Tensor, Tensor]:
        values, scratch = map(torch.zeros_like, (self.games.returns, self.games.states[:, 0]))
        self._wander(self._rules, self.games, self._playout, scratch, values)
        self.take_totals()
        return self.games.features[:, 0], values[:, 0]

    def give(self, answers: Tensor, opening: int) -> tuple[Tensor, Tensor, Tensor]:
        seats = self.games.states.view(torch.int32)[:, 0, self._rules.seat_at // 4].clone()
        ended = self._threads.zeros(1, dtype=torch.bool)
        returns = torch.zeros_like(self.games.returns)
        self._give(self._rules, self.games, answers[:, None], opening, ended, returns)
        self._check()  # a search must not start from a game that has failed
        return seats, ended[:, 0], returns[:, 0]

    @torch.no_grad()
    def play(self, network: Network, trace: float) -> None:
        """Fill the window with decisions, and judge them. The host waits only at the end."""
        self._carry_over()
        for slot in self._slots:
            outputs = network(self._look(network.mean, network.scale, slot)).float().contiguous()
            self._act(self._rules, self.games, outputs[:, None], self._windows, slot)
        self._judge(self._windows, float(trace), self._waiting)
        self._check()
        slots = torch.arange(self._slots.stop, device=self.inputs.device)
        ready = (self.window.seat != EMPTY) & (slots != self._waiting).all(1)
        self.judged = ready.flatten().nonzero()[:, 0]

    def _look(self, mean: Tensor, scale: Tensor, slot: int) -> Tensor:
        statistics = (each.expand(self._threads.count, -1) for each in (mean, scale))
        inputs = self.inputs[:, slot]
        self._observe(
            self._rules, self.games, *statistics, np.float32(INPUT_LIMIT), inputs[:, None]
        )
        return inputs

    def _carry_over(self) -> None:
        waiting, players = self._waiting[:, :, 0], self.game.players
        games = torch.arange(len(waiting), device=waiting.device)[:, None]
        for tensor in (*self.window, self.inputs):
            tensor[:, :players] = tensor[games, waiting.clamp(min=0)]
        self.window.seat[:, :players].masked_fill_(waiting == EMPTY, EMPTY)

    def minibatches(self, count: int, size: int) -> Iterator[Minibatch]:
        """Yield minibatches of one shape, for a CUDA graph; a few decisions repeat or are left."""
        if not len(self.judged):
            return
        window: Any = kernels.Window._make(each.flatten(0, 1) for each in self.window)
        advantages = window.targets[:, 0] - window.values[:, 0]
        spread, mean = torch.std_mean(advantages[self.judged], correction=0)
        advantages = (advantages - mean) / (spread + 1e-8)
        order = np.resize(self._generator.permutation(len(self.judged)), (count, size))
        options = torch.arange(window.legal.shape[1], device=self.judged.device)
        for rows in self.judged[torch.from_numpy(order).to(self.judged.device)]:
            yield Minibatch(
                inputs=self.inputs.flatten(0, 1)[rows],
                legal=window.legal[rows].long() & 0xFFFF,  # they are kept as signed
                padding=options >= window.options[rows, None],
                chosen=window.chosen[rows],
                log_chance=window.log_chance[rows],
                advantages=advantages[rows],
                targets=window.targets[rows],
            )

    def take_totals(self) -> NDArray[np.int64]:
        self._check()
        totals: NDArray[np.int64] = self.games.totals.sum(0).cpu().numpy()
        self.games.totals.zero_()
        return totals

    def _check(self) -> None:
        failure, game = self._threads.failure()
        if failure:
            alone = kernels.SelfPlayGames(*(row_of(each, game) for each in self.games))
            raise batch.explained(self.game, failure, alone, 0)
