"""Keeping the finished part of a long job when Ctrl-C stops it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, carrying what the function would have returned for the work that had finished.

    It is still a `KeyboardInterrupt`, so a program that does not ask for the result just stops.
    """

    def __init__(self, so_far: Any) -> None:
        super().__init__()
        self.so_far = so_far


def keep_partial_result(so_far: Callable[[], object]) -> contextlib.AbstractContextManager[None]:
    """Turn Ctrl-C into `Interrupted(so_far())`, or leave it plain if that gives None.

    Ctrl-C can come between any two steps, so the body must record each result in one assignment.
    """
    return wrap_partial_result(lambda _: so_far())


@contextlib.contextmanager
def wrap_partial_result(wrap: Callable[[Any], object]) -> Iterator[None]:
    """As `keep_partial_result`, for one stage: `wrap` is given its finished part, or None."""
    try:
        yield
    except KeyboardInterrupt as stop:
        result = wrap(stop.so_far if isinstance(stop, Interrupted) else None)
        raise (KeyboardInterrupt() if result is None else Interrupted(result)) from None
