"""Finding a choice whose legal answers take very much look-ahead. Work is counted, not timed."""

from __future__ import annotations

from collections import Counter
from random import Random

from kibitz.errors import Problem, Span
from kibitz.runtime.compiled.state import CompiledState

MUCH_WORK = 10_000  # answers tried, to list the legal ones in one position
_WALKS = 100


def work(state: CompiledState) -> int:
    """How many answers look-ahead tries, to list the legal ones here."""
    return 0 if state.over else state.game.entry_points.listed(state.block, "answers_tried")[1]


def slow_choice(state: CompiledState, rng: Random) -> Problem:
    """A warning at the choice that has the most ways to be made, along some random moves."""
    most = Counter({state.begin_move().question.span: 0})
    names: dict[Span, str] = {}
    for _ in range(_WALKS):
        move, ways = state.begin_move(), dict[Span, int]()
        while not move.finished and (candidates := move.candidates()):
            question = move.question
            names[question.span] = question.continues or question.name
            ways[question.span] = ways.get(question.span, 1) * len(candidates)
            move = move.after(rng.choice(candidates))
        most |= ways
    [(span, _)] = most.most_common(1)
    return Problem(
        f'the choice "{names.get(span, "")}" is very slow: its options are tried one by one '
        f"against later steps, over {MUCH_WORK:,} times in some positions. Say in the choice "
        'itself what fits: a pattern for a set, as in "choose: cards from hand as meld", or a '
        'narrower "where"',
        span,
    )
