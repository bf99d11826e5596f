"""The CPU's kernels, rebuilt from their Python source for another target."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

from numba import cuda
from numba.core.registry import CPUDispatcher

Launch = Callable[[tuple[int, ...]], None]  # takes the words of `arguments.flatten`

WARP = 32  # threads in a block; games diverge, so small blocks keep more of the GPU busy


class Porter:
    def __init__(self, swapped: Mapping[Any, Any], build: Callable[[Any], Any]) -> None:
        """`swapped` gives the target's version of what only the CPU can do."""
        self._ported = {id(original): each for original, each in swapped.items()}
        self._build, self._originals = build, list(swapped)

    def port(self, thing: Any) -> Any:
        """Rebuild a kernel and all that it calls. Anything else is left as it is."""
        if id(thing) not in self._ported and isinstance(thing, CPUDispatcher):
            source, scope = thing.py_func, thing.py_func.__globals__
            used = {n: self.port(scope[n]) for n in source.__code__.co_names if n in scope}
            copy = FunctionType(source.__code__, scope | used, None, source.__defaults__)
            self._originals.append(thing)  # or its id could be given to another
            self._ported[id(thing)] = self._build(copy)
        return self._ported.get(id(thing), thing)


def per_thread(work: Any, unpack: Any, threads: int) -> Callable[[Any], None]:
    """Wrap work as a kernel. A thread whose game has failed idles until the host asks why."""

    def kernel(words: Any) -> None:
        thread = cuda.grid(1)
        if thread < threads:
            given = unpack(words, thread)
            failure = given[0]
            if not failure[0]:
                failure[0] = work(*given[1:])[0]

    return kernel
