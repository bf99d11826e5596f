"""What the user asked of one sitting of training."""

from __future__ import annotations

import math
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from kibitz.engine.game import Game
from kibitz.errors import KibitzError
from kibitz.learn.bodies import Size

DEFAULT_MINUTES = 3.0

_WIDEST, _DEEPEST, _MOST_LEAVES = 2048, 16, 64


@dataclass(frozen=True)
class Plan:
    """None is the run's own, or that of the agent to begin from, or else what suits the rules."""

    minutes: float | None = None  # of this sitting; on resuming, None is what was left
    learner: str | None = None
    seed: int | None = None
    resume: bool = False
    encoder: str | None = None
    opponent: str | None = None
    size: Size | None = None
    start: Path | None = None  # an agent to begin from, whose rules may have been different
    body: str | None = None
    leaves: int = 1  # simulations under way at once in one tree
    unsafe_parallel_puct: bool = False
    priorities: bool = False  # of replay

    def __post_init__(self) -> None:
        if self.minutes is not None and not 0 < self.minutes * 60 < math.inf:
            raise KibitzError(f"--minutes should be a number above 0, not {self.minutes:g}")
        if self.start and self.resume:
            raise KibitzError("--from begins a new run, so it does not go with --resume")
        if not 1 <= self.leaves <= _MOST_LEAVES:
            raise KibitzError(f"--leaves should be from 1 to {_MOST_LEAVES}, not {self.leaves}")

    def command(self, game: Game) -> str:
        """The one that asks for this."""
        options = {
            "--players": game.players if game.players != min(game.player_counts) else None,
            "--minutes": self.minutes and f"{self.minutes:g}",
            "--learner": self.learner,
            "--body": self.body,
            "--size": self.size and "{}x{}".format(*self.size),
            "--encoder": self.encoder,
            "--opponent": self.opponent,
            "--from": self.start,
            "--leaves": self.leaves if self.leaves > 1 else None,
            "--seed": self.seed,
        }
        given = [(flag, str(value)) for flag, value in options.items() if value is not None]
        given += [("--set", f"{name}={value}") for name, value in game._source.overrides.items()]
        flags = ["--unsafe-parallel-puct"] * self.unsafe_parallel_puct
        flags += ["--priorities"] * self.priorities + ["--resume"] * self.resume
        return shlex.join(["kibitz", "learn", game.name, *sum(given, ()), *flags])


def read_size(text: str) -> Size:
    found = re.fullmatch(r"([1-9][0-9]{0,5})x([1-9][0-9]{0,5})", text)
    if not found or int(found[1]) > _WIDEST or int(found[2]) > _DEEPEST:
        raise KibitzError(
            f'--size is a width and a depth, from 1x1 to {_WIDEST}x{_DEEPEST}, not "{text}"'
        )
    return int(found[1]), int(found[2])
