"""Loading a game in a worker that the driver has loaded already."""

from __future__ import annotations

from dataclasses import replace

from kibitz.errors import KibitzError
from kibitz.runtime.game import Game, Source
from kibitz.runtime.loading import build
from kibitz.workers import path_map


def reload_game(source: Source, digest: str | None) -> Game:
    """Load the game that the driver loaded. It fails if the file has been edited since."""
    game = build(replace(source, path=path_map.local_path(source.path)))
    if digest not in (None, game.digest):
        raise KibitzError(f"{source.path} was edited while its games were being played")
    return game
