"""Things that choose a move."""

from __future__ import annotations

import importlib

from kibitz.errors import KibitzError, suggest
from kibitz.runtime.game import Game
from kibitz.runtime.positions import checked_seed
from kibitz.seats.base import Decision, Seat

__all__ = ["Decision", "Seat", "seat"]

# By prefix: the module, whose `make(argument, game, seed)` builds the seat, and the spec's form.
# Each is imported at first use, because some bring in Numba or PyTorch.
_KINDS = {
    "random": ("uniform", "random"),
    "mcts": ("mcts", "mcts:N"),
    "policy": ("policy", "policy:NAME"),
    "agent": ("agent", "agent:PATH"),
    "bot": ("personalities", "bot:NAME"),
    "human": ("human", "human"),
    "cmd": ("command", "cmd:COMMAND"),
    "gtp": ("gtp", "gtp:COMMAND"),
    "uci": ("uci", "uci:COMMAND"),
    "llm": ("llm", "llm:MODEL"),
}
PROGRAMS = ("cmd", "gtp", "uci")  # the prefixes of the seats that start one


def seat(spec: str, game: Game, seed: int = 0) -> Seat:
    """A player for the game, from a spec such as `random`, `mcts:1000` or `agent:PATH`."""
    if not isinstance(spec, str):
        raise KibitzError(f'a seat is named by text, such as "random", not {spec!r}')
    if not isinstance(game, Game):
        raise KibitzError(f"a seat needs a game from kibitz.load, not {game!r}")
    kind, _, argument = spec.strip().partition(":")
    if kind not in _KINDS:
        forms = ", ".join(form for _, form in _KINDS.values())
        hint = suggest(kind, _KINDS) or "."
        raise KibitzError(f'there is no seat "{spec}"{hint} The seats are {forms}')
    module, form = _KINDS[kind]
    if bool(argument) != (":" in form):
        raise KibitzError(f'the seat "{spec}" should be written {form}')
    make = importlib.import_module(f"{__name__}.{module}").make
    made: Seat = make(argument, game, checked_seed(seed))
    return made
