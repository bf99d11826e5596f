"""Kernels compiled by numba-cuda and linked with a game's PTX."""

from __future__ import annotations

import functools
import math
import warnings
from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import cuda, from_dtype, types
from numba.cuda import cgutils
from numba.cuda.extending import intrinsic

from kibitz.compiler import ptx
from kibitz.compiler.program import Program
from kibitz.errors import waiting
from kibitz.gpu import stack
from kibitz.gpu.arguments import ArrayForm, Form, TupleForm, rebuilt
from kibitz.gpu.porting import WARP, Launch, Porter, per_thread
from kibitz.search.intrinsics import call

_WORD = ir.IntType(64)


def _call_game(context: Any, entry: Any, arguments: Any) -> Any:
    def emit(target: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True)
        words = [target.cast(builder, value, kind, types.int64) for value, kind in given]
        words += [_WORD(0)] * (ptx.MOST_ARGUMENTS - len(words))
        kind = ir.FunctionType(_WORD, [_WORD] * (1 + len(words)))
        function = cgutils.get_or_insert_function(builder.module, kind, ptx.DISPATCHER)
        return builder.call(function, [values[0], *words])

    return types.int64(types.int64, arguments), emit


# Shared by all games: only the linking depends on the game.
_PORTER = Porter({call: intrinsic(_call_game)}, cuda.jit(device=True, forceinline=True))


def build(
    work: Any, form: Form, size: int, threads: int, program: Program, entries: ptx.Entries
) -> Launch:
    """Compile a kernel and link it with the game. `size` is the number of words in the form."""
    _say_why()
    game = [cuda.PTXSource(ptx.ptx(program, entries).encode(), "game.ptx")] if entries else []
    source = per_thread(_PORTER.port(work), _unpacker(form), threads)
    signature = (types.UniTuple(types.int64, size),)
    kernel = cuda.jit(signature, link=game, lto=False)(source)
    stack.make_room(kernel.overloads[signature].library.get_cubin().code)

    @functools.cache
    def on(stream: int) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Grid size")  # the caller has chosen how many games
            return kernel[math.ceil(threads / WARP), WARP, stream and cuda.external_stream(stream)]

    # On PyTorch's own stream, kernels and tensor operations run in the order of their calls.
    return lambda words: on(torch.cuda.current_stream().cuda_stream)(words)


@functools.cache
def _say_why() -> None:
    waiting.info("Compiling the game and Kibitz's kernels for the GPU, which can take a minute.")


def _type_of(form: Form) -> Any:
    if isinstance(form, ArrayForm):
        return types.Array(_element(form.dtype), len(form.shape), "C")
    if isinstance(form, TupleForm):
        return types.BaseTuple.from_types([_type_of(part) for part in form.parts], form.kind)
    return _element(np.dtype(form))


def _element(dtype: np.dtype[Any]) -> Any:
    if dtype.fields and not dtype.isalignedstruct:  # or it would be read a byte at a time
        aligned = np.dtype(dtype.descr, align=True)
        dtype = aligned if aligned == dtype else dtype
    return from_dtype(dtype)


def _unpacker(form: Form) -> Any:
    """Make `unpack(words, thread)`, which gives what that thread sees of the arguments."""

    def emit(target: Any, builder: Any, signature: Any, values: Any) -> Any:
        def number(kind: Any, word: Any) -> Any:
            if issubclass(kind, np.floating):
                real = builder.bitcast(word, ir.DoubleType())
                return target.cast(builder, real, types.float64, _type_of(kind))
            return target.cast(builder, word, types.int64, _type_of(kind))

        def array(form: ArrayForm, address: Any) -> Any:
            made, size = target.make_array(_type_of(form))(target, builder), form.dtype.itemsize
            strides = [size * math.prod(form.shape[n + 1 :]) for n in range(len(form.shape))]
            start = builder.add(address, builder.mul(_WORD(form.step), values[1]))
            target.populate_array(
                made,
                data=builder.inttoptr(start, made.data.type),
                shape=list(map(_WORD, form.shape)),
                strides=list(map(_WORD, strides)),
                itemsize=size,
                meminfo=None,
            )
            return made._getvalue()  # noqa: SLF001  (Numba's documented way)

        def group(form: TupleForm, parts: list[Any]) -> Any:
            return target.make_tuple(builder, _type_of(form), parts)

        return rebuilt(form, iter(cgutils.unpack_tuple(builder, values[0])), number, array, group)

    def unpack(context: Any, words: Any, thread: Any) -> Any:
        return _type_of(form)(words, types.int64), emit

    return intrinsic(unpack)
