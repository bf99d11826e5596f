"""A table's state, built from its journal. Live play and a restart use the same `after`."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from kibitz.errors import IllegalMove
from kibitz.playtest.resigning import final_returns
from kibitz.runtime.positions import State
from kibitz.server.database import Occupant
from kibitz.server.history import MoveHistory, answered
from kibitz.server.notes import Note, TakenBack
from kibitz.server.refusals import Json


@dataclass(frozen=True)
class Proposal:
    id: int
    by: int
    to: int  # the move count to go back to
    waiting: frozenset[int]
    absent: frozenset[int] = frozenset()  # those who were not waited for


@dataclass(frozen=True)
class Handover:
    """A seat that was given to somebody else, and who had it until then."""

    seat: int
    after: int  # moves
    bot: str | None
    name: str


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
    occupants: tuple[Occupant, ...]
    handovers: tuple[Handover, ...] = ()
    resignations: tuple[tuple[int, int], ...] = ()  # each a seat, and after how many moves
    conceded: bool = False  # whether they have ended the game
    timer: float | None = None
    notes: tuple[Note, ...] = ()
    undos: tuple[TakenBack, ...] = ()
    proposal: Proposal | None = None
    proposals: int = 0  # so far
    notice: str | None = None
    closed: bool = False
    values: Json | None = None  # which of them the journal's hashes cover
    is_checked: bool = False  # whether it has had hashes from the start
    difference: Difference | None = None

    @property
    def status(self) -> str:
        is_over = self.history.state.over or self.conceded
        return "over" if is_over else "closed" if self.closed else "playing"

    @property
    def resigned(self) -> frozenset[int]:
        return frozenset(seat for seat, _ in self.resignations)

    @property
    def people(self) -> frozenset[int]:
        """The seats that people play."""
        return frozenset(n for n, each in enumerate(self.occupants) if not each.bot) - self.resigned

    @property
    def result(self) -> Json:
        """What resignations change in the view of a finished game."""
        if not (self.resignations and self.status == "over"):
            return {}
        returns = final_returns(self.history.state, self.resigned)
        return {"over": True, "to_move": None, "returns": returns}

    def seated_for(self, number: int) -> tuple[list[str | None], list[str]]:
        """The bots and the names in the seats when this move was due."""
        bots, names = [each.bot for each in self.occupants], list(self.names)
        for given in reversed(self.handovers):
            if given.after >= number:
                bots[given.seat], names[given.seat] = given.bot, given.name
        return bots, names

    def after(self, entry: Json) -> TableState:
        history, seat = self.history, entry.get("seat", -1)
        match entry["type"]:
            case "start":
                timer, notice = entry.get("timer"), entry.get("notice")
                return replace(self, is_checked=True, timer=timer, notice=notice)
            case "move":
                return self.moved(entry, *_answers(history.asked.get(seat), entry))
            case "unseal":
                return self._with(history.unsealed(seat), entry)
            case "undo":
                asked = Proposal(self.proposals + 1, seat, entry["to"], self.people)
                asking = replace(self, proposal=asked, proposals=asked.id)
                return asking.agreed({seat}, entry.get("absent", ()))
            case "absent":
                return self.agreed((), entry["seats"])
            case "vote":
                return self.agreed({seat}) if entry["agree"] else self._declined(seat)
            case "note":
                note = Note.read(entry, entry["number"], entry["by"])
                return replace(self, notes=(*self.notes, *_pinned([note], history)))
            case "name":
                names = (*self.names[:seat], entry["name"], *self.names[seat + 1 :])
                return replace(self, names=names)
            case "seat":
                return self._handed_over(seat, entry)
            case "resign":
                return self._resigning(seat, entry)
            case "timer":
                seconds = entry["seconds"]
                how = f"now gives {seconds:g} s for each move" if seconds else "is now off"
                return replace(self, timer=seconds, notice=f"The timer {how}.")
            case "close":
                return replace(self, closed=True, proposal=None, notice="The host ended this game.")
        raise IllegalMove(f'There is no entry of the type "{entry["type"]}".')

    def moved(self, entry: Json, answers: Sequence[int], after: State) -> TableState:
        thought, time = entry.get("thought"), entry.get("time")
        return self._with(self.history.after(entry["seat"], answers, after, thought, time), entry)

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

    def _handed_over(self, seat: int, entry: Json) -> TableState:
        before, name = self.occupants[seat], self.names[seat]
        now = Occupant(entry["bot"], entry["token"], entry["agent"], before.number + 1)
        given = Handover(seat, len(self.history.moves), before.bot, name)
        theirs = (n.seat == f"p{seat + 1}" and n.author is None for n in self.notes)
        notes = zip(self.notes, theirs, strict=True)
        to = f"the bot {now.bot}" if now.bot else "somebody else"
        return replace(
            self,
            names=(*self.names[:seat], entry["name"], *self.names[seat + 1 :]),
            occupants=(*self.occupants[:seat], now, *self.occupants[seat + 1 :]),
            handovers=(*self.handovers, given),
            notes=tuple(replace(note, author=name) if own else note for note, own in notes),
            proposal=None,
            notice=f"The host gave {name}'s seat to {to}.",
        )

    def _resigning(self, seat: int, entry: Json) -> TableState:
        more = ((each, len(self.history.moves)) for each in entry["seats"])
        ends, said = entry["ends"], f"{self.names[seat]} resigned"
        return replace(
            self,
            resignations=(*self.resignations, *more),
            conceded=ends and not self.difference,
            closed=self.closed or (ends and bool(self.difference)),
            proposal=None,
            notice=f"{said}." if ends else f"{said}, and a bot plays on in that seat.",
        )

    def _declined(self, seat: int) -> TableState:
        assert self.proposal is not None
        said = "no longer asks for an undo" if seat == self.proposal.by else "declined the undo"
        return replace(self, proposal=None, notice=f"{self.names[seat]} {said}.")

    def agreed(self, seats: Collection[int], absent: Collection[int] = ()) -> TableState:
        """The table once these seats have agreed to the undo, and those are not waited for."""
        assert self.proposal is not None
        asked = replace(self.proposal, absent=self.proposal.absent.union(absent))
        if waiting := asked.waiting.difference(seats, absent):
            return replace(self, proposal=replace(asked, waiting=waiting), notice=None)
        said = [f"{self.names[asked.by]} took back move {asked.to + 1}."]
        said += [f"{self.names[seat]} was not connected." for seat in sorted(asked.absent)]
        back = replace(self._back_to(asked.to), proposal=None, notice=" ".join(said))
        if self.difference and asked.to >= self.difference.holds_from:
            return replace(back, notice=None)
        return replace(back, difference=None)

    def _back_to(self, count: int) -> TableState:
        seen = self.history.state.view(None).events[count + 1 :]
        undo = TakenBack(count, [event["move"] for event in seen])
        return replace(
            self,
            history=self.history.back_to(count),
            undos=(*self.undos, undo),
            notes=tuple(map(undo.moved, self.notes)),
            handovers=tuple(replace(each, after=min(each.after, count)) for each in self.handovers),
            resignations=tuple((seat, min(after, count)) for seat, after in self.resignations),
        )


def _pinned(notes: Sequence[Note], history: MoveHistory) -> tuple[Note, ...]:
    """Moves each note whose move never came to the last that can have it."""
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
