"""What an open lobby is sent, as games are edited and tables are played."""

from __future__ import annotations

from collections.abc import Callable

from kibitz.server.links import Listing
from kibitz.server.refusals import Json
from kibitz.server.tables import TableRegistry


class LobbyFeed:
    def __init__(self, registry: TableRegistry, lists: Callable[[Listing], bool]) -> None:
        """`lists` says which tables this lobby is sent, with all their links."""
        self._registry, self._lists = registry, lists
        self._games: list[Json] | None = None
        self._tables: dict[int, object] = {}

    async def news(self) -> list[Json]:
        """The frames that bring the lobby up to date."""
        games = await self._registry.lobby.summaries()
        self._registry.lobby.draw_thumbnails()
        frames = [{"type": "games", "games": games}] * (games != self._games)
        self._games, changed = games, []
        for each in filter(self._lists, reversed(self._registry.listings)):
            now = each.progress, each.notice, each.connected, each.rematch
            if self._tables.get(each.id) != now:
                self._tables[each.id] = now
                changed.append(each.describe())
        return frames + [{"type": "tables", "tables": changed}] * bool(changed)
