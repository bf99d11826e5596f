"""`sweep`: how the figures move with one or two numbers."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli import interrupts, lab_options, options
from kibitz.cli.options import argument, option, say

if TYPE_CHECKING:
    from kibitz.lab.sweep.plan import SweepPlan
    from kibitz.lab.sweep.running import BestPoint, SweepRow


@interrupts.interruptible()
def sweep(
    game: options.GameName,
    ranges: Annotated[
        list[str],
        argument(
            "NAME=VALUES...",
            'One or two, as hand_limit=5..9, komi=0..8:0.5 or "card[Cutter].cost=1,2,4".',
        ),
    ],
    target: Annotated[
        str | None, option("--target GOAL", '"even" for a fair first seat, or moves=40, ties=min.')
    ] = None,
    figure: Annotated[
        list[str] | None,
        option("--figure NAME", "Also show one, such as score.p1. May be repeated."),
    ] = None,
    games: options.OptionalGames = None,
    bots: lab_options.Bots = None,
    seats: options.Seats = None,
    opening: lab_options.Opening = 0,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    out: Annotated[
        Path | None, option("--out PATH", "The plot (.png, .svg), or a folder for all.")
    ] = None,
    csv: Annotated[Path | None, option("--csv FILE", "Write the table.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play the same deals at each value of one or two numbers or card cells."""
    from kibitz.lab import csv_files
    from kibitz.lab.sim import Trial
    from kibitz.lab.sweep import goals, result
    from kibitz.lab.sweep.plan import plan
    from kibitz.lab.sweep.ranges import read_axis

    axes = [read_axis(each) for each in ranges]
    base = options.load_game(game, players, settings)
    picture, csv = result.outputs(base, out, csv)
    specs = lab_options.line_up(base, seats, bots)
    trial = Trial.of([base], specs, games=games, seed=seed, opening=opening)
    goal = None if target is None else goals.read_goal(base, target)
    also, planned = [goals.read_figure(base, name) for name in figure or ()], plan(base, axes)
    with lab_options.working(workers, cluster) as pool:
        found, interrupted = interrupts.so_far(
            lambda: result.run_sweep(pool, planned, trial, goal, also)
        )
    words = [*ranges, *(["--target", target] if target else [])]
    words += [word for name in figure or () for word in ("--figure", name)]
    found.draw(picture, source := found.trial.provenance(base, "sweep", *words))
    if csv:
        csv_files.write_csv(csv, *found.csv_table())
    if as_json:
        ending = {"plot": str(picture), "interrupted": interrupted, "notes": found.notes}
        options.print_json(source.to_json() | found.to_json() | ending)
    else:
        say(f"{found.caption}. Brackets hold 95% intervals.\n")
        _show_rows(planned, found.rows, found.shown)
        verdict = _verdict(found.best) if found.best else []
        say("\n".join([*verdict, *found.notes, *source.lines()]))
        say(f"Wrote {picture}" + f" and {csv}" * bool(csv))
    interrupts.exit_if(interrupted)
    if found.has_failure:
        raise typer.Exit(options.FAILED)


def _show_rows(plan: SweepPlan, rows: Sequence[SweepRow], names: Sequence[str]) -> None:
    from kibitz.lab import figures

    lines = [[*(axis.name for axis in plan.axes), *map(figures.words, names), ""]]
    for row in rows:
        cells = ["a rule fails" if row.failure else "not played", *[""] * (len(names) - 1)]
        if row.tally.games:
            cells = [figures.shown(name, figures.estimate(row.tally, name)) for name in names]
        lines.append([*row.point.values.values(), *cells, "now" * (row.point == plan.unchanged)])
    lab_options.table(lines)
    say()
    for row in rows:
        if row.failure:
            say(f"With {row.point}:\n{textwrap.indent(row.failure, '  ')}\n")


def _verdict(choice: BestPoint) -> list[str]:
    from kibitz.lab.figures import shown

    goal, best = choice.goal, choice.best
    lines = [f"The goal is {goal}."]
    lines.append(f"  Closest: {best.point}, with {shown(goal.figure, choice.estimate(best))}.")
    if choice.again is None:
        lines.append("  It was not played again on new deals, and may have been lucky.")
    elif choice.again.failure:
        lines.append(f"  On new deals a rule fails there: {choice.again.failure}")
    else:
        again = choice.estimate(choice.again)
        misses = math.isfinite(goal.value) and again.excludes(goal.value)
        lines.append(f"  On new deals: {shown(goal.figure, again)}{', off the goal' * misses}.")
    if choice.close:
        listed = "; ".join(str(row.point) for row in choice.close[:6])
        listed += f"; and {len(choice.close) - 6} more" * (len(choice.close) > 6)
        lines.append(f"  Too close to rule out with this many games: {listed}.")
    return [*lines, ""]
