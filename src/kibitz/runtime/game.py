"""What every game can be asked, whether a rules file or a Python module defines it."""

from __future__ import annotations

import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from kibitz.errors import KibitzError
from kibitz.language.boards import Board
from kibitz.language.model import Rules
from kibitz.runtime.contents import Contents
from kibitz.runtime.entry_points import EntryPoints
from kibitz.runtime.positions import State, View, checked_seed
from kibitz.schema import Schema
from kibitz.schema.storage import Block


@dataclass(frozen=True)
class Source:
    """All that is needed to load the game again."""

    path: Path
    players: int | None
    overrides: Mapping[str, str]
    stored: bool = False  # a copy that nobody can edit, such as a table's draft


@dataclass(frozen=True)
class Module:
    """What a game written in Python has in place of rules."""

    path: Path
    description: str  # its title, docstring and constants
    namespace: Mapping[str, Any]
    lines: Mapping[str, Sequence[str]]  # by file


@dataclass(frozen=True)
class Playouts:
    games: int
    mean_moves: float
    mean_answers: float
    cut_off: int  # games that the move cap ended
    wins: tuple[int, ...]  # by seat, joint wins included


class Game(ABC):
    """The rules for one player count and one set of numbers. Get one from `kibitz.load`."""

    source: Source
    name: str
    title: str
    players: int
    player_counts: tuple[int, ...]
    seat_names: Sequence[str]
    move_cap: int
    numbers: Mapping[str, str]
    fingerprint: str
    digest: str  # changes with any edit that a seat could notice
    answer_names: tuple[str, ...]
    has_secrets: bool
    has_scores: bool
    entry_points: EntryPoints

    # What only some games have.
    has_rules = False  # and so a `schema`, `contents` and typed events
    is_native = False  # its entry points are machine code, and a block is the whole of a state
    is_foreseeable = False  # certainly without secrets or chance
    can_search = True  # a view can be sampled
    has_stakes = False  # a return is the score, scaled
    has_own_results = False  # all seats can win or lose at once, as can a seat alone
    board: Board | None = None
    module: Module | None = None
    fixes: tuple[str, ...] = ()
    piece_states: Sequence[str] = ()
    strategies: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.players} players>"

    def __deepcopy__(self, memo: object) -> Game:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"{self!r} is code in this process, so it cannot be pickled, nor can its states, seats "
            "or environments; load it in the other process, and send the seed and state.history"
        )

    @property
    @abstractmethod
    def has_chance(self) -> bool: ...

    @property
    def samples_may_fail(self) -> bool:
        """Whether a sample may be a world that play cannot reach, so that a rule can fail in it.

        Whatever made up such a world drops it. A Python game's `sample` is its author's to mend.
        """
        return self.has_secrets and self.has_rules

    @cached_property
    def sides(self) -> tuple[tuple[int, ...], ...]:
        """The seats that win and lose together, p1's first. Without teams, each seat is alone."""
        declared = self.has_rules and self.rules.sides
        found: dict[int, list[int]] = {}
        for seat, side in enumerate(declared.of_seats if declared else range(self.players)):
            found.setdefault(side, []).append(seat)
        return tuple(map(tuple, found.values()))

    @cached_property
    def side_of(self) -> tuple[int, ...]:
        """Each seat's place in `sides`."""
        places = {seat: place for place, seats in enumerate(self.sides) for seat in seats}
        return tuple(places[seat] for seat in range(self.players))

    @property
    def has_teams(self) -> bool:
        return len(self.sides) < self.players

    @property
    def side_names(self) -> tuple[str, ...]:
        """What each of `sides` is called. A seat that plays alone goes by its own name."""
        declared = self.rules.sides if self.has_teams else None
        return tuple(
            declared.labels[declared.of_seats[seat]]
            if declared and partners
            else self.seat_names[seat]
            for seat, *partners in self.sides
        )

    def fixes_since(self, fingerprint: str) -> tuple[str, ...]:
        """The fixes to Kibitz that alone explain why this game once had that fingerprint."""
        return ()

    def start(self, seed: int | None = None, *, position: str | None = None) -> State:
        """A new game. The seed decides every shuffle and roll; without one, it is drawn now."""
        seed = secrets.randbits(63) if seed is None else checked_seed(seed)
        return self.restart(seed, position=position)

    @abstractmethod
    def restart(self, seed: int, *, position: str | None = None) -> State:
        """The opening of a game that was stored. Its position need not keep the invariants."""

    def compile_story(self) -> None:  # noqa: B027
        """Compile now what `State.passages` would compile when first called."""

    def playouts(self, games: int, seed: int = 0) -> Playouts:
        """Whole games of uniformly random answers, on this thread."""
        if not isinstance(games, int) or games < 1:
            raise KibitzError(f"the number of games should be 1 or more, not {games!r}")
        return self._playouts(games, checked_seed(seed))

    @abstractmethod
    def _playouts(self, games: int, seed: int) -> Playouts: ...

    @abstractmethod
    def lasting_names(self, answers: Sequence[int]) -> list[str]:
        """The answers' names for a record; none where an answer is only an index into a list."""

    def need_search(self) -> None:  # noqa: B027
        """Raises a KibitzError that says what is missing, unless `can_search`."""

    def need_rules(self, wanted_for: str) -> Schema:
        """The schema. A game without one refuses, and says what it was wanted for."""
        raise self._lacking(wanted_for)

    def _lacking(self, wanted_for: str) -> KibitzError:
        return KibitzError(
            f"{wanted_for} needs a rules file (.grim), and {self.source.path} is a Python module"
        )

    @cached_property
    def schema(self) -> Schema:
        return self.need_rules("this")

    @cached_property
    def rules(self) -> Rules:
        return self.schema.rules

    def contents(self, block: Block, observer: int | None = None) -> Contents:
        """A block's pieces and variables, as far as an observer knows them; or all of them."""
        raise self._lacking("reading pieces and variables")

    def state_of(self, block: bytes) -> State:
        """A state for a block that entry points have played on. It has no history."""
        raise self._lacking("making a state of a block")

    def view_of(self, block: bytes, seat: int) -> View:
        """Like `state_of`, but quicker: the view of the seat that is asked, with no events."""
        raise self._lacking("making a view of a block")
