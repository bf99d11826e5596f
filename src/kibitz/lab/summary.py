"""What `kibitz sim` gives: the figures of many games, played now or read from records."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kibitz import shell
from kibitz.arena.command_words import path_word
from kibitz.arena.matches import interruption_note
from kibitz.lab import figures, records
from kibitz.lab.csv_files import CsvTable
from kibitz.lab.pool import LabPool
from kibitz.lab.provenance import COLUMNS, Provenance, name_bots
from kibitz.lab.sim import Trial, simulate
from kibitz.lab.tally import Tally
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.workers.interrupts import wrap_partial_result

_MOST_LEFT_OUT = 10  # records that the notes name


@dataclass(frozen=True)
class GamesSummary:
    game: Game
    tally: Tally
    source: Provenance
    heading: str  # how many games, and who played them
    notes: list[str]
    left_out: Mapping[Path, str] | None = None  # records, and why; None if the games are new

    def to_json(self) -> dict[str, Any]:
        found = self.source.to_json() | tally_json(self.game, self.tally) | {"notes": self.notes}
        if self.left_out is not None:
            found["left_out"] = [
                {"file": str(p), "reason": why} for p, why in self.left_out.items()
            ]
        return found

    def csv_table(self) -> CsvTable:
        found = figures.every(self.game, self.tally)
        cells = [self.tally.games, *self.source.cells()]
        header = ["figure", "value", "low", "high", "games", *COLUMNS]
        return header, [[name, *each, *cells] for name, each in found.items()]


def of_trial(pool: LabPool, game: Game, trial: Trial) -> GamesSummary:
    """Play the trial. Ctrl-C raises `Interrupted`, with the summary of its first games."""

    def summary(tally: Tally, *notes: str) -> GamesSummary:
        source = replace(trial, games=tally.games).provenance(game)
        heading = f"{many(tally.games, 'game')}, {trial.played_by()}"
        return GamesSummary(game, tally, source, heading, [*notes, *trial.cautions(game, [tally])])

    with wrap_partial_result(lambda t: t and summary(t, interruption_note(t.games, trial.games))):
        tally = simulate(pool, game, trial)
    return summary(tally)


def of_records(
    pool: LabPool,
    paths: Sequence[Path],
    game: str | None = None,
    players: int | None = None,
    overrides: Mapping[str, str] | None = None,
) -> GamesSummary:
    """Read the finished games in these files and folders, as `records.read` chooses them."""
    found = records.read(pool, paths, game, players, overrides)
    # Only what was given, since the records decide the rest.
    words = [game or path_word(paths[0]), *["--players", str(players)] * (players is not None)]
    words += [word for pair in (overrides or {}).items() for word in ("--set", "=".join(pair))]
    words += [word for path in paths[game is None :] for word in ("--records", str(path))]
    source = Provenance.of("sim", found.game, None, found.seats)
    source = replace(source, command=shell.join(["kibitz", "sim", *words]))
    notes = [f"Left out {many(len(found.left_out), 'record')}:"] * bool(found.left_out)
    for path, why in list(found.left_out.items())[:_MOST_LEFT_OUT]:
        notes.append(f"  {why}" if str(path) in why else f"  {path}: {why}")
    notes += ["  and more, which --json lists"] * (len(found.left_out) > _MOST_LEFT_OUT)
    heading = f"{many(found.tally.games, 'recorded game')}, {name_bots(found.seats)}"
    return GamesSummary(found.game, found.tally, source, heading, notes, found.left_out)


def tally_json(game: Game, tally: Tally) -> dict[str, Any]:
    found = figures.every(game, tally)
    wins = [found[f"wins.p{seat + 1}"] for seat in range(game.players)]
    return {
        "games": tally.games,
        "wins": [each.value for each in wins],
        "intervals": [each.interval() for each in wins],
        **{name: found[name].value for name in ("ties", "cut_off")},
        "figures": {name: each.to_json() for name, each in found.items()},
        "actions": {name: int(tally.total(f"action.{name}")) for name in figures.actions_in(tally)},
        "lengths": {moves: games for moves, games in enumerate(tally.lengths.tolist()) if games},
    }
