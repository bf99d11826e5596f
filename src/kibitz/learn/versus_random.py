"""The test that ends every run: does the saved agent play better than `random`?"""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Literal

import numpy as np

from kibitz.agents.files import write_json
from kibitz.arena.paired_games import Deal, GameResult
from kibitz.arena.series import MatchSeries
from kibitz.arena.sides import even_share
from kibitz.arena.statistics import Interval, interval_of_share
from kibitz.learn.folder import RunLedger
from kibitz.learn.metrics import MetricsLog
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View
from kibitz.seats import Seat, seat
from kibitz.seats.base import mix

VERSUS_RANDOM = "versus_random.json"

Measure = Literal["wins", "stakes", "result"]
Verdict = Literal["better", "barely_better", "no_better", "worse", "too_few_games"]

_SHARE, _LEAST_SECONDS = 0.05, 0.3  # of the training time
_MOST_SECONDS, _MOST_BRIEF_SECONDS = 10.0, 3.0
_PATIENCE = 3  # times as long, while there are too few games to say anything
_ENOUGH_GAMES, _MOST_GAMES = 400, 20_000  # the first is enough only where the gap is beyond doubt
_LARGEST_BATCH = 256  # deals
_SMALL_GAIN = 0.2  # of the way from an even share to every win


@dataclass(frozen=True)
class VersusRandom:
    """How an agent did against random play. Every figure but the counts is from 0 to 1.

    In a solo or co-operative game the measure is the "result", from the worst to the best, and
    `random` plays the same deals by itself. Otherwise it is a share of the wins or of the stakes.
    """

    verdict: Verdict
    measure: Measure
    score: float
    interval: Interval
    even: float  # what random play scores in the agent's place
    games: int  # that the agent played; so are the next two
    draws: int
    cut_off: int


def measure_run(game: Game, folder: Path, ledger: RunLedger, *, brief: bool) -> VersusRandom:
    """Play a run's agent against `random` for a few seconds, and keep the result in its folder."""
    most = _MOST_BRIEF_SECONDS if brief else _MOST_SECONDS
    seconds = min(max(_SHARE * ledger.seconds, _LEAST_SECONDS), most)
    seed = mix(ledger.seed, ledger.decisions, 1)
    found = against_random(game, f"agent:{folder.absolute()}", seconds, seed)
    write_json(folder / VERSUS_RANDOM, {"decisions": ledger.decisions, **dataclasses.asdict(found)})
    names = "versus_random", "versus_random_low", "versus_random_high", "versus_random_even"
    figures = found.score, *found.interval, found.even
    with MetricsLog(folder, ledger.decisions) as log:
        log.record(ledger.decisions, dict(zip(names, figures, strict=True)))
    return found


def against_random(
    game: Game, spec: str, seconds: float, seed: int, clock: Callable[[], float] = time.monotonic
) -> VersusRandom:
    """Play whole deals until the time is up or the answer is plain. One is always played."""
    series = MatchSeries(game, (spec, "random"), seed)
    with contextlib.closing(seat(spec, game, seed)) as agent:
        if (start := game.start(seed)).seat is not None:  # compiling must not pass for slow play
            agent.played(start, agent.choose(_view(start)))
        begun, deals = clock(), 1
        while deals > 0:
            before = clock()
            seeds = [mix(seed, len(series.deals) + deal) for deal in range(deals)]
            series.deals += _play(agent, seeds, series.seating.lineups)
            found, is_plain = _judged(series)
            now = clock()
            left = begun + seconds * (_PATIENCE if found.verdict == "too_few_games" else 1) - now
            if found.games >= (_ENOUGH_GAMES if is_plain else _MOST_GAMES):
                break
            affordable = int(deals * left / max(now - before, 1e-9))
            deals = min(affordable, 3 * len(series.deals), _LARGEST_BATCH)
    return found


def _play(agent: Seat, seeds: Sequence[int], lineups: Sequence[Sequence[int]]) -> list[Deal]:
    """Play each deal in each line-up, where 0 is the agent and 1 is random play.

    A match would tell every seat the story of the game, which takes most of its time. Random play
    needs no view at all, and a network reads no events.
    """
    states = [agent.game.start(seed) for seed in seeds for _ in lineups]
    chooser, live = Random(seeds[0]), list(range(len(states)))
    while live:
        for number in live:
            state, lineup = states[number], lineups[number % len(lineups)]
            while state.seat is not None and lineup[state.seat]:
                state = state.answer(chooser.choice(state.answers()))
            states[number] = state
        live = [number for number in live if not states[number].over]
        decisions = agent.choose_many([_view(states[number]) for number in live])
        for number, decision in zip(live, decisions, strict=True):
            states[number] = agent.played(states[number], decision)
    ends = [GameResult(each.returns, each.cut_off, each.move_count, 0) for each in states]
    return [ends[at : at + len(lineups)] for at in range(0, len(ends), len(lineups))]


def _view(state: State) -> View:
    assert state.seat is not None
    game = state.game
    return game.view_of(state.block, state.seat) if game.has_rules else state.view(state.seat)


def _judged(series: MatchSeries) -> tuple[VersusRandom, bool]:
    """Sum up the deals so far, and say whether the gap from random play is beyond doubt."""
    game, is_apart = series.game, series.seating.apart
    played = [each for deal in series.deals for each in (deal[:1] if is_apart else deal)]
    measure: Measure
    if is_apart:
        # A game that never ended achieved nothing, though its return is that of a draw.
        ended = np.array([[not each.cut_off for each in deal] for deal in series.deals])
        scores, randoms = (ended * (series.returns()[:, :, 0] + 1) / 2).T
        measure, even, interval = "result", float(randoms.mean()), interval_of_share(scores)
        least, most = (2 * each - 1 for each in interval_of_share((scores - randoms + 1) / 2))
    else:
        scores, even = series.points(), even_share(game)
        measure, interval = "stakes" if game.has_stakes else "wins", interval_of_share(scores)
        least, most = (each - even for each in interval)
    score, is_small = float(scores.mean()), most < _SMALL_GAIN * (1 if is_apart else 1 - even)
    verdict: Verdict
    if least > 0:
        # Where a result is a scaled score, even good play may gain only a little.
        verdict = "barely_better" if is_small and measure == "wins" else "better"
    elif most < 0:
        verdict = "worse"
    else:
        verdict = "no_better" if is_small else "too_few_games"
    cut_off = sum(each.cut_off for each in played)
    draws = 0 if is_apart else sum(not (any(each.returns) or each.cut_off) for each in played)
    found = VersusRandom(verdict, measure, score, interval, even, len(played), draws, cut_off)
    return found, max(least, -most) > most - least
