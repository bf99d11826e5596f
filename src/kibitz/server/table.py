"""A live table: it stores each change, then makes it, then wakes whoever may see it."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kibitz.errors import RulesError
from kibitz.seats.base import mix
from kibitz.server.chances import Judged
from kibitz.server.editions import Edition
from kibitz.server.journal import Sitting
from kibitz.server.play import Play
from kibitz.server.refusals import Json, Refusal, log, refusal_for
from kibitz.server.settings import Settings
from kibitz.server.store import Progress, Setup, Store
from kibitz.server.workers import Workers

_ASIDES = frozenset({"note", "name", "undo", "unseal"})
_RETRY = 2.0  # seconds before a bot's move is offered again to a database that failed


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    workers: Workers


@dataclass
class Listing:
    """What is always in memory of a table, live or not."""

    id: int
    setup: Setup
    progress: Progress


@dataclass(frozen=True)
class Link:
    listing: Listing
    role: str  # player, spectator or observer
    seat: int | None = None

    @property
    def name(self) -> str:
        return self.role if self.seat is None else f"p{self.seat + 1}"


@dataclass(eq=False)
class Watcher:
    link: Link
    changed: asyncio.Event = field(default_factory=asyncio.Event)


def opening(edition: Edition, setup: Setup) -> Sitting:
    people = frozenset(seat for seat, bot in enumerate(setup.bots) if bot is None)
    state = edition.game.start(setup.seed, position=setup.position)
    return Sitting(Play(state), tuple(setup.names), people)


def progress_of(sitting: Sitting) -> Progress:
    return Progress(sitting.status, len(sitting.play.moves), list(sitting.names), int(time.time()))


class Table:
    def __init__(
        self,
        services: Services,
        listing: Listing,
        edition: Edition,
        sitting: Sitting,
        journal: Sequence[Json],
    ) -> None:
        self.services, self.listing, self.edition = services, listing, edition
        self.sitting = sitting
        self.watchers: set[Watcher] = set()
        self.trouble: str | None = None  # why play cannot go on
        self.shared: dict[object, Json] = {}  # parts of frames, good until the next change
        self.judged: Judged = []  # win chances so far
        self.lanes = [asyncio.Lock() for _ in listing.setup.bots]  # for reading each seat's texts
        self._entries = 0
        self._done: set[str] = set()  # the keys of the messages in the journal
        self._asides: Counter[str] = Counter()
        self._lock = asyncio.Lock()
        self._thinking: dict[int, asyncio.Task[None]] = {}
        bots = enumerate(listing.setup.bots)
        self._specs = {seat: edition.bots.spec(name) for seat, name in bots if name}
        for entry in journal:
            self._count(entry)
        self._examine()

    def join(self, watcher: Watcher) -> None:
        limits, link = self.services.settings.limits, watcher.link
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

    def has_done(self, key: str | None) -> bool:
        return key in self._done

    async def enter(self, decide: Callable[[Sitting], Json], key: str | None, by: str) -> None:
        """Enters what `decide` makes of the table as it stands, unless this key is in already."""
        # Shielded, because what has been stored must reach memory even if its client has gone.
        await asyncio.shield(self._enter(decide, key, by))

    async def _enter(self, decide: Callable[[Sitting], Json], key: str | None, by: str) -> None:
        async with self._lock:
            if key in self._done:
                return
            entry = {**decide(self.sitting), "by": by, "key": key}
            self._check_limits(entry, by)
            before, after = self.sitting, self.sitting.after(entry)
            progress = progress_of(after)
            await self.services.store.append(self.listing.id, self._entries, entry, progress)
            self.sitting, self.listing.progress = after, progress
            self._count(entry)
            if after.play is not before.play or after.closed:
                self.shared.clear()
                self._examine()
            # Even an empty frame would tell the others that a private note was written.
            private = entry["type"] == "note" and after.status == "playing"
            self._wake(lambda link: not private or link.name in (by, "observer"))
            self._wake_bots()

    def _check_limits(self, entry: Json, by: str) -> None:
        limits = self.services.settings.limits
        if entry["type"] in _ASIDES and self._asides[by] >= limits.asides:
            limit = f"{limits.asides:,} notes, names and undos"
            raise Refusal("too_many", f"One link may send {limit} in a game, at most.")
        if entry["type"] == "note":
            written = sum(len(note.text) for note in self.sitting.notes if note.seat == by)
            if written + len(entry["text"]) > limits.note_characters:
                limit = f"{limits.note_characters:,} characters of notes"
                raise Refusal("too_large", f"One link may send {limit} in a game, at most.")

    def _count(self, entry: Json) -> None:
        self._entries += 1
        self._asides[entry.get("by", "")] += entry["type"] in _ASIDES
        if entry.get("key"):
            self._done.add(entry["key"])

    def _examine(self) -> None:
        self.trouble = None
        try:
            for state in self.sitting.play.asked.values():
                state.answers()
        except RulesError as error:
            self.trouble = str(refusal_for(error))

    def _wake(self, sees: Callable[[Link], bool] = lambda _: True) -> None:
        for watcher in self.watchers:
            if sees(watcher.link):
                watcher.changed.set()

    def _is_due(self, seat: int) -> bool:
        """Bots wait while an undo is being decided, and while nobody is there."""
        sitting = self.sitting
        paused = self.trouble or sitting.proposal or sitting.closed or not self.watchers
        return not paused and seat in sitting.play.asked

    def _wake_bots(self) -> None:
        for seat in self._specs:
            if seat not in self._thinking and self._is_due(seat):
                self._thinking[seat] = asyncio.create_task(self._play_bot(seat))

    async def _play_bot(self, seat: int) -> None:
        try:
            while self._is_due(seat):
                turn = self.sitting.play.turn(seat)
                try:
                    await self._bot_move(seat, turn)
                except Refusal as refusal:
                    await asyncio.sleep(_RETRY if refusal.code == "failed" else 0)
                except Exception as error:
                    why = refusal_for(error)
                    if turn == self.sitting.play.turn(seat):
                        self.trouble = f"{self.sitting.names[seat]} cannot move. {why}"
                        self._wake()
        finally:
            del self._thinking[seat]

    async def _bot_move(self, seat: int, turn: int) -> None:
        settings, bots = self.services.settings, self.edition.bots
        state = self.sitting.play.asked[seat]
        due, seconds = time.monotonic() + settings.pace, settings.limits.thinking
        seed = mix(self.listing.setup.seed, state.move_count)  # as at the terminal
        crew, notice = self.services.workers.bots, {}
        while True:
            try:
                entry = await bots.move(crew, self._specs[seat], state, seed, seconds)
                break
            except Exception as error:
                spec, name = self._specs[seat], self.sitting.names[seat]
                if bots.weaker(spec) == spec:  # even random play fails, so the rules are at fault
                    raise
                self._specs[seat] = bots.weaker(spec)
                if isinstance(error, TimeoutError):
                    why = f"thought for more than {seconds:g} s, so a quicker bot plays for it"
                else:  # its text may quote a hand
                    log.error("%s failed", spec, exc_info=error)
                    why = "failed, so a weaker bot plays for it; the host's terminal says why"
                notice = {"notice": f"{name} {why}."}
        await asyncio.sleep(due - time.monotonic())

        def if_still_wanted(sitting: Sitting) -> Json:
            if sitting.play.turn(seat) != turn or not self._is_due(seat):
                raise Refusal("stale", "The game has moved on.")
            return entry | notice

        await self.enter(if_still_wanted, None, f"p{seat + 1}")
