"""Starting a new game, or resuming one that a record left unfinished."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from kibitz import shell
from kibitz.errors import KibitzError
from kibitz.playtest.record import Record, Writer
from kibitz.playtest.replay import Replayer
from kibitz.playtest.runner import Runner
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats import Seat, seat


@dataclass(frozen=True)
class LiveGame:
    runner: Runner
    seats: Sequence[Seat]
    specs: Sequence[str]
    seed: int
    path: Path | None

    @property
    def illegal_tries(self) -> list[int]:
        return [each.illegal_tries for each in self.seats]

    def resume_command(self) -> str:
        """The command that goes on with it. A record starts no code, so it names any Python."""
        game = self.runner.state.game
        words = ["kibitz", "play", *[str(game.source.path)] * (not game.has_rules)]
        for number, spec in enumerate(self.specs, 1):
            words += [] if is_harmless(spec, game) else ["--seat", f"p{number}={spec}"]
        return shell.join([*words, "--resume", str(self.path)])

    def to_json(self) -> dict[str, object]:
        runner, state = self.runner, self.runner.state
        return {
            **{"seats": self.specs, "seed": self.seed},
            **{"moves": state.history, "over": runner.over, "cut_off": state.cut_off},
            **{"scores": state.scores, "returns": runner.returns if runner.over else None},
            "resigned": [f"p{number + 1}" for number in runner.resigned],
            **{"illegal_tries": self.illegal_tries, "record": self.path and str(self.path)},
        }


@contextmanager
def begin(
    game: Game,
    specs: Sequence[str],
    *,
    seed: int | None = None,
    position: str | None = None,
    out: Path | None = None,
) -> Iterator[LiveGame]:
    if out and os.path.lexists(out):
        raise KibitzError(f"{out} already exists; name a new file, or go on with it by --resume")
    seed = secrets.randbits(53) if seed is None else seed  # any JSON reader keeps 53 bits
    state = game.start(seed, position=position)
    with ExitStack() as closer:
        seats, writer = _seats(game, specs, closer), None
        if out:
            writer = Writer.create(out, state, seed, specs, position=position)
            closer.callback(writer.close)
        yield LiveGame(Runner(state, seats, seed, writer), seats, specs, seed, out)


@contextmanager
def resume(game: Game, record: Record, named: Mapping[int, str]) -> Iterator[LiveGame]:
    if record.end:
        raise KibitzError(f"the game in {record.path} is already over")
    verdict = Replayer(game).replay(record)
    if verdict.word != "OK":
        raise KibitzError(f"cannot go on from {record.path}, which is now {verdict}")
    if record.start is None:
        raise KibitzError(f"{record.path} stops before the set-up; start a new game")
    specs = [named.get(n, spec) for n, spec in enumerate(record.latest["seats"])]
    for n, spec in enumerate(specs):
        if n not in named and not is_harmless(spec, game):
            raise KibitzError(
                f'p{n + 1} was "{spec}", and a record never starts a program or calls a '
                f"server; say who plays with --seat p{n + 1}=SPEC"
            )
    state, seed = verdict.state, record.header["seed"]
    assert state is not None
    with ExitStack() as closer:
        seats = _seats(game, specs, closer)
        writer = Writer.reopen(record, state, specs, record.start["values"])
        closer.callback(writer.close)
        yield LiveGame(Runner(state, seats, seed, writer), seats, specs, seed, record.path)


def _seats(game: Game, specs: Sequence[str], closer: ExitStack) -> list[Seat]:
    return [closer.enter_context(closing(seat(spec, game))) for spec in specs]


def is_harmless(spec: str, game: Game) -> bool:
    written = [f"policy:{name}" for name in ("first", *game.strategies)]
    is_built_in = re.fullmatch(r"random|human|mcts:[0-9]+|bot:\w+|agent:.+", spec)
    return spec in written or bool(is_built_in and not re.search(r",\s*trust\s*=", spec))


def record_game(game: Game, specs: Sequence[str], seed: int, out: Path) -> State:
    with begin(game, specs, seed=seed, out=out) as live:
        return live.runner.run()
