"""The picture of a run: rating against training time or decisions, with the ladder behind it."""

from __future__ import annotations

import io
from pathlib import Path

from matplotlib.figure import Figure

from kibitz.learn.rating import RunRatings
from kibitz.writing import write_atomically

PLOT = "rating.png"

_INK, _GREY = "#1f5fa8", "#777777"


def draw(folder: Path, title: str, ratings: RunRatings, *, by_decisions: bool = False) -> Path:
    figure = Figure(figsize=(8, 4.8), dpi=120, layout="constrained")
    axes, points = figure.subplots(), ratings.points
    spent = [point.decisions if by_decisions else point.seconds for point in points]
    axes.errorbar(
        spent,
        [point.rating for point in points],
        [
            [max(0, point.rating - point.interval[0]) for point in points],
            [max(0, point.interval[1] - point.rating) for point in points],
        ],
        color=_INK,
        marker="o",
        capsize=3,
        zorder=3,
    )
    for point, across in zip(points, spent, strict=True):
        bound = "≥ " if point.is_lower_bound else "≤ " if point.is_upper_bound else ""
        label = f"{bound}{point.rating:.0f}{', new rung' * point.frozen}"
        spot = across, point.rating
        axes.annotate(label, spot, (7, -13), textcoords="offset points", color=_INK, fontsize=9)
    for rating in ratings.rungs.values():
        axes.axhline(rating, color=_GREY, linewidth=0.6, linestyle=":")

    # Rungs may be close together, so each name is moved up until it clears the one below.
    low, high = axes.get_ylim()
    height = low
    for name, rating in sorted(ratings.rungs.items(), key=lambda rung: rung[1]):
        height = max(rating, height + (high - low) * 0.035)
        beside = axes.get_yaxis_transform()
        axes.text(1.01, height, name, transform=beside, va="center", color=_GREY, fontsize=9)
    budget, unit = ("decisions", "decisions") if by_decisions else ("self-play time", "seconds")
    axes.set_title(f"{title}: rating by {budget}", loc="left", parse_math=False)
    axes.set(xlabel=f"{unit} of training", ylabel="rating, with its 95% interval")
    axes.set_xlim(0, max(spent[-1], 0.01) * 1.2)
    axes.spines[["top", "right"]].set_visible(False)

    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    write_atomically(folder / PLOT, picture.getvalue())
    return folder / PLOT
