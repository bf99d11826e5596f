"""`NetworkSearch` on the GPU: every thread has a forest of one tree, and rows of its own."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Unpack

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from kibitz.agents.encoders import Encoder
from kibitz.gpu.arguments import as_tensor, tensor_of
from kibitz.gpu.batch import GpuBatch
from kibitz.search import forest as trees
from kibitz.search.forest import Forest, conclude
from kibitz.search.kernels import inlined
from kibitz.search.network_search import IN_A_SIMULATION, SearchBuffers, grow, new_buffers
from kibitz.search.results import ILLEGAL
from kibitz.search.stepping import GameCalls, States, game_calls

_WRITTEN_BEFORE_READ = ("nodes", "edges", "paths", "noise", "scores")
_CONSTANT = ("schedule",)


class GpuResults(NamedTuple):
    """`SearchResults`, as tensors."""

    answers: Tensor
    policies: Tensor
    values: Tensor
    features: Tensor


@inlined
def _grow_tree(
    rules: GameCalls,
    forest: Forest,
    buffers: SearchBuffers,
    root: States,
    outputs: NDArray[np.float32],
    waiting: NDArray[np.int64],
) -> tuple[int, int]:
    waiting[0] = grow(rules, forest, buffers, root, outputs)
    return min(waiting[0], 0), 0


@inlined
def _conclude_tree(forest: Forest, answer: Any, policy: Any, values: Any) -> tuple[int, int]:
    answer[0] = conclude(forest, 0, policy, values)
    return 0, 0


class GpuSearch:
    def __init__(
        self,
        encoder: Encoder,
        device: torch.device,
        *,
        roots: int,
        simulations: int,
        **options: Unpack[trees.SearchOptions],
    ) -> None:
        game, threads = encoder.game, GpuBatch(encoder, roots, device)
        self._game, self._threads = game, threads
        self._rules = rules = game_calls(game, threads.encode, threads.address)
        one = trees.new_forest(
            1, simulations, game.entry_points.most_legal, game.players, **options
        )
        leaves = len(one.lanes)
        trees.clear(one, np.zeros(1, np.uint64))
        self._forest = threads.spread(one, _CONSTANT)
        self._cleared = [
            (tensor_of(getattr(self._forest, name)), as_tensor(array).to(device))
            for name, array in one._asdict().items()
            if isinstance(array, np.ndarray) and name not in _WRITTEN_BEFORE_READ + _CONSTANT
        ]
        buffers = new_buffers(game, leaves, len(encoder.features))
        self._buffers = threads.spread(buffers, ("endings", "chance"))
        self._no_outputs = threads.zeros(leaves, len(game.answer_names) + game.players)
        self._waiting = threads.zeros(1, dtype=torch.int64)
        self._fewest_rounds = 1 + math.ceil(simulations / leaves)
        calls = rules.answer, rules.legal, rules.encode, rules.sample, rules.view_key
        self._grow = threads.kernel(_grow_tree, calls)
        self._conclude = threads.kernel(_conclude_tree)

    def run(self, roots: Tensor, seeds: Tensor, evaluate: Callable[[Tensor], Tensor]) -> GpuResults:
        """Search each root, by [game, byte]. `seeds` holds the bits of each in an int64.

        Idle rows are evaluated too, so that the host need not ask which they are.
        """
        for tensor, cleared in self._cleared:
            tensor.copy_(cleared)
        generator = trees.TREE.fields["generator"][1] // 8  # type: ignore[index]
        self._forest.trees.tensor.view(torch.int64)[:, 0, generator] = seeds
        states, features = roots.view(torch.int64)[:, None], self._buffers.features

        def grow_with(outputs: Tensor) -> None:
            self._grow(self._rules, self._forest, self._buffers, states, outputs, self._waiting)

        grow_with(self._no_outputs)
        first, rounds = features[:, 0].clone(), 0
        while rounds < self._fewest_rounds or self._is_waiting():
            outputs = evaluate(features.flatten(0, 1)).float().contiguous()
            grow_with(outputs.view_as(self._no_outputs))
            rounds += 1
        threads = self._threads
        answers, values = threads.zeros(1, dtype=torch.int64), threads.zeros(self._game.players)
        policies = threads.zeros(len(self._game.answer_names)).fill_(ILLEGAL)
        self._conclude(self._forest, answers, policies, values)
        return GpuResults(answers[:, 0], policies, values, first)

    def _is_waiting(self) -> bool:
        code, _ = self._threads.failure()
        if code:
            raise self._game.entry_points.error(code, IN_A_SIMULATION)
        return bool(self._waiting.any())
