"""A live table: it has each change worked out, stores it, and then wakes whoever may see it."""

from __future__ import annotations

import asyncio
import functools
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from kibitz.server import differences, handlers
from kibitz.server.bots import Bot
from kibitz.server.database import Database, NotStored, Progress
from kibitz.server.game_workers import ReplicaSet
from kibitz.server.links import Link, Listing
from kibitz.server.refusals import Json, Refusal, log, refusal_for
from kibitz.server.replica import Replica, TableChange, TableOverview
from kibitz.server.settings import ServerSettings

Decided = TypeVar("Decided")

_NOTES_AND_UNDOS = frozenset({"note", "name", "undo", "unseal"})
_RETRY = 2.0  # seconds before a bot's move is offered again to a database that failed


@dataclass(eq=False)
class Watcher:
    link: Link
    changed: asyncio.Event = field(default_factory=asyncio.Event)


def progress_of(overview: TableOverview) -> Progress:
    return Progress(overview.status, overview.moves, overview.names, int(time.time()))


class LiveTable:
    def __init__(
        self,
        listing: Listing,
        replicas: ReplicaSet,
        settings: ServerSettings,
        database: Database,
        kept_agents: Path,
    ) -> None:
        self.listing, self.replicas, self.limits = listing, replicas, settings.limits
        self._database, self._pace = database, settings.pace
        self.overview: TableOverview | None = None  # until it has been opened
        self.watchers: set[Watcher] = set()
        self.failure: str | None = None  # why a bot cannot move
        self._done: set[str] = set()  # the keys of the messages in the journal
        self._notes_and_undos: Counter[str] = Counter()
        self._written: Counter[str] = Counter()  # characters of notes
        self._lock = asyncio.Lock()
        self._thinking: dict[int, asyncio.Task[None]] = {}
        setup = listing.setup
        seats = (seat for seat, name in enumerate(setup.bots) if name)
        self._bots = {seat: Bot(replicas, setup, seat, kept_agents) for seat in seats}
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
        if sum(each.link is link for each in self.watchers) >= most:
            raise Refusal("too_many", f"This link is already open in {most} places.")
        self._attend(watcher, self.watchers.add)
        watcher.changed.set()
        self._wake_bots()

    def leave(self, watcher: Watcher) -> None:
        self._attend(watcher, self.watchers.discard)

    def _attend(self, watcher: Watcher, change: Callable[[Watcher], None]) -> None:
        before = self.connected
        change(watcher)
        if self.connected != before:
            self._wake()

    @property
    def connected(self) -> set[int]:
        return {each.link.seat for each in self.watchers if each.link.seat is not None}

    async def enter(
        self, decide: Callable[[Replica], Decided], key: str | None, by: str
    ) -> Decided | None:
        """Gives what `decide` makes of the table as it stands, and enters it if it is a change.

        A message whose key is in the journal already gives None.
        """
        # Shielded, because what has been stored must reach memory even if its client has gone.
        return await asyncio.shield(self._enter(decide, key, by))

    async def _enter(
        self, decide: Callable[[Replica], Decided], key: str | None, by: str
    ) -> Decided | None:
        async with self._lock:
            if key in self._done:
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
            overview = self.overview and replace(self.overview, status="closed", due={})
            await self._store({"type": "close", "by": "observer"}, progress, overview)

    async def _store(self, entry: Json, progress: Progress, overview: TableOverview | None) -> None:
        journal, before = self.replicas.journal, self.overview
        await self._database.append(self.listing.id, len(journal), entry, progress)
        journal.append(entry)
        self.overview, self.listing.progress = overview, progress
        self._count(entry)
        if before and overview and (overview.changes != before.changes or not overview.due):
            self.failure = None
        # Even an empty frame would tell the others that a private note was written.
        private = entry["type"] == "note" and progress.status == "playing"
        self._wake(lambda link: not private or link.name in (entry["by"], "observer"))
        self._wake_bots()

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
        if entry.get("key"):
            self._done.add(entry["key"])

    def has_done(self, key: str | None) -> bool:
        return key in self._done

    def _wake(self, sees: Callable[[Link], bool] = lambda _: True) -> None:
        for watcher in self.watchers:
            if sees(watcher.link):
                watcher.changed.set()

    def _turn(self, seat: int) -> int | None:
        """The turn that a bot should play now. None during an undo, or while nobody is there."""
        if self.failure or not self.watchers or not self.overview:
            return None
        return self.overview.due.get(seat)

    def _wake_bots(self) -> None:
        for seat in self._bots:
            if seat not in self._thinking and self._turn(seat) is not None:
                self._thinking[seat] = asyncio.create_task(self._play_bot(seat))

    async def _play_bot(self, seat: int) -> None:
        try:
            while (turn := self._turn(seat)) is not None:
                try:
                    await self._bot_move(seat, turn)
                except Exception as error:
                    why = refusal_for(error)
                    if turn == self._turn(seat):
                        self.failure = f"{self.listing.setup.names[seat]} cannot move. {why}"
                        log.error("table %d: %s", self.listing.id, self.failure)
                        self._wake()
        finally:
            del self._thinking[seat]

    async def _bot_move(self, seat: int, turn: int) -> None:
        bot, due = self._bots[seat], time.monotonic() + self._pace
        decide = functools.partial(handlers.bots_move, await bot.move(turn), turn)
        await asyncio.sleep(due - time.monotonic())
        while turn == self._turn(seat):
            try:
                await self.enter(decide, None, f"p{seat + 1}")
                return bot.has_moved()
            except NotStored:
                await asyncio.sleep(_RETRY)
