"""`match` and `rate`."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from kibitz.cli import completion, interrupts, lab_options, options
from kibitz.cli.options import argument, option, say
from kibitz.cli.progress import now_and_then
from kibitz.plurals import many

if TYPE_CHECKING:
    from kibitz.arena import MatchResult, Rating
    from kibitz.runtime.game import Game


@interrupts.interruptible("deal")
def match(
    game: options.GameName,
    specs: Annotated[
        list[str],
        argument(
            "SPEC SPEC...",
            "One for each seat or side, or two for one against copies of the other.",
            completion.seats,
        ),
    ],
    games: options.Games = 200,
    opening: lab_options.Opening = 0,
    players: options.Players = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.ClusterAddress = None,
    out: Annotated[Path | None, option("--out FOLDER", "Keep a record of each game here.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play seats against each other, with every deal played from every seat."""
    from kibitz import arena

    loaded = options.load_game(game, players, settings)
    if players is None and len(specs) > loaded.players > 1 and len(specs) in loaded.player_counts:
        loaded = options.load_game(game, len(specs), settings)
    with _playing(seed, workers, cluster) as how:
        result, interrupted = interrupts.so_far(
            lambda: arena.match(loaded, specs, games=games, opening=opening, out=out, **how)
        )
    each_deal = result.games // result.deals
    notes = [
        arena.matches.interruption_note(result.games, games + -games % each_deal)
    ] * interrupted
    notes += result.cautions()
    if as_json:
        document = options.about(loaded) | {"seed": seed} | dataclasses.asdict(result)
        ending = {"repeats": result.repeats, "interrupted": interrupted, "notes": notes}
        options.print_json(document | ending)
    else:
        _show_match(loaded, result, notes)
        if out:
            say(f"The records are in {out}.")
    interrupts.exit_if(interrupted)


@interrupts.interruptible("deal")
def rate(
    game: options.GameName,
    spec: Annotated[str, argument("SPEC", "The seat to rate.", completion.seats)],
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
    with _playing(seed, workers, cluster) as how:
        rating, interrupted = interrupts.so_far(
            lambda: arena.rate(loaded, spec, games=games, **how)
        )
    if as_json:
        document = options.about(loaded) | {"seed": seed} | dataclasses.asdict(rating)
        options.print_json(document | {"interrupted": interrupted})
    else:
        _show_rating(loaded, rating)
        if interrupted:
            say(f"Interrupted: the rating counts the {many(rating.games, 'game')} that finished.")
    interrupts.exit_if(interrupted)


@contextlib.contextmanager
def _playing(seed: int, workers: int | None, address: str | None) -> Iterator[dict[str, Any]]:
    """Give the arguments that `match` and `rate` share. A policy prints to standard error."""
    with options.cluster_at(address) as cluster, options.in_play():
        with contextlib.redirect_stdout(sys.stderr):
            yield {"seed": seed, "workers": workers, "cluster": cluster, "progress": now_and_then()}


def _share(share: float, interval: tuple[float, float]) -> str:
    return f"{share:6.1%}  ({interval[0]:.1%} to {interval[1]:.1%})"


def _show_match(game: Game, result: MatchResult, notes: list[str]) -> None:
    played = f"{many(result.games, 'game')} on {many(result.deals, 'deal')}"
    played += f", after {many(result.opening, 'random move')}" * result.random_openings
    say(f"{game.title}: {played}, with 95% intervals")
    opener = "p1's side" if game.has_teams else "first seat"
    width = max(map(len, (*result.specs, opener)))
    for index, spec in enumerate(result.specs):
        line = f"  {spec:<{width}}  {_share(result.score[index], result.intervals[index])}"
        say(line + f"  mean return {result.returns[index]:+.3f}" * game.has_stakes)
    if len(game.sides) > 1:
        first = _share(result.first_seat, result.first_seat_interval)
        say(f"  {opener:<{width}}  {first}  an even share is {1 / len(game.sides):.1%}")
    if game.has_teams:
        say(
            "Each played every deal by itself, in all the seats, and the best result won."
            if len(game.sides) == 1
            else "Each played with copies of itself as partners."
        )
    endings = f"Drawn: {result.draws}." + f" Resigned: {result.resigned}." * bool(result.resigned)
    say(f"{endings} Cut off: {result.cut_off}. Mean moves: {result.mean_moves:.0f}.")
    for note in notes:
        say(note)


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
