"""Near the end, a player who cannot win decides who does."""

from __future__ import annotations

import random
from typing import NamedTuple

import numpy as np

from kibitz.arena.sides import first_seats
from kibitz.lab.estimates import LEVEL
from kibitz.lab.study import cursors, forks, measures
from kibitz.lab.study.study import Study
from kibitz.lab.study.trace import GameTrace, Ints
from kibitz.lab.study.verdicts import DetectorVerdict, Evidence, Finding, percent, strictly
from kibitz.runtime.game import Game

TITLE, ORDER = "Kingmaking", 110
LIMIT = 0.1  # of games
SWING = 0.7  # in a rival's chance of winning, between two answers
LAST_CHOICES = 3  # of each loser
TIME, GAMES, ANSWERS, LOOKS = 0.05, 300, 6, (4, 24)  # the looks are in worlds


class _Ending(NamedTuple):
    seed: int
    answers: Ints
    steps: list[int]


class _KingmakingChoice(NamedTuple):
    after: int
    seat: int
    rivals: tuple[int, int]


def examine(study: Study, alpha: float) -> DetectorVerdict:
    game = study.game
    if len(game.sides) < 3 or not study.has_rivals or game.has_stakes:
        return DetectorVerdict.skipped("It needs three or more rivals who play to win.")
    sample, positions = study.strongest, LAST_CHOICES * (game.players - 1)
    line = forks.seconds_a_line(game, 2 * positions)
    seconds = positions * ANSWERS * 2 * LOOKS[0] * line + study.strengths[0].seconds / 2
    endings = list(map(_ending, sample.traces[: study.affordable(TIME, seconds, GAMES)]))
    crownings = study.each(_kingmaking_choice, endings, seconds, "Trying other endings")
    measure = measures.share([each is not None for each in crownings])
    label = "Games in which a player who cannot win picks the winner"
    evidence = Evidence(label, measure(LEVEL), sample.strength.label, len(endings), LIMIT)
    summary = (
        f"In {percent(evidence.estimate.value)} of games a player who can no longer win "
        "has a late choice that decides who does."
    )
    if strictly(measure, alpha).low <= LIMIT:
        return DetectorVerdict(summary, [evidence], is_unsure=evidence.estimate.high > LIMIT)
    number, (after, seat, (one, other)) = next((n, it) for n, it in enumerate(crownings) if it)
    note = f"p{seat + 1} cannot win, and now chooses between p{one + 1} and p{other + 1}."
    finding = Finding(
        "A player who cannot win often picks the winner",
        summary,
        "Hide the scores, shrink what one player can do to another in the last round, or give "
        "the trailing player something to play for.",
        [evidence],
        study.example(sample, number, note, after),
    )
    return DetectorVerdict(summary, [evidence], [finding])


def _ending(trace: GameTrace) -> _Ending:
    returns, choices = trace.outcome.returns, trace.choices
    losers = [seat for seat, result in enumerate(returns) if result < max(returns)]
    steps = [choices[trace.seats[choices] == seat][-LAST_CHOICES:].tolist() for seat in losers]
    return _Ending(trace.seed, trace.answers, sorted(step for own in steps for step in own))


def _kingmaking_choice(game: Game, ending: _Ending) -> _KingmakingChoice | None:
    cursor, answers = cursors.fastest(game, ending.seed), ending.answers.tolist()
    draw = random.Random(ending.seed)
    for step in ending.steps:
        cursors.replayed(cursor, answers[len(cursor.answers) : step])
        others = [answer for answer in cursor.legal() if answer != answers[step]]
        tried = [answers[step], *draw.sample(others, min(len(others), ANSWERS - 1))]
        for worlds in LOOKS:
            lines = forks.results(cursor, tried, worlds, draw.getrandbits(60))
            if 2 * len(lines) < worlds:  # too few are left to show that a player cannot win
                break
            chances = lines.mean(axis=0)
            swings = np.ptp(chances, axis=0)
            if chances[:, cursor.seat].any() or swings.max() < SWING:
                break
        else:
            one, other = sorted(sorted(first_seats(game), key=lambda seat: -swings[seat])[:2])
            return _KingmakingChoice(cursor.moves, cursor.seat, (one, other))
    return None
