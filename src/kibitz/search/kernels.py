"""Compiling this package's kernels with Numba, and keeping them on disk."""

from __future__ import annotations

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

from kibitz.errors import waiting

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


@functools.cache
def sources_digest(folder: Path = Path(__file__).parent) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(sources).hexdigest()


@functools.cache
def _say_why() -> None:
    waiting.info("Compiling Kibitz's own kernels, which takes some seconds the first time.")


class _LabelledFiles(IndexDataCacheFile):
    """Cache files that each say what code they hold.

    Numba writes an index before the code that it points to, and reuses the code's file names.
    After a kill, a full disk or a race, that is other code, so each file says what it is for.
    """

    def save(self, key: Any, data: Any) -> None:
        super().save(key, ((key, self._source_stamp, self._version), data))

    def load(self, key: Any) -> Any:
        label, data = super().load(key) or (None, None)
        return data if label == (key, self._source_stamp, self._version) else None


class _Cache(FunctionCache):
    """A kernel cache that watches this whole package, where Numba's own watches one file."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _LabelledFiles

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(signature, codegen), sources_digest())

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            found = None
        if found is None:
            _say_why()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile a function without Numba's runtime: it cannot allocate, and counts no references."""
    return cast(Function, numba.njit(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a function into the kernels that call it. A call would copy its tuples' fields."""
    options = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(forceinline=True, **options)(function))


def entry_point(function: Function) -> Function:
    """Compile a kernel for Python to call. It is cached along with all that it calls."""
    compiled: Any = kernel(function)
    with contextlib.suppress(RuntimeError):  # there is no folder that may be written to
        compiled._cache = _Cache(function)  # noqa: SLF001  (Numba has no public way)
    return cast(Function, compiled)
