"""Fits the ladders that ship beside the shelf's games: `python -m kibitz.arena.shipping`."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from kibitz.arena import fitting, ladder, rungs
from kibitz.arena.match_runner import MatchRunner
from kibitz.arena.series import Progress
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.loading import load
from kibitz.runtime.shelf import games


def beside(game: Game, name: str) -> Path:
    """Where the shelf keeps a thing for this player count."""
    suffix = "" if game.players == min(game.player_counts) else f"-{game.players}p"
    return game.source.path.parent / f"{name}{suffix}"


def path_for(game: Game) -> Path:
    return beside(game, "ladder").with_suffix(".json")


def is_current(game: Game) -> bool:
    digests = {rung.spec: rung.digest for rung in ladder.shipped(game)}
    strategies = {spec: digest for spec, digest in digests.items() if digest}
    return bool(digests) and strategies == fitting.strategy_rungs(game)


def ship(game: Game, effort: float, workers: int | None, progress: Progress) -> list[rungs.Rung]:
    """Fit a ladder and write it beside the game. Rungs that have shipped stay where they are."""
    kept, new = fitting.current_and_new(game, ladder.shipped(game))
    with MatchRunner(game, workers) as runner:
        if not kept:
            kept = fitting.fit_ladder(runner, progress, effort)
        elif new:
            kept += fitting.fit_rungs(runner, kept, new, progress, effort)
    kept.sort(key=lambda rung: rung.rating)
    rungs.write(path_for(game), game, kept)
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m kibitz.arena.shipping", description=__doc__)
    parser.add_argument("games", nargs="*", help="default: the whole shelf")
    parser.add_argument("--players", type=int, help="default: the smallest count")
    parser.add_argument("--effort", type=float, default=2, help="games, as a multiple of a user's")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    try:
        for name in given.games or games():
            game = load(name, players=given.players)
            if is_current(game):
                print(f"{name}: up to date")
                continue
            fitted = ship(game, given.effort, given.workers, lambda s: print(s, file=sys.stderr))
            print(f"{name}:", ", ".join(f"{rung.spec} {rung.rating:.0f}" for rung in fitted))
    except KibitzError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
