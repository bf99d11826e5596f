"""A batch of games on the GPU, with a thread for each."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import torch

from kibitz.agents.encoders import Encoder
from kibitz.compiler import ptx
from kibitz.errors import KibitzError
from kibitz.gpu import arguments
from kibitz.gpu.arguments import Form, TupleForm
from kibitz.gpu.device import is_simulated
from kibitz.runtime.loading import program_of


class GpuBatch:
    """Launches kernels with a thread for each game. Only `failure` waits for the GPU."""

    def __init__(self, encoder: Encoder, count: int, device: torch.device) -> None:
        self._program = program_of(encoder.game, "playing on the GPU")
        if not (encode := self._program.name_at(encoder.address)):
            raise KibitzError("an encoder of your own is Python, so it cannot run on the GPU")
        self.count, self.device = count, device
        self._entries: dict[str, int] = {}
        self._flattened: dict[type, tuple[Any, Form, list[int]]] = {}
        self._failures = torch.zeros((count, 1), dtype=torch.int64, device=device)
        self.encode = self.address(encode)

    def address(self, name: str) -> int:
        """What stands for an entry point's address in these threads' kernels. It is never 0."""
        return self._entries.setdefault(name, 1 + len(self._entries))

    def spread(self, one: Any, shared: Collection[str] = ()) -> Any:
        return arguments.spread(one, self.count, self.device, shared)

    def zeros(self, *shape: int, dtype: torch.dtype = torch.float32) -> torch.Tensor:
        """A row of this shape for each thread."""
        return torch.zeros((self.count, *shape), dtype=dtype, device=self.device)

    def kernel(self, work: Any, calls: Collection[int] = ()) -> Callable[..., None]:
        """Make the launcher of a CPU kernel that gives a failure or 0, and a game.

        It is compiled at its first launch, along with the entry points at the addresses `calls`.
        """
        entries = {name: number for name, number in self._entries.items() if number in calls}
        built: dict[Form, Callable[[tuple[int, ...]], None]] = {}

        def launch(*given: Any) -> None:
            parts, lists = zip(*map(self._flatten, (self._failures, *given)), strict=True)
            form, words = TupleForm(tuple, parts), tuple(itertools.chain(*lists))
            if form not in built:
                built[form] = _builder()(work, form, len(words), self.count, self._program, entries)
            built[form](words)

        return launch

    def _flatten(self, value: Any) -> tuple[Form, list[int]]:
        """Flatten an argument. Named tuples are slow and seldom change, so the last are kept."""
        last, form, words = self._flattened.get(type(value), (None, np.int64, []))
        if last is not value:
            words = []
            form = arguments.flatten(value, self.count, self.device, words)
            if isinstance(value, tuple):
                self._flattened[type(value)] = value, form, words
        return form, words

    def failure(self) -> tuple[int, int]:
        """Wait, and give the first failure since the last call and its game, or zeros."""
        if not self._failures.any():
            return 0, 0
        game = int(self._failures.nonzero()[0, 0])
        code = int(self._failures[game])
        self._failures.zero_()
        if code == ptx.TOO_DEEP:
            raise KibitzError(
                f"a move of {self._program.rules.name} needs look-ahead through more than "
                f"{ptx.look_ahead()} questions; set {ptx.LOOK_AHEAD} higher, or play on the CPU"
            )
        return code, game


def _builder() -> Any:
    """Import the kernel builder for this mode of numba-cuda, in which alone it can be."""
    if is_simulated():
        from kibitz.gpu import simulated

        return simulated.build
    from kibitz.gpu import compiled

    return compiled.build
