"""A table's state, built from its journal. Live play and a restart use the same `after`."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kibitz.errors import IllegalMove
from kibitz.runtime.positions import State
from kibitz.server.history import MoveHistory, answered
from kibitz.server.refusals import Json


@dataclass(frozen=True)
class Proposal:
    id: int
    by: int
    to: int  # the move count to go back to
    waiting: frozenset[int]


@dataclass(frozen=True)
class Note:
    number: int
    seat: str  # or "observer"
    text: str

    def entry(self) -> Json:
        return {"type": "note", "by": self.seat, "number": self.number, "text": self.text}


@dataclass(frozen=True)
class Difference:
    """Where a stored game stops playing as it did."""

    number: int  # of the first move that cannot be shown
    why: str
    holds_from: int  # an undo to fewer moves than this leaves it behind
    later: tuple[Json, ...] = ()  # the entries of play that were passed over


@dataclass(frozen=True)
class TableState:
    history: MoveHistory
    names: tuple[str, ...]
    people: frozenset[int]  # the seats that are not bots
    notes: tuple[Note, ...] = ()
    proposal: Proposal | None = None
    proposals: int = 0  # so far
    notice: str | None = None
    closed: bool = False
    values: Json | None = None  # which of them the journal's hashes cover
    is_checked: bool = False  # whether it has had hashes from the start
    difference: Difference | None = None

    @property
    def status(self) -> str:
        return "over" if self.history.state.over else "closed" if self.closed else "playing"

    def after(self, entry: Json) -> TableState:
        history, seat = self.history, entry.get("seat", -1)
        match entry["type"]:
            case "start":
                return replace(self, is_checked=True)
            case "move":
                return self.moved(entry, *_answers(history.asked.get(seat), entry))
            case "unseal":
                return self._with(history.unsealed(seat), entry)
            case "undo":
                asked = Proposal(self.proposals + 1, seat, entry["to"], self.people)
                return replace(self, proposal=asked, proposals=asked.id).voted(seat, agree=True)
            case "vote":
                return self.voted(seat, agree=entry["agree"])
            case "note":
                note = Note(entry["number"], entry["by"], entry["text"])
                return replace(self, notes=(*self.notes, *_pinned([note], history)))
            case "name":
                names = (*self.names[:seat], entry["name"], *self.names[seat + 1 :])
                return replace(self, names=names)
            case "close":
                return replace(self, closed=True, proposal=None, notice="The host ended this game.")
        raise IllegalMove(f'There is no entry of the type "{entry["type"]}".')

    def moved(self, entry: Json, answers: Sequence[int], after: State) -> TableState:
        history = self.history.after(entry["seat"], answers, after, entry.get("thought"))
        return self._with(history, entry)

    def passing_over(self, entry: Json) -> TableState:
        """Keeps a move that is past the difference, unplayed. A finished game stays finished."""
        counted = replace(self.history, changes=self.history.changes + 1)
        closed = self.closed or entry.get("outcome", {}).get("over", False)
        kept = self.keeping(entry)
        return replace(kept, history=counted, proposal=None, notice=None, closed=closed)

    def keeping(self, entry: Json) -> TableState:
        """Adds an entry to those that come after the difference."""
        assert self.difference is not None
        later = (*self.difference.later, entry)
        return replace(self, difference=replace(self.difference, later=later))

    def _with(self, history: MoveHistory, entry: Json) -> TableState:
        notes, notice = _pinned(self.notes, history), entry.get("notice")
        return replace(self, history=history, notes=notes, proposal=None, notice=notice)

    def voted(self, seat: int, *, agree: bool) -> TableState:
        asked = self.proposal
        assert asked is not None
        if not agree:
            said = "no longer asks for an undo" if seat == asked.by else "declined the undo"
            return replace(self, proposal=None, notice=f"{self.names[seat]} {said}.")
        if waiting := asked.waiting - {seat}:
            return replace(self, proposal=replace(asked, waiting=waiting), notice=None)
        notice = f"{self.names[asked.by]} took back move {asked.to + 1}."
        back = self._with(self.history.back_to(asked.to), {"notice": notice})
        if self.difference and asked.to >= self.difference.holds_from:
            return replace(back, notice=None)
        return replace(back, difference=None)


def _pinned(notes: Sequence[Note], history: MoveHistory) -> tuple[Note, ...]:
    """Moves each note whose move was taken back, or never came, to the last that can have it."""
    last = max(1, len(history.moves) + (not history.state.over))
    return tuple(n if n.number <= last else replace(n, number=last) for n in notes)


def move_entry(seat: int, answers: Sequence[int], after: State) -> Json:
    """A move's entry. Its answers go by name, so that it outlives the compiler's numbering."""
    names = after.game.lasting_names(answers)
    return {"type": "move", "seat": seat, "move": after.last_move, "answers": names}


def _answers(state: State | None, entry: Json) -> tuple[Sequence[int], State]:
    """A move's answers, and where they lead. The text decides; their names only save a search."""
    if state is None:
        raise IllegalMove(f"p{entry['seat'] + 1} is not asked.")
    with contextlib.suppress(ValueError, IllegalMove):
        answers = [state.game.answer_names.index(name) for name in entry["answers"]]
        after = answered(state, answers)
        if answers and not after.mid_move and after.last_move == entry["move"]:
            return answers, after
    found = state.read_move(entry["move"]).answers
    return found, answered(state, found)
