"""The fixed list of games on offer, each as its files now stand."""

from __future__ import annotations

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from kibitz.engine import loading, shelf
from kibitz.engine.files import files_of
from kibitz.engine.game import Source
from kibitz.engine.guests.game import GuestGame
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.language.loader import load_rules
from kibitz.language.reader import read_rules
from kibitz.lowering.registry import vocabulary
from kibitz.server.covers import cover_of
from kibitz.server.editions import Edition, Editions, without_folders
from kibitz.server.refusals import Json, Refusal
from kibitz.server.snapshots import Snapshots
from kibitz.server.workers import Crew

_NUMBER = r"\s*[-+]?[0-9]{1,9}(\.[0-9]{1,9})?\s*"


def _stamp(path: Path) -> tuple[int, ...] | None:
    with contextlib.suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size, found.st_ino
    return None


class Offer:
    def __init__(
        self, game_id: str, path: Path, snapshots: Snapshots, editions: Editions, compiler: Crew
    ) -> None:
        self.id, self.path, self.snapshot = game_id, path, ""
        self._snapshots, self._editions, self._compiler = snapshots, editions, compiler
        self._stamps: dict[Path, tuple[int, ...] | None] = {}
        self._reading = asyncio.Lock()
        self._covered = ""  # the snapshot whose cover is in the blurb
        self.blurb: Json = {
            **{"id": game_id, "title": game_id, "players": [], "text": "", "error": None},
            "cover": None,
            "kind": "python" if path.suffix.lower() == ".py" else "grim",
        }

    async def refresh(self) -> None:
        async with self._reading:
            stamps = self._stamps.items()
            if not stamps or any(_stamp(path) != stamp for path, stamp in stamps):
                self.snapshot, self.blurb, self._stamps = await self._compiler.run(self._read)

    def _read(self) -> tuple[str, Json, dict[Path, tuple[int, ...] | None]]:
        # Stamped before they are copied, so that an edit made meanwhile is noticed next time.
        first = {self.path: _stamp(self.path)}
        stamps = {path: _stamp(path) for path in files_of(self.path)} | first
        try:
            found = self._examine()
            snapshot = self._snapshots.take(self.path, stamps)
        except KibitzError as error:
            return "", {**self.blurb, "error": without_folders(error, self.path)}, stamps
        except OSError as error:  # without stamps it is tried again, since a disk can be cleared
            why = f"cannot keep a copy of {self.path.name} with the tables: {error.strerror}"
            return "", {**self.blurb, "error": why}, {}
        return snapshot, {**self.blurb, **found, "error": None}, stamps

    def _examine(self) -> Json:
        if self.path.is_relative_to(shelf.SHELF.resolve()):  # sound, so not worth compiling yet
            rules = load_rules(read_rules(self.path), self.path.parent, vocabulary())
        else:
            game = loading.build(Source(self.path, None, {}))
            if isinstance(game, GuestGame):
                about = str(game._guest.namespace.get("__doc__") or "").strip()
                text = " ".join(about.partition("\n\n")[0].split())
                return {"title": game.title, "players": list(game.player_counts), "text": text}
            rules = game._rules
        text = rules.fill(rules.text)
        return {"title": rules.name, "players": list(rules.player_counts), "text": text}

    async def draw_cover(self) -> None:
        if (snapshot := self.snapshot) not in ("", self._covered):
            self._covered = snapshot
            drawn = await self._compiler.run(lambda: cover_of(self._snapshots.folder, snapshot))
            self.blurb = {**self.blurb, "cover": drawn}

    async def current(self) -> str:
        """The snapshot that a new table would get."""
        await self.refresh()
        if self.blurb["error"]:
            raise Refusal("rules", self.blurb["error"])
        return self.snapshot

    async def edition(self, snapshot: str, players: int, numbers: Mapping[str, str]) -> Edition:
        """A module's constants may be text, such as a file's name, which no client may set."""
        if numbers and self.blurb["kind"] == "python":
            known = _numbers(await self.edition(snapshot, players, {}))
            for name, value in numbers.items():
                if name.upper() not in map(str.upper, known):
                    raise Refusal("rules", f'no number "{name}"{suggest_or_list(name, known)}')
                if not re.fullmatch(_NUMBER, value):
                    raise Refusal("rules", f'{name} should be set to a number, not "{value}"')
        return await self._editions.get(snapshot, self.path, players, numbers)

    async def details(self, players: int | None) -> Json:
        await self.refresh()
        if self.blurb["error"]:
            return {**self.blurb, "seats": [], "numbers": [], "bots": []}
        count = self.blurb["players"][0] if players is None else players
        edition = await self.edition(self.snapshot, count, {})
        whys = edition.game._rules.numbers if edition.kind == "grim" else {}
        return {
            **self.blurb,
            "seats": list(edition.game._facts.seat_names),
            "numbers": [
                {"name": name, "value": value, "why": whys[name].why if whys else ""}
                for name, value in _numbers(edition).items()
            ],
            "bots": [{"name": b.name, "description": b.description} for b in edition.bots.offered],
        }


def _numbers(edition: Edition) -> dict[str, str]:
    every = edition.game._facts.numbers.items()
    return {n: v for n, v in every if edition.kind == "grim" or re.fullmatch(_NUMBER, v)}


class Catalogue:
    def __init__(
        self, games: Sequence[str], agents: Sequence[Path], snapshots: Snapshots, compiler: Crew
    ) -> None:
        self.editions = Editions(snapshots, compiler, [each.resolve() for each in agents])
        self.offers: dict[str, Offer] = {}
        for path in dict.fromkeys(map(_located, games or shelf.games())):
            stem = path.parent.name if path.name == "game.py" else path.stem
            name = game_id = re.sub(r"[^\w-]", "_", stem)
            if game_id in self.offers:
                game_id = f"{name}.{len(self.offers) + 1}"
            self.offers[game_id] = Offer(game_id, path, snapshots, self.editions, compiler)

    def offer(self, game_id: str) -> Offer:
        if game_id not in self.offers:
            hint = suggest_or_list(game_id, self.offers)
            raise Refusal("not_found", f'There is no game "{game_id}" here{hint}')
        return self.offers[game_id]

    async def blurbs(self) -> list[Json]:
        for offer in self.offers.values():
            await offer.refresh()
        return [offer.blurb for offer in self.offers.values()]

    async def draw_covers(self, seconds: float) -> None:
        """As many of those still missing as can be begun in that time."""
        until = time.monotonic() + seconds
        for offer in self.offers.values():
            if time.monotonic() < until:
                await offer.draw_cover()


def _located(game: str) -> Path:
    path = shelf.locate(game)
    return Path(os.path.realpath(path.parent)) / path.name
