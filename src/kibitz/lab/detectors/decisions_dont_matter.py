"""A kind of decision whose answers all leave the player with the same chances.

From positions in real games, the answer given and one other are each played out in the same
worlds. The squared gap between their chances is estimated without bias from pairs of worlds,
and summed over a player's decisions in a game. Its root is the decision's stake.
"""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.lab import estimates
from kibitz.lab.estimates import LEVEL, Estimate
from kibitz.lab.study import cursors, forks, measures
from kibitz.lab.study.sample import Sample
from kibitz.lab.study.study import Study
from kibitz.lab.study.trace import Ints
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, listed, percent, strictly
from kibitz.runtime.game import Game

TITLE, ORDER = "Decisions that don't matter", 80
STAKE = 0.05  # of the chance of winning, over a whole game
USUAL = 0.5  # times in a game for each player: a rarer decision is not worth a finding
COVERED = 30  # players' games' worth of positions, or a rare decisive one could be missed
TIME, GAMES, FEWEST_GAMES = 0.06, 150, 12
FIRST_LOOK, MOST_WORLDS = 4, 256


class _ForkedGame(NamedTuple):
    seed: int
    answers: Ints
    steps: Sequence[int]
    worlds: int


class _DecisionKind(NamedTuple):
    actions: list[str]
    steps: dict[int, list[int]]  # by game
    rate: float  # in a game, for each player

    @property
    def name(self) -> str:
        if len(self.actions) == 1:
            return f'"{self.actions[0]}" choice'
        return f"choice between {listed(self.actions, 5)}"


def examine(study: Study, alpha: float) -> DetectorVerdict:
    sample = study.strongest
    kinds = [kind for kind in _kinds(sample) if kind.rate >= USUAL]
    if not kinds:
        return DetectorVerdict.skipped("No decision comes up in most games.")
    if not study.spread:
        return DetectorVerdict.skipped(study.why_no_spread)
    evidence, findings, doubtful = {}, [], []
    for kind in kinds:
        plan = _plan(study, kind, TIME / len(kinds) / 4, FIRST_LOOK)
        if not (weighed := _weigh(study, kind, plan)):
            continue
        stake, flipped = weighed
        closer = _plan(study, kind, TIME / len(kinds), MOST_WORLDS)
        # Where any change scrambles the rest of the game, only many worlds could show a null.
        is_hopeful = closer[0].worlds > 4 * FIRST_LOOK or flipped(LEVEL).value < 2 * STAKE
        if is_hopeful and stake(LEVEL).low <= STAKE and (weighed := _weigh(study, kind, closer)):
            plan, (stake, flipped) = closer, weighed
        label = f"Tries in which another {kind.name} changed the result"
        evidence[kind.name] = Evidence(label, flipped(LEVEL), sample.strength.label, len(plan))
        is_covered = sum(len(trial.steps) for trial in plan) >= COVERED * kind.rate
        if is_covered and strictly(stake, alpha / len(kinds)).high < STAKE:
            label = f"Chance of winning that rides on the {kind.name}, in a game"
            shown = Evidence(label, stake(LEVEL), sample.strength.label, len(plan), STAKE)
            findings.append(_finding(study, kind, [shown, evidence[kind.name]]))
        if stake(LEVEL).value < STAKE and stake(LEVEL).high < 2 * STAKE:
            doubtful.append(f"the {kind.name}")
    if not evidence:
        return DetectorVerdict.skipped("Rules fail in the worlds that were made up to try answers.")
    flips = {name: each.estimate.value for name, each in evidence.items()}
    least = min(flips, key=flips.__getitem__)
    summary = f"A different {least} changed the result in {percent(flips[least])} of tries"
    summary += "; the other decisions did so more often" * (len(kinds) > 1)
    if doubtful:
        summary = f"Little seems to ride on {listed(doubtful)}"
    ranked = sorted(evidence.values(), key=lambda each: each.estimate.value)
    return DetectorVerdict(f"{summary}.", ranked, findings, bool(doubtful))


def _kinds(sample: Sample) -> list[_DecisionKind]:
    """Group the decisions into kinds: actions that are ever offered together make one."""
    traces, groups = sample.traces[:GAMES], dict[str, frozenset[str]]()
    for pair in {pair for trace in traces for pair in trace.usage.rivals}:
        joined = frozenset(pair).union(*(groups.get(action, ()) for action in pair))
        groups |= dict.fromkeys(joined, joined)
    steps: dict[frozenset[str], dict[int, list[int]]] = {}
    for game, trace in enumerate(traces):
        for step in trace.choices.tolist():
            by_game = steps.setdefault(groups[trace.usage.actions[step]], {})
            by_game.setdefault(game, []).append(step)
    seats = len(traces) * sample.game.players
    return [
        _DecisionKind(sorted(it), at, sum(map(len, at.values())) / seats)
        for it, at in steps.items()
    ]


def _costs(study: Study) -> tuple[float, float]:
    """Estimate the seconds to try both answers in one world, and to replay a game."""
    usual = study.strengths[0]
    return 2 * forks.seconds_a_line(study.game, usual.answers / 2), usual.seconds / 2


def _plan(study: Study, kind: _DecisionKind, share: float, most_worlds: int) -> list[_ForkedGame]:
    """Choose the positions to try, and then as many worlds as there is time for."""
    seconds, (pair, replay) = study.seconds(share), _costs(study)
    positions = min(sum(map(len, kind.steps.values())), 2 * COVERED * max(kind.rate, 2))
    worlds = int(min(max(seconds / pair / positions, 2), most_worlds))
    positions = min(positions, seconds / pair / worlds)
    games = list(kind.steps.items())[: max(int(min(positions, seconds / replay)), FEWEST_GAMES)]
    draw = random.Random(study.seed_for(f"{kind.name} {most_worlds}"))
    each, traces = math.ceil(positions / len(games)), study.strongest.traces
    picked = {game: sorted(draw.sample(steps, min(each, len(steps)))) for game, steps in games}
    return [
        _ForkedGame(traces[n].seed, traces[n].answers, steps, worlds) for n, steps in picked.items()
    ]


def _weigh(
    study: Study, kind: _DecisionKind, plan: list[_ForkedGame]
) -> tuple[measures.Measure, measures.Measure] | None:
    """Play out a plan, and measure the stake and how often the result changed.

    Gives None if most games had no worlds to measure in.
    """
    pair, replay = _costs(study)
    seconds = pair * plan[0].worlds * len(plan[0].steps) + replay
    squares, flips = np.array(study.each(_try, plan, seconds, f"Weighing the {kind.name}")).T
    counts = np.array([len(steps) for steps in kind.steps.values()][: len(plan)])
    kept = ~np.isnan(squares)
    if 2 * kept.sum() <= len(plan):
        return None
    squares, flips, counts = squares[kept], flips[kept], counts[kept]
    by_game = squares * counts / counts.mean() * kind.rate / study.spread**2

    def stake(level: float) -> Estimate:
        value, low, high = estimates.mean(by_game, level)
        high -= min(value, 0)  # a square that noise took below 0 is no smaller for that
        return Estimate(*(math.sqrt(min(max(end, 0), 1)) for end in (value, low, high)))

    return stake, measures.share(flips)


def _try(game: Game, trial: _ForkedGame) -> tuple[float, float]:
    """Try other answers in one game. Gives the mean squared gap, and the share that differed.

    Both are NaN if rules failed in too many of the worlds.
    """
    cursor, answers, found = cursors.fastest(game, trial.seed), trial.answers.tolist(), []
    draw = random.Random(trial.seed + trial.worlds)
    for step in trial.steps:
        cursors.replayed(cursor, answers[len(cursor.answers) : step])
        other = draw.choice([answer for answer in cursor.legal() if answer != answers[step]])
        lines = forks.results(cursor, [answers[step], other], trial.worlds, draw.getrandbits(60))
        gaps = lines[:, 0, cursor.seat] - lines[:, 1, cursor.seat]
        if len(gaps) > 1:
            products = (gaps.sum() ** 2 - np.square(gaps).sum()) / (len(gaps) * (len(gaps) - 1))
            found.append((products, np.mean(gaps != 0)))
    square, flipped = np.mean(found or [(math.nan, math.nan)], axis=0).tolist()
    return square, flipped


def _finding(study: Study, kind: _DecisionKind, evidence: list[Evidence]) -> Finding:
    game, steps = next(iter(kind.steps.items()))
    after = int(study.strongest.traces[game].move_of[steps[0]])
    flipped = evidence[1].estimate.value
    how = (
        f"Another answer changed the result in {percent(flipped)} of tries, but as often for the "
        "worse as for the better: it is a guess."
        if flipped > STAKE
        else f"Another answer changed the result in {percent(flipped)} of tries."
    )
    times = "once" if round(kind.rate) == 1 else f"{max(kind.rate, 1):.0f} times"
    return Finding(
        f"The {kind.name} makes no difference",
        f"Each player faces it about {times} a game, and has the same chances whichever way it "
        f"goes. {how}",
        "Give the options different consequences, let players see enough to tell them apart, or "
        "drop the question.",
        evidence,
        study.example(study.strongest, game, f"The {kind.name} comes up here.", after),
        kind.actions,
    )
