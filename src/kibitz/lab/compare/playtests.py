"""Which stored games a change to the rules would have altered."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.lab import records
from kibitz.lab.pool import LabPool
from kibitz.playtest.replay import ReplayerCache, ReplayVerdict
from kibitz.runtime import manifest
from kibitz.runtime.game import Game

FOLDER = "playtests"


@dataclass(frozen=True)
class Playtest:
    path: Path
    before: ReplayVerdict
    after: ReplayVerdict

    @property
    def effect(self) -> str:
        """What the change did to it. One that fits only B was played under rules like B's."""
        if self.before.word == "OK":
            return "unaltered" if self.after.word == "OK" else "altered"
        return "fits only B" if self.after.word == "OK" else "fits neither"

    @property
    def reason(self) -> str | None:
        """Why it does not fit one of the versions, if it does not."""
        verdict = self.before if self.after.word == "OK" else self.after
        if verdict.word == "OK":
            return None
        return verdict.reasons[0] if verdict.word == "ERROR" else str(verdict)

    def to_json(self) -> dict[str, str | None]:
        words = {"a": self.before.word, "b": self.after.word}
        return {"file": str(self.path), "effect": self.effect, **words, "reason": self.reason}


def stored(*homes: Path) -> list[Path]:
    """The usual folders, beside the rules or in their project, that hold any records."""
    homes += tuple(project.root for home in homes if (project := manifest.around(home)))
    folders = {(home / FOLDER).resolve(): home / FOLDER for home in homes}
    return [folder for folder in folders.values() if any(folder.rglob("*.jsonl"))]


def judge(pool: LabPool, old: Game, new: Game, paths: Sequence[Path]) -> list[Playtest]:
    """Replay each record under both versions, with its own player count and `--set`."""
    before, after = (
        records.verdicts(pool, ReplayerCache(str(source.path.absolute()), source.overrides), paths)
        for source in (old.source, new.source)
    )
    return [Playtest(path, before[path], after[path]) for path in paths]
