"""The turn timer of one table."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from kibitz.server.refusals import Json

_SAVE_EVERY = 5.0  # seconds; a crash gives back no more than this


@dataclass(frozen=True)
class TimedTurn:
    turn: int  # the id of the seat's request
    seconds: float


class TurnClock:
    """Counts the time that each seat has used on its request. A pause or a restart adds none."""

    def __init__(
        self, stored: Json | None, save: Callable[[Json], None], ran_out: Callable[[], None]
    ) -> None:
        self._save, self._ran_out = save, ran_out
        stored = stored or {"seated": [], "used": []}
        self.seated: set[int] = set(stored["seated"])  # those whose people have been here
        self._used: dict[int, tuple[int, float]] = {s: (t, u) for s, t, u in stored["used"]}
        self._turns: Mapping[int, TimedTurn] = {}
        self.is_running, self._counted = False, 0.0
        self._alarm: asyncio.TimerHandle | None = None

    def follow(self, turns: Mapping[int, TimedTurn], *, running: bool) -> None:
        """Times these requests from now on. One that was timed before goes on where it was."""
        self._count()
        changed = running != self.is_running
        self._turns, self.is_running = turns, running
        for seat, timed in turns.items():
            if seat not in self._used or self._used[seat][0] != timed.turn:
                self._used[seat] = timed.turn, 0.0
        if changed:
            self.save()
        self._set_alarm()

    def restart(self, seat: int) -> None:
        self._count()
        self._used.pop(seat, None)
        self._turns = {each: timed for each, timed in self._turns.items() if each != seat}

    def left(self) -> dict[int, float]:
        """The seconds that each timed seat has."""
        self._count()
        return {n: max(0.0, t.seconds - self._used[n][1]) for n, t in self._turns.items()}

    def save(self) -> None:
        used = [[seat, turn, round(seconds, 3)] for seat, (turn, seconds) in self._used.items()]
        self._save({"seated": sorted(self.seated), "used": used})

    def _count(self) -> None:
        before, self._counted = self._counted, time.monotonic()
        for seat in self._turns if self.is_running else ():
            turn, used = self._used[seat]
            self._used[seat] = turn, used + self._counted - before

    def _set_alarm(self) -> None:
        if self._alarm:
            self._alarm.cancel()
        if self.is_running and (waits := [left for left in self.left().values() if left]):
            self._alarm = asyncio.get_running_loop().call_later(
                min(_SAVE_EVERY, *waits), self._ring
            )

    def _ring(self) -> None:
        self._set_alarm()
        self.save()
        self._ran_out()
