"""All the tables: making them, finding one by a link, and bringing it back from the database."""

from __future__ import annotations

import asyncio
import functools
import secrets
import time
import weakref
from collections.abc import Sequence
from pathlib import Path

from kibitz.errors import IllegalMove, KibitzError
from kibitz.server import uploads
from kibitz.server.catalogue import Catalogue
from kibitz.server.editions import Edition, without_folders
from kibitz.server.guard import Allowance
from kibitz.server.journal import Sitting, move_entry
from kibitz.server.messages import TableOrder
from kibitz.server.play import answered
from kibitz.server.refusals import Json, Refusal
from kibitz.server.settings import Settings
from kibitz.server.snapshots import Snapshots
from kibitz.server.store import Setup, Store, new_token
from kibitz.server.table import Link, Listing, Services, Table, opening, progress_of
from kibitz.server.workers import Workers

_LINGER = 60.0  # seconds that a table stays in memory after it was asked for


class Hall:
    def __init__(self, settings: Settings, data: Path) -> None:
        self.settings, self.workers, snapshots = settings, Workers(), Snapshots(data / "rules")
        self.catalogue = Catalogue(
            settings.games, settings.agents, snapshots, self.workers.compiler
        )
        self.store = Store(data)
        self._services = Services(settings, self.store, self.workers)
        self.listings: list[Listing] = []
        self._links: dict[str, Link] = {}
        self._allowances: dict[tuple[str, str], Allowance] = {}
        # A table lives for as long as a connection, a bot or a write holds it, so there is one.
        self._live: weakref.WeakValueDictionary[int, Table] = weakref.WeakValueDictionary()
        self._loading: dict[int, asyncio.Task[Table]] = {}
        self._being_made = 0
        for row in self.store.tables():
            self._list(Listing(*row))
        self._last_id = max((each.id for each in self.listings), default=0)
        snapshots.prune([each.setup.snapshot for each in self.listings])

    def _list(self, listing: Listing) -> None:
        setup = listing.setup
        self.listings.append(listing)
        self._links[setup.spectator] = Link(listing, "spectator")
        self._links[setup.observer] = Link(listing, "observer")
        for seat, token in enumerate(setup.tokens):
            if token:
                self._links[token] = Link(listing, "player", seat)

    def link(self, token: str) -> Link:
        if token not in self._links:
            raise Refusal("not_found", "There is no table at this link; was all of it copied?")
        return self._links[token]

    def allowance(self, token: str, what: str) -> Allowance:
        """A link's connections share one, so that opening more gains nothing."""
        rate = self.settings.limits.messages_a_second
        return self._allowances.setdefault((token, what), Allowance(rate))

    async def table(self, listing: Listing) -> Table:
        if table := self._live.get(listing.id):
            return table
        if listing.id not in self._loading:
            self._loading[listing.id] = asyncio.create_task(self._load(listing))
        return await asyncio.shield(self._loading[listing.id])

    async def _load(self, listing: Listing) -> Table:
        setup = listing.setup
        try:
            edition = await self.catalogue.editions.get(
                setup.snapshot, Path(setup.file), len(setup.names), setup.numbers
            )
            journal = await self.store.journal(listing.id)
            sitting = await self.workers.moves.run(lambda: _replayed(edition, setup, journal))
            return self._seat(listing, edition, sitting, journal)
        finally:
            del self._loading[listing.id]

    def _seat(
        self, listing: Listing, edition: Edition, sitting: Sitting, journal: Sequence[Json]
    ) -> Table:
        table = self._live[listing.id] = Table(self._services, listing, edition, sitting, journal)
        asyncio.get_running_loop().call_later(_LINGER, lambda _: None, table)
        return table

    async def create(self, order: TableOrder) -> Listing:
        most = self.settings.limits.tables
        if sum(e.progress.status == "playing" for e in self.listings) + self._being_made >= most:
            raise Refusal("too_many", f"There are {most} unfinished games already; close one.")
        self._being_made += 1
        try:
            return await self._create(order)
        finally:
            self._being_made -= 1

    async def _create(self, order: TableOrder) -> Listing:
        players, notes = len(order.seats), []
        if order.record is not None:
            if order.model_fields_set - {"record", "seats"}:
                raise Refusal("malformed", 'A table made from a "record" takes only "seats".')
            upload = await uploads.read(self.catalogue, self.listings, self.workers, order.record)
            offer, snapshot, edition = upload.offer, upload.snapshot, upload.edition
            order, notes = upload.continued(order, self.settings.limits), upload.notes
        elif order.game is None:
            raise Refusal("malformed", 'A table needs a "game" or a "record".')
        else:
            offer = self.catalogue.offer(order.game)
            if cell := next((name for name in order.numbers if "[" in name), None):
                raise Refusal("rules", f'no number "{cell}"; a table cannot change a card')
            snapshot, numbers = await offer.current(), order.numbers.items()
            edition = await offer.edition(snapshot, players, {k: str(v) for k, v in numbers})
        bots = [seat.bot for seat in order.seats]
        for bot in bots:
            if bot is not None:
                edition.bots.check(bot)
        game, number = edition.game, self._last_id + 1
        self._last_id = number
        setup = Setup(
            game=offer.id,
            title=game.title,
            file=str(offer.path),
            snapshot=snapshot,
            fingerprint=game.fingerprint,
            numbers=dict(game._source.overrides),
            position=order.position,
            seed=self._seed(number) if order.seed is None else order.seed,
            names=[s.name or s.bot or f"Player {n}" for n, s in enumerate(order.seats, 1)],
            bots=bots,
            tokens=[None if bot else new_token() for bot in bots],
            spectator=new_token(),
            observer=new_token(),
            created=int(time.time()),
        )
        begin = functools.partial(_begun, edition, setup, order.moves)
        sitting, journal = await self.workers.moves.run(begin)
        for note in notes:
            journal.append(note.entry())
            sitting = sitting.after(journal[-1])
        listing = Listing(number, setup, progress_of(sitting))
        await self.store.add(number, setup, listing.progress, journal)
        self._list(listing)
        self._seat(listing, edition, sitting, journal)
        return listing

    def _seed(self, number: int) -> int:
        first = self.settings.seed  # any JSON reader keeps 53 bits
        return secrets.randbits(53) if first is None else (first + number - 1) % 2**64


def _begun(edition: Edition, setup: Setup, moves: Sequence[str]) -> tuple[Sitting, list[Json]]:
    journal: list[Json] = []
    try:
        sitting = opening(edition, setup)
        for text in moves:
            if not sitting.play.asked:
                raise IllegalMove(f'"{text}" is not legal: the game is over.')
            seat, state = min(sitting.play.asked.items())
            answers = state._read(text)[1]
            journal.append(move_entry(seat, answers, answered(state, answers)))
            sitting = sitting.after(journal[-1])
    except IllegalMove as error:
        raise Refusal("illegal", f"Move {len(journal) + 1}: {error}") from None
    except KibitzError as error:  # no secret is worth keeping at a table that will not be made
        raise Refusal("rules", without_folders(error, edition.copy, Path(setup.file))) from None
    return sitting, journal


def _replayed(edition: Edition, setup: Setup, journal: Sequence[Json]) -> Sitting:
    sitting = opening(edition, setup)
    for entry in journal:
        try:
            sitting = sitting.after(entry)
        except KibitzError:  # whose text would show a hand
            where = f"move {len(sitting.play.moves) + 1}"
            raise Refusal("rules", f"This game no longer replays: {where} is refused.") from None
    return sitting


def describe(listing: Listing) -> Json:
    """For the host alone: it has every link."""
    setup, progress = listing.setup, listing.progress
    seats = enumerate(zip(progress.names, setup.bots, setup.tokens, strict=True), 1)
    return {
        **{"id": listing.id, "game": setup.game, "title": setup.title, "status": progress.status},
        **{"moves": progress.moves, "created": setup.created, "updated": progress.updated},
        "seats": [
            {"seat": f"p{n}", "name": name, "bot": bot, "link": token and f"/t/{token}"}
            for n, (name, bot, token) in seats
        ],
        **{"spectator": f"/t/{setup.spectator}", "observer": f"/t/{setup.observer}"},
    }
