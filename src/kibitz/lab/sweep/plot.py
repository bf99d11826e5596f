"""A sweep's picture: a panel for each figure, with the first number along the bottom."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from kibitz.lab import figures, plots
from kibitz.lab.provenance import Provenance
from kibitz.lab.sweep.plan import SweepPlan
from kibitz.lab.sweep.running import BestPoint, SweepRow
from kibitz.language.seats import SEAT_LABELS

_MOST_TICKS = 12
_INK = "#444444"  # for a figure that is no seat's


def draw(
    path: Path,
    plan: SweepPlan,
    rows: Sequence[SweepRow],
    names: Sequence[str],
    choice: BestPoint | None,
    caption: str,
    source: Provenance,
) -> None:
    panels: dict[str, list[str]] = {}
    for name in names:  # with one number swept, the seats share a panel
        by_seat = len(plan.axes) == 1 and figures.family(name) not in ("action", "used")
        panels.setdefault(figures.family(name) if by_seat else name, []).append(name)
    across = min(len(panels), 2 if len(panels) == 4 else 3)
    down = math.ceil(len(panels) / across)
    with plots.figure(4 * max(2, across), 3.2 * down + 1.1) as drawn:
        for index, shown in enumerate(panels.values(), 1):
            _panel(drawn.add_subplot(down, across, index), plan, rows, shown, choice)
        lines, labels = max((axes.get_legend_handles_labels() for axes in drawn.axes), key=_size)
        if len(labels) > 1:
            title = plan.axes[1].name if len(plan.axes) == 2 else "seat"
            drawn.legend(lines, labels, title=title, loc="outside right center")
        caption += ". Bars are 95% intervals" + ", and the ring is closest to the goal" * bool(
            choice
        )
        drawn.suptitle(textwrap.fill(f"{caption}.", 40 * max(2, across)), x=0.01, ha="left")
        foot = textwrap.fill(source.lines()[0], 55 * max(2, across))
        drawn.supxlabel(foot, x=0.01, ha="left", fontsize=8, color=plots.GREY)
        plots.save(drawn, path)


def _size(entries: tuple[object, list[str]]) -> int:
    return len(entries[1])


def _panel(
    axes: Axes,
    plan: SweepPlan,
    rows: Sequence[SweepRow],
    names: Sequence[str],
    choice: BestPoint | None,
) -> None:
    along = plan.axes[0]
    places = dict(zip(along.values, along.numbers or range(len(along.values)), strict=True))
    if len(plan.axes) == 1:
        series = [(name.partition(".")[2], name, rows) for name in names]
        seats = dict(zip(SEAT_LABELS, itertools.cycle(plots.COLOURS)))
        colours = [seats.get(label, _INK) for label, _, _ in series]
    else:
        other = plan.axes[1].values
        series = [(value, names[0], rows[n :: len(other)]) for n, value in enumerate(other)]
        colours = list(matplotlib.colormaps["viridis"](np.linspace(0, 0.85, len(other))))
    gap = np.diff(sorted(places.values())).min()
    for index, (label, name, theirs) in enumerate(series):
        nudge = gap * min(0.04, 0.3 / len(series)) * (index - (len(series) - 1) / 2)
        ordered = sorted(theirs, key=lambda row: places[row.point.values[along.name]])
        x = [places[row.point.values[along.name]] + nudge for row in ordered]
        value, low, high = np.array([_numbers(row, name) for row in ordered]).T
        bars = np.maximum([value - low, high - value], 0)
        line = "-" if along.numbers else "none"
        axes.errorbar(
            x, value, bars, color=colours[index], marker="o", ms=4, ls=line, label=label, capsize=2
        )
        for row, *spot in zip(ordered, x, value, strict=True):
            if choice and row is choice.best and name == choice.goal.figure:
                axes.plot(*spot, marker="o", ms=15, mfc="none", color="black")
    title = figures.words(names[0])
    axes.set_title(title.partition("'s ")[2] if len(names) > 1 else title, fontsize=10)
    axes.set_xlabel(along.name)
    if len(places) <= _MOST_TICKS or not along.numbers:
        axes.set_xticks(list(places.values()), list(places))
    if figures.is_share(names[0]):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        axes.ticklabel_format(axis="y", useOffset=False)
    if choice and choice.goal.figure in names and math.isfinite(choice.goal.value):
        axes.axhline(choice.goal.value, color=plots.GREY, ls=":", lw=1)
    elif figures.family(names[0]) == "share":
        axes.axhline(1 / len(plan.base.sides), color=plots.GREY, ls=":", lw=1)


def _numbers(row: SweepRow, name: str) -> list[float]:
    """A row's estimate and its ends, or NaNs, which leave a gap, if it has no games."""
    if not row.tally.games:
        return [math.nan] * 3
    return [end if math.isfinite(end) else math.nan for end in figures.estimate(row.tally, name)]
