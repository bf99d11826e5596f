"""`Game` for a module."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from kibitz.runtime import plain_data
from kibitz.runtime.game import Game, Module, Playouts, Source
from kibitz.runtime.positions import checked_seed, route
from kibitz.runtime.python import tuning
from kibitz.runtime.python.callbacks import Callbacks
from kibitz.runtime.python.chance import Rng
from kibitz.runtime.python.module_api import ModuleApi
from kibitz.runtime.python.positions import PythonState, reached
from kibitz.runtime.python.snapshots import StateSnapshot, can_sample, need_sampling

_GAMES_TO_FIND_CHANCE = 8


class PythonGame(Game):
    entry_points: Callbacks
    has_scores = True

    def __init__(self, source: Source) -> None:
        api = self.api = ModuleApi(source.path, source.players, source.overrides)
        self.source, self.entry_points = source, Callbacks(api)
        stem = source.path.stem
        self.name = source.path.resolve().parent.name or stem if stem == "game" else stem
        self.title = api.declared("TITLE", self.name.replace("_", " ").title())
        self.players, self.player_counts = api.players, api.player_counts
        self.seat_names, self.move_cap = api.seats, api.move_cap
        numbers = self.numbers = tuning.numbers(api.modules.namespaces)
        settled = ascii([api.modules.digest, api.players, sorted(numbers.items())])
        self.fingerprint = self.digest = hashlib.sha256(settled.encode()).hexdigest()[:16]
        self.answer_names = tuple(api.all_moves) if api.has("all_actions") else ()
        self.has_secrets, self.can_search = not api.is_open, can_sample(api)
        about = inspect.cleandoc(str(api.namespace.get("__doc__") or ""))
        listed = ", ".join(f"{name} = {value}" for name, value in numbers.items())
        description, modules = "\n\n".join(filter(None, (self.title, about, listed))), api.modules
        self.module = Module(modules.path, description, modules.namespaces[0], modules.lines)
        self.opening_entries = self._examined_opening()

    def _examined_opening(self) -> dict[str, Any]:
        """The opening's entries. It calls all but `apply`, so a plain mistake shows at load."""
        api, opening = self.api, StateSnapshot.opening(self.api, 0)
        api.scores(opening.state)
        api.as_json("observation", opening.view(opening.seat or 0).observation)
        return plain_data.entries(api.serialize(opening.state))

    @cached_property
    def has_chance(self) -> bool:
        """Whether some random games use the generator."""
        ends = enumerate(self._random_games(range(_GAMES_TO_FIND_CHANCE)))
        return any(end.word != seed for seed, end in ends)

    def restart(self, seed: int, *, position: str | None = None) -> PythonState:
        if position is not None:
            self.need_rules("starting from a position")
        seed = checked_seed(seed)
        with reached(lambda: route(seed, ())):
            return PythonState(self, StateSnapshot.opening(self.api, seed), (), seed)

    def _playouts(self, games: int, seed: int) -> Playouts:
        dealer, moves, cut_off, wins = Rng(seed), 0, 0, [0] * self.players
        for end in self._random_games([dealer.below(2**53) for _ in range(games)]):
            moves, cut_off = moves + end.moves, cut_off + end.cut_off
            wins = [won + (result > 0) for won, result in zip(wins, end.returns, strict=True)]
        return Playouts(games, moves / games, moves / games, cut_off, tuple(wins))

    def _random_games(self, seeds: Sequence[int]) -> Iterator[StateSnapshot]:
        for seed in seeds:
            with reached(partial("in a random game from seed {}".format, seed)):
                end = StateSnapshot.opening(self.api, seed).played_out(Rng(~seed))
            yield end

    def need_search(self) -> None:
        need_sampling(self.api, "search")

    def lasting_names(self, answers: Sequence[int]) -> list[str]:
        return []
