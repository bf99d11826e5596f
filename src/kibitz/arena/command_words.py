"""The words that name a game on a command line, for the commands that Kibitz prints or stores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from kibitz.runtime import shelf
from kibitz.runtime.game import Game


def path_word(path: Path | str) -> str:
    """A path as an argument that cannot be taken for an option, or for a name on the shelf."""
    word = str(path)
    return f"./{word}" if word.startswith("-") or word in shelf.games() else word


def game_word(game: Game) -> str:
    """The game's name if it is the shelf's own file, and otherwise its path."""
    path = game.source.path
    if path.stem in shelf.games() and path.resolve() == shelf.locate(path.stem).resolve():
        return path.stem
    return path_word(path)


def game_words(game: Game, changes: Mapping[str, str] | None = None) -> list[str]:
    """The game with its `--players` and each `--set`. `changes` are more of those."""
    overrides = {**game.source.overrides, **(changes or {})}
    settings = (("--set", f"{name}={value}") for name, value in overrides.items())
    players = ["--players", str(game.players)] * (game.source.players is not None)
    return [game_word(game), *players, *(word for pair in settings for word in pair)]


def seat_words(specs: Sequence[str]) -> list[str]:
    return [word for seat, spec in enumerate(specs, 1) for word in ("--seat", f"p{seat}={spec}")]
