"""The lab's progress bar. It is drawn on standard error, and only a terminal sees it move."""

from __future__ import annotations

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from kibitz.cli.options import tell
from kibitz.errors import printable

_SECONDS_BETWEEN_LINES = 3
_CELLS = 20


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function of what is being done, how much so far, and out of how much.

    Meanwhile, whatever a user's Python prints goes to standard error too.
    """
    with contextlib.redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield _in_lines()
            return
        from rich import console, progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            *(progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()),
            console=console.Console(stderr=True),
            transient=True,
        ) as bar:
            task = bar.add_task("Starting", total=None)

            def show(label: str, done: int, total: int) -> None:
                if not done:
                    bar.reset(task)
                bar.update(task, description=printable(label), completed=done, total=total)

            yield show


def _in_lines() -> Callable[[str, int, int], None]:
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def show(label: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            filled = "#" * (_CELLS * done // max(total, 1))
            tell(f"{label} [{filled:.<{_CELLS}}] {done:,} of {total:,}")

    return show
