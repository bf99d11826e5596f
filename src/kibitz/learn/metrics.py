"""A run's `metrics.csv`, and the same figures as TensorBoard events if that is installed."""

from __future__ import annotations

import csv
import importlib.util
import io
import statistics
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from kibitz.learn.folder import RunLedger
from kibitz.learn.learner import RoundStats
from kibitz.writing import write_atomically

METRICS, EVENTS = "metrics.csv", "tensorboard"

_STEP = "decisions"
_ROWS = 200  # in a sitting, at most, besides those of its checkpoints

_Row = dict[str, str]


class MetricsLog:
    """A table with a row for each count of decisions. A column is added when it is first used.

    Rows beyond `decisions` are dropped: they tell of work that a killed run lost.
    """

    def __init__(self, folder: Path, decisions: int) -> None:
        self._path = folder / METRICS
        self._rows = {step: row for step, row in _read(self._path).items() if step <= decisions}
        names = (name for row in self._rows.values() for name in row)
        self._columns = dict.fromkeys([_STEP, *names])
        self._can_append = self._has_warned = False
        self._events = _event_writer(folder / EVENTS, decisions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._events:
            self._events.close()

    def record(self, decisions: int, figures: Mapping[str, float]) -> None:
        named = {name.replace(" ", "_"): value for name, value in figures.items()}
        cells = {name: f"{v:.6g}" if isinstance(v, float) else str(v) for name, v in named.items()}
        is_last = decisions > max(self._rows, default=-1)
        is_enough = self._can_append and is_last and cells.keys() <= self._columns.keys()
        row = self._rows.setdefault(decisions, {_STEP: str(decisions)})
        row |= cells
        self._columns |= dict.fromkeys(cells)
        try:
            self._append(row) if is_enough else self._rewrite()
            self._can_append = True
        except OSError as error:  # as when a spreadsheet has it open; the next row tries again
            if not self._has_warned:
                warnings.warn(f"cannot write {self._path}: {error.strerror}", stacklevel=2)
            self._can_append, self._has_warned = False, True
        if self._events:
            for name, value in named.items():
                self._events.add_scalar(name, value, decisions)

    def _append(self, row: _Row) -> None:
        with self._path.open("a", encoding="utf-8", newline="") as file:
            csv.DictWriter(file, self._columns).writerow(row)

    def _rewrite(self) -> None:
        text = io.StringIO()
        table = csv.DictWriter(text, self._columns)
        table.writeheader()
        table.writerows(row for _, row in sorted(self._rows.items()))
        write_atomically(self._path, text.getvalue().encode())


class RoundAverager:
    """Makes rows of a sitting's rounds: the mean of each loss, and the speed, since the last."""

    def __init__(self, log: MetricsLog, ledger: RunLedger) -> None:
        self._log, self._ledger = log, ledger
        self._stride = (ledger.planned - ledger.spent) / _ROWS
        self._begin_row()

    def _begin_row(self) -> None:
        self._since, self._due = (self._ledger.decisions, self._ledger.seconds), self._ledger.spent
        self._due += self._stride
        self._losses: dict[str, list[float]] = {}

    def add(self, stats: RoundStats) -> None:
        for name, value in stats.metrics.items():
            self._losses.setdefault(name, []).append(value)
        if self._ledger.spent >= self._due:
            self.finish_row()

    def finish_row(self) -> None:
        ledger = self._ledger
        decisions, seconds = ledger.decisions - self._since[0], ledger.seconds - self._since[1]
        if decisions:
            work = {"seconds": ledger.seconds, "games": ledger.games, "cut_off": ledger.cut_off}
            speed = {"decisions_per_second": decisions / max(seconds, 1e-9)}
            losses = {name: statistics.fmean(values) for name, values in self._losses.items()}
            self._log.record(ledger.decisions, work | speed | losses)
            self._begin_row()


def _read(path: Path) -> dict[int, _Row]:
    """Read the rows by their decisions. A file that is no such table is set aside."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return {}
    try:
        lines = content.decode("utf-8-sig").splitlines(keepends=True)
        whole = [line for line in lines if line.endswith("\n")]  # a kill may tear the last
        rows = csv.DictReader(whole, restval="", restkey="")
        return {int(row[_STEP]): {name: row[name] for name in row if name} for row in rows}
    except (ValueError, KeyError, csv.Error):
        aside = path.replace(path.with_suffix(".damaged.csv"))
        warnings.warn(f"{path} cannot be read, so it is kept as {aside.name}", stacklevel=2)
        return {}


def _event_writer(folder: Path, decisions: int) -> Any:
    if not importlib.util.find_spec("tensorboard"):
        return None
    try:
        writer = importlib.import_module("torch.utils.tensorboard").SummaryWriter
        return writer(str(folder.absolute()), purge_step=decisions + 1, flush_secs=15)
    except Exception as error:  # an optional package that is broken should not stop a run
        warnings.warn(f"TensorBoard is installed, but cannot be used: {error}", stacklevel=2)
        return None
