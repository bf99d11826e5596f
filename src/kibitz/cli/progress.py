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
            report = now_and_then()
            yield lambda *progress: report(_line(*progress))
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


def now_and_then() -> Callable[[str], None]:
    """Make a `tell` that passes on every warning, but other news only every few seconds."""
    due = time.monotonic() + _SECONDS_BETWEEN_LINES

    def progress(news: str) -> None:
        nonlocal due
        if news.startswith("warning:") or time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_LINES
            tell(news)

    return progress


def _line(label: str, done: int, total: int) -> str:
    filled = "#" * (_CELLS * done // max(total, 1))
    return f"{label} [{filled:.<{_CELLS}}] {done:,} of {total:,}"
