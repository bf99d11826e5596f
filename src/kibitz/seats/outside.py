"""What people, programs and language models have in common as seats: they answer in text."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from kibitz.errors import IllegalMove, KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.base import Decision, Seat

MAX_MOVE_LENGTH = 2000
MAX_SECONDS = 86_400


class SeatError(KibitzError):
    """A seat could not give a move."""


class PlayerLeft(SeatError):
    """A person has left the table."""


class OutsideSeat(Seat):
    def __init__(self, spec: str, game: Game, seed: int = 0) -> None:
        super().__init__(spec, game, seed)
        self._save_note: Callable[[str], None] | None = None
        self._notes: list[str] = []

    def start_game(self, seats: Sequence[Seat], save_note: Callable[[str], None]) -> None:
        """Called before a game. `save_note` keeps a note at once, even if no move follows."""
        self._save_note = save_note

    def finish(self, view: View) -> None:
        """Called after a game, with this seat's last view."""

    def _note(self, text: str) -> None:
        self._notes.append(text)
        if self._save_note:
            self._save_note(text)

    def _with_notes(self, decision: Decision) -> Decision:
        notes, self._notes = tuple(self._notes), []
        return Decision(decision.move, decision.answers, notes)


def read_move(view: View, text: str) -> Decision:
    """The move that the text names. IllegalMove says why there is none."""
    if len(text) > MAX_MOVE_LENGTH:
        raise IllegalMove(f'"{text[:40]}..." is far too long to be a move.')
    return Decision(*view.read_move(text))


def seconds(text: str, what: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value <= MAX_SECONDS:
        raise KibitzError(f'{what} should be a number of seconds, up to a day, not "{text}"')
    return value


def excerpt(text: str, length: int = 200) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[:length]}..."
