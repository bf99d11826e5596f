"""Reading and listing whole moves within a budget. What runs over is left to a slower queue."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator

from kibitz.engine import moves
from kibitz.engine.guests.positions import GuestView
from kibitz.engine.notation import Spelling
from kibitz.engine.view import View

MOST_MOVES, MOVES_AT_ONCE = 2000, 150
_AT_ONCE = 400  # answers tried; about 10 ms


class _OverBudget(Exception):
    pass


def _lines(view: View, wanted: Callable[[Spelling], bool], budget: float) -> Iterator[moves.Line]:
    def counted(spelling: Spelling) -> bool:
        nonlocal budget
        if (budget := budget - 1) < 0:
            raise _OverBudget
        return wanted(spelling)

    return moves.lines(view.game, view._block, view._entries, counted)


def answers_of(view: View, text: str) -> tuple[int, ...] | None:
    """None unless the text is a legal move in its one spelling, and is soon found."""
    if isinstance(view, GuestView):
        return view._read(text)[1]
    with contextlib.suppress(_OverBudget):
        for line in _lines(view, moves._could_become(moves.folded(text)), _AT_ONCE):
            if line.spelling.text == text:
                return line.answers
    return None


def whole_moves(view: View, most: int) -> list[str] | None:
    """None if there are more than that."""
    texts = (line.spelling.text for line in moves.lines(view.game, view._block, view._entries))
    every = view.moves() if isinstance(view, GuestView) else texts
    found = list(itertools.islice(every, most + 1))
    return list(dict.fromkeys(found)) if len(found) <= most else None
