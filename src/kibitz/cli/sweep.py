"""`sweep`: how the figures move with one or two numbers."""

from __future__ import annotations

import dataclasses
import itertools
import math
import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz.cli import interrupts, lab_options, options
from kibitz.cli.options import say
from kibitz.cli.sim import summary
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.lab.sweep.plan import SweepPlan
    from kibitz.lab.sweep.running import BestPoint, SweepRow
    from kibitz.runtime.game import Game

_PICTURES = (".png", ".svg")


@interrupts.interruptible()
def sweep(
    game: options.GameName,
    ranges: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=VALUES...",
            help='One or two, as hand_limit=5..9, komi=0..8:0.5 or "card[Cutter].cost=1,2,4".',
        ),
    ],
    target: Annotated[
        str | None,
        typer.Option(metavar="GOAL", help='"even" for a fair first seat, or moves=40, ties=min.'),
    ] = None,
    figure: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also show one, such as score.p1. May be repeated."),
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
        Path | None,
        typer.Option("--out", metavar="PATH", help="The plot (.png, .svg), or a folder for all."),
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play the same deals at each value of one or two numbers or card cells."""
    from kibitz.lab.sim import Trial
    from kibitz.lab.sweep import goals, plot, running
    from kibitz.lab.sweep.plan import plan
    from kibitz.lab.sweep.ranges import read_axis

    axes = [read_axis(each) for each in ranges]
    base = options.load_game(game, players, settings)
    picture, csv = _outputs(base, out, csv)
    specs = lab_options.line_up(base, seats, bots)
    trial = Trial.of([base], specs, games=games, seed=seed, opening=opening)
    goal = None if target is None else goals.read_goal(base, target)
    asked = [*([goal.figure] if goal else []), *(goals.read_figure(base, n) for n in figure or ())]
    planned = plan(base, axes)
    with lab_options.working(workers, cluster) as pool:
        rows, interrupted = interrupts.so_far(lambda: running.sweep(pool, planned, trial))
        notes = _stopped(rows, trial.games) * interrupted
        choice = running.choose(rows, goal) if goal else None
        if choice and not interrupted:
            best = choice.best.point
            again, interrupted = interrupts.so_far_or_none(
                lambda: running.play_again(pool, planned, best, trial)
            )
            choice = dataclasses.replace(choice, again=again[0] if again else None)
            counted = again[0].tally.games if again else 0
            notes += [
                f"Interrupted after the sweep: the check on new deals counts {counted:,} "
                f"of {trial.games:,} games."
            ] * interrupted

    trial = dataclasses.replace(trial, games=max(row.tally.games for row in rows) or trial.games)
    words = [*ranges, *(["--target", target] if target else [])]
    words += [word for name in figure or () for word in ("--figure", name)]
    source, names = trial.provenance(base, "sweep", *words), _worth_showing(base, rows, asked)
    title = base.title + ", interrupted" * interrupted
    caption = f"{title}: {many(trial.games, 'game')} at each value, on the same deals"
    caption += f", {lab_options.played_by(trial)}"
    plot.draw(picture, planned, rows, names, choice, caption, source)
    if csv:
        _write_csv(csv, planned, rows)
    notes += _unseen(rows, asked) + lab_options.cautions(base, trial, (row.tally for row in rows))
    if as_json:
        points = [_row_json(base, row) for row in rows]
        found = {"points": points, "target": choice and _choice_json(choice), "plot": str(picture)}
        ending = {"interrupted": interrupted, "notes": notes}
        options.print_json(source.to_json() | {"games": trial.games} | found | ending)
    else:
        say(f"{caption}. Brackets hold 95% intervals.\n")
        _show_rows(planned, rows, names)
        say("\n".join([*(_verdict(choice) if choice else ()), *notes, *source.lines()]))
        say(f"Wrote {picture}" + f" and {csv}" * bool(csv))
    interrupts.exit_if(interrupted)
    if any(row.failure for row in rows) or (choice and choice.again and choice.again.failure):
        raise typer.Exit(options.FAILED)


def _stopped(rows: Sequence[SweepRow], asked: int) -> list[str]:
    reached = sum(bool(row.tally.games or row.failure) for row in rows)
    values = "each value" if reached == len(rows) else f"{reached} of the {len(rows)} values"
    return [interrupts.note(max(row.tally.games for row in rows), asked, f" at {values}")]


def _outputs(game: Game, out: Path | None, csv: Path | None) -> tuple[Path, Path | None]:
    from kibitz.lab import csv_files

    if out and out.suffix.lower() == ".csv" and not csv:
        out, csv = out.with_suffix(".png"), out
    elif out and (out.is_dir() or not out.suffix):
        out, csv = out / "sweep.png", csv or out / "sweep.csv"
    elif out and out.suffix.lower() not in _PICTURES:
        raise KibitzError(f"a plot is a .png or .svg file, and {out} is neither")
    if out is None:
        numbers = (f"-{number}" * (number > 1) for number in itertools.count(1))
        paths = (Path(f"{game.name}-sweep{number}.png") for number in numbers)
        out = next(path for path in paths if not os.path.lexists(path))
    if out == csv:
        raise KibitzError(f"the plot and the table cannot both be {out}")
    csv_files.must_be_new(out, csv)
    return out, csv


def _worth_showing(game: Game, rows: Sequence[SweepRow], asked: Sequence[str]) -> list[str]:
    from kibitz.lab import figures

    alone, has_stakes = game.players == 1, game.has_stakes
    kind = "score" if has_stakes or not figures.has_winners(game) else "wins" if alone else "share"
    seats = range(1 if game.players == 2 else game.players)
    endings = [*["ties"] * figures.has_winners(game), "cut_off"]
    seen = [name for name in endings if any(row.tally.total(name) for row in rows)]
    lengths = {moves for row in rows if row.tally.games for moves in row.tally.extremes("moves")}
    names = [*(f"{kind}.p{seat + 1}" for seat in seats), *seen, *["moves"] * (len(lengths) > 1)]
    return list(dict.fromkeys([*names, *["score.p1"] * (alone and game.has_scores), *asked]))


def _unseen(rows: Sequence[SweepRow], asked: Sequence[str]) -> list[str]:
    """A Python game need not list its actions, so only play shows up a misspelt one."""
    from kibitz.lab import figures

    seen = figures.actions_in(*(row.tally for row in rows))
    wanted = (n.partition(".")[2] for n in asked if figures.family(n) in ("action", "used"))
    return [
        f'No game had an action "{name}"{suggest_or_list(name, seen)}'
        for name in dict.fromkeys(wanted)
        if seen and name not in seen
    ]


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


def _row_json(game: Game, row: SweepRow) -> dict[str, Any]:
    traced = {"fingerprint": row.source.fingerprint, "command": row.source.command}
    found = summary(game, row.tally) if row.tally.games else {"error": row.failure or "not played"}
    return {"values": row.point.values} | traced | found


def _choice_json(choice: BestPoint) -> dict[str, Any]:
    goal, new_deals = choice.goal, None
    if again := choice.again:
        found = {"error": again.failure} if again.failure else choice.estimate(again).to_json()
        new_deals = found | {"command": again.source.command}
    return {
        "figure": goal.figure,
        "aim": {math.inf: "max", -math.inf: "min"}.get(goal.value, goal.value),
        "best": choice.best.point.values,
        **choice.estimate(choice.best).to_json(),
        "new_deals": new_deals,
        "too_close": [row.point.values for row in choice.close],
    }


def _write_csv(path: Path, plan: SweepPlan, rows: Sequence[SweepRow]) -> None:
    from kibitz.lab import csv_files, figures

    names = figures.names(plan.base, figures.actions_in(*(row.tally for row in rows)))
    columns = [f"{name}{end}" for name in names for end in ("", " low", " high")]
    header = [*(axis.name for axis in plan.axes), "games", *columns]
    lines = []
    for row in rows:
        pairs = zip(plan.axes, row.point.values.values(), strict=True)
        values = [float(value) if axis.numbers else value for axis, value in pairs]
        found: list[float | None] = [None] * len(columns)
        if row.tally.games:
            found = [number for name in names for number in figures.estimate(row.tally, name)]
        source = lab_options.source_cells(row.source)
        lines.append([*values, row.tally.games, *found, *source, row.failure])
    csv_files.write_csv(path, [*header, *lab_options.SOURCE_COLUMNS, "error"], lines)
