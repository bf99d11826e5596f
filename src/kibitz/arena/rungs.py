"""A ladder's rungs, the file that holds them, and a newcomer's rating among them."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.arena.statistics import Interval
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.writing import write_atomically

FORMAT, VERSION = "kibitz-ladder", 1
FARTHEST = 1e6  # no rating is this far from 0


@dataclass(frozen=True)
class Rung:
    spec: str
    rating: float
    interval: Interval
    digest: str = ""  # of a strategy's expression or an agent's files

    @property
    def name(self) -> str:
        is_frozen = self.is_agent and self.spec != "agent:shelf"
        return f"frozen agent {self.digest[:8]}" if is_frozen else self.spec

    @property
    def is_agent(self) -> bool:
        return self.spec.startswith("agent:")


def rounded(spec: str, rating: float, interval: Interval, digest: str = "") -> Rung:
    return Rung(spec, round(rating, 1), (round(interval[0], 1), round(interval[1], 1)), digest)


def write(path: Path, game: Game, rungs: Sequence[Rung]) -> None:
    head = {"format": FORMAT, "version": VERSION, "game": game.title, "players": game.players}
    opening = json.dumps({**head, "fingerprint": game.fingerprint}, indent=2).removesuffix("\n}")
    lines = ",\n".join(f"    {json.dumps(dataclasses.asdict(rung))}" for rung in rungs)
    write_atomically(path, f'{opening},\n  "rungs": [\n{lines}\n  ]\n}}\n'.encode())


def read(path: Path, game: Game) -> list[Rung]:
    """Read a file of rungs. It gives none if the file is missing, damaged or for other rules."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT or stored["fingerprint"] != game.fingerprint:
            return []
        if stored["version"] > VERSION:
            raise KibitzError(f"the ladder {path} was written by a newer Kibitz; upgrade to use it")
        return [_checked(**rung) for rung in stored["rungs"]]
    except (OSError, ValueError, TypeError, KeyError, RecursionError):
        return []


def _checked(spec: object, rating: float, interval: Sequence[float], digest: object) -> Rung:
    low, high = interval
    is_text = all(isinstance(each, str) and each.isprintable() for each in (spec, digest))
    if not (is_text and -FARTHEST < low <= rating <= high < FARTHEST):
        raise ValueError("not a rung")
    return Rung(str(spec), rating, (low, high), str(digest))


@dataclass(frozen=True)
class RungResult:
    """The newcomer against one rung."""

    rung: str
    rating: float
    games: int
    score: float | None  # None if they did not meet


@dataclass(frozen=True)
class Rating:
    rating: float
    interval: Interval
    is_lower_bound: bool  # it won every game against the top rung
    is_upper_bound: bool  # it lost every game against the bottom one
    spec: str
    games: int  # 0 for a rung, whose rating is already known
    ladder: tuple[RungResult, ...]  # lowest first
