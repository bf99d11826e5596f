"""Finding the GPU, or saying what is missing."""

from __future__ import annotations

import importlib
import importlib.util
from typing import Any

import torch

from kibitz.errors import KibitzError

_INSTALL = 'pip install ".[cuda]" in the Kibitz folder'


def numba_cuda() -> Any:
    if importlib.util.find_spec("numba_cuda") is None:
        raise KibitzError(f"games on the GPU need numba-cuda: {_INSTALL}")
    try:
        return importlib.import_module("numba.cuda")
    except ImportError as error:
        raise KibitzError(f"numba-cuda cannot be loaded ({error}): {_INSTALL}") from error


def is_simulated() -> bool:
    """Whether NUMBA_ENABLE_CUDASIM=1, under which kernels run in Python on the CPU's tensors."""
    return bool(importlib.import_module("numba").config.ENABLE_CUDASIM)


def find_gpu(instead: str) -> torch.device:
    """Find the device for games, or raise an error that suggests `instead`."""
    if is_simulated():
        numba_cuda()
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise KibitzError(f"PyTorch finds no CUDA GPU here; use {instead}")
    numba_cuda()
    finder = importlib.import_module("cuda.pathfinder")
    for library in ("nvvm", "nvrtc"):
        try:
            finder.load_nvidia_dynamic_lib(library)
        except finder.DynamicLibNotFoundError as error:
            raise KibitzError(f"games on the GPU need CUDA's {library}: {_INSTALL}") from error
    if not numba_cuda().is_available():
        raise KibitzError(f"PyTorch finds a GPU, but numba-cuda does not; use {instead}")
    return torch.device("cuda", torch.cuda.current_device())
