"""A training step as one CUDA graph: a small network's is otherwise all launch overhead."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from kibitz.agents.description import OWN, Description
from kibitz.learn.hardware import Hardware

_WARM_UPS = 3  # real steps before the capture, in which libraries set themselves up


def can_capture(hardware: Hardware, description: Description) -> bool:
    """Whether a training step can be a CUDA graph. A user's module might branch on its data."""
    is_on_gpu = hardware.games_on_gpu and hardware.device.type == "cuda"
    return is_on_gpu and not description.network.startswith(OWN)


class Graphed:
    """Runs a step as a CUDA graph, copying the inputs into the same tensors every time.

    It may read nothing back to the host, and no shape in it may depend on its data. Whatever else
    it uses must be changed only in place.
    """

    def __init__(self, step: Callable[..., Tensor], *, capture: bool) -> None:
        self.step, self._is_captured = step, capture
        self.inputs: list[Tensor] = []
        self._calls = 0

    def __call__(self, *inputs: Tensor | float) -> Tensor:
        """Run the step. Its result is good until the next call."""
        self._fill(inputs)
        if not self._is_captured:
            return self.step(*self.inputs)
        self._calls += 1
        if self._calls == 1:
            self._stream, self._graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        if self._calls <= _WARM_UPS:
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._output = self.step(*self.inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
            return self._output
        if self._calls == _WARM_UPS + 1:
            with torch.cuda.graph(self._graph, stream=self._stream):  # this runs nothing
                self._output = self.step(*self.inputs)
        self._graph.replay()
        return self._output

    def _fill(self, inputs: tuple[Tensor | float, ...]) -> None:
        if not self.inputs:
            device = next(each.device for each in inputs if isinstance(each, Tensor))
            self.inputs = [
                torch.empty_like(each)
                if isinstance(each, Tensor)
                else torch.empty((), device=device)
                for each in inputs
            ]
        for kept, new in zip(self.inputs, inputs, strict=True):
            if not isinstance(new, Tensor):
                kept.fill_(new)
            elif new.shape == kept.shape:
                kept.copy_(new)
            else:
                raise ValueError(f"a graph was made for {kept.shape}, and is given {new.shape}")
