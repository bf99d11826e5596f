"""The fixed list of games on offer, each as its files now stand."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import weakref
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from kibitz.errors import suggest_or_list
from kibitz.runtime import shelf
from kibitz.runtime.game import Source
from kibitz.server import bots, game_files
from kibitz.server.game_workers import GameWorkers
from kibitz.server.hosted_game import GameInfo
from kibitz.server.pools import BACKGROUND, JobPool, PoolGroup, PoolPolicy
from kibitz.server.processes import OutOfTime
from kibitz.server.refusals import Json, Refusal
from kibitz.server.settings import ServerSettings
from kibitz.server.snapshots import Snapshots, draft_of
from kibitz.server.thumbnails import thumbnail

Numbers = Mapping[str, str]

LOOK_AT_FILES = 0.5  # seconds between looks
_NUMBER = r"\s*[-+]?[0-9]{1,9}(\.[0-9]{1,9})?\s*"
_READING = PoolPolicy(grow_after=1, most=4, niceness=BACKGROUND)


class LobbyGame:
    def __init__(self, game_id: str, path: Path, lobby: Lobby) -> None:
        self.id, self.path, self.snapshot, self._lobby = game_id, path, "", lobby
        self._stamps: game_files.Stamps = {}
        self._reading: asyncio.Task[None] | None = None
        self.is_read = False  # in any draft
        self.summary: Json = {
            **{"id": game_id, "title": game_id, "players": [], "text": "", "error": None},
            **{"cover": None, "reading": False, "draft": None},
            "kind": "python" if path.suffix.lower() == ".py" else "grim",
        }

    def refresh(self) -> None:
        """Begins to read the files if they have changed, and gives up on a draft that has gone."""
        changed = [path for path, stamp in self._stamps.items() if game_files.stamp(path) != stamp]
        if self._reading:
            # A module may write to its own data files as it is imported.
            if not any(self.summary["kind"] == "grim" or path.suffix == ".py" for path in changed):
                return
            self._reading.cancel()
        elif self._stamps and not changed:
            return
        # Stamped before they are copied, so that an edit made meanwhile is noticed next time.
        self._stamps = {self.path: game_files.stamp(self.path)}
        self._reading = asyncio.create_task(self._read())
        self.summary = {**self.summary, "reading": True}

    async def _read(self) -> None:
        lobby, seconds = self._lobby, self._lobby.seconds
        shared, is_quick = contextlib.nullcontext(lobby.shared), game_files.is_on_shelf(self.path)
        try:
            with shared if is_quick else lobby.own_pool(self.path.name) as pool:
                stamps = await pool.call(partial(game_files.stamps, self.path), seconds, self.id)
                self._stamps = stamps | self._stamps
                job = partial(game_files.read, self.path, list(stamps), lobby.snapshots)
                self.snapshot, found = await pool.call(job, seconds, self.id)
            found["error"] = None
        except Refusal as refusal:
            late = f"{self.path.name} took more than {seconds:g} s to load, and was stopped"
            self.snapshot = ""
            found = {"error": late if isinstance(refusal, OutOfTime) else str(refusal)}
            if refusal.code == "not_now":  # it is tried again, since a disk can be cleared
                self._stamps = {}
        draft = draft_of(self.snapshot) or None
        self.summary = {**self.summary, **found, "reading": False, "draft": draft}
        self._reading, self.is_read = None, True

    async def wait_until_read(self) -> None:
        """Waits until the files as they now stand have been read."""
        self.refresh()
        while (reading := self._reading) and not reading.done():
            await asyncio.wait([reading])
            if not reading.cancelled():
                return reading.result()

    async def current(self) -> str:
        """The snapshot that a new table would get."""
        await self.wait_until_read()
        if self.summary["error"]:
            raise Refusal("rules", self.summary["error"])
        return self.snapshot

    async def workers(self, snapshot: str, players: int, numbers: Numbers) -> GameWorkers:
        """The processes for a table. Only numbers may be set, since a constant may be a path."""
        if numbers and self.summary["kind"] == "python":
            known = _numbers(await (await self.workers(snapshot, players, {})).info())
            for name, value in numbers.items():
                if name.upper() not in map(str.upper, known):
                    raise Refusal("rules", f'no number "{name}"{suggest_or_list(name, known)}')
                if not re.fullmatch(_NUMBER, value):
                    raise Refusal("rules", f'{name} should be set to a number, not "{value}"')
        return self._lobby.workers(snapshot, self.path, players, numbers)

    async def details(self, players: int | None) -> Json:
        await self.wait_until_read()
        if self.summary["error"]:
            return {**self.summary, "seats": [], "numbers": [], "bots": []}
        count = self.summary["players"][0] if players is None else players
        workers = await self.workers(self.snapshot, count, {})
        info = await workers.info()
        return {
            **self.summary,
            "text": info.text or self.summary["text"],
            "seats": list(info.seats),
            "numbers": [
                {"name": name, "value": value, "why": info.whys.get(name, "")}
                for name, value in _numbers(info).items()
            ],
            "bots": await bots.offered(workers),
        }


def _numbers(info: GameInfo) -> dict[str, str]:
    every = info.game["numbers"].items()
    return {n: v for n, v in every if info.game["kind"] == "grim" or re.fullmatch(_NUMBER, v)}


class Lobby:
    def __init__(self, settings: ServerSettings, snapshots: Snapshots, pools: PoolGroup) -> None:
        self.snapshots, self.seconds, self._pools = snapshots, settings.limits.loading, pools
        self._settings = settings
        # Each lives for as long as it has a table or a process.
        self._workers = weakref.WeakValueDictionary[object, GameWorkers]()
        self.shared = JobPool(pools, "reading files", _READING)  # for what runs no user's game
        self._drawing: asyncio.Task[None] | None = None
        self.games: dict[str, LobbyGame] = {}
        for path in dict.fromkeys(map(_located, settings.games or shelf.games())):
            stem = path.parent.name if path.name == "game.py" else path.stem
            name = game_id = re.sub(r"[^\w-]", "_", stem)
            if game_id in self.games:
                game_id = f"{name}.{len(self.games) + 1}"
            self.games[game_id] = LobbyGame(game_id, path, self)

    def own_pool(self, name: str) -> contextlib.closing[JobPool]:
        """A pool for jobs that load users' games. Its processes end with the `with` block."""
        return contextlib.closing(JobPool(self._pools, name, _READING))

    def workers(self, snapshot: str, file: Path, players: int, numbers: Numbers) -> GameWorkers:
        """The processes that all tables with these rules, players and numbers share."""
        key = snapshot, file, players, tuple(sorted(numbers.items()))
        if (workers := self._workers.get(key)) is None:
            copy = Source(self.snapshots.folder / snapshot, players, dict(numbers), stored=True)
            workers = self._workers[key] = GameWorkers(self._pools, self._settings, copy, file)
        return workers

    def game(self, game_id: str) -> LobbyGame:
        if game_id not in self.games:
            hint = suggest_or_list(game_id, self.games)
            raise Refusal("not_found", f'There is no game "{game_id}" here{hint}')
        return self.games[game_id]

    def refresh(self) -> None:
        for offered in self.games.values():
            offered.refresh()

    async def summaries(self) -> list[Json]:
        """Each game's entry in the lobby. It waits for a first reading, but not for a new draft."""
        self.refresh()
        for offered in self.games.values():
            if not offered.is_read:
                await offered.wait_until_read()
        return [offered.summary for offered in self.games.values()]

    async def game_like(self, name: str, title: str) -> LobbyGame:
        """The game that a record is of."""
        await self.summaries()

        def likeness(offered: LobbyGame) -> tuple[bool, bool]:
            return offered.summary["title"].casefold() == title.casefold(), offered.id == name

        best = max(self.games.values(), key=likeness)
        if not any(likeness(best)):
            fix = "name its rules file when starting `kibitz serve`"
            why = f'This is a record of "{title[:80]}", which is not here; {fix}.'
            raise Refusal("not_found", why)
        return best

    def draw_thumbnails(self) -> None:
        """Starts drawing the shelf's thumbnails. Other games get theirs when they are read."""
        self._drawing = self._drawing or asyncio.create_task(self._draw_thumbnails())

    async def _draw_thumbnails(self) -> None:
        for offered in self.games.values():
            if offered.snapshot and game_files.is_on_shelf(offered.path):
                with contextlib.suppress(Refusal):
                    job = partial(thumbnail, self.snapshots.folder, offered.snapshot)
                    drawn = await self.shared.call(job, self.seconds, "covers")
                    offered.summary = {**offered.summary, "cover": drawn}


def _located(game: str) -> Path:
    path = shelf.locate(game)
    return Path(os.path.realpath(path.parent)) / path.name
