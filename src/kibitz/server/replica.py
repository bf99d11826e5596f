"""A table in a worker process: its journal replayed, and what a new entry would make of it."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kibitz.errors import KibitzError, RulesError
from kibitz.runtime.positions import State
from kibitz.server import differences
from kibitz.server.database import Occupant, TableSetup
from kibitz.server.history import MoveHistory
from kibitz.server.hosted_game import HostedGame, unplayable
from kibitz.server.journal import TableState, move_entry
from kibitz.server.refusals import Json, Refusal, refusal_for
from kibitz.server.win_chances import KnownChances


@dataclass(frozen=True)
class TableOverview:
    """What the server's own process needs to know of a table's position."""

    status: str
    moves: int
    names: list[str]
    changes: int
    settled_at: int
    due: Mapping[int, int]  # the seats that a bot would now move for, each with its turn
    remark: str | None
    occupants: Sequence[Occupant]
    people: frozenset[int]
    timer: float | None
    timed_out: int | None  # the seat that ran out of time for the latest move
    voters: frozenset[int]  # that an undo is waiting for


@dataclass(frozen=True)
class TableChange:
    entry: Json  # to be stored
    overview: TableOverview  # once it has been


class Replica:
    def __init__(self, setup: TableSetup, loaded: HostedGame) -> None:
        self.setup, self.loaded = setup, loaded
        try:
            state = loaded.game.restart(setup.seed, position=setup.position)
        except KibitzError as error:
            files = loaded.copy, loaded.original
            raise unplayable("can no longer set it up", error, *files) from None
        self.table = TableState(MoveHistory(state), tuple(setup.names), setup.occupants)
        self.shared: dict[object, Json] = {}  # parts of frames, good until the next change
        self.known_chances: KnownChances = []  # win chances so far
        self._offered: list[tuple[Json, TableState]] = []  # so that a slow move is not made twice
        self._examined: tuple[MoveHistory, str | None] | None = None

    def take(self, entry: Json) -> None:
        """Applies the next entry of the journal."""
        if self._offered and self._offered[0][0].items() <= entry.items():
            after = self._offered.pop(0)[1]
        else:
            after, self._offered = differences.replayed(self.table, entry), []
            differences.check_start(after, self.setup)
        if after.history is not self.table.history:
            self.shared.clear()
        self.table = after

    def asked(self, seat: int, turn: int) -> State:
        """The state in which the seat has the request that it means."""
        history = self.in_play().history
        if turn != history.turn(seat):
            raise Refusal("stale", "The game has moved on since you were asked that.")
        if seat not in history.asked:
            raise Refusal("not_now", "It is not your turn.")
        return history.asked[seat]

    def in_play(self) -> TableState:
        if self.table.status != "playing":
            raise Refusal("not_now", "The game is over.")
        return self._unstopped()

    def _unstopped(self) -> TableState:
        if self.table.difference:
            raise Refusal("not_now", self.remark or "")
        return self.table

    def change(self, entry: Json) -> TableChange:
        """Works out what an entry would do. It takes effect only when it comes back by `take`."""
        return self._offer([entry_after(self._unstopped(), entry)])

    def move(self, seat: int, answers: Sequence[int], after: State) -> TableChange:
        entry = timed(move_entry(seat, answers, after))
        moved = self._unstopped().moved(entry, answers, after)
        return self._offer([differences.with_outcome(entry, moved)])

    def begin(self, steps: Sequence[tuple[Json, TableState]]) -> tuple[list[Json], TableOverview]:
        """Works out a new table's whole journal, as `change` does one entry."""
        return [entry for entry, _ in steps], self._offer(steps).overview

    def _offer(self, steps: Sequence[tuple[Json, TableState]]) -> TableChange:
        self._offered = list(steps)
        return TableChange(steps[-1][0], self.overview(steps[-1][1]))

    def overview(self, table: TableState | None = None) -> TableOverview:
        table = table or self.table
        history, waiting = table.history, () if table.proposal else self.waiting(table)
        return TableOverview(
            *(
                table.status,
                len(history.moves),
                list(table.names),
                history.changes,
                history.settled_at,
            ),
            due={seat: history.turn(seat) for seat in waiting},
            remark=differences.remark(table, self.setup),
            occupants=table.occupants,
            people=table.people,
            timer=table.timer,
            timed_out=next((made.seat for made in history.moves[-1:] if made.timed_out), None),
            voters=table.proposal.waiting if table.proposal else frozenset(),
        )

    @property
    def states(self) -> list[State]:
        return self.table.history.states

    @property
    def remark(self) -> str | None:
        return differences.remark(self.table, self.setup)

    def waiting(self, table: TableState) -> list[int]:
        is_on = table.status == "playing" and not table.difference
        return sorted(table.history.asked) if is_on and not self.failure(table) else []

    def failure(self, table: TableState) -> str | None:
        """Why play cannot go on, if a rule fails in asking the next question."""
        if table.difference:
            return None
        if self._examined is None or self._examined[0] is not table.history:
            try:
                for state in table.history.asked.values():
                    state.answers()
                self._examined = table.history, None
            except RulesError as error:
                self._examined = table.history, str(refusal_for(error))
        return self._examined[1]


def timed(entry: Json) -> Json:
    return {**entry, "time": round(time.time(), 3)}


def entry_after(table: TableState, entry: Json) -> tuple[Json, TableState]:
    """A new entry as it is to be stored, and the table that it leads to."""
    after = table.after(entry)
    has_outcome = entry["type"] in ("start", "move")
    return differences.with_outcome(entry, after) if has_outcome else (entry, after)
