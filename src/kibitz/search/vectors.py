"""Sparse products for kernels, written with the processor's vectors.

A loop that Numba vectorises goes through memory for each term. These keep their sums in registers.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDE, NARROW = 64, 32  # a matrix's width is a multiple of the lanes that its product has

_FLOAT, _INDEX = ir.FloatType(), ir.IntType(32)
_FUSED = ("contract",)


class _Writer:
    """Writes the instructions of one product. Every array is contiguous."""

    def __init__(self, lanes: int, target: Any, builder: Any, signature: Any, values: Any) -> None:
        self.builder, self.lanes, self.count = builder, lanes, values[-1]
        given = zip(signature.args[:-1], values, strict=False)
        arrays = [target.make_array(kind)(target, builder, value) for kind, value in given]
        self.vector, self._matrix, self._rows, self._amounts = (each.data for each in arrays)
        self._width = builder.extract_value(arrays[1].shape, 1)
        self._type = ir.VectorType(_FLOAT, lanes)

    def parts(self) -> Any:
        start, step = self._width.type(0), self._width.type(self.lanes)
        return cgutils.for_range_slice(self.builder, start, self._width, step)

    def at(self, data: Any, offset: Any) -> Any:
        return self.builder.bitcast(self.builder.gep(data, [offset]), self._type.as_pointer())

    def load(self, pointer: Any) -> Any:
        return self.builder.load(pointer, align=4, typ=self._type)

    def row(self, entry: Any, part: Any) -> Any:
        builder = self.builder
        row = builder.sext(builder.load(builder.gep(self._rows, [entry])), self._width.type)
        return self.at(self._matrix, builder.add(builder.mul(row, self._width), part))

    def add_scaled(self, pointer: Any, entry: Any, vector: Any) -> None:
        builder, unset = self.builder, self._type(ir.Undefined)
        amount = builder.load(builder.gep(self._amounts, [entry]))
        lanes = ir.VectorType(_INDEX, self.lanes)([0] * self.lanes)
        spread = builder.shuffle_vector(
            builder.insert_element(unset, amount, _INDEX(0)), unset, lanes
        )
        scaled = builder.fmul(spread, vector, flags=_FUSED)
        builder.store(builder.fadd(self.load(pointer), scaled, flags=_FUSED), pointer, align=4)

    def gather(self) -> None:
        builder = self.builder
        with builder.goto_entry_block():
            total = builder.alloca(self._type)
        with self.parts() as (part, _):
            builder.store(self.load(self.at(self.vector, part)), total, align=4)
            with cgutils.for_range(builder, self.count) as loop:
                self.add_scaled(total, loop.index, self.load(self.row(loop.index, part)))
            builder.store(self.load(total), self.at(self.vector, part), align=4)

    def scatter(self) -> None:
        with self.parts() as (part, _):
            vector = self.load(self.at(self.vector, part))
            with cgutils.for_range(self.builder, self.count) as loop:
                self.add_scaled(self.row(loop.index, part), loop.index, vector)


def _product(lanes: int, write: Any) -> Any:
    def product(context: Any, vector: Any, matrix: Any, rows: Any, amounts: Any, count: Any) -> Any:
        def emit(target: Any, builder: Any, signature: Any, values: Any) -> None:
            write(_Writer(lanes, target, builder, signature, values))

        return types.void(vector, matrix, rows, amounts, types.int64), emit

    return intrinsic(product)


# gather(vector, matrix, rows, amounts, count): vector += amounts[:count] @ matrix[rows[:count]]
gather_wide, gather_narrow = (_product(lanes, _Writer.gather) for lanes in (WIDE, NARROW))
# scatter(vector, matrix, rows, amounts, count): matrix[rows[n]] += amounts[n] * vector
scatter_wide, scatter_narrow = (_product(lanes, _Writer.scatter) for lanes in (WIDE, NARROW))
