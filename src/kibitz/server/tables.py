"""All the tables: making them, finding one by a link, and bringing it back from the database."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from kibitz.errors import suggest_or_list
from kibitz.seats.personalities import LEVELS
from kibitz.server import bots, differences, handlers, rematches, uploads
from kibitz.server.database import Database, TableSetup, new_token
from kibitz.server.game_workers import GameWorkers, ReplicaSet
from kibitz.server.guard import RateLimit
from kibitz.server.links import Link, Listing, unnamed
from kibitz.server.lobby import Lobby, LobbyGame
from kibitz.server.messages import NewSeat, NewTable
from kibitz.server.notes import Note
from kibitz.server.pools import PoolGroup, QueueKey
from kibitz.server.refusals import Json, Refusal
from kibitz.server.replica import Replica, TableOverview
from kibitz.server.settings import ServerSettings
from kibitz.server.snapshots import Snapshots
from kibitz.server.table import LiveTable, progress_of
from kibitz.server.uploads import Upload

_LINGER = 60.0  # seconds that a table stays in memory after it was asked for
_MOST_RULES_BYTES = 1 << 27


@dataclass(frozen=True)
class ChosenRules:
    """The rules that a new table or an upload is played under."""

    offered: LobbyGame
    snapshot: str
    numbers: dict[str, str]
    workers: GameWorkers


class TableRegistry:
    def __init__(self, settings: ServerSettings, data: Path) -> None:
        self.settings, self.data, self.pools = settings, data, PoolGroup()
        rules = Snapshots(data / "rules", _MOST_RULES_BYTES)
        self._agents = Snapshots(data / "agents")
        self.lobby = Lobby(settings, rules, self.pools)
        self.database = Database(data)
        self.listings: list[Listing] = []
        self.links: dict[str, Link] = {}
        self._by_id: dict[int, Listing] = {}
        self._rematching: dict[int, asyncio.Task[None]] = {}
        self._rate_limits: dict[tuple[str, str], RateLimit] = {}
        # A table lives for as long as a connection, a bot or a write holds it, so there is one.
        self._live: weakref.WeakValueDictionary[int, LiveTable] = weakref.WeakValueDictionary()
        self._loading: dict[int, asyncio.Task[LiveTable]] = {}
        self._being_made = 0
        for row in self.database.tables():
            self._list(Listing(*row))
        self._last_id = max((each.id for each in self.listings), default=0)
        setups = [each.setup for each in self.listings]
        rules.prune([setup.snapshot for setup in setups])
        occupants = (occupant for each in self.listings for occupant in each.occupants)
        self._agents.prune([occupant.agent for occupant in occupants if occupant.agent])

    def _list(self, listing: Listing) -> None:
        self.listings.append(listing)
        self._by_id[listing.id] = listing
        if listing.setup.previous:
            listing.previous = self._by_id[listing.setup.previous]
            listing.previous.rematch = listing.id
        self.links |= {link.token: link for link in listing.links()}

    def link(self, token: str, earlier: int | None = None) -> Link:
        """Finds a link. With `earlier`, it leads where it did after that many rematches."""
        if token not in self.links or self.links[token].is_revoked:
            why = "Was all of it copied? A seat that the host has given away has a new one."
            raise Refusal("not_found", f"There is no table at this link. {why}")
        latest = self.links[token]
        listing = latest.listing
        while earlier is not None and listing.setup.rematches > earlier and listing.previous:
            listing = listing.previous
        return next((link for link in listing.own_links() if link.token == token), latest)

    def rate_limit(self, token: str, what: str) -> RateLimit:
        """A link's rate limit. Its connections share one, so opening more gains nothing."""
        rate = self.settings.limits.messages_a_second
        return self._rate_limits.setdefault((token, what), RateLimit(rate))

    async def table(self, listing: Listing) -> LiveTable:
        """The live table, with its journal read but perhaps not yet replayed."""
        if table := self._live.get(listing.id):
            return table
        if listing.id not in self._loading:
            self._loading[listing.id] = asyncio.create_task(self._load(listing))
        return await asyncio.shield(self._loading[listing.id])

    async def _load(self, listing: Listing) -> LiveTable:
        setup = listing.setup
        try:
            journal = await self.database.journal(listing.id)
            clock = await self.database.clock(listing.id) if listing.progress.timer else None
        finally:
            del self._loading[listing.id]
        rules = setup.snapshot, Path(setup.file), len(setup.names), setup.numbers
        journal = differences.with_endings(journal, listing.progress.status)
        replicas = ReplicaSet(self.lobby.workers(*rules), partial(Replica, setup), journal)
        return self._keep_live(listing, replicas, clock)

    def _keep_live(
        self, listing: Listing, replicas: ReplicaSet, clock: Json | None = None
    ) -> LiveTable:
        agents = self._agents.folder
        table = LiveTable(listing, replicas, self.settings, self.database, agents, clock)
        self._live[listing.id] = table
        asyncio.get_running_loop().call_later(_LINGER, lambda _: None, table)
        return table

    async def upload(self, data: bytes) -> tuple[ChosenRules, ReplicaSet]:
        """Finds a record's game among those on offer, and replays it."""
        lobby, job = self.lobby, partial(uploads.header_of, data)
        header = await lobby.shared.call(job, lobby.seconds, new_token())
        offered = await lobby.game_like(header["game"], header["title"])
        # A draft that some table here was played under is still at hand.
        setups = (each.setup for each in self.listings if each.setup.file == str(offered.path))
        kept = [setup.snapshot for setup in setups if setup.fingerprint == header["fingerprint"]]
        snapshot, numbers = kept[-1] if kept else await offered.current(), header["overrides"]
        workers = await offered.workers(snapshot, header["players"], numbers)
        if not kept:
            await workers.refuse_mistakes()
        replicas = ReplicaSet(workers, partial(Upload, offered.id, data), [])
        await replicas.analyse(Upload.check, "")
        return ChosenRules(offered, snapshot, numbers, workers), replicas

    async def create(self, wanted: NewTable) -> Listing:
        with self._room():
            return await self._create(*await self._resolve(wanted))

    @contextlib.contextmanager
    def _room(self) -> Iterator[None]:
        """Keeps a place among the unfinished games for a table that is being made."""
        most = self.settings.limits.tables
        if sum(e.progress.status == "playing" for e in self.listings) + self._being_made >= most:
            raise Refusal("too_many", f"There are {most} unfinished games already; close one.")
        self._being_made += 1
        try:
            yield
        finally:
            self._being_made -= 1

    async def _resolve(self, wanted: NewTable) -> tuple[ChosenRules, NewTable, Sequence[Note]]:
        if wanted.record is not None:
            if wanted.model_fields_set - {"record", "seats", "timer"}:
                raise Refusal(
                    "malformed", 'A table made from a "record" takes only "seats" and "timer".'
                )
            rules, upload = await self.upload(wanted.record.encode())
            going_on = partial(Upload.continued, new_table=wanted, limits=self.settings.limits)
            return rules, *await upload.analyse(going_on, "")
        if wanted.game is None:
            raise Refusal("malformed", 'A table needs a "game" or a "record".')
        offered = self.lobby.game(wanted.game)
        if cell := next((name for name in wanted.numbers if "[" in name), None):
            raise Refusal("rules", f'no number "{cell}"; a table cannot change a card')
        snapshot, numbers = (
            await offered.current(),
            {k: str(v) for k, v in wanted.numbers.items()},
        )
        workers = await offered.workers(snapshot, len(wanted.seats), numbers)
        await workers.refuse_mistakes()
        return ChosenRules(offered, snapshot, numbers, workers), wanted, []

    async def _create(self, rules: ChosenRules, wanted: NewTable, notes: Sequence[Note]) -> Listing:
        workers, names = rules.workers, [seat.bot for seat in wanted.seats]
        info = await workers.info()
        agents = [await self._kept_agent(workers, name) for name in names]
        number = self._last_id = self._last_id + 1
        setup = TableSetup(
            game=rules.offered.id,
            title=info.game["title"],
            file=str(rules.offered.path),
            snapshot=rules.snapshot,
            fingerprint=info.fingerprint,
            numbers=rules.numbers,
            position=wanted.position,
            seed=self._seed(number) if wanted.seed is None else wanted.seed,
            names=[_name_for(seat, each) for seat, each in enumerate(wanted.seats)],
            bots=names,
            tokens=[None if name else new_token() for name in names],
            spectator=new_token(),
            observer=new_token(),
            created=int(time.time()),
            agents=agents,
        )
        return await self._begin(
            number, setup, workers, partial(handlers.begin, wanted, notes, None)
        )

    async def _begin(
        self,
        number: int,
        setup: TableSetup,
        workers: GameWorkers,
        begin: Callable[[Replica], tuple[list[Json], TableOverview]],
    ) -> Listing:
        replicas, seconds = ReplicaSet(workers, partial(Replica, setup), []), workers.limits.loading
        journal, overview = await workers.play.run(
            QueueKey(replicas.number), lambda worker: replicas.call(worker, begin, seconds)
        )
        listing = Listing(number, setup, progress_of(overview))
        await self.database.add(number, setup, listing.progress, journal)
        replicas.journal += journal
        self._list(listing)
        self._keep_live(listing, replicas).overview = overview
        return listing

    async def give_seat(self, listing: Listing, seat: int, to: NewSeat) -> None:
        """Puts a bot in a seat, or gives it a new link. Its old link stops working."""
        table = await self.table(listing)
        await table.open()
        entry = {
            **{"type": "seat", "seat": seat, "name": _name_for(seat, to), "bot": to.bot},
            "agent": await self._kept_agent(table.replicas.workers, to.bot),
            "token": None if to.bot else new_token(),
        }
        try:
            await table.enter(partial(handlers.give_seat, entry), None, "host")
        finally:
            kept = {t: link for t, link in self.links.items() if link.listing is not listing}
            self.links = kept | {link.token: link for link in listing.links()}

    async def rematch(self, table: LiveTable, *, rotate: bool) -> None:
        """Makes the table that a finished one's links lead to from now on, unless there is one."""
        listing = table.listing
        if listing.rematch:
            return
        if listing.id not in self._rematching:
            task = self._rematching[listing.id] = asyncio.create_task(self._rematch(table, rotate))
            task.add_done_callback(lambda _: self._rematching.pop(listing.id))
        await asyncio.shield(self._rematching[listing.id])

    async def _rematch(self, table: LiveTable, rotate: bool) -> None:
        listing, before = table.listing, table.listing.setup
        if before.rematches >= (most := self.settings.limits.rematches):
            raise Refusal("too_many", f"These links have had {most} rematches; make a new table.")
        with self._room():
            workers = table.replicas.workers
            snapshot, workers, notice = await rematches.draft_for(before, workers, self.lobby)
            info = await workers.info()
            number = self._last_id = self._last_id + 1
            setup = replace(
                rematches.reseated(listing, rotate=rotate),
                title=info.game["title"],
                snapshot=snapshot,
                fingerprint=info.fingerprint,
                seed=self._seed(number),
                created=int(time.time()),
            )
            wanted = NewTable(seats=[NewSeat() for _ in setup.names], timer=listing.progress.timer)
            await self._begin(number, setup, workers, partial(handlers.begin, wanted, (), notice))
        table.announce()

    async def _kept_agent(self, workers: GameWorkers, bot: str | None) -> str | None:
        """The copy that a seat will play from, if it is one of the host's own agents."""
        if bot is None or bot in LEVELS:
            return None
        folders = {own.name: folder for own, folder in (await workers.own_agents()).items()}
        if bot not in folders:
            hint = suggest_or_list(bot, [*LEVELS, *folders])
            raise Refusal("not_found", f'There is no bot "{bot}" for this game{hint}')
        copying = partial(bots.keep_agent, folders[bot], self._agents)
        return await self.lobby.shared.call(copying, self.lobby.seconds, bot)

    def _seed(self, number: int) -> int:
        first = self.settings.seed  # any JSON reader keeps 53 bits
        return secrets.randbits(53) if first is None else (first + number - 1) % 2**64


def _name_for(seat: int, wanted: NewSeat) -> str:
    return wanted.name or wanted.bot or unnamed(seat)
