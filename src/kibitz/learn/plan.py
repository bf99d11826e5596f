"""What the user asked of one sitting of training."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kibitz import shell
from kibitz.agents.finishing import measured_options
from kibitz.arena.command_words import game_words, seat_words
from kibitz.errors import KibitzError
from kibitz.learn.bodies import Size, cores_of
from kibitz.learn.hardware import Hardware
from kibitz.runtime.game import Game

DEFAULT_MINUTES = 3.0
_SIMULATIONS_IN_PLAY = 400
_DECISIONS_IN_A_CORE_SECOND = 2000  # a fixed rate of exchange, so that no choice needs the clock

_WIDEST, _DEEPEST, _MOST_LEAVES = 2048, 16, 64
_MOST_DECISIONS = 10**15


@dataclass(frozen=True)
class TrainingPlan:
    """What the user asked for. None means as the run or `start` had it, or as suits the rules."""

    minutes: float | None = None  # of this sitting; on resuming, None is what was left
    learner: str | None = None
    seed: int | None = None
    resume: bool = False
    encoder: str | None = None
    opponent: str | None = None
    size: Size | None = None
    start: Path | None = None  # an agent to begin from, whose rules may have been different
    body: str | None = None
    leaves: int | None = None  # simulations under way at once in one tree
    unsafe_parallel_puct: bool = False
    priorities: bool = False  # of replay
    hardware_words: tuple[str, ...] = ()  # such as --workers, which can decide the network
    decisions: int | None = None  # of this sitting: a budget in place of `minutes`
    settings: Mapping[str, str] = field(default_factory=dict)  # changes to the learner's, as text

    def __post_init__(self) -> None:
        if self.minutes is not None and not 0 < self.minutes * 60 < math.inf:
            raise KibitzError(f"--minutes should be a number above 0, not {self.minutes:g}")
        if self.decisions is not None and not 0 < self.decisions <= _MOST_DECISIONS:
            raise KibitzError(f"--decisions should be from 1 to 10**15, not {self.decisions}")
        if self.minutes and self.decisions:
            raise KibitzError("--minutes and --decisions are both budgets; give one of them")
        if self.start and self.resume:
            raise KibitzError("--from begins a new run, so it does not go with --resume")
        if self.leaves is not None and not 1 <= self.leaves <= _MOST_LEAVES:
            raise KibitzError(f"--leaves should be from 1 to {_MOST_LEAVES}, not {self.leaves}")

    def nominal_seconds(self, hardware: Hardware) -> float:
        """The budget as a time, even if it is in decisions, for choosing a learner and network."""
        if self.decisions:
            return self.decisions / _DECISIONS_IN_A_CORE_SECOND / cores_of(hardware)
        return (self.minutes or DEFAULT_MINUTES) * 60

    def options(self) -> dict[str, object]:
        """Its options by flag: None where one is not given, and True where it takes no value."""
        return {
            "--minutes": self.minutes and repr(self.minutes).removesuffix(".0"),
            "--decisions": self.decisions,
            "--learner": self.learner,
            "--body": self.body,
            "--size": self.size and "{}x{}".format(*self.size),
            "--encoder": self.encoder,
            "--opponent": self.opponent,
            "--from": self.start,
            "--leaves": self.leaves,
            "--seed": self.seed,
            "--unsafe-parallel-puct": self.unsafe_parallel_puct or None,
            "--priorities": self.priorities or None,
            "--resume": self.resume or None,
        }

    def command(self, game: Game) -> str:
        """The command that asks for this. With no `--out`, it makes a run of its own."""
        words = ["kibitz", "learn", *game_words(game)]
        for flag, value in self.options().items():
            if value is not None:
                words += [flag] if value is True else [flag, str(value)]
        for name, text in self.settings.items():
            words += ["--setting", f"{name}={text}"]
        return shell.join([*words, *self.hardware_words])


def option_words(**values: object) -> list[str]:
    """The command-line words of those options that have a value."""
    pairs = ((f"--{name}", str(value)) for name, value in values.items() if value is not None)
    return [word for pair in pairs for word in pair]


def hardware_words(device: str, workers: int | None, cluster: str | None) -> tuple[str, ...]:
    named = None if device == "auto" else device
    return tuple(option_words(device=named, workers=workers, cluster=cluster))


def resume_command(game: Game, folder: Path, opponent: str | None, words: Sequence[str]) -> str:
    """The command that goes on with a run. It names the opponent, as a run starts no code."""
    words = [*option_words(opponent=opponent), *words, "--out", str(folder), "--resume"]
    return shell.join(["kibitz", "learn", *game_words(game), *words])


def agent_spec(folder: Path) -> str:
    return f"agent:{'./' * (str(folder) == 'shelf')}{folder}"


def play_command(game: Game, folder: Path) -> str:
    """The command for a person to play the agent, set to be strong and still answer at once."""
    sims = f",sims={_SIMULATIONS_IN_PLAY}" * (game.is_native and not game.has_secrets)
    agent = agent_spec(folder) + (measured_options(folder, game) or sims)
    specs = ["human", *[agent] * (game.players - 1)] if game.players > 1 else [agent]
    return shell.join(["kibitz", "play", *game_words(game), *seat_words(specs)])


def read_size(text: str) -> Size:
    found = re.fullmatch(r"([1-9][0-9]{0,5})x([1-9][0-9]{0,5})", text)
    if not found or int(found[1]) > _WIDEST or int(found[2]) > _DEEPEST:
        raise KibitzError(
            f'--size is a width and a depth, from 1x1 to {_WIDEST}x{_DEEPEST}, not "{text}"'
        )
    return int(found[1]), int(found[2])
