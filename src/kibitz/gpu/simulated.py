"""Kernels under numba-cuda's simulator: Python, on the CPU's tensors."""

from __future__ import annotations

import ctypes
import functools
import math
from typing import Any

import numpy as np
from numba import cuda

from kibitz.compiler import machine, ptx
from kibitz.compiler.program import Program
from kibitz.gpu.arguments import ArrayForm, Form, TupleForm, rebuilt
from kibitz.gpu.porting import WARP, Launch, Porter, per_thread
from kibitz.search.intrinsics import call, int32_at, int64_at

_Dispatcher = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * (1 + ptx.MOST_ARGUMENTS))


def build(
    work: Any, form: Form, size: int, threads: int, program: Program, entries: ptx.Entries
) -> Launch:
    """Build a simulated kernel. The game is the GPU's assembly, compiled for the CPU."""
    game = _loaded(ptx.assembly(program, entries))

    def call_game(entry: int, given: tuple[int, ...]) -> np.int64:
        spare = [0] * (ptx.MOST_ARGUMENTS - len(given))
        dispatch = _Dispatcher(game.address(ptx.DISPATCHER))
        return np.int64(dispatch(int(entry), *map(int, given), *spare))

    swapped = {
        call: call_game,
        int32_at: lambda address: np.int64(ctypes.c_int32.from_address(int(address)).value),
        int64_at: lambda address: np.int64(ctypes.c_int64.from_address(int(address)).value),
    }
    ported = np.errstate(over="ignore")(Porter(swapped, lambda each: each).port(work))
    kernel = cuda.jit(per_thread(ported, functools.partial(_unpack, form), threads))
    block = min(threads, WARP)
    launch: Launch = kernel[math.ceil(threads / block), block]
    return launch


@functools.lru_cache(maxsize=16)
def _loaded(assembly: str) -> machine.Loaded:
    return machine.Loaded(machine.object_code(assembly, 0))


def _unpack(form: Form, words: tuple[int, ...], thread: int) -> Any:
    def number(kind: Any, word: int) -> Any:
        return kind(np.int64(word).view(np.float64) if issubclass(kind, np.floating) else word)

    def array(form: ArrayForm, address: int) -> Any:
        memory: Any = ctypes.c_char * (math.prod(form.shape) * form.dtype.itemsize)
        found = np.frombuffer(memory.from_address(address + thread * form.step), form.dtype)
        return found.reshape(form.shape).view(np.recarray if form.dtype.fields else np.ndarray)

    def group(form: TupleForm, parts: list[Any]) -> Any:
        return tuple(parts) if form.kind is tuple else form.kind(*parts)

    return rebuilt(form, iter(words), number, array, group)
