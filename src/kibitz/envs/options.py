"""Checking what a caller hands to any of the environments."""

from __future__ import annotations

import operator
import os
from collections.abc import Mapping
from typing import Any

from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.loading import load

RENDER_MODES = ("ansi", "human")

GameSpec = Game | str | os.PathLike[str]


def loaded(game: GameSpec, players: int | None, numbers: Mapping[str, object] | None) -> Game:
    if isinstance(game, str | os.PathLike):
        return load(game, players=players, numbers=numbers)
    if not isinstance(game, Game):
        raise KibitzError(f"a game is a name, a path or what kibitz.load gives, not {game!r}")
    if players not in (None, game.players) or numbers:
        raise KibitzError(f"{game!r} is loaded already; give players and numbers to kibitz.load")
    return game


def whole_number(value: Any, what: str, lowest: int, highest: int | None = None) -> int:
    try:
        number = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        number = None
    if number is None or number < lowest or (highest is not None and number > highest):
        bounds = f"{lowest} or more" if highest is None else f"from {lowest} to {highest}"
        raise KibitzError(f"{what} should be a whole number, {bounds}, not {value!r}")
    return number


def checked_seed(seed: int | None) -> int | None:
    return None if seed is None else whole_number(seed, "a seed", 0)


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise KibitzError(f'render_mode should be "ansi", "human" or None, not {mode!r}')
    return mode


def position_in(options: Mapping[str, Any] | None) -> str | None:
    """Read the position in `reset`'s options. Others are ignored, as PettingZoo requires."""
    position = (options or {}).get("position")
    if position is not None and not isinstance(position, str):
        raise KibitzError(f"a position is text, not {position!r}")
    return position


def not_begun() -> KibitzError:
    return KibitzError("there is no game under way; call reset() first")
