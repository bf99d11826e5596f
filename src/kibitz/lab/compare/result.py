"""A whole comparison of two versions: the rules, the figures and the stored playtests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from kibitz import shell
from kibitz.arena.matches import interruption_note
from kibitz.errors import KibitzError
from kibitz.lab import records
from kibitz.lab.compare import paired, playtests
from kibitz.lab.compare.changes import RuleChange, changes
from kibitz.lab.compare.versions import Version
from kibitz.lab.csv_files import CsvTable
from kibitz.lab.pool import LabPool
from kibitz.lab.provenance import COLUMNS, Provenance
from kibitz.lab.sim import Trial
from kibitz.runtime.game import Game
from kibitz.workers.interrupts import wrap_partial_result

Side = tuple[Version, Game]  # a version, and the game as loaded from it


@dataclass(frozen=True)
class ComparisonResult:
    sides: tuple[Side, Side]
    source: Provenance
    changed: list[RuleChange]
    figures: paired.Comparison
    judged: list[playtests.Playtest] | None  # None if it was interrupted before they were
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        def text(lines: Sequence[str] | None) -> str | None:
            return None if lines is None else "\n".join(lines)

        a, b = (
            {
                "name": version.word,
                "set": dict(game.source.overrides),
                "fingerprint": game.fingerprint,
            }
            for version, game in self.sides
        )
        return self.source.to_json() | {
            **{"fingerprint": b["fingerprint"], "a": a, "b": b, "games": self.figures.games},
            "rules": [
                {"what": c.what, "a": text(c.before), "b": text(c.after)} for c in self.changed
            ],
            "figures": {
                name: {"a": each.before.to_json(), "b": each.after.to_json()}
                | {"change": each.change.to_json(), "clear": each.is_clear}
                for name, each in self.figures.shifts.items()
            },
            "playtests": None if self.judged is None else [it.to_json() for it in self.judged],
        }

    def csv_table(self) -> CsvTable:
        columns = [f"{side}{end}" for side in ("a", "b", "change") for end in ("", " low", " high")]
        cells, shifts = [self.figures.games, *self.source.cells()], self.figures.shifts.items()
        rows = [[name, *s.before, *s.after, *s.change, s.is_clear, *cells] for name, s in shifts]
        return ["figure", *columns, "clear", "games", *COLUMNS], rows


def compare_versions(
    pool: LabPool, a: Side, b: Side, trial: Trial, folders: Sequence[Path] = ()
) -> ComparisonResult:
    """Play both on the same deals, and replay the records in `folders`, or else the usual ones.

    Ctrl-C raises `Interrupted`, with the result so far.
    """
    (first, old), (second, new) = a, b
    folders = folders or playtests.stored(first.home, second.home)
    if old.players != new.players:
        counts = f"A is for {old.players} players and B for {new.players}"
        raise KibitzError(f"{counts}; give --players a count that both allow")
    paths, changed = records.files(folders), changes(old, new)
    words = ["kibitz", "compare", first.word, second.word]
    words += ["--players", str(new.players)] * (new.source.players is not None)
    for flag, game in (("--set-a", old), ("--set", new)):
        words += [word for pair in game.source.overrides.items() for word in (flag, "=".join(pair))]
    words += [word for folder in folders for word in ("--records", str(folder))]

    def result(found: paired.Comparison, *stops: str) -> ComparisonResult:
        played = replace(trial, games=found.games)
        command = shell.join([*words, *played.words(), "--seed", str(trial.seed)])
        both = f"{old.fingerprint} and {new.fingerprint}"
        source = replace(played.provenance(new), command=command, fingerprint=both)
        notes = [*stops, *trial.cautions(new, found.tallies)]
        return ComparisonResult((a, b), source, changed, found, None if paths else [], notes)

    with wrap_partial_result(
        lambda part: part and result(part, interruption_note(part.games, trial.games, " of each"))
    ):
        found = paired.compare(pool, old, new, trial)
    stop = "Interrupted in the playtests; the figures are whole."
    with wrap_partial_result(lambda _: result(found, stop)):
        return replace(result(found), judged=playtests.judge(pool, old, new, paths))
