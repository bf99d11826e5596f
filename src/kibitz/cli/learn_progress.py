"""Showing how training is going."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from kibitz.cli.options import tell

if TYPE_CHECKING:
    from kibitz.learn.folder import RunLedger
    from kibitz.learn.learner import RoundStats

SECONDS_BETWEEN_LINES = 10


@contextlib.contextmanager
def display() -> Iterator[Callable[[RunLedger, RoundStats], None]]:
    """Show training's progress: live in a terminal, or else as a plain line every so often."""
    if not sys.stderr.isatty():
        due = 0.0

        def line(ledger: RunLedger, stats: RoundStats) -> None:
            nonlocal due
            if ledger.seconds >= due or ledger.spent >= ledger.planned:
                due = (ledger.seconds // SECONDS_BETWEEN_LINES + 1) * SECONDS_BETWEEN_LINES
                tell(f"{_spent(ledger)}  {work(ledger)}; {_metrics(ledger, stats)}")

        yield line
        return

    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    console = Console(stderr=True, markup=False, highlight=False)
    with Live("Compiling, and playing at random to scale the inputs", console=console) as live:

        def redraw(ledger: RunLedger, stats: RoundStats) -> None:
            bar = Table.grid(padding=(0, 2))
            bar.add_row(ProgressBar(ledger.planned, ledger.spent, 40), _spent(ledger))
            live.update(Group(bar, work(ledger), _metrics(ledger, stats)))

        yield redraw


def clock(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _spent(ledger: RunLedger) -> str:
    if ledger.planned_decisions:
        return f"{clock(ledger.seconds)}, {min(ledger.spent / ledger.planned, 1):.0%} done"
    return f"{clock(ledger.seconds)} of {clock(ledger.planned)}"


def work(ledger: RunLedger) -> str:
    cut_off = f" ({ledger.cut_off:,} cut off)" * bool(ledger.cut_off)
    return f"{ledger.decisions:,} decisions in {ledger.games:,} games{cut_off}"


def _metrics(ledger: RunLedger, stats: RoundStats) -> str:
    speed = f"{ledger.decisions / max(ledger.seconds, 1e-9):,.0f} decisions a second"
    return ", ".join([speed, *(f"{name} {value:.3f}" for name, value in stats.metrics.items())])
