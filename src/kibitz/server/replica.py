"""A table in a worker process: its journal replayed, and what a new entry would make of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kibitz.errors import KibitzError, RulesError
from kibitz.runtime.positions import State
from kibitz.server import differences
from kibitz.server.chances import Judged
from kibitz.server.editions import Edition, unplayable
from kibitz.server.journal import Sitting, move_entry
from kibitz.server.play import Play
from kibitz.server.refusals import Json, Refusal, refusal_for
from kibitz.server.store import Setup


@dataclass(frozen=True)
class Standing:
    """What the server itself needs to know of a position."""

    status: str
    moves: int
    names: list[str]
    changes: int
    settled_at: int
    due: Mapping[int, int]  # the seats that a bot would now move for, each with its turn
    remark: str | None


@dataclass(frozen=True)
class Change:
    entry: Json  # to be stored
    standing: Standing  # once it has been


class Replica:
    def __init__(self, setup: Setup, edition: Edition) -> None:
        self.setup, self.edition = setup, edition
        try:
            state = edition.game.restart(setup.seed, position=setup.position)
        except KibitzError as error:
            files = edition.copy, edition.original
            raise unplayable("can no longer set it up", error, *files) from None
        people = frozenset(seat for seat, bot in enumerate(setup.bots) if bot is None)
        self.sitting = Sitting(Play(state), tuple(setup.names), people)
        self.shared: dict[object, Json] = {}  # parts of frames, good until the next change
        self.judged: Judged = []  # win chances so far
        self._offered: list[tuple[Json, Sitting]] = []  # so that a slow move is not made twice
        self._examined: tuple[Play, str | None] | None = None

    def take(self, entry: Json) -> None:
        """Applies the next entry of the journal."""
        if self._offered and self._offered[0][0].items() <= entry.items():
            after = self._offered.pop(0)[1]
        else:
            after, self._offered = differences.replayed(self.sitting, entry), []
            differences.check_start(after, self.setup)
        if after.play is not self.sitting.play:
            self.shared.clear()
        self.sitting = after

    def asked(self, seat: int, turn: int) -> State:
        """The state in which the seat has the request that it means."""
        play = self.in_play().play
        if turn != play.turn(seat):
            raise Refusal("stale", "The game has moved on since you were asked that.")
        if seat not in play.asked:
            raise Refusal("not_now", "It is not your turn.")
        return play.asked[seat]

    def in_play(self) -> Sitting:
        if self.sitting.status != "playing":
            raise Refusal("not_now", "The game is over.")
        return self._unstopped()

    def _unstopped(self) -> Sitting:
        if self.sitting.difference:
            raise Refusal("not_now", self.remark or "")
        return self.sitting

    def change(self, entry: Json) -> Change:
        """What an entry would do. It is done only when it comes back as part of the journal."""
        return self._offer([entry_after(self._unstopped(), entry)])

    def move(self, seat: int, answers: Sequence[int], after: State) -> Change:
        entry = move_entry(seat, answers, after)
        moved = self._unstopped().moved(entry, answers, after)
        return self._offer([differences.with_outcome(entry, moved)])

    def begin(self, steps: Sequence[tuple[Json, Sitting]]) -> tuple[list[Json], Standing]:
        """Offers the whole journal of a new table."""
        return [entry for entry, _ in steps], self._offer(steps).standing

    def _offer(self, steps: Sequence[tuple[Json, Sitting]]) -> Change:
        self._offered = list(steps)
        return Change(steps[-1][0], self.standing(steps[-1][1]))

    def standing(self, sitting: Sitting | None = None) -> Standing:
        sitting = sitting or self.sitting
        play, waiting = sitting.play, () if sitting.proposal else self.waiting(sitting)
        return Standing(
            *(sitting.status, len(play.moves), list(sitting.names), play.changes, play.settled_at),
            due={seat: play.turn(seat) for seat in waiting},
            remark=differences.remark(sitting, self.setup),
        )

    @property
    def remark(self) -> str | None:
        return differences.remark(self.sitting, self.setup)

    def waiting(self, sitting: Sitting) -> list[int]:
        is_on = sitting.status == "playing" and not sitting.difference
        return sorted(sitting.play.asked) if is_on and not self.trouble(sitting) else []

    def trouble(self, sitting: Sitting) -> str | None:
        """Why play cannot go on, if a rule fails in asking the next question."""
        if sitting.difference:
            return None
        if self._examined is None or self._examined[0] is not sitting.play:
            try:
                for state in sitting.play.asked.values():
                    state.answers()
                self._examined = sitting.play, None
            except RulesError as error:
                self._examined = sitting.play, str(refusal_for(error))
        return self._examined[1]


def entry_after(sitting: Sitting, entry: Json) -> tuple[Json, Sitting]:
    """A new entry as it is to be stored, and the table that it leads to."""
    after = sitting.after(entry)
    has_outcome = entry["type"] in ("start", "move")
    return differences.with_outcome(entry, after) if has_outcome else (entry, after)
