"""Calling a game module's functions: every result is checked, and every failure has a line."""

from __future__ import annotations

import inspect
import math
import sys
import weakref
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar

from kibitz.errors import KibitzError, Problem, RulesError, Span, suggest
from kibitz.language.seats import MAX_PLAYERS
from kibitz.runtime import plain_data
from kibitz.runtime.python.chance import Rng
from kibitz.runtime.python.importing import Modules

Value = TypeVar("Value")

REQUIRED = {
    **{"initial_state": "rng, setup", "to_move": "state", "legal_actions": "state"},
    **{"apply": "state, action, rng", "is_terminal": "state", "scores": "state"},
    **{"observation": "state, seat", "serialize": "state", "render": "state, seat"},
}
OPTIONAL = {
    **{"sample": "observation, seat, rng", "announce": "state, action"},
    **{"all_actions": "", "encode": "observation"},
}
MOVE_CAP = 5000
MOST_ACTIONS = 65_535  # kernels keep an answer in 16 bits
LARGEST_FEATURE = 2_000_000  # its thousandths are kept in 32 bits


class ModuleApi:
    def __init__(self, path: Path, players: int | None, overrides: Mapping[str, str]) -> None:
        self.modules = Modules(path, overrides)
        weakref.finalize(self, self.modules.forget)
        self.namespace = vars(self.modules.main)
        if problems := [p for name in (*REQUIRED, *OPTIONAL) if (p := self._misshapen(name))]:
            raise RulesError(problems)
        self.player_counts = self._player_counts(players)
        self.players = self.player_counts[0] if players is None else int(players)
        self.seats = [f"p{seat + 1}" for seat in range(self.players)]
        self.is_open = self.declared("PERFECT_INFORMATION", False)
        self.move_cap = self.declared("MOVE_CAP", MOVE_CAP)
        if not 1 <= self.move_cap < 2**31:
            raise RulesError(f"{path}: MOVE_CAP should be from 1 to {2**31 - 1:,}")

    def has(self, function: str) -> bool:
        """Whether the module has a function. `from random import sample` does not count."""
        found = self.namespace.get(function)
        home = (getattr(found, "__module__", None) or "").partition(".")[0]
        return callable(found) and not (function in OPTIONAL and home in sys.stdlib_module_names)

    def declared(self, name: str, default: Value) -> Value:
        found: Value = self._constant(name, default)
        if type(found) is not type(default):
            wanted = f"of type {type(default).__name__}, not {plain_data.brief(found)}"
            raise RulesError(f"{self.modules.path}: {name} should be {wanted}")
        return found

    def _constant(self, name: str, default: Any) -> Any:
        return next((each[name] for each in self.modules.namespaces[::-1] if name in each), default)

    def _player_counts(self, players: int | None) -> tuple[int, ...]:
        given, possible = self._constant("PLAYER_COUNTS", None), range(1, MAX_PLAYERS + 1)
        if given is None:
            if players is not None and players not in possible:
                raise KibitzError(f"a game is for 1 to {MAX_PLAYERS} players, not {players}")
            return (2 if players is None else int(players),)
        counts = list(given) if isinstance(given, list | tuple | range | set) else [given]
        if not counts or not all(type(count) is int and count in possible for count in counts):
            wanted = f"list numbers from 1 to {MAX_PLAYERS}, not {plain_data.brief(given)}"
            raise RulesError(f"{self.modules.path}: PLAYER_COUNTS should {wanted}")
        if players is not None and players not in counts:
            allowed = " or ".join(map(str, sorted(counts)))
            raise KibitzError(f"{self.modules.path.name} is for {allowed} players, not {players}")
        return tuple(sorted(set(counts)))

    def _misshapen(self, name: str) -> Problem | None:
        parameters = (REQUIRED | OPTIONAL)[name]
        if not self.has(name):
            others = [each for each in self.namespace if self.has(each) and each not in REQUIRED]
            close = suggest(name, others).replace("did you mean", "is it misspelt as")
            message = f"{self.modules.path}: the function {name}({parameters}) is missing{close}"
            return Problem(message) if name in REQUIRED else None
        try:
            inspect.signature(self.namespace[name]).bind(*parameters.split())
        except TypeError:
            return Problem(f"{name} should take ({parameters})", self.where(name))
        except ValueError:  # a built-in, whose signature cannot be read
            pass
        return None

    def where(self, function: str) -> Span | None:
        code = getattr(inspect.unwrap(self.namespace[function]), "__code__", None)
        return code and self.modules.span(code.co_filename, code.co_firstlineno)

    def fault(self, function: str, what: str) -> RulesError:
        return RulesError(f"{function} {what}", self.where(function))

    def _wrong(self, function: str, wanted: str, found: Any) -> RulesError:
        return self.fault(function, f"should return {wanted}, not {plain_data.brief(found)}")

    def call(self, function: str, *arguments: Any) -> Any:
        try:
            return self.namespace[function](*arguments)
        except (Exception, SystemExit) as error:
            raise self.modules.failure(function, error, self.where(function)) from error

    def copied(self, value: Any, maker: str = "initial_state") -> Any:
        try:
            return plain_data.copied(value)
        except Exception as error:
            raise self.fault(maker, f"leads to a value that cannot be copied: {error}") from None

    def new_state(self, function: str, *arguments: Any) -> Any:
        state = self.call(function, *arguments)
        if state is None:
            raise self._wrong(function, "the new state", state)
        return state

    def initial_state(self, generator: Rng) -> Any:
        return self.new_state("initial_state", generator, {"seats": list(self.seats)})

    def asked(self, state: Any) -> int | None:
        over = self.call("is_terminal", state)
        if not isinstance(over, int) and type(over).__name__ not in ("bool", "bool_"):
            raise self._wrong("is_terminal", "True or False", over)
        if over:
            return None
        seat = self.call("to_move", state)
        if not isinstance(seat, str) or seat not in self.seats:
            raise self._wrong("to_move", f"one of {self.seats} until the game is over", seat)
        return self.seats.index(seat)

    def actions(self, function: str, *arguments: Any) -> Sequence[Any]:
        found = self.call(function, *arguments)
        if not isinstance(found, list | tuple | range):
            raise self._wrong(function, "a list of actions", found)
        if not found:
            raise self.fault(function, "gives no action, though the game is not over")
        if len(found) > MOST_ACTIONS:
            raise self.fault(function, f"gives more than {MOST_ACTIONS:,} actions")
        return found

    def texts(self, function: str, actions: Sequence[Any]) -> list[str]:
        found, meanings = [], dict[str, bool]()
        for action in actions:
            try:
                found.append(text := plain_data.move_text(action))
            except (TypeError, ValueError, RecursionError):
                raise self._wrong(function, "actions that are JSON values", action) from None
            if meanings.setdefault(text, isinstance(action, str)) != isinstance(action, str):
                raise self.fault(function, f"gives two actions that are both written {text}")
        return found

    @cached_property
    def all_moves(self) -> dict[str, int]:
        """Each text of `all_actions`, with its row in a network."""
        texts = self.texts("all_actions", self.actions("all_actions"))
        return {text: row for row, text in enumerate(dict.fromkeys(texts))}

    def rows(self, texts: Sequence[str]) -> list[int]:
        try:
            return [self.all_moves[text] for text in texts]
        except KeyError as error:
            raise self.fault("all_actions", f"leaves out the legal action {error}") from None

    def scores(self, state: Any) -> list[float]:
        """Each seat's score; all 0 before the end, for a module that cannot count until then."""
        try:
            given = self.call("scores", state)
        except RulesError:
            if self.call("is_terminal", state):
                raise
            given = None
        if not given and not self.call("is_terminal", state):
            return [0] * self.players
        found: Any = list(map(given.get, self.seats)) if isinstance(given, Mapping) else given
        fits = isinstance(found, list | tuple) and len(found) == self.players
        if not fits or not all(_is_below(score, 1e300) for score in found):
            raise self._wrong("scores", f"a number for each of {self.seats}", given)
        return [int(score) if score == int(score) else float(score) for score in found]

    def as_json(self, function: str, value: Any) -> str:
        try:
            return plain_data.canonical(value)
        except (TypeError, ValueError, RecursionError) as error:
            raise self.fault(function, f"should return plain data, but {error}") from None

    def serialize(self, state: Any) -> str:
        found = self.call("serialize", state)
        if found is None:
            raise self._wrong("serialize", "text", found)
        if isinstance(found, bytes):
            return found.decode(errors="backslashreplace")
        return found if isinstance(found, str) else self.as_json("serialize", found)

    def text(self, function: str, *arguments: Any) -> str:
        found = self.call(function, *arguments)
        if not isinstance(found, str):
            raise self._wrong(function, "text", found)
        return found

    def encode(self, observation: Any) -> tuple[Sequence[object], Sequence[float]]:
        """The features' names, or their positions, and their values."""
        given = self.call("encode", observation)
        given = given.reshape(-1).tolist() if hasattr(given, "reshape") else given
        values = list(given.values()) if isinstance(given, Mapping) else given
        try:
            fits = isinstance(values, list | tuple) and max(map(abs, values)) < LARGEST_FEATURE
            fits = fits and math.isfinite(sum(values))
        except (TypeError, ValueError):
            fits = False
        if not fits:
            wanted = f"a flat list or dict of numbers below {LARGEST_FEATURE:,}"
            raise self._wrong("encode", wanted, given)
        return list(given) if isinstance(given, Mapping) else range(len(values)), values


def _is_below(value: Any, limit: float) -> bool:
    return isinstance(value, Real) and bool(value < limit and not value <= -limit)
