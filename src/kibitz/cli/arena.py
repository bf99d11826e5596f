"""`match` and `rate`."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.cli import completing, options
from kibitz.cli.options import say

if TYPE_CHECKING:
    from kibitz.arena import Match, Rating
    from kibitz.engine.game import Game

_SECONDS_BETWEEN_NEWS = 3


def match(
    game: options.GameName,
    specs: Annotated[
        list[str],
        typer.Argument(
            metavar="SPEC SPEC...",
            autocompletion=completing.seats,
            help="One for each seat, or two for one against copies of the other.",
        ),
    ],
    games: options.Games = 200,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    as_json: options.AsJson = False,
) -> None:
    """Play seats against each other, with every deal played from every seat."""
    from kibitz import arena

    loaded = options.load_game(game, players, settings)
    if players is None and len(specs) > loaded.players > 1 and len(specs) in loaded.player_counts:
        loaded = options.load_game(game, len(specs), settings)
    with options.cluster_at(cluster) as joined, _playing() as progress:
        result = arena.match(
            loaded,
            specs,
            games=games,
            seed=seed,
            workers=workers,
            cluster=joined,
            progress=progress,
        )
    if as_json:
        options.print_json(options.about(loaded) | {"seed": seed} | dataclasses.asdict(result))
    else:
        _show_match(loaded, result)


def rate(
    game: options.GameName,
    spec: Annotated[
        str,
        typer.Argument(metavar="SPEC", autocompletion=completing.seats, help="The seat to rate."),
    ],
    games: options.OptionalGames = None,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    as_json: options.AsJson = False,
) -> None:
    """Rate a seat on the game's ladder, where random play is 0."""
    from kibitz import arena

    loaded = options.load_game(game, players, settings)
    with options.cluster_at(cluster) as joined, _playing() as progress:
        rating = arena.rate(
            loaded, spec, games=games, seed=seed, workers=workers, cluster=joined, progress=progress
        )
    if as_json:
        options.print_json(options.about(loaded) | {"seed": seed} | dataclasses.asdict(rating))
    else:
        _show_rating(loaded, rating)


@contextlib.contextmanager
def _playing() -> Iterator[Callable[[str], None]]:
    """Gives a way to report progress. What a policy prints goes to standard error too."""
    due = time.monotonic() + _SECONDS_BETWEEN_NEWS

    def progress(news: str) -> None:
        nonlocal due
        if news.startswith("warning:") or time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_NEWS
            options.tell(news)

    with options.in_play(), contextlib.redirect_stdout(sys.stderr):
        yield progress


def _share(share: float, interval: tuple[float, float]) -> str:
    return f"{share:6.1%}  ({interval[0]:.1%} to {interval[1]:.1%})"


def _show_match(game: Game, result: Match) -> None:
    say(f"{game.title}: {result.games:,} games on {result.deals:,} deals, with 95% intervals")
    width = max(map(len, (*result.specs, "first seat")))
    for index, spec in enumerate(result.specs):
        line = f"  {spec:<{width}}  {_share(result.score[index], result.intervals[index])}"
        has_stakes = game._facts.has_stakes
        say(line + f"  mean return {result.returns[index]:+.3f}" * has_stakes)
    if game.players > 1:
        first = _share(result.first_seat, result.first_seat_interval)
        say(f"  {'first seat':<{width}}  {first}  an even share is {1 / game.players:.1%}")
    say(f"Drawn: {result.draws}. Cut off: {result.cut_off}. Mean moves: {result.mean_moves:.0f}.")
    if result.random_openings:
        say("These seats repeat themselves, so each deal began with a few random moves.")


def _show_rating(game: Game, rating: Rating) -> None:
    low, high = rating.interval
    if rating.is_lower_bound:
        verdict = f"at least {rating.rating:.0f}: it won every game against the top rung"
    elif rating.is_upper_bound:
        verdict = f"at most {rating.rating:.0f}: it lost every game against the bottom rung"
    else:
        verdict = f"{rating.rating:.0f} (95% interval {low:.0f} to {high:.0f})"
    basis = f"From {rating.games:,} games." if rating.games else "It is a rung of the ladder."
    say(f"{rating.spec} in {game.title} is rated {verdict}. {basis}")
    width = max(len(result.rung) for result in rating.ladder)
    for result in reversed(rating.ladder):
        met = f"  scored {result.score:6.1%} in {result.games:,} games" if result.games else ""
        say(f"  {result.rung:<{width}}  {result.rating:6.0f}{met}")
