"""The report's plots, as SVG elements."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from kibitz.lab import plots
from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.report.contents import BalanceReport
from kibitz.lab.report.wording import KINDS, STEP
from kibitz.lab.study.strengths import kind_of
from kibitz.lab.study.trace import STAGES

COLOURS = {
    "random": "#8a8f98",
    "search": plots.COLOURS[4],
    "strategy": plots.COLOURS[2],
    "agent": plots.COLOURS[0],
}
_FEWEST_GAMES = 100
_INK, _RULE = "#4a4f57", "#e4e2dc"


def _axes(drawn: Figure, grid: str) -> Axes:
    axes = drawn.subplots()
    axes.spines[["left", "bottom"]].set_color(_RULE)
    axes.tick_params(length=0, labelcolor=_INK, pad=6)
    axes.grid(axis="x" if grid == "x" else "y", color=_RULE, linewidth=0.7)
    axes.set_axisbelow(True)
    return axes


def _legend(drawn: Figure) -> None:
    drawn.legend(
        loc="outside upper left", ncols=4, columnspacing=1.2, handletextpad=0.4, handlelength=1.2
    )


def _whiskers(found: Sequence[Estimate]) -> list[list[float]]:
    return [[max(0, e.value - e.low) for e in found], [max(0, e.high - e.value) for e in found]]


def shares(report: BalanceReport) -> str:
    rows, strengths = report.shares[0], report.study.strengths
    with plots.figure(5.6, 3.2) as drawn:
        axes = _axes(drawn, "y")
        for number, strength in enumerate(strengths):
            cells = {n: it for n, row in enumerate(rows) if (it := row.cells[strength.spec])}
            shift = 0.14 * (number - (len(strengths) - 1) / 2)
            axes.errorbar(
                [place + shift for place in cells],
                [each.value for each in cells.values()],
                _whiskers(list(cells.values())),
                fmt="o",
                color=COLOURS[strength.kind],
                label=KINDS[strength.kind],
            )
        even = 1 / len(rows)
        axes.axhline(even, color=_INK, linewidth=0.9, linestyle=(0, (4, 3)), zorder=1)
        low, high = axes.get_ylim()
        axes.set_ylim(max(-0.02, min(low, even - 0.1)), min(1.02, max(high, even + 0.1)))
        names = [row.label.removeprefix("The ").removesuffix(" player")[:14] for row in rows]
        axes.set_xticks(range(len(rows)), names)
        axes.set_xlim(-0.5, len(rows) - 0.5)
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        _legend(drawn)
        return plots.svg(drawn)


def lengths(report: BalanceReport) -> str:
    samples = report.study.samples
    with plots.figure(5.6, 3.2) as drawn:
        axes = _axes(drawn, "x")
        for number, sample in enumerate(samples):
            marks = np.quantile(sample.moves, [0.05, 0.25, 0.5, 0.75, 0.95], method="nearest")
            colour = COLOURS[sample.strength.kind]
            axes.plot(marks[[0, 4]], [number] * 2, color=colour, linewidth=1.5)
            axes.barh(number, marks[3] - marks[1], 0.36, marks[1], color=colour, alpha=0.45)
            axes.plot(marks[2], number, "o", color=colour)
            axes.text(
                marks[2], number - 0.21, f"{marks[2]:,}", ha="center", va="bottom", color=_INK
            )
        axes.set_yticks(range(len(samples)), [KINDS[each.strength.kind] for each in samples])
        axes.set_ylim(len(samples) - 0.5, -0.6)
        axes.set_xlim(0, axes.get_xlim()[1] * 1.04)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.set_xlabel("moves", color=_INK)
        return plots.svg(drawn)


def ladder(report: BalanceReport) -> str:
    rungs = report.rungs
    with plots.figure(5.6, 0.9 + 0.3 * len(rungs)) as drawn:
        axes = _axes(drawn, "x")
        for height, rung in enumerate(rungs):
            whiskers = _whiskers([Estimate(rung.rating, *rung.interval)])
            axes.errorbar(
                rung.rating, height, xerr=whiskers, fmt="o", color=COLOURS[kind_of(rung.spec)]
            )
        axes.set_yticks(range(len(rungs)), [rung.name[:28] for rung in rungs])
        axes.set_ylim(-0.6, len(rungs) - 0.4)
        axes.set_xlim(right=max(axes.get_xlim()[1], 2 * STEP))
        axes.set_xlabel("rating, with random play at 0", color=_INK)
        return plots.svg(drawn)


def leads(report: BalanceReport, by: str) -> str:
    with plots.figure(5.6, 3.4) as drawn:
        axes, even = _axes(drawn, "y"), 1 / len(report.study.game.sides)
        for lead in filter(None, report.leads[by].values()):
            if lead.sample.size < _FEWEST_GAMES and lead.sample is not report.study.strongest:
                continue  # its band would hide the others
            stages = [stage for stage in range(1, STAGES) if len(lead.games_led(stage)) >= 10]
            held, times = [lead.holds(stage)(LEVEL) for stage in stages], np.divide(stages, STAGES)
            kind, is_best = lead.sample.strength.kind, lead.sample is report.study.strongest
            values, lows, highs = np.reshape(held, (-1, 3)).T
            axes.plot(
                times, values, color=COLOURS[kind], linewidth=1.2 + 1.2 * is_best, label=KINDS[kind]
            )
            axes.fill_between(
                times, lows, highs, color=COLOURS[kind], alpha=0.06 + 0.12 * is_best, linewidth=0
            )
        axes.axhline(even, color=_INK, linewidth=0.9, linestyle=(0, (4, 3)), zorder=1)
        axes.set_ylim(0, 1.01)
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["start", "¼", "half-time", "¾", "end"])
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        _legend(drawn)
        return plots.svg(drawn)
