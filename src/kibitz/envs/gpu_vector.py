"""The vector environment with its games on the GPU: torch tensors in, and torch tensors out."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from kibitz.agents.encoders import Encoder
from kibitz.envs import kernels
from kibitz.envs.cpu_vector import BatchEnv
from kibitz.errors import KibitzError
from kibitz.gpu.arguments import as_tensor, row_of
from kibitz.gpu.batch import GpuBatch
from kibitz.gpu.device import find_gpu
from kibitz.search.stepping import game_calls

_TYPES = {np.float32: torch.float32, np.bool_: torch.bool}
_WHOLE = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)


class GpuEnv(BatchEnv):
    """A batch of games on the GPU. The same seed and actions give the CPU's games."""

    _games: Any
    _seats: Any
    _all: Any
    _copy = staticmethod(torch.clone)

    def _lay_out(self, encoder: Encoder, against_random: bool) -> None:
        self.device = find_gpu('device="cpu"')
        threads = self._threads = GpuBatch(encoder, self.num_envs, self.device)
        rules = self._rules = game_calls(self.game, threads.encode, threads.address, deals=True)
        self._walks = threads.spread(self._walk, ("roles", "variants", "type_of", "also"))
        self._games = threads.spread(self._new_games(1, against_random))
        self._seats, self._all = threads.zeros(dtype=torch.int64), ~threads.zeros(dtype=torch.bool)
        calls = rules.setup, rules.answer, rules.legal, threads.encode
        self._step = threads.kernel(kernels.step, calls)

    def _reseed(self, entropy: NDArray[np.uint64]) -> None:
        self._games.entropy.tensor[:, 0] = as_tensor(entropy)

    def _checked(self, actions: Any) -> Any:
        if not isinstance(actions, torch.Tensor):
            return torch.from_numpy(super()._checked(actions)).to(self.device)
        if actions.shape != (self.num_envs,) or actions.dtype not in _WHOLE:
            raise self._misfit(actions)
        found = actions.to(self.device, torch.int64).contiguous()
        if ((found < 0) | (found >= len(self.action_names))).any():
            raise self._misfit(actions)
        return found

    def _play(self, actions: Any, anew: bool) -> tuple[kernels.StepOutput, int, int]:
        def zeros(shape: Any, dtype: type) -> torch.Tensor:
            return torch.zeros(shape, dtype=_TYPES[dtype], device=self.device)

        out: Any = self._new_outcome(zeros, zeros)
        rows = kernels.StepOutput(*(each[:, None] for each in out))
        self._step(self._rules, self._walks, self._games, actions[:, None], anew, rows)
        self._begun = False  # in case asking raises
        return out, *self._threads.failure()

    def _failure(self, code: int, game: int) -> KibitzError:
        self._walk.line[:] = row_of(self._walks.line, game)
        return super()._failure(code, game)

    def _block(self, game: int) -> bytes:
        return row_of(self._games.states, game).tobytes()

    @property
    def _masks(self) -> Any:
        return super()._masks[:, 0]

    def action_masks(self) -> Any:
        return self._masks.bool()
