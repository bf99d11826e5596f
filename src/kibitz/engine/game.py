"""A loaded game."""

from __future__ import annotations

import ctypes
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kibitz.compiler.program import Program
from kibitz.engine import staging
from kibitz.engine.history import Origin
from kibitz.engine.native import Native
from kibitz.engine.notation import Notation
from kibitz.engine.state import State
from kibitz.engine.view import checked_seed
from kibitz.errors import KibitzError


@dataclass(frozen=True)
class Source:
    """All that is needed to load the game again."""

    path: Path
    players: int | None
    overrides: Mapping[str, str]


@dataclass(frozen=True)
class Playouts:
    games: int
    mean_moves: float
    mean_answers: float
    cut_off: int  # games that the move cap ended
    wins: tuple[int, ...]  # by seat, joint wins included


class Game:
    """The rules for one player count and one set of numbers. Get one from `kibitz.load`."""

    def __init__(self, source: Source, program: Program) -> None:
        self._source, self._rules, self._cx = source, program.rules, program.cx
        self._native = Native(program)
        self._notation = Notation(program.cx)
        self.name = source.path.stem
        self.title = program.rules.name
        self.players = program.rules.players
        self.player_counts = program.rules.player_counts
        self.fingerprint = program.rules.fingerprint  # of all that decides how it plays
        self.answer_names = tuple(self._native.answers)
        self.strategies = tuple(program.rules.strategies)
        self.has_secrets = program.cx.knowledge.needed or program.cx.sealing is not None
        self.has_chance = program.cx.chance.uses > 0

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.players} players>"

    def start(self, seed: int | None = None, *, position: str | None = None) -> State:
        """A new game. The seed decides every shuffle and roll; without one, it is drawn now."""
        seed = secrets.randbits(63) if seed is None else checked_seed(seed)
        return State._begin(self, self._set_up(seed, position), Origin(seed, position))

    def _set_up(self, seed: int, position: str | None) -> bytes:
        block, code = self._native.changed("setup", b"", seed)
        self._native.checked(code)
        return block if position is None else staging.with_position(self, block, position)

    def playouts(self, games: int, seed: int = 0) -> Playouts:
        """Whole games of uniformly random answers, in native code on this thread."""
        if not isinstance(games, int) or games < 1:
            raise KibitzError(f"the number of games should be 1 or more, not {games!r}")
        totals = (ctypes.c_int64 * (4 + self.players))()
        _, code = self._native.changed("playouts", b"", games, checked_seed(seed), totals)
        if code < 0:
            raise self._native.error(code, f"in a random game from seed {totals[0] % 2**64}")
        return Playouts(games, totals[1] / games, totals[2] / games, totals[3], tuple(totals[4:]))
