"""`Game` for a module."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from kibitz.errors import Problem, RulesError
from kibitz.runtime import plain_data
from kibitz.runtime.game import Game, Module, Playouts, Source
from kibitz.runtime.positions import checked_seed, route
from kibitz.runtime.python import tuning
from kibitz.runtime.python.bridge import Bridge
from kibitz.runtime.python.chance import Generator
from kibitz.runtime.python.guest import Guest
from kibitz.runtime.python.moments import Moment, can_sample, need_sampling
from kibitz.runtime.python.positions import PythonState

_GAMES_TO_FIND_CHANCE = 8


class PythonGame(Game):
    entry_points: Bridge
    has_scores = True

    def __init__(self, source: Source) -> None:
        guest = self.guest = Guest(source.path, source.players, source.overrides)
        self.source, self.entry_points = source, Bridge(guest)
        stem = source.path.stem
        self.name = source.path.resolve().parent.name or stem if stem == "game" else stem
        self.title = guest.declared("TITLE", self.name.replace("_", " ").title())
        self.players, self.player_counts = guest.players, guest.player_counts
        self.seat_names, self.move_cap = guest.seats, guest.move_cap
        numbers = self.numbers = tuning.numbers(guest.modules.namespaces)
        settled = ascii([guest.modules.digest, guest.players, sorted(numbers.items())])
        self.fingerprint = self.digest = hashlib.sha256(settled.encode()).hexdigest()[:16]
        self.answer_names = tuple(guest.all_moves) if guest.has("all_actions") else ()
        self.has_secrets, self.can_search = not guest.is_open, can_sample(guest)
        about = inspect.cleandoc(str(guest.namespace.get("__doc__") or ""))
        listed = ", ".join(f"{name} = {value}" for name, value in numbers.items())
        description, modules = "\n\n".join(filter(None, (self.title, about, listed))), guest.modules
        self.module = Module(modules.path, description, modules.namespaces[0], modules.lines)
        self.opening_entries = self._examined_opening()

    def _examined_opening(self) -> dict[str, Any]:
        """Every function but `apply` is called once, so that a plain mistake shows at load."""
        guest, opening = self.guest, Moment.opening(self.guest, 0)
        guest.scores(opening.state)
        guest.as_json("observation", opening.sight(opening.seat or 0).observation)
        return plain_data.entries(guest.serialize(opening.state))

    @cached_property
    def has_chance(self) -> bool:
        """Whether some random games use the generator."""
        ends = enumerate(self._random_games(range(_GAMES_TO_FIND_CHANCE)))
        return any(end.word != seed for seed, end in ends)

    def restart(self, seed: int, *, position: str | None = None) -> PythonState:
        if position is not None:
            self.need_rules("starting from a position")
        seed = checked_seed(seed)
        try:
            return PythonState(self, Moment.opening(self.guest, seed), (), seed)
        except RulesError as error:
            raise _with(error, route(seed, ())) from error.__cause__

    def _playouts(self, games: int, seed: int) -> Playouts:
        dealer, moves, cut_off, wins = Generator(seed), 0, 0, [0] * self.players
        for end in self._random_games([dealer.below(2**53) for _ in range(games)]):
            moves, cut_off = moves + end.moves, cut_off + end.cut_off
            wins = [won + (result > 0) for won, result in zip(wins, end.returns, strict=True)]
        return Playouts(games, moves / games, moves / games, cut_off, tuple(wins))

    def _random_games(self, seeds: Sequence[int]) -> Iterator[Moment]:
        for seed in seeds:
            try:
                yield Moment.opening(self.guest, seed).played_out(Generator(~seed))
            except RulesError as error:
                raise _with(error, f"in a random game from seed {seed}") from error.__cause__

    def need_search(self) -> None:
        need_sampling(self.guest, "search")

    def lasting_names(self, answers: Sequence[int]) -> list[str]:
        return []


def _with(error: RulesError, reached: str) -> RulesError:
    return RulesError([*error.problems, Problem(reached)])
