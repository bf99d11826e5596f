"""Where a learner runs: the device, the precision and the threads."""

from __future__ import annotations

import ctypes
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

import torch

from kibitz.cores import cores
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.gpu.device import find_gpu
from kibitz.plurals import many

T = TypeVar("T")
R = TypeVar("R")

DEVICES = ("auto", "cpu", "cuda")
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD = -1, -2, -3  # from malloc.h
_MOST_THREADS = 4  # more would cut a minibatch into slivers and queue for the interpreter


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype  # of the arithmetic; the weights themselves are always float32
    threads: int
    games_on_gpu: bool = False  # and the searches; otherwise only the network is on the device

    def __str__(self) -> str:
        precision = str(self.dtype).removeprefix("torch.")
        threads = many(self.threads, "thread")
        if self.device.type != "cuda":
            if self.games_on_gpu:
                return f"numba-cuda's simulator of a GPU, in {precision}"
            return f"the CPU in {precision}, with {threads}"
        gpu = f"the GPU ({torch.cuda.get_device_name(self.device)}) in {precision}"
        if self.games_on_gpu:
            return f"{gpu}, games and all"
        return f"{gpu} for the network only, with the games on {threads} of the CPU"


def choose_hardware(device: str = "auto", threads: int | None = None) -> Hardware:
    if device not in DEVICES:
        raise KibitzError(f'there is no device "{device}"{suggest_or_list(device, DEVICES)}')
    if device == "cuda":
        gpu = find_gpu("--device cpu or --device auto")
        return Hardware(gpu, torch.float32, threads=1, games_on_gpu=True)
    if threads is None:
        threads = min(cores(), _MOST_THREADS)
    if device == "auto" and torch.cuda.is_available():
        return Hardware(torch.device("cuda"), torch.float32, threads)
    # Emulated bfloat16 is far slower than float32.
    native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return Hardware(torch.device("cpu"), torch.bfloat16 if native else torch.float32, threads)


class LearnerPool:
    """Threads that each do a whole share, which beats splitting every small matrix product."""

    def __init__(self, pool: ThreadPoolExecutor) -> None:
        self._pool = pool

    def map(self, work: Callable[[T], R], shares: Sequence[T]) -> list[R]:
        others = [self._pool.submit(work, share) for share in shares[1:]]
        try:
            return [work(shares[0]), *(each.result() for each in others)]
        finally:
            wait(others)


def _keep_freed_memory() -> None:
    """Make glibc keep freed memory, or page faults take a fifth of the time."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_MMAP_THRESHOLD, 32 << 20)
        mallopt(_TRIM_THRESHOLD, 512 << 20)
        mallopt(_TOP_PAD, 64 << 20)


def _prepare_thread() -> None:
    """Keep PyTorch to one thread, and flush denormals, which make learning three times slower."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


@contextmanager
def learner_pool(hardware: Hardware) -> Iterator[LearnerPool]:
    _keep_freed_memory()
    before = torch.get_num_threads()
    _prepare_thread()
    helpers = max(1, hardware.threads - 1)
    try:
        with ThreadPoolExecutor(helpers, initializer=_prepare_thread) as pool:
            yield LearnerPool(pool)
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(False)
