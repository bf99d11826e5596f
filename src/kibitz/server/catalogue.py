"""The fixed list of games on offer, each as its files now stand."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from kibitz.errors import suggest_or_list
from kibitz.runtime import shelf
from kibitz.server import bots, drafts
from kibitz.server.covers import cover_of
from kibitz.server.editions import About
from kibitz.server.jobs import Memory
from kibitz.server.pools import BACKGROUND, Policy, Pool, Pools
from kibitz.server.processes import OutOfTime, Result
from kibitz.server.refusals import Json, Refusal
from kibitz.server.runners import Runner, Runners
from kibitz.server.settings import Settings
from kibitz.server.snapshots import Snapshots

LOOK_AT_FILES = 0.5  # seconds between looks
_NUMBER = r"\s*[-+]?[0-9]{1,9}(\.[0-9]{1,9})?\s*"
_READING = Policy(patience=1, most=4, niceness=BACKGROUND)


class Offer:
    def __init__(self, game_id: str, path: Path, catalogue: Catalogue) -> None:
        self.id, self.path, self.snapshot, self._catalogue = game_id, path, "", catalogue
        self._stamps: drafts.Stamps = {}
        self._reading: asyncio.Task[None] | None = None
        self.is_read = False  # in any draft
        self.blurb: Json = {
            **{"id": game_id, "title": game_id, "players": [], "text": "", "error": None},
            **{"cover": None, "reading": False},
            "kind": "python" if path.suffix.lower() == ".py" else "grim",
        }

    def refresh(self) -> None:
        """Begins to read the files if they have changed, and gives up on a draft that has gone."""
        changed = [path for path, stamp in self._stamps.items() if drafts.stamp(path) != stamp]
        if self._reading:
            # A module may write to its own data files as it is imported.
            if not any(self.blurb["kind"] == "grim" or path.suffix == ".py" for path in changed):
                return
            self._reading.cancel()
        elif self._stamps and not changed:
            return
        # Stamped before they are copied, so that an edit made meanwhile is noticed next time.
        self._stamps = {self.path: drafts.stamp(self.path)}
        self._reading = asyncio.create_task(self._read())
        self.blurb = {**self.blurb, "reading": True}

    async def _read(self) -> None:
        catalogue, seconds = self._catalogue, self._catalogue.seconds
        try:
            with catalogue.pool_for(self.path) as pool:
                stamps = await pool.call(partial(drafts.stamps, self.path), seconds, self.id)
                self._stamps = stamps | self._stamps
                job = partial(drafts.read, self.path, list(stamps), catalogue.snapshots)
                self.snapshot, found = await pool.call(job, seconds, self.id)
            found["error"] = None
        except Refusal as refusal:
            late = f"{self.path.name} took more than {seconds:g} s to load, and was stopped"
            self.snapshot = ""
            found = {"error": late if isinstance(refusal, OutOfTime) else str(refusal)}
            if refusal.code == "not_now":  # it is tried again, since a disk can be cleared
                self._stamps = {}
        self.blurb = {**self.blurb, **found, "reading": False}
        self._reading, self.is_read = None, True

    async def settled(self) -> None:
        """Waits until the files as they now stand have been read."""
        self.refresh()
        while (reading := self._reading) and not reading.done():
            await asyncio.wait([reading])
            if not reading.cancelled():
                return reading.result()

    async def current(self) -> str:
        """The snapshot that a new table would get."""
        await self.settled()
        if self.blurb["error"]:
            raise Refusal("rules", self.blurb["error"])
        return self.snapshot

    async def runner(self, snapshot: str, players: int, numbers: Mapping[str, str]) -> Runner:
        """A module's constants may be text, such as a file's name, which no client may set."""
        if numbers and self.blurb["kind"] == "python":
            known = _numbers(await (await self.runner(snapshot, players, {})).about())
            for name, value in numbers.items():
                if name.upper() not in map(str.upper, known):
                    raise Refusal("rules", f'no number "{name}"{suggest_or_list(name, known)}')
                if not re.fullmatch(_NUMBER, value):
                    raise Refusal("rules", f'{name} should be set to a number, not "{value}"')
        return self._catalogue.runners.get(snapshot, self.path, players, numbers)

    async def details(self, players: int | None) -> Json:
        await self.settled()
        if self.blurb["error"]:
            return {**self.blurb, "seats": [], "numbers": [], "bots": []}
        count = self.blurb["players"][0] if players is None else players
        runner = await self.runner(self.snapshot, count, {})
        about = await runner.about()
        return {
            **self.blurb,
            "seats": list(about.seats),
            "numbers": [
                {"name": name, "value": value, "why": about.whys.get(name, "")}
                for name, value in _numbers(about).items()
            ],
            "bots": await bots.offered(runner),
        }


def _numbers(about: About) -> dict[str, str]:
    every = about.game["numbers"].items()
    return {n: v for n, v in every if about.game["kind"] == "grim" or re.fullmatch(_NUMBER, v)}


class Catalogue:
    def __init__(self, settings: Settings, snapshots: Snapshots, pools: Pools) -> None:
        self.snapshots, self.seconds, self._pools = snapshots, settings.limits.loading, pools
        self.runners = Runners(pools, settings, snapshots.folder)
        self.shared = Pool(pools, "reading files", _READING)  # for what runs no user's game
        self._covering: asyncio.Task[None] | None = None
        self.offers: dict[str, Offer] = {}
        for path in dict.fromkeys(map(_located, settings.games or shelf.games())):
            stem = path.parent.name if path.name == "game.py" else path.stem
            name = game_id = re.sub(r"[^\w-]", "_", stem)
            if game_id in self.offers:
                game_id = f"{name}.{len(self.offers) + 1}"
            self.offers[game_id] = Offer(game_id, path, self)

    def pool_for(self, rules: Path) -> contextlib.AbstractContextManager[Pool]:
        is_quick = drafts.is_on_shelf(rules)
        return contextlib.nullcontext(self.shared) if is_quick else self._own_pool(rules.name)

    def _own_pool(self, name: str) -> contextlib.closing[Pool]:
        return contextlib.closing(Pool(self._pools, name, _READING))

    async def apart(self, name: str, job: Callable[[Memory], Result]) -> Result:
        """Runs a job that loads users' games, in a process that then ends."""
        with self._own_pool(name) as pool:
            return await pool.call(job, self.seconds)

    def offer(self, game_id: str) -> Offer:
        if game_id not in self.offers:
            hint = suggest_or_list(game_id, self.offers)
            raise Refusal("not_found", f'There is no game "{game_id}" here{hint}')
        return self.offers[game_id]

    def refresh(self) -> None:
        for offer in self.offers.values():
            offer.refresh()

    async def blurbs(self) -> list[Json]:
        """It waits only for games that have never been read, and not for a new draft."""
        self.refresh()
        for offer in self.offers.values():
            if not offer.is_read:
                await offer.settled()
        return [offer.blurb for offer in self.offers.values()]

    async def offer_like(self, name: str, title: str) -> Offer:
        """The game that a record is of."""
        await self.blurbs()

        def likeness(offer: Offer) -> tuple[bool, bool]:
            return offer.blurb["title"].casefold() == title.casefold(), offer.id == name

        best = max(self.offers.values(), key=likeness)
        if not any(likeness(best)):
            fix = "name its rules file when starting `kibitz serve`"
            why = f'This is a record of "{title[:80]}", which is not here; {fix}.'
            raise Refusal("not_found", why)
        return best

    def draw_covers(self) -> None:
        """Begins on the shelf's, whose games have been read but not compiled."""
        self._covering = self._covering or asyncio.create_task(self._draw_covers())

    async def _draw_covers(self) -> None:
        for offer in self.offers.values():
            if offer.snapshot and drafts.is_on_shelf(offer.path):
                with contextlib.suppress(Refusal):
                    job = partial(cover_of, self.snapshots.folder, offer.snapshot)
                    drawn = await self.shared.call(job, self.seconds, "covers")
                    offer.blurb = {**offer.blurb, "cover": drawn}


def _located(game: str) -> Path:
    path = shelf.locate(game)
    return Path(os.path.realpath(path.parent)) / path.name
