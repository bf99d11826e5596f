"""A player is left with nothing to decide while most of the game is still to be played."""

from __future__ import annotations

import numpy as np

from kibitz.lab.study import measures
from kibitz.lab.study.sample import Sample
from kibitz.lab.study.study import Study
from kibitz.lab.study.trace import GameTrace
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, percent, strictly

TITLE, ORDER = "Early elimination", 100
LIMIT = 0.2  # of games
ROUNDS = 2  # of the table: a shorter wait is no hardship


def _first_out(trace: GameTrace) -> tuple[int, int] | None:
    """Find the loser whose last choice came first, if before half-time: its move, and its seat."""
    returns, steps = trace.outcome.returns, trace.choices
    last = dict(zip(trace.seats[steps].tolist(), (trace.move_of[steps] + 1).tolist(), strict=True))
    latest = min(trace.moves / 2, trace.moves - ROUNDS * len(returns))
    losers = [seat for seat, result in enumerate(returns) if result < max(returns)]
    return min(((last.get(s, 0), s) for s in losers if last.get(s, 0) <= latest), default=None)


def _measure(sample: Sample) -> measures.Measure:
    return measures.share([_first_out(trace) is not None for trace in sample.traces])


def _evidence(sample: Sample) -> Evidence:
    return Evidence.of("Games with a player out by half-time", _measure(sample), sample, LIMIT)


def examine(study: Study, alpha: float) -> DetectorVerdict:
    if study.game.players < 3 or not study.has_rivals:
        return DetectorVerdict.skipped("It needs three or more rivals.")
    sample = study.strongest
    evidence = _evidence(sample)
    summary = (
        f"In {percent(evidence.estimate.value)} of games a player has made a last choice by "
        "half-time, and goes on to lose."
    )
    if strictly(_measure(sample), alpha).low <= LIMIT:
        return DetectorVerdict(summary, [evidence], is_unsure=evidence.estimate.high > LIMIT)
    outs = {n: out for n, trace in enumerate(sample.traces) if (out := _first_out(trace))}
    waits = {n: 1 - after / sample.traces[n].moves for n, (after, _) in outs.items()}
    game = max(waits, key=waits.__getitem__)
    after, seat = outs[game]
    finding = Finding(
        "Players are knocked out with much of the game to go",
        f"{summary} That player then watches {percent(float(np.mean([*waits.values()])))} of it.",
        "End the game at the first elimination, let players back in, or protect them early on.",
        [_evidence(each) for each in study.strongest_first],
        study.example(sample, game, f"p{seat + 1} has no choice from here to the end.", after),
    )
    return DetectorVerdict(summary, [evidence], [finding])
