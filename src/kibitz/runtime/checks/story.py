"""Tests of a file's story: each line can be worked out, and so can the parts of the score."""

from __future__ import annotations

import math

from kibitz.errors import Problem, RulesError
from kibitz.runtime.checks.soundness import Doubt
from kibitz.runtime.compiled.history import History
from kibitz.runtime.compiled.state import CompiledState
from kibitz.runtime.events import LineFailed
from kibitz.runtime.positions import route

_UNSAID = (
    "this line cannot be worked out here, so the table would leave it unsaid; "
    'look for a division by 0 or a value that is "none", and guard the line with "if"'
)


def lines(ended: CompiledState, seed: int) -> int:
    """Replay a game in the narrated build, and return how many answers that took."""
    moves: list[History] = []
    move: History | None = ended.past
    while move is not None:
        moves.append(move)
        move = move.before
    game = ended.game.narrated
    block = game.set_up(seed)
    for number, made in enumerate(reversed(moves)):
        for answer in made.answers:
            block, _, events, _ = game.entry_points.narrated(block, answer)
            if failed := next((each for each in events if type(each) is LineFailed), None):
                reached = Problem(route(seed, ended.history[:number]))
                raise RulesError([Problem(_UNSAID, failed.line.span), reached])
    return sum(len(made.answers) for made in moves)


def score_parts(ended: CompiledState) -> None:
    """The parts on the final score sheet can be worked out, and should add up."""
    parts = ended.game.rules.scoring.parts
    for total, row in zip(ended.scores, ended.score_parts, strict=True) if parts else ():
        if not math.isclose(sum(row.values()), total, abs_tol=0.01):
            message = "the parts of the score do not always add up to it when the game ends"
            raise Doubt(message, next(iter(parts.values())).span)
