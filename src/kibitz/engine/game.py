"""A loaded game."""

from __future__ import annotations

import ctypes
import itertools
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from kibitz.compiler.program import Program
from kibitz.engine import invariants, staging
from kibitz.engine.history import Origin
from kibitz.engine.native import Native
from kibitz.engine.notation import Notation
from kibitz.engine.state import State
from kibitz.engine.view import checked_seed
from kibitz.errors import KibitzError
from kibitz.language.fixes import Fix, fixed_fingerprint
from kibitz.language.numbers import show_number


@dataclass(frozen=True)
class Source:
    """All that is needed to load the game again."""

    path: Path
    players: int | None
    overrides: Mapping[str, str]
    stored: bool = False  # a copy that nobody can edit, such as a table's draft


@dataclass(frozen=True)
class Facts:
    """What the layers above need to know of a game, whether a rules file or a module defines it."""

    numbers: Mapping[str, str]
    digest: str  # changes with any edit that a seat could notice
    move_cap: int
    seat_names: Sequence[str]
    has_scores: bool
    foreseeable: bool  # certainly without secrets or chance
    can_search: bool = True
    has_stakes: bool = False
    strategy_digests: Mapping[str, str] = field(default_factory=dict)
    piece_states: Sequence[str] = ()
    description: str | None = None  # where no rules text can be derived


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
        self.fingerprint = fixed_fingerprint(program.rules.fingerprint, program.cx.fixes)
        self.fixes = tuple(fix.value for fix in Fix if fix in program.cx.fixes)
        self.answer_names = tuple(self._native.answers)
        self.strategies = tuple(program.rules.strategies)
        self.has_secrets = program.cx.knowledge.needed or program.cx.sealing is not None
        self.has_chance = program.cx.chance.uses > 0
        rules = program.rules
        self._facts = Facts(
            numbers={name: show_number(each.value) for name, each in rules.numbers.items()},
            digest=rules.digest,
            move_cap=rules.move_cap,
            seat_names=rules.seat_names,
            has_scores=bool(rules.scoring.score),
            foreseeable=not (self.has_secrets or self.has_chance),
            has_stakes=rules.scoring.range is not None,
            strategy_digests={name: each.digest for name, each in rules.strategies.items()},
            piece_states=sorted(program.cx.variables.states),
        )

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.players} players>"

    def __deepcopy__(self, memo: object) -> Game:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"{self!r} is code in this process, so it cannot be pickled, nor can its states, seats "
            "or environments; load it in the other process, and send the seed and state.history"
        )

    def fixes_since(self, fingerprint: str) -> tuple[str, ...]:
        """The fixes to Kibitz that alone explain why this game once had that fingerprint."""
        for count in range(len(self.fixes)):
            for earlier in itertools.combinations(map(Fix, self.fixes), count):
                if fixed_fingerprint(self._rules.fingerprint, earlier) == fingerprint:
                    return tuple(fix for fix in self.fixes if Fix(fix) not in earlier)
        return ()

    def start(self, seed: int | None = None, *, position: str | None = None) -> State:
        """A new game. The seed decides every shuffle and roll; without one, it is drawn now."""
        seed = secrets.randbits(63) if seed is None else checked_seed(seed)
        opening = self.restart(seed, position=position)
        if position is not None:
            invariants.refuse_impossible(opening, position)
        return opening

    def restart(self, seed: int, *, position: str | None = None) -> State:
        """The opening of a game that was stored. Its position need not keep the invariants."""
        return State._begin(self, self._set_up(seed, position), Origin(seed, position))

    def _set_up(self, seed: int, position: str | None) -> bytes:
        block, code = self._native.changed("setup", b"", seed)
        self._native.checked(code)
        return block if position is None else staging.with_position(self, block, position)

    def _program(self, wanted_for: str) -> Program:
        """A game without a rules file refuses, and says what it was wanted for."""
        return self._native.program

    def _recorded(self, answers: Sequence[int]) -> list[str]:
        return [self.answer_names[answer] for answer in answers]

    def playouts(self, games: int, seed: int = 0) -> Playouts:
        """Whole games of uniformly random answers, in native code on this thread."""
        if not isinstance(games, int) or games < 1:
            raise KibitzError(f"the number of games should be 1 or more, not {games!r}")
        totals = (ctypes.c_int64 * (4 + self.players))()
        _, code = self._native.changed("playouts", b"", games, checked_seed(seed), totals)
        if code < 0:
            raise self._native.error(code, f"in a random game from seed {totals[0] % 2**64}")
        return Playouts(games, totals[1] / games, totals[2] / games, totals[3], tuple(totals[4:]))
