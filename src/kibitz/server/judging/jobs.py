"""The jobs that judge a table's or an upload's moves, in a worker process."""

from __future__ import annotations

import itertools
import time
from collections.abc import Collection
from dataclasses import dataclass

from kibitz.errors import KibitzError
from kibitz.server.refusals import Json, log
from kibitz.server.replica import Replica
from kibitz.server.uploads import Upload

_A_STRETCH = 0.4  # seconds of one job, so that the move on show never waits long
_NO_VALUES = dict.fromkeys(("worth", "other", "other_worth", "margin", "luck"))


@dataclass(frozen=True)
class Batch:
    moves: int  # in the whole game
    by: str | None  # the estimator's name; None if the game cannot be searched
    judgements: list[Json]


def judge_some(done: Collection[int], first: int, held: Replica | Upload) -> Batch:
    """Judge moves that are not done, from move `first` on and then round, for a short while."""
    states, loaded, found = held.states, held.loaded, list[Json]()
    if (judge := loaded.judge) is None:
        return Batch(len(states) - 1, None, [])
    first, until = min(max(first, 1), len(states)), time.monotonic() + _A_STRETCH
    for number in itertools.chain(range(first, len(states)), range(1, first)):
        if number in done:
            continue
        before, after = states[number - 1 : number + 1]
        try:
            judgement = judge.judge(before, after)
        except KibitzError as error:  # a rule may fail in a line that nobody played
            log.info("move %d of %s cannot be judged: %s", number, loaded.game.name, error)
            judgement = {"verdict": "unjudged", **_NO_VALUES}
        move = {"number": number, "seat": f"p{(before.seat or 0) + 1}", "move": after.last_move}
        found.append(move | judgement)
        if time.monotonic() > until:
            break
    return Batch(len(states) - 1, judge.estimator.name, found)
