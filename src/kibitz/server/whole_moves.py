"""Making whole moves of first answers, which are what a search weighs."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Sequence

from kibitz.errors import KibitzError
from kibitz.runtime.positions import View
from kibitz.seats.base import MoveBuilder, Seat, mix
from kibitz.server.history import MadeMove
from kibitz.server.refusals import Json

_named = weakref.WeakKeyDictionary[MadeMove, list[Json]]()


def finished(view: View, start: Sequence[int], finisher: Callable[[], Seat]) -> MoveBuilder:
    """The whole move that a seat makes of some first answers. It is got only if it is needed."""
    (builder := MoveBuilder(view, 0)).answer(*start)
    if not builder.move.finished:
        (seat := finisher()).reseed(mix(view.move_count, *start))
        builder.answer(*seat.choose(builder.asked()).answers)
    return builder


def considered(made: MadeMove, finisher: Callable[[], Seat]) -> list[Json]:
    """The answers that a bot weighed, each with the whole `move` that it begins, or else None."""
    if made not in _named:
        weighed = (made.thought or {}).get("considered", [])
        moves: dict[str, str | None] = {}
        with contextlib.suppress(KibitzError):  # a rule may fail in a move that was not made
            if weighed:
                _name_moves(made, {each["name"] for each in weighed}, finisher, moves)
        _named[made] = [{**each, "move": moves.get(each["name"])} for each in weighed]
    return _named[made]


def _name_moves(
    made: MadeMove, names: set[str], finisher: Callable[[], Seat], moves: dict[str, str | None]
) -> None:
    view = made.before.view(made.seat)
    builder, game = MoveBuilder(view, 0), view.game
    for given in made.answers:
        if len(legal := builder.move.legal()) > 1:
            for answer in legal:
                name = game.answer_names[answer] if game.has_rules else view.answer_name(answer)
                if answer == given:
                    moves[name] = made.after.last_move
                elif name in names:
                    start = (*builder.move.answers, answer)
                    moves[name] = finished(view, start, finisher).move.text
            return
        builder.answer(given)
