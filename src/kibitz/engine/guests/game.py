"""`Game` for a module."""

from __future__ import annotations

import hashlib
import inspect
import secrets
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from kibitz.compiler.program import Program
from kibitz.engine.game import Facts, Game, Playouts, Source
from kibitz.engine.guests import data, tuning
from kibitz.engine.guests.bridge import Block, Bridge
from kibitz.engine.guests.chance import Generator
from kibitz.engine.guests.guest import Guest
from kibitz.engine.guests.moments import Moment, can_sample
from kibitz.engine.guests.positions import GuestState
from kibitz.engine.state import State
from kibitz.engine.view import checked_seed
from kibitz.errors import KibitzError, Problem, RulesError

_GAMES_TO_FIND_CHANCE = 8


class GuestGame(Game):
    _native: Bridge

    def __init__(self, source: Source) -> None:
        guest = self._guest = Guest(source.path, source.players, source.overrides)
        self._source, self._native = source, Bridge(guest)
        stem = source.path.stem
        self.name = source.path.resolve().parent.name or stem if stem == "game" else stem
        self.title = guest.declared("TITLE", self.name.replace("_", " ").title())
        self.players, self.player_counts = guest.players, guest.player_counts
        numbers = tuning.numbers(guest.modules.namespaces)
        settled = ascii([guest.modules.digest, guest.players, sorted(numbers.items())])
        self.fingerprint = hashlib.sha256(settled.encode()).hexdigest()[:16]
        self.answer_names = tuple(guest.all_moves) if guest.has("all_actions") else ()
        self.strategies, self.fixes, self.has_secrets = (), (), not guest.is_open
        about = inspect.cleandoc(str(guest.namespace.get("__doc__") or ""))
        listed = ", ".join(f"{name} = {value}" for name, value in numbers.items())
        self._facts = Facts(
            numbers=numbers,
            digest=self.fingerprint,
            move_cap=guest.move_cap,
            seat_names=guest.seats,
            has_scores=True,
            can_search=can_sample(guest),
            foreseeable=False,  # any call of `apply` may be the first to use the generator
            description="\n\n".join(filter(None, (self.title, about, listed))),
        )
        self._opening = self._examined_opening()

    def _examined_opening(self) -> dict[str, Any]:
        """Every function but `apply` is called once, so that a plain mistake shows at load."""
        guest, opening = self._guest, Moment.opening(self._guest, 0)
        guest.scores(opening.state)
        guest.as_json("observation", opening.sight(opening.seat or 0).observation)
        return data.entries(guest.serialize(opening.state))

    @cached_property
    def has_chance(self) -> bool:  # type: ignore[override]
        """Whether some random games use the generator."""
        ends = enumerate(self._random_games(range(_GAMES_TO_FIND_CHANCE)))
        return any(end.word != seed for seed, end in ends)

    def start(self, seed: int | None = None, *, position: str | None = None) -> GuestState:
        seed = secrets.randbits(63) if seed is None else checked_seed(seed)
        block = self._set_up(seed, position)
        assert isinstance(block.held, Moment)
        return GuestState(self, block.held, (), seed)

    def restart(self, seed: int, *, position: str | None = None) -> GuestState:
        return self.start(seed, position=position)

    def _set_up(self, seed: int, position: str | None) -> Block:
        if position is not None:
            self._program("starting from a position")
        try:
            return Block.of(Moment.opening(self._guest, seed))
        except RulesError as error:
            raise _with(error, f"reached from seed {seed} by no moves") from error.__cause__

    def playouts(self, games: int, seed: int = 0) -> Playouts:
        if not isinstance(games, int) or games < 1:
            raise KibitzError(f"the number of games should be 1 or more, not {games!r}")
        dealer, moves, cut_off, wins = Generator(checked_seed(seed)), 0, 0, [0] * self.players
        for end in self._random_games([dealer.below(2**53) for _ in range(games)]):
            moves, cut_off = moves + end.moves, cut_off + end.cut_off
            wins = [won + (result > 0) for won, result in zip(wins, end.returns, strict=True)]
        return Playouts(games, moves / games, moves / games, cut_off, tuple(wins))

    def _random_games(self, seeds: Sequence[int]) -> Iterator[Moment]:
        for seed in seeds:
            try:
                yield Moment.opening(self._guest, seed).played_out(Generator(~seed))
            except RulesError as error:
                raise _with(error, f"in a random game from seed {seed}") from error.__cause__

    def _program(self, wanted_for: str) -> Program:
        raise KibitzError(
            f"{wanted_for} needs a rules file (.grim), and {self._source.path} is a Python module"
        )

    def _recorded(self, answers: Sequence[int]) -> list[str]:
        return []  # an index has no lasting name; the move's text is enough


def _with(error: RulesError, route: str) -> RulesError:
    return RulesError([*error.problems, Problem(route)])


class SerialisedReader:
    """A record's named values: the top-level entries of the serialised state."""

    def __init__(self, game: GuestGame) -> None:
        self.names = [*sorted(game._opening.keys() - {data.OTHER}), data.OTHER]

    def restart(self) -> None:
        """It keeps nothing from one state to the next."""

    def read(self, state: State) -> dict[str, Any]:
        entries = state.to_json()
        found = {name: data.flattened(entries.pop(name, None)) for name in self.names[:-1]}
        return {**found, data.OTHER: data.flattened(entries)}
