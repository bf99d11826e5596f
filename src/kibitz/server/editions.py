"""Compiled games, shared by all the tables that have the same rules, players and numbers."""

from __future__ import annotations

import asyncio
import os
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from kibitz.engine import loading
from kibitz.engine.game import Source
from kibitz.engine.guests.game import GuestGame
from kibitz.engine.rules_text import rules_text
from kibitz.errors import KibitzError
from kibitz.server import odds
from kibitz.server.bots import Bots
from kibitz.server.chances import Judge
from kibitz.server.heat import Heat
from kibitz.server.refusals import Json, Refusal
from kibitz.server.scene import kit
from kibitz.server.snapshots import Snapshots
from kibitz.server.workers import Crew

_RECENT = 16  # kept although no table is using them


class Edition:
    """Making one compiles all that the event loop will call."""

    def __init__(self, copy: Source, original: Path, agents: Sequence[Path] = ()) -> None:
        game = self.game = odds.with_loadable_dice(loading.build(copy))
        self.rules, self.kit = rules_text(game), kit(game)  # with the copy's pictures
        # Agents are found beside the original, and records name it.
        self.copy, game._source = copy.path, replace(copy, path=original)
        self.kind = "python" if isinstance(game, GuestGame) else "grim"
        if self.kind == "grim":
            # Even looking one up later would wait for whatever a bot is compiling.
            game._native.keep_lock("answer", "legal", "candidates", "scores", "sample")
        self.bots = Bots(game, agents)
        self.judge = Judge(game, self.bots.best_agent)

    @cached_property
    def heat(self) -> Heat | None:
        return Heat(self.game) if self.kind == "grim" and self.game._rules.board else None

    def describe(self, game_id: str) -> Json:
        about = {"id": game_id, "title": self.game.title, "kind": self.kind, "rules": self.rules}
        return {**about, "numbers": dict(self.game._facts.numbers)}


class Editions:
    def __init__(self, snapshots: Snapshots, compiler: Crew, agents: Sequence[Path]) -> None:
        self._folder, self._compiler, self._agents = snapshots.folder, compiler, agents
        self._alive: weakref.WeakValueDictionary[object, Edition] = weakref.WeakValueDictionary()
        self._recent: deque[Edition] = deque(maxlen=_RECENT)
        self._coming: dict[object, asyncio.Task[Edition]] = {}

    async def get(
        self, snapshot: str, original: Path, players: int | None, numbers: Mapping[str, str]
    ) -> Edition:
        key = snapshot, original, players, tuple(sorted(numbers.items()))
        if edition := self._alive.get(key):
            return edition
        if key not in self._coming:
            copy = Source(self._folder / snapshot, players, dict(numbers), stored=True)
            self._coming[key] = asyncio.create_task(self._make(key, copy, original))
        return await asyncio.shield(self._coming[key])

    async def _make(self, key: object, copy: Source, original: Path) -> Edition:
        try:
            edition = await self._compiler.run(lambda: Edition(copy, original, self._agents))
            self._alive[key] = edition
        except KibitzError as error:
            raise Refusal("rules", without_folders(error, copy.path, original)) from None
        finally:
            del self._coming[key]
        self._recent.append(edition)
        return edition


def without_folders(error: Exception, *files: Path) -> str:
    """Where the host keeps things is no business of a client's."""
    text = str(error)
    for file in files:
        text = text.replace(f"{file.parent}{os.sep}", "") if file.parent.name else text
    return text
