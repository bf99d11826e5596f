"""A kernel's arguments: tensors that it sees as arrays, passed as one flat list of words.

PyTorch owns all memory, and a kernel is given only addresses. Each thread sees its own row of a
tensor, so a kernel that was written for a batch of games runs unchanged on a batch of one.
"""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


@dataclass(frozen=True)
class Rows:
    """A tensor by thread whose elements PyTorch lacks: unsigned ones are signed, records bytes."""

    tensor: Tensor
    dtype: np.dtype[Any]


class ArrayForm(NamedTuple):
    """An array's layout, which a kernel is compiled with. Only its address is passed."""

    dtype: np.dtype[Any]
    step: int  # the bytes from one thread's row to the next
    shape: tuple[int, ...]  # of a row


class TupleForm(NamedTuple):
    kind: type
    parts: tuple[Form, ...]


Form = ArrayForm | TupleForm | type[np.generic]

_NUMBERS = {bool: np.bool_, int: np.int64, float: np.float64, np.float32: np.float32}


def spread(one: Any, threads: int, device: torch.device, shared: Collection[str] = ()) -> Any:
    """Copy a named tuple's arrays for every thread, but for the `shared`, which none writes."""
    return one._replace(
        **{
            name: _rows_of(array, threads, device, is_shared=name in shared)
            for name, array in one._asdict().items()
            if isinstance(array, np.ndarray)
        }
    )


def _rows_of(array: NDArray[Any], threads: int, device: torch.device, *, is_shared: bool) -> Any:
    held = as_tensor(array).to(device)
    rows = held.expand(threads, *held.shape)
    rows = rows if is_shared else rows.clone(memory_format=torch.contiguous_format)
    return Rows(rows, array.dtype) if _is_foreign(array.dtype) else rows


def _is_foreign(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "V" or (dtype.kind == "u" and dtype.itemsize > 1)


def as_tensor(array: NDArray[Any]) -> Tensor:
    """Turn an array into a tensor, in the form in which `Rows` holds it."""
    array = np.ascontiguousarray(array)
    if array.dtype.kind == "V":
        return torch.from_numpy(array.view(np.uint8).reshape(*array.shape, array.itemsize))
    return torch.from_numpy(array.view(f"i{array.itemsize}") if _is_foreign(array.dtype) else array)


def tensor_of(rows: Rows | Tensor) -> Tensor:
    return rows.tensor if isinstance(rows, Rows) else rows


def row_of(rows: Rows | Tensor, thread: int) -> NDArray[Any]:
    """A copy on the host of what one thread sees."""
    array: NDArray[Any] = tensor_of(rows)[thread].cpu().numpy().copy()
    if isinstance(rows, Tensor):
        return array
    return array.view(rows.dtype)[..., 0] if rows.dtype.kind == "V" else array.view(rows.dtype)


def flatten(value: Any, threads: int, device: torch.device, words: list[int]) -> Form:
    """Check a value's addresses, as kernels don't, and add its words to the list."""
    if isinstance(value, tuple):
        return TupleForm(type(value), tuple(flatten(n, threads, device, words) for n in value))
    if not isinstance(value, Rows | Tensor):
        number = _NUMBERS[type(value)]
        is_real = issubclass(number, np.floating)
        words.append(struct.unpack("q", struct.pack("d", value))[0] if is_real else int(value))
        return number
    tensor = tensor_of(value)
    dtype = value.dtype if isinstance(value, Rows) else _numpy_dtype(tensor.dtype)
    if tensor.device != device or len(tensor) != threads or not tensor[0].is_contiguous():
        raise ValueError(f"a kernel needs {threads} contiguous rows on {device}")
    shape = tensor.shape[1 : -1 if dtype.kind == "V" else None]
    words.append(tensor.data_ptr())
    step = tensor.stride(0) * tensor.element_size() if threads > 1 else 0
    return ArrayForm(dtype, step, tuple(shape))


@functools.cache
def _numpy_dtype(dtype: torch.dtype) -> np.dtype[Any]:
    return torch.zeros(0, dtype=dtype).numpy().dtype


def rebuilt(
    form: Form,
    words: Iterator[Any],
    number: Callable[[type[np.generic], Any], Any],
    array: Callable[[ArrayForm, Any], Any],
    group: Callable[[TupleForm, list[Any]], Any],
) -> Any:
    """Undoes `flatten`, given how to make each kind of thing from its words."""
    if isinstance(form, TupleForm):
        return group(form, [rebuilt(part, words, number, array, group) for part in form.parts])
    if isinstance(form, ArrayForm):
        return array(form, next(words))
    return number(form, next(words))
