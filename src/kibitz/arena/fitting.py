"""Choosing a game's rungs, and rating them against each other."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence

from kibitz.arena.cost_model import CostModel
from kibitz.arena.match_runner import MatchRunner
from kibitz.arena.rungs import Rung, rounded
from kibitz.arena.series import MatchSeries, Progress
from kibitz.arena.statistics import Pairing, fit
from kibitz.runtime.game import Game
from kibitz.seats.base import mix

ANCHOR = Rung("random", 0.0, (0.0, 0.0))

_SIMULATIONS = (4, 16, 64, 256, 1024, 4096, 16384)
_SLOWEST_RUNG = 0.5  # estimated seconds a game
_SECONDS = 30  # estimated, on one core, for all of the fitting
_FEWEST_GAMES, _MOST_GAMES = 4, 100  # for one pairing in one round
_ROUNDS = 3
_LOPSIDED = 400  # across a wider gap, games tell too little to be worth playing


def search_rungs(game: Game) -> list[str]:
    """List the `mcts` rungs that the game's speed allows: at least one, if it can be searched."""
    if not game.can_search:
        return []
    costs, specs = CostModel(game), [f"mcts:{simulations}" for simulations in _SIMULATIONS]
    return [spec for spec in specs if costs.seconds(spec, "random") <= _SLOWEST_RUNG] or specs[:1]


def strategy_rungs(game: Game) -> dict[str, str]:
    """List the spec of each of the file's strategies, with its digest."""
    strategies = game.rules.strategies if game.strategies else {}
    return {f"policy:{name}": each.digest for name, each in strategies.items()}


def fit_rungs(
    runner: MatchRunner,
    known: Sequence[Rung],
    new: Mapping[str, str],
    progress: Progress,
    effort: float = 1,
) -> list[Rung]:
    """Rates the new specs, given with their digests, and leaves the known rungs where they are.

    In each round, neighbours in the order so far play each other.
    """
    game, costs = runner.game, CostModel(runner.game)
    fixed = {rung.spec: rung.rating for rung in known}
    order = [*sorted(fixed, key=fixed.__getitem__), *new]
    played: dict[tuple[str, str], MatchSeries] = {}
    ratings: dict[str, float] = {}
    for round_ in range(_ROUNDS):
        near = [*itertools.pairwise(order), *_close_but_one(order, ratings)]
        pairs = [(upper, lower) for lower, upper in near if upper in new or lower in new]
        for number, pair in enumerate(pairs):
            done = (round_ + number / len(pairs)) / _ROUNDS
            progress(f"Fitting the ladder for these rules, once ({done:.0%}): {' v '.join(pair)}")
            series = played.setdefault(pair, MatchSeries(game, pair, mix(len(played))))
            affordable = _SECONDS / (_ROUNDS * len(pairs) * costs.seconds(*pair))
            games = effort * min(max(affordable, _FEWEST_GAMES), _MOST_GAMES)
            series.extend(runner, series.deals_for(games))
        found = fit([Pairing(*pair, s.points(), s.rivals) for pair, s in played.items()], fixed)
        ratings = fixed | {spec: estimate.rating for spec, estimate in found.items()}
        order.sort(key=ratings.__getitem__)
    return [rounded(spec, *found[spec], digest) for spec, digest in new.items()]


def _close_but_one(order: Sequence[str], ratings: Mapping[str, float]) -> list[tuple[str, str]]:
    pairs = zip(order, order[2:], strict=False)
    return [(a, b) for a, b in pairs if ratings.get(b, 0) - ratings.get(a, 0) < _LOPSIDED]


def fit_ladder(runner: MatchRunner, progress: Progress, effort: float = 1) -> list[Rung]:
    new = dict.fromkeys(search_rungs(runner.game), "") | strategy_rungs(runner.game)
    return [ANCHOR, *(fit_rungs(runner, [ANCHOR], new, progress, effort) if new else ())]


def current_and_new(game: Game, rungs: Sequence[Rung]) -> tuple[list[Rung], dict[str, str]]:
    """The rungs whose strategy is unedited, and the digest of each strategy that has no rung."""
    digests = strategy_rungs(game)
    current = [rung for rung in rungs if rung.digest == digests.get(rung.spec, "")]
    return current, {s: d for s, d in digests.items() if all(rung.spec != s for rung in current)}
