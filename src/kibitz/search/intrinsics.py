"""What kernels need from the machine: calls and loads by address, and random numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from kibitz.search.kernels import kernel

_WORD = ir.IntType(64)


def _call(context: Any, address: Any, arguments: Any) -> Any:
    """Define `call(address, (a, b))`, which calls an entry point: whole numbers in and out."""

    def emit(target: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True)
        words = [target.cast(builder, value, kind, types.int64) for value, kind in given]
        function = ir.FunctionType(_WORD, [_WORD] * len(words))
        return builder.call(builder.inttoptr(values[0], function.as_pointer()), words)

    return types.int64(types.int64, arguments), emit


def _loader(bits: int) -> Any:
    def load(context: Any, address: Any) -> Any:
        def emit(target: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(builder.inttoptr(values[0], ir.IntType(bits).as_pointer()))

        return types.Integer.from_bitwidth(bits)(types.int64), emit

    return intrinsic(load)


call: Any = intrinsic(_call)
int32_at, int64_at = _loader(32), _loader(64)


@kernel
def scramble(number: Any) -> Any:
    """The output function of splitmix64, cut to 63 bits so that it is never negative."""
    word = np.uint64(number)
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((word ^ word >> np.uint64(31)) >> np.uint64(1))


@kernel
def next_random(holder: Any) -> Any:
    """Draw a random number, advancing `holder.generator`."""
    holder.generator += np.uint64(0x9E3779B97F4A7C15)
    return scramble(holder.generator)


@kernel
def next_random_of(generators: Any, index: int) -> Any:
    """Draw a random number from one of an array of generators."""
    generators[index] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(generators[index])
