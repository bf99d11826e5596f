"""The games under review: finding one by its link, and keeping uploads and judgements."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from dataclasses import dataclass
from functools import cached_property

from kibitz.server.database import new_token
from kibitz.server.game_workers import ReplicaSet
from kibitz.server.judging.progress import Judgements
from kibitz.server.refusals import Refusal
from kibitz.server.rule_changes import PlayedRules
from kibitz.server.tables import ChosenRules, TableRegistry
from kibitz.server.upload_folder import UploadFolder, file_name

_TABLES_JUDGED = 64  # whose judgements are kept; any other's are made again


@dataclass(frozen=True)
class Reviewed:
    replicas: ReplicaSet
    rules: PlayedRules
    judgements: Judgements


class Reviews:
    def __init__(self, registry: TableRegistry) -> None:
        self._registry = registry
        self._uploads: dict[str, Reviewed] = {}  # that have been replayed, by their file's name
        self._replaying: dict[str, asyncio.Task[Reviewed]] = {}
        self._of_tables = OrderedDict[int, Judgements]()

    @cached_property
    def _folders(self) -> dict[bool, UploadFolder]:
        """The host's uploads and other people's, apart so that neither crowds the other out."""
        top, most = self._registry.data / "uploads", self._registry.settings.limits.uploads_kept
        return {True: UploadFolder(top / "host", most), False: UploadFolder(top / "others", most)}

    def is_upload(self, token: str) -> bool:
        return any(token in folder for folder in self._folders.values())

    async def upload(self, data: bytes, *, is_host: bool) -> str:
        """Keep a record that replays, and give its token."""
        token, folder = new_token(), self._folders[is_host]
        reviewed = _of_upload(*await self._registry.upload(data))
        await asyncio.shield(self._store(folder, token, data))
        self._keep(token, reviewed)
        return token

    async def _store(self, folder: UploadFolder, token: str, data: bytes) -> None:
        await asyncio.to_thread(folder.write, token, data)
        folder.touch(token)

    def _keep(self, token: str, reviewed: Reviewed) -> None:
        kept = {name for folder in self._folders.values() for name in folder.names}
        uploads = self._uploads | {file_name(token): reviewed}
        self._uploads = {name: each for name, each in uploads.items() if name in kept}

    async def find(self, token: str) -> Reviewed:
        """The upload or the finished table at a link."""
        for folder in self._folders.values():
            if token in folder:
                folder.touch(token)
                return self._uploads.get(file_name(token)) or await self._replayed(folder, token)
        listing = self._registry.link(token).listing
        if listing.progress.status == "playing":
            why = "A record shows every hand, so it is kept until the game is over."
            raise Refusal("not_now", why)
        table, setup = await self._registry.table(listing), listing.setup
        await table.open()
        judgements = self._of_tables[listing.id] = self._of_tables.pop(listing.id, Judgements())
        if len(self._of_tables) > _TABLES_JUDGED:
            self._of_tables.popitem(last=False)
        rules = PlayedRules(setup.game, setup.snapshot, len(setup.names), setup.numbers)
        return Reviewed(table.replicas, rules, judgements)

    async def _replayed(self, folder: UploadFolder, token: str) -> Reviewed:
        """An upload from before a restart, replayed once for all who ask."""

        async def replay() -> Reviewed:
            try:
                data = await asyncio.to_thread(folder.read, token)
                self._keep(token, reviewed := _of_upload(*await self._registry.upload(data)))
                return reviewed
            except Refusal as refusal:
                if refusal.code != "rules":
                    raise
                why = "The rules of this game do not load now; the host's lobby says why."
                raise Refusal("rules", why) from None  # a reviewer may not see their lines
            finally:
                del self._replaying[token]

        if token not in self._replaying:
            self._replaying[token] = asyncio.create_task(replay())
        return await asyncio.shield(self._replaying[token])


def _of_upload(rules: ChosenRules, replicas: ReplicaSet) -> Reviewed:
    played = PlayedRules(rules.offered.id, rules.snapshot, replicas.workers.players, rules.numbers)
    return Reviewed(replicas, played, Judgements())
