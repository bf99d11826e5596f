"""Notes on a game's moves, and where they go when those moves are taken back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kibitz.server.refusals import Json


@dataclass(frozen=True)
class Note:
    number: int  # of its move; 0 is the set-up
    seat: str  # or "observer"
    text: str
    undone: str | None = None  # the move that it is about, if that was tried after move `number`
    author: str | None = None  # if they no longer have the seat

    @staticmethod
    def read(line: Json, number: int, seat: str) -> Note:
        """The note in a journal's entry or a record's line."""
        more = {key: line[key] for key in ("undone", "author") if isinstance(line.get(key), str)}
        return Note(number, seat, line["text"], **more)

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if value is not None}

    def entry(self) -> Json:
        fields = self.to_json()
        return {"type": "note", "by": fields.pop("seat"), **fields}

    @property
    def characters(self) -> int:
        return sum(len(text or "") for text in (self.seat, self.text, self.undone, self.author))


@dataclass(frozen=True)
class TakenBack:
    to: int  # the move count that the game went back to
    moves: Sequence[str]  # that were taken back, as the public saw them

    def moved(self, note: Note) -> Note:
        """The note after this undo. One on an undone move keeps that move's text."""
        if note.number <= self.to:
            return note
        about = self.moves[min(note.number - self.to, len(self.moves)) - 1] if self.moves else None
        return replace(note, number=self.to, undone=note.undone or about)
