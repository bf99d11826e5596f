"""All the tables: making them, finding one by a link, and bringing it back from the database."""

from __future__ import annotations

import asyncio
import secrets
import time
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kibitz.errors import suggest_or_list
from kibitz.server import bots, differences, referee, uploads
from kibitz.server.catalogue import Catalogue, Offer
from kibitz.server.guard import Allowance
from kibitz.server.journal import Note
from kibitz.server.links import Link, Listing
from kibitz.server.messages import TableOrder
from kibitz.server.pools import Lane, Pools
from kibitz.server.refusals import Refusal
from kibitz.server.replica import Replica
from kibitz.server.runners import Replicated, Runner
from kibitz.server.settings import Settings
from kibitz.server.snapshots import Snapshots
from kibitz.server.store import Setup, Store, new_token
from kibitz.server.table import Services, Table, progress_of
from kibitz.server.thinking import LEVELS
from kibitz.server.uploads import Upload

_LINGER = 60.0  # seconds that a table stays in memory after it was asked for
_MOST_RULES_BYTES = 1 << 27


@dataclass(frozen=True)
class Draft:
    """The rules that a new table or an upload is played under."""

    offer: Offer
    snapshot: str
    numbers: dict[str, str]
    runner: Runner


class Hall:
    def __init__(self, settings: Settings, data: Path) -> None:
        self.settings, self.pools = settings, Pools()
        rules, self._agents = (
            Snapshots(data / "rules", _MOST_RULES_BYTES),
            Snapshots(data / "agents"),
        )
        self.catalogue = Catalogue(settings, rules, self.pools)
        self.store = Store(data)
        self._services = Services(settings, self.store, self._agents.folder)
        self.listings: list[Listing] = []
        self.links: dict[str, Link] = {}
        self._allowances: dict[tuple[str, str], Allowance] = {}
        # A table lives for as long as a connection, a bot or a write holds it, so there is one.
        self._live: weakref.WeakValueDictionary[int, Table] = weakref.WeakValueDictionary()
        self._loading: dict[int, asyncio.Task[Table]] = {}
        self._being_made = 0
        for row in self.store.tables():
            self._list(Listing(*row))
        self._last_id = max((each.id for each in self.listings), default=0)
        setups = [each.setup for each in self.listings]
        rules.prune([setup.snapshot for setup in setups])
        self._agents.prune([copy for setup in setups for copy in setup.agents or () if copy])

    def _list(self, listing: Listing) -> None:
        self.listings.append(listing)
        self.links |= {link.token: link for link in listing.links()}

    def link(self, token: str) -> Link:
        if token not in self.links:
            raise Refusal("not_found", "There is no table at this link; was all of it copied?")
        return self.links[token]

    def allowance(self, token: str, what: str) -> Allowance:
        """A link's connections share one, so that opening more gains nothing."""
        rate = self.settings.limits.messages_a_second
        return self._allowances.setdefault((token, what), Allowance(rate))

    async def table(self, listing: Listing) -> Table:
        """With its journal read, and perhaps not yet replayed."""
        if table := self._live.get(listing.id):
            return table
        if listing.id not in self._loading:
            self._loading[listing.id] = asyncio.create_task(self._load(listing))
        return await asyncio.shield(self._loading[listing.id])

    async def _load(self, listing: Listing) -> Table:
        setup = listing.setup
        try:
            journal = await self.store.journal(listing.id)
        finally:
            del self._loading[listing.id]
        runner = self.catalogue.runners.get(
            setup.snapshot, Path(setup.file), len(setup.names), setup.numbers
        )
        journal = differences.with_endings(journal, listing.progress.status)
        return self._seat(listing, Replicated(runner, partial(Replica, setup), journal))

    def _seat(self, listing: Listing, replicas: Replicated) -> Table:
        table = self._live[listing.id] = Table(self._services, listing, replicas)
        asyncio.get_running_loop().call_later(_LINGER, lambda _: None, table)
        return table

    async def upload(self, data: bytes) -> tuple[Draft, Replicated]:
        """Finds a record's game among those on offer, and replays it."""
        catalogue, job = self.catalogue, partial(uploads.header_of, data)
        header = await catalogue.shared.call(job, catalogue.seconds, new_token())
        offer = await catalogue.offer_like(header["game"], header["title"])
        # A draft that some table here was played under is still at hand.
        setups = (each.setup for each in self.listings if each.setup.file == str(offer.path))
        kept = [setup.snapshot for setup in setups if setup.fingerprint == header["fingerprint"]]
        snapshot, numbers = kept[-1] if kept else await offer.current(), header["overrides"]
        runner = await offer.runner(snapshot, header["players"], numbers)
        replicas = Replicated(runner, partial(Upload, offer.id, data), [])
        await replicas.study(Upload.check, "")
        return Draft(offer, snapshot, numbers, runner), replicas

    async def create(self, order: TableOrder) -> Listing:
        most = self.settings.limits.tables
        if sum(e.progress.status == "playing" for e in self.listings) + self._being_made >= most:
            raise Refusal("too_many", f"There are {most} unfinished games already; close one.")
        self._being_made += 1
        try:
            return await self._create(*await self._understand(order))
        finally:
            self._being_made -= 1

    async def _understand(self, order: TableOrder) -> tuple[Draft, TableOrder, Sequence[Note]]:
        if order.record is not None:
            if order.model_fields_set - {"record", "seats"}:
                raise Refusal("malformed", 'A table made from a "record" takes only "seats".')
            draft, upload = await self.upload(order.record.encode())
            going_on = partial(Upload.continued, order=order, limits=self.settings.limits)
            return draft, *await upload.study(going_on, "")
        if order.game is None:
            raise Refusal("malformed", 'A table needs a "game" or a "record".')
        offer = self.catalogue.offer(order.game)
        if cell := next((name for name in order.numbers if "[" in name), None):
            raise Refusal("rules", f'no number "{cell}"; a table cannot change a card')
        snapshot, numbers = await offer.current(), {k: str(v) for k, v in order.numbers.items()}
        runner = await offer.runner(snapshot, len(order.seats), numbers)
        return Draft(offer, snapshot, numbers, runner), order, []

    async def _create(self, draft: Draft, order: TableOrder, notes: Sequence[Note]) -> Listing:
        runner, names = draft.runner, [seat.bot for seat in order.seats]
        about = await runner.about()
        agents = [await self._kept_agent(runner, name) for name in names]
        number = self._last_id = self._last_id + 1
        setup = Setup(
            game=draft.offer.id,
            title=about.game["title"],
            file=str(draft.offer.path),
            snapshot=draft.snapshot,
            fingerprint=about.fingerprint,
            numbers=draft.numbers,
            position=order.position,
            seed=self._seed(number) if order.seed is None else order.seed,
            names=[s.name or s.bot or f"Player {n}" for n, s in enumerate(order.seats, 1)],
            bots=names,
            tokens=[None if name else new_token() for name in names],
            spectator=new_token(),
            observer=new_token(),
            created=int(time.time()),
            agents=agents,
        )
        replicas = Replicated(runner, partial(Replica, setup), [])
        begin, seconds = partial(referee.begin, order, notes), runner.limits.loading
        journal, standing = await runner.play.run(
            Lane(replicas.number), lambda worker: replicas.call(worker, begin, seconds)
        )
        listing = Listing(number, setup, progress_of(standing))
        await self.store.add(number, setup, listing.progress, journal)
        replicas.journal += journal
        self._list(listing)
        self._seat(listing, replicas).standing = standing
        return listing

    async def _kept_agent(self, runner: Runner, bot: str | None) -> str | None:
        """The copy that a seat will play from, if it is one of the host's own agents."""
        if bot is None or bot in LEVELS:
            return None
        folders = {own.personality.name: own.folder for own in await bots.own_agents(runner)}
        if bot not in folders:
            hint = suggest_or_list(bot, [*LEVELS, *folders])
            raise Refusal("not_found", f'There is no bot "{bot}" for this game{hint}')
        copying = partial(bots.keep_agent, folders[bot], self._agents)
        return await self.catalogue.shared.call(copying, self.catalogue.seconds, bot)

    def _seed(self, number: int) -> int:
        first = self.settings.seed  # any JSON reader keeps 53 bits
        return secrets.randbits(53) if first is None else (first + number - 1) % 2**64
