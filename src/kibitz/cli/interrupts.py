"""Ctrl-C and SIGTERM in the commands that play many games: they print what there is."""

from __future__ import annotations

import contextlib
import signal
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import typer

from kibitz.cli import options

Result = TypeVar("Result")

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE = 3  # seconds


@contextlib.contextmanager
def interruptible(unit: str = "game") -> Iterator[None]:
    """Decorates a command that calls `so_far`. It says so if no `unit` of work had finished."""
    before = {number: signal.getsignal(number) for number in _SIGNALS}
    try:
        yield
    except KeyboardInterrupt:
        when = f"before there was a finished {unit} to report"
        options.tell(f"Interrupted {when}.")
        options.report_failure(f"interrupted {when}", interrupted=True)
        raise typer.Exit(options.INTERRUPTED) from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def so_far(work: Callable[[], Result]) -> tuple[Result, bool]:
    """Run work. Gives its result or its finished part, and whether it was interrupted.

    With no finished part, the interrupt is raised. Afterwards there is a result to lose, so further
    interrupts are held off while the command stops its workers and prints.
    """
    from kibitz.workers.interrupts import Interrupted

    _handle(signal.default_int_handler)
    try:
        return work(), False
    except Interrupted as interrupt:
        return interrupt.so_far, True
    finally:
        _handle(_DelayedExit())


def exit_if(is_interrupted: bool) -> None:
    if is_interrupted:
        raise typer.Exit(options.INTERRUPTED)


def _handle(handler: Callable[..., object]) -> None:
    for number in _SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as in a job run in the background
            signal.signal(number, handler)


class _DelayedExit:
    """A signal handler that gives in only to someone who is still asking seconds later."""

    def __init__(self) -> None:
        self._first: float | None = None

    def __call__(self, *_: object) -> None:
        self._first = self._first or time.monotonic()
        if time.monotonic() - self._first > _PATIENCE:
            raise SystemExit(options.INTERRUPTED)
