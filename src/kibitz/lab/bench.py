"""How fast a game runs on this machine."""

from __future__ import annotations

import itertools
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from kibitz.runtime.game import Game
from kibitz.search.rollouts import RolloutSearch

Work = Callable[[int], object]  # does so many units

_RUNS = 3
_MOST_SIMULATIONS = 10_000  # in one search


@dataclass(frozen=True)
class Speed:
    """A game's measured speeds. Each rate is for one thread, in a second of its time."""

    games: float
    moves: float
    mean_moves: float
    simulations: float | None  # None for a game that cannot be searched
    threads: int
    speed_up: float  # of random games on that many threads, by the clock


def measure(game: Game, seconds: float, threads: int, seed: int) -> Speed:
    """Time random games and search. It takes about `seconds`, once the game is compiled."""
    each = seconds / (4 * _RUNS)

    def play(games: int) -> object:
        return game.playouts(games, seed)

    games, simulations = batch_for(play, each), None
    rate = games / median_seconds(play, games)
    if game.can_search:
        search = searching(game, seed)
        count = batch_for(search, each)
        simulations = count / median_seconds(search, count)
    mean_moves = game.playouts(min(games, 10_000), seed).mean_moves
    gain = speed_up([play] * threads, games) if threads > 1 else 1.0
    return Speed(rate, rate * mean_moves, mean_moves, simulations, threads, gain)


def searching(game: Game, seed: int) -> Work:
    """Make a search of the opening position to time. Each thread needs its own."""
    state, search = game.start(seed), RolloutSearch(game, _MOST_SIMULATIONS)
    block = state.view(state.seat).block

    def work(simulations: int) -> None:
        for done in range(0, simulations, _MOST_SIMULATIONS):
            search.simulations = min(simulations - done, _MOST_SIMULATIONS)
            search.run(block, done)

    return work


def _timed(work: Work, units: int) -> float:
    began = time.process_time()
    work(units)
    return max(time.process_time() - began, 1e-6)


def median_seconds(work: Work, units: int) -> float:
    return statistics.median(_timed(work, units) for _ in range(_RUNS))


def batch_for(work: Work, seconds: float) -> int:
    work(1)  # compiles
    trials = ((4**power, _timed(work, 4**power)) for power in itertools.count())
    units, taken = next(trial for trial in trials if trial[1] >= seconds / 8)
    return max(1, round(units * seconds / taken))


def speed_up(workers: list[Work], units: int, runs: int = _RUNS) -> float:
    """Measure the gain from running all the workers at once, against the first alone."""
    with ThreadPoolExecutor(len(workers)) as pool:

        def rate(some: list[Work]) -> float:
            began = time.perf_counter()
            list(pool.map(lambda work: work(units), some))
            return len(some) / (time.perf_counter() - began)

        return statistics.median(rate(workers) / rate(workers[:1]) for _ in range(runs))
