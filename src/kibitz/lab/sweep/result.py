"""A whole sweep, with the check of its best value, as notes, JSON, a table and a plot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kibitz.arena.matches import interruption_note
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.lab import csv_files, figures
from kibitz.lab.pool import LabPool
from kibitz.lab.provenance import COLUMNS, Provenance
from kibitz.lab.sim import Trial
from kibitz.lab.summary import tally_json
from kibitz.lab.sweep import plot, running
from kibitz.lab.sweep.goals import Goal
from kibitz.lab.sweep.plan import SweepPlan
from kibitz.lab.sweep.running import BestPoint, SweepRow
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.workers.interrupts import wrap_partial_result


@dataclass(frozen=True)
class SweepResult:
    plan: SweepPlan
    trial: Trial  # as far as it was played
    rows: list[SweepRow]
    best: BestPoint | None
    asked: Sequence[str]  # figures to show beside the usual ones
    stop: str = ""  # how it was interrupted

    @property
    def shown(self) -> list[str]:
        """The figures that are worth showing."""
        return _worth_showing(self.plan.base, self.rows, self.asked)

    @property
    def caption(self) -> str:
        title = self.plan.base.title + ", interrupted" * bool(self.stop)
        games = many(self.trial.games, "game")
        return f"{title}: {games} at each value, on the same deals, {self.trial.played_by()}"

    @property
    def notes(self) -> list[str]:
        cautions = self.trial.cautions(self.plan.base, (row.tally for row in self.rows))
        return [self.stop] * bool(self.stop) + _unseen(self.rows, self.asked) + cautions

    @property
    def has_failure(self) -> bool:
        again = self.best.again if self.best else None
        return any(row and row.failure for row in (*self.rows, again))

    def draw(self, path: Path, source: Provenance) -> None:
        plot.draw(path, self.plan, self.rows, self.shown, self.best, self.caption, source)

    def to_json(self) -> dict[str, Any]:
        points = [_row_json(self.plan.base, row) for row in self.rows]
        target = self.best and _choice_json(self.best)
        return {"games": self.trial.games, "points": points, "target": target}

    def csv_table(self) -> csv_files.CsvTable:
        plan, lines = self.plan, []
        names = figures.names(plan.base, figures.actions_in(*(row.tally for row in self.rows)))
        columns = [f"{name}{end}" for name in names for end in ("", " low", " high")]
        for row in self.rows:
            pairs = zip(plan.axes, row.point.values.values(), strict=True)
            values = [float(value) if axis.numbers else value for axis, value in pairs]
            found: list[float | None] = [None] * len(columns)
            if row.tally.games:
                found = [number for name in names for number in figures.estimate(row.tally, name)]
            lines.append([*values, row.tally.games, *found, *row.source.cells(), row.failure])
        return [*(axis.name for axis in plan.axes), "games", *columns, *COLUMNS, "error"], lines


def run_sweep(
    pool: LabPool, plan: SweepPlan, trial: Trial, goal: Goal | None = None, also: Sequence[str] = ()
) -> SweepResult:
    """Play every point, and then the one closest to the goal again, on new deals.

    `also` names more figures to show. Ctrl-C raises `Interrupted`, with the result so far.
    """

    def result(rows: list[SweepRow], stop: str = "") -> SweepResult:
        played = replace(trial, games=max(row.tally.games for row in rows) or trial.games)
        best = running.choose(rows, goal) if goal else None
        return SweepResult(plan, played, rows, best, [goal.figure, *also] if goal else also, stop)

    def cut_short(rows: list[SweepRow]) -> SweepResult:
        reached = sum(bool(row.tally.games or row.failure) for row in rows)
        values = "each value" if reached == len(rows) else f"{reached} of the {len(rows)} values"
        played = max(row.tally.games for row in rows)
        return result(rows, interruption_note(played, trial.games, f" at {values}"))

    def partly_checked(again: list[SweepRow] | None) -> SweepResult:
        counted = f"{again[0].tally.games if again else 0:,} of {trial.games:,} games"
        stop = f"Interrupted after the sweep: the check on new deals counts {counted}."
        return replace(found, best=replace(best, again=again[0] if again else None), stop=stop)

    with wrap_partial_result(lambda rows: rows and cut_short(rows)):
        found = result(running.sweep(pool, plan, trial))
    if found.best is None:
        return found
    best = found.best
    with wrap_partial_result(partly_checked):
        (again,) = running.play_again(pool, plan, best.best.point, trial)
    return replace(found, best=replace(best, again=again))


def outputs(game: Game, out: Path | None, csv: Path | None) -> tuple[Path, Path | None]:
    """Where the plot and the table go, given `--out` and `--csv`. Both must be new."""
    if out and out.suffix.lower() == ".csv" and not csv:
        out, csv = out.with_suffix(".png"), out
    elif out and (out.is_dir() or not out.suffix):
        out, csv = out / "sweep.png", csv or out / "sweep.csv"
    elif out and out.suffix.lower() not in (".png", ".svg"):
        raise KibitzError(f"a plot is a .png or .svg file, and {out} is neither")
    out = out or csv_files.unused(Path(f"{game.name}-sweep"), ".png")
    if out == csv:
        raise KibitzError(f"the plot and the table cannot both be {out}")
    csv_files.must_be_new(out, csv)
    return out, csv


def _worth_showing(game: Game, rows: Sequence[SweepRow], asked: Sequence[str]) -> list[str]:
    alone, has_stakes = len(game.sides) == 1, game.has_stakes
    kind = "score" if has_stakes or not figures.has_winners(game) else "wins" if alone else "share"
    seats = [0] if len(game.sides) == 2 else [side[0] for side in game.sides]
    endings = [*["ties"] * figures.has_winners(game), "cut_off"]
    seen = [name for name in endings if any(row.tally.total(name) for row in rows)]
    lengths = {moves for row in rows if row.tally.games for moves in row.tally.extremes("moves")}
    names = [*(f"{kind}.p{seat + 1}" for seat in seats), *seen, *["moves"] * (len(lengths) > 1)]
    return list(dict.fromkeys([*names, *["score.p1"] * (alone and game.has_scores), *asked]))


def _unseen(rows: Sequence[SweepRow], asked: Sequence[str]) -> list[str]:
    """Note asked-for actions that no game had. A Python game need not list its actions."""
    seen = figures.actions_in(*(row.tally for row in rows))
    wanted = (n.partition(".")[2] for n in asked if figures.family(n) in ("action", "used"))
    return [
        f'No game had an action "{name}"{suggest_or_list(name, seen)}'
        for name in dict.fromkeys(wanted)
        if seen and name not in seen
    ]


def _row_json(game: Game, row: SweepRow) -> dict[str, Any]:
    traced = {"fingerprint": row.source.fingerprint, "command": row.source.command}
    found = (
        tally_json(game, row.tally) if row.tally.games else {"error": row.failure or "not played"}
    )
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
