"""Reading and listing whole moves within a budget. What runs over is left to a slower queue."""

from __future__ import annotations

import itertools

from kibitz.runtime.positions import View

MOST_MOVES, MOVES_AT_ONCE = 2000, 150
_AT_ONCE = 400  # answers tried; about 10 ms


def answers_of(view: View, text: str) -> tuple[int, ...] | None:
    """None unless the text is a legal move in its one spelling, and is soon found."""
    move = view.read_move_quickly(text, _AT_ONCE)
    return move.answers if move else None


def whole_moves(view: View, most: int) -> list[str] | None:
    """None if there are more than that."""
    found = [move.text for move in itertools.islice(view.each_move(), most + 1)]
    return list(dict.fromkeys(found)) if len(found) <= most else None
