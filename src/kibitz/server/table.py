"""A live table: it has each change worked out, stores it, and then wakes whoever may see it."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from kibitz.seats.personalities import LEVELS
from kibitz.server import differences, handlers
from kibitz.server.bots import Bot
from kibitz.server.clock import TimedTurn, TurnClock
from kibitz.server.database import Database, NotStored, Progress
from kibitz.server.game_workers import ReplicaSet
from kibitz.server.links import Link, Listing
from kibitz.server.refusals import Json, Refusal, log, refusal_for
from kibitz.server.replica import Replica, TableChange, TableOverview
from kibitz.server.settings import ServerSettings

Decided = TypeVar("Decided")

_NOTES_AND_UNDOS = frozenset({"note", "name", "undo", "unseal"})
_RETRY = 2.0  # seconds before a bot's move is offered again to a database that failed
# The weakest bot moves for somebody who is late, so that waiting gains nothing.
_FOR_THE_LATE, _FOR_THE_RESIGNED = LEVELS[:2]
_REST_OF_TURN = 5.0  # seconds for each further move of a turn in which time has run out

GIVEN_AWAY = "The host has given this seat to somebody else, so this link no longer works."


@dataclass(eq=False)
class Watcher:
    link: Link
    changed: asyncio.Event = field(default_factory=asyncio.Event)


def progress_of(overview: TableOverview) -> Progress:
    standing = overview.status, overview.moves, overview.names, int(time.time())
    return Progress(*standing, overview.occupants, overview.timer)


class LiveTable:
    def __init__(
        self,
        listing: Listing,
        replicas: ReplicaSet,
        settings: ServerSettings,
        database: Database,
        kept_agents: Path,
        clock: Json | None = None,
    ) -> None:
        self.listing, self.replicas, self.limits = listing, replicas, settings.limits
        self._database, self._pace, self._kept_agents = database, settings.pace, kept_agents
        self.overview: TableOverview | None = None  # until it has been opened
        self.watchers: set[Watcher] = set()
        self.failure: str | None = None  # why a bot cannot move
        self._done: set[str] = set()  # the keys of the messages in the journal
        self._notes_and_undos: Counter[str] = Counter()
        self._written: Counter[str] = Counter()  # characters of notes
        self._lock = asyncio.Lock()
        self._thinking: dict[int, asyncio.Task[None]] = {}
        self._bots: dict[tuple[int, str, str | None], Bot] = {}  # by seat, name and agent
        saving = functools.partial(database.save_clock, listing.id)
        self._clock = TurnClock(clock, saving, self._wake_bots)
        self._awaited: dict[int, asyncio.Task[None]] = {}  # those who have left during an undo
        for entry in replicas.journal:
            self._count(entry)

    async def open(self) -> None:
        """Replays the journal, and tells the host if the game no longer plays as it did."""
        if self.overview:
            return
        async with self._lock:
            try:
                self.overview = self.overview or await self.replicas.play(Replica.overview)
            except Refusal as refusal:
                if refusal.for_host is None:
                    raise
                self._tell_host(f"It cannot be opened. {refusal.for_host}")
                raise Refusal(refusal.code, f"{refusal} {self._what_is_kept()}") from None
            self._tell_host(self.overview.remark)

    def _what_is_kept(self) -> str:
        if self.listing.progress.status == "playing":
            return "Its moves and notes are kept, and are shown here once the host has closed it."
        return f"What was stored: {differences.in_words(self.replicas.journal) or 'no moves'}."

    def _tell_host(self, notice: str | None) -> None:
        if notice and not self.listing.notice:
            log.warning("table %d, of %s: %s", self.listing.id, self.listing.setup.title, notice)
        self.listing.notice = notice

    def join(self, watcher: Watcher) -> None:
        limits, link = self.limits, watcher.link
        most = limits.watchers if link.seat is None else limits.connections_a_seat
        if sum(each.link == link for each in self.watchers) >= most:
            raise Refusal("too_many", f"This link is already open in {most} places.")
        self._attend(watcher, self.watchers.add)
        watcher.changed.set()

    def leave(self, watcher: Watcher) -> None:
        self._attend(watcher, self.watchers.discard)

    def _attend(self, watcher: Watcher, change: Callable[[Watcher], None]) -> None:
        before = self.connected
        change(watcher)
        self._carry_on()
        if self.connected != before:
            self._wake()

    @property
    def connected(self) -> set[int]:
        links = (each.link for each in self.watchers if not each.link.is_revoked)
        return {link.seat for link in links if link.seat is not None}

    def _carry_on(self) -> None:
        """Starts or stops the clock, the bots and the wait for an undo, as things now stand."""
        self.listing.connected = connected = self.connected
        if not (now := self.overview):
            return
        self._clock.seated |= connected
        timed = {
            seat: TimedTurn(
                turn, min(now.timer, _REST_OF_TURN) if seat == now.timed_out else now.timer
            )
            for seat, turn in now.due.items()
            if now.timer and seat in now.people
        }
        is_on = bool(now.timer and now.status == "playing" and not now.voters)
        is_attended = now.people <= self._clock.seated and bool(now.people & connected)
        self._clock.follow(timed, running=is_on and is_attended)
        for seat in self._awaited.keys() & connected:
            self._awaited.pop(seat).cancel()
        for seat in now.voters - connected - self._awaited.keys() if connected else ():
            self._awaited[seat] = asyncio.create_task(self._go_on_without(seat))
        self._wake_bots()

    async def _go_on_without(self, seat: int) -> None:
        await asyncio.sleep(self.limits.absence)
        del self._awaited[seat]
        if self.connected:
            with contextlib.suppress(Refusal):
                await self.enter(functools.partial(handlers.go_on_without, seat), None, "")

    @property
    def timer(self) -> Json | None:
        """The timer as a frame has it."""
        now = self.overview
        if not (now and now.timer and now.status == "playing"):
            return None
        left = {f"p{seat + 1}": round(seconds, 1) for seat, seconds in self._clock.left().items()}
        return {"seconds": now.timer, "left": left, "running": self._clock.is_running}

    def announce(self) -> None:
        """Sends everybody the table again."""
        self._wake()

    async def enter(
        self,
        decide: Callable[[Replica], Decided],
        key: str | None,
        by: str,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> Decided | None:
        """Gives what `decide` makes of the table as it stands, and enters it if it is a change.

        It gives None if the key is in the journal already, or if by its turn it is not wanted.
        """
        # Shielded, because what has been stored must reach memory even if its client has gone.
        return await asyncio.shield(self._enter(decide, key, by, is_wanted))

    async def _enter(
        self,
        decide: Callable[[Replica], Decided],
        key: str | None,
        by: str,
        is_wanted: Callable[[], bool],
    ) -> Decided | None:
        async with self._lock:
            if key in self._done or not is_wanted():
                return None
            decided = await self.replicas.play(decide, by)
            if isinstance(decided, TableChange):
                entry = {**decided.entry, "by": by, "key": key}
                self._check_limits(entry, by)
                await self._store(entry, progress_of(decided.overview), decided.overview)
            return decided

    async def close(self) -> None:
        """Ends the game for good. It asks nothing of the rules, which may no longer load."""
        await asyncio.shield(self._close())

    async def _close(self) -> None:
        async with self._lock:
            if self.listing.progress.status != "playing":
                raise Refusal("not_now", "The game is over.")
            progress = replace(self.listing.progress, status="closed", updated=int(time.time()))
            overview = self.overview and replace(
                self.overview, status="closed", due={}, voters=frozenset()
            )
            await self._store({"type": "close", "by": "observer"}, progress, overview)

    async def _store(self, entry: Json, progress: Progress, overview: TableOverview | None) -> None:
        journal, before = self.replicas.journal, self.overview
        await self._database.append(self.listing.id, len(journal), entry, progress)
        journal.append(entry)
        self.overview, self.listing.progress = overview, progress
        self._count(entry)
        if before and overview and (overview.changes != before.changes or not overview.due):
            self.failure = None
        if entry["type"] in ("seat", "timer"):
            self._restart_clock(entry.get("seat"))
        self._carry_on()
        # Even an empty frame would tell the others that a private note was written.
        private = entry["type"] == "note" and progress.status == "playing"
        self._wake(lambda link: not private or link.name in (entry["by"], "observer"))

    def _restart_clock(self, given: int | None) -> None:
        """Waits for the new holder of a seat. A timer that the host sets starts at once."""
        seats = range(len(self.listing.occupants))
        for seat in seats if given is None else [given]:
            self._clock.restart(seat)
        self._clock.seated = set(seats) if given is None else self._clock.seated - {given}
        self.failure = None
        if self.listing.progress.timer:
            self._clock.save()

    def _check_limits(self, entry: Json, by: str) -> None:
        most, room = self.limits.notes_and_undos, self.limits.note_characters
        if entry["type"] in _NOTES_AND_UNDOS and self._notes_and_undos[by] >= most:
            limit = f"{most:,} notes, names and undos"
            raise Refusal("too_many", f"One link may send {limit} in a game, at most.")
        if entry["type"] == "note" and self._written[by] + len(entry["text"]) > room:
            limit = f"{room:,} characters of notes"
            raise Refusal("too_large", f"One link may send {limit} in a game, at most.")

    def _count(self, entry: Json) -> None:
        self._notes_and_undos[entry.get("by", "")] += entry["type"] in _NOTES_AND_UNDOS
        if entry["type"] == "note":
            self._written[entry["by"]] += len(entry["text"])
        if entry["type"] == "seat":
            del (
                self._notes_and_undos[f"p{entry['seat'] + 1}"],
                self._written[f"p{entry['seat'] + 1}"],
            )
        if entry.get("key"):
            self._done.add(entry["key"])

    def has_done(self, key: str | None) -> bool:
        return key in self._done

    def _wake(self, sees: Callable[[Link], bool] = lambda _: True) -> None:
        for watcher in self.watchers:
            if sees(watcher.link):
                watcher.changed.set()

    def _bots_turn(self, seat: int) -> tuple[Bot, int] | None:
        """The bot that should move for a seat now, and its turn. None while nobody is there."""
        now, occupant = self.overview, self.listing.occupants[seat]
        if self.failure or not self.watchers or not now or seat not in now.due:
            return None
        if seat in now.people and self._clock.left().get(seat) != 0:
            return None
        name = occupant.bot or (_FOR_THE_LATE if seat in now.people else _FOR_THE_RESIGNED)
        if (key := (seat, name, occupant.agent)) not in self._bots:
            copy = self._kept_agents / occupant.agent if occupant.agent else None
            self._bots[key] = Bot(self.replicas, self.listing.setup, seat, name, copy)
        return self._bots[key], now.due[seat]

    def _wake_bots(self) -> None:
        for seat in self.overview.due if self.overview else ():
            if seat not in self._thinking and self._bots_turn(seat):
                self._thinking[seat] = asyncio.create_task(self._play_bot(seat))

    async def _play_bot(self, seat: int) -> None:
        try:
            while due := self._bots_turn(seat):
                try:
                    await self._bot_move(seat, *due)
                except Exception as error:
                    why = refusal_for(error)
                    if due == self._bots_turn(seat):
                        self.failure = f"{self.listing.progress.names[seat]} cannot move. {why}"
                        log.error("table %d: %s", self.listing.id, self.failure)
                        self._wake()
        finally:
            del self._thinking[seat]

    async def _bot_move(self, seat: int, bot: Bot, turn: int) -> None:
        def is_wanted() -> bool:
            return self._bots_turn(seat) == (bot, turn)

        due = time.monotonic() + self._pace
        entry = await bot.move(turn)
        if self.overview and seat in self.overview.people:
            entry["thought"]["timed_out"] = True
            entry["notice"] = f"{self.overview.names[seat]} ran out of time, so a bot moved."
        decide = functools.partial(handlers.bots_move, entry, turn)
        await asyncio.sleep(due - time.monotonic())
        while is_wanted():
            try:
                if await self.enter(decide, None, f"p{seat + 1}", is_wanted):
                    return bot.has_moved()
            except NotStored:
                await asyncio.sleep(_RETRY)
