"""Reading and listing whole moves within a budget.

Nearly always this takes less time than handing the job to a thread would, so it is tried at once,
and only what runs over goes to a thread.
"""

from __future__ import annotations

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Iterator

from kibitz.engine import moves
from kibitz.engine.guests.positions import GuestView
from kibitz.engine.notation import Spelling
from kibitz.engine.view import View
from kibitz.server.workers import Crew

MOST_MOVES = 2000
_AT_ONCE = 400  # answers tried; about 10 ms
_MOVES_AT_ONCE = 150


class _OverBudget(Exception):
    pass


def _lines(view: View, wanted: Callable[[Spelling], bool], budget: float) -> Iterator[moves.Line]:
    def counted(spelling: Spelling) -> bool:
        nonlocal budget
        if (budget := budget - 1) < 0:
            raise _OverBudget
        return wanted(spelling)

    return moves.lines(view.game, view._block, view._entries, counted)


async def answers_of(view: View, text: str, crew: Crew, lane: asyncio.Lock) -> tuple[int, ...]:
    """On a view, so that no refusal can depend on a secret."""
    if not isinstance(view, GuestView):
        with contextlib.suppress(_OverBudget):
            for line in _lines(view, moves._could_become(moves.folded(text)), _AT_ONCE):
                if line.spelling.text == text:
                    return line.answers
    return (await crew.run(lambda: view._read(text), lane=lane))[1]


async def whole_moves(view: View, crew: Crew) -> list[str] | None:
    """None if there are too many."""

    def listed(most: int) -> list[str] | None:
        texts = (line.spelling.text for line in moves.lines(view.game, view._block, view._entries))
        every = view.moves() if isinstance(view, GuestView) else texts
        found = list(itertools.islice(every, most + 1))
        return list(dict.fromkeys(found)) if len(found) <= most else None

    few = listed(_MOVES_AT_ONCE)
    return few if few is not None else await crew.run(lambda: listed(MOST_MOVES))
