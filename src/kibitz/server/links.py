"""A table's listing, and the links that lead to it."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from kibitz.server.database import Progress, TableSetup
from kibitz.server.refusals import Json


@dataclass
class Listing:
    """What is always in memory of a table, live or not."""

    id: int
    setup: TableSetup
    progress: Progress
    notice: str | None = None  # how it no longer plays as it did, once it has been opened

    def links(self) -> list[Link]:
        setup, seats = self.setup, enumerate(self.setup.tokens)
        own = [Link(self, token, "player", seat) for seat, token in seats if token]
        own.append(Link(self, setup.observer, "observer"))
        watching = [setup.spectator, *(link.review_token for link in own)]
        return [*own, *(Link(self, token, "spectator") for token in watching)]

    def describe(self) -> Json:
        """The table's row in the lobby. It has every link, so it is for the host alone."""
        setup, progress = self.setup, self.progress
        seats = enumerate(zip(progress.names, setup.bots, setup.tokens, strict=True), 1)
        return {
            **{"id": self.id, "game": setup.game, "title": setup.title, "status": progress.status},
            **{"moves": progress.moves, "created": setup.created, "updated": progress.updated},
            "seats": [
                {"seat": f"p{n}", "name": name, "bot": bot, "link": token and f"/t/{token}"}
                for n, (name, bot, token) in seats
            ],
            **{"spectator": f"/t/{setup.spectator}", "observer": f"/t/{setup.observer}"},
            "notice": self.notice,
        }


@dataclass(frozen=True)
class Link:
    listing: Listing
    token: str
    role: str  # player, spectator or observer
    seat: int | None = None

    @property
    def name(self) -> str:
        return self.role if self.seat is None else f"p{self.seat + 1}"

    @property
    def review_token(self) -> str:
        """The token for this link's record and review. It gives no seat, so it can be shared."""
        if self.role == "spectator":
            return self.token
        return hashlib.sha256(f"review {self.token}".encode()).hexdigest()[:32]
