"""A stand-in for CUDA graphs, with their rules.

A capture notes each tensor operation, and refuses any that would wait for the GPU or send it data.
A replay repeats those operations on the very same tensors, and runs none of the step's Python.
"""

import contextlib
from types import SimpleNamespace
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

_WAITING = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


class Graph(TorchDispatchMode):
    replays = 0

    def __init__(self):
        super().__init__()
        self._calls, self._is_ahead = [], True

    @classmethod
    def _should_skip_dynamo(cls):
        """Or PyTorch takes two seconds to import it."""
        return False

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        if operation is torch.ops.aten.index.Tensor:
            is_refused = any(n is not None and n.dtype == torch.bool for n in arguments[1])
        else:
            is_refused = _WAITING & set(operation.tags) or "lift_fresh" in str(operation)
        if is_refused:
            raise RuntimeError(f"{operation} cannot be captured")
        result = operation(*arguments, **options or {})
        self._calls.append((operation, arguments, options or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        Graph.replays += 1
        if self._is_ahead:  # unlike a real capture, this one has run the step
            self._is_ahead = False
            return
        for operation, arguments, options, result in self._calls:
            again = operation(*arguments, **options)
            for old, new in zip(tree_leaves(result), tree_leaves(again), strict=True):
                if old is not None and old.data_ptr() != new.data_ptr():
                    old.copy_(new)


def graphs():
    stream = SimpleNamespace(wait_stream=lambda other: None)
    return mock.patch.multiple(
        torch.cuda,
        CUDAGraph=Graph,
        graph=lambda graph, stream: graph,
        Stream=lambda: stream,
        current_stream=lambda: stream,
        stream=contextlib.nullcontext,
    )
