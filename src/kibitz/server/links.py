"""A table's listing, and the links that lead to it."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence, Set
from dataclasses import dataclass

from kibitz.server.database import Occupant, Progress, TableSetup
from kibitz.server.refusals import Json
from kibitz.server.snapshots import draft_of


def unnamed(seat: int) -> str:
    return f"Player {seat + 1}"


@dataclass(eq=False)
class Listing:
    """What is always in memory of a table, live or not."""

    id: int
    setup: TableSetup
    progress: Progress
    notice: str | None = None  # how it no longer plays as it did, once it has been opened
    connected: Set[int] = frozenset()
    rematch: int | None = None  # the table that its links have passed to
    previous: Listing | None = None  # the one that they came from

    @property
    def occupants(self) -> Sequence[Occupant]:
        return self.progress.occupants or self.setup.occupants

    def own_links(self) -> list[Link]:
        """The links that are given out, and that pass on to a rematch."""
        setup, seats = self.setup, enumerate(self.occupants)
        own = [Link(self, o.token, "player", seat, o.number) for seat, o in seats if o.token]
        watching = Link(self, setup.spectator, "spectator")
        return [*own, watching, Link(self, setup.observer, "observer")]

    @property
    def public_review(self) -> str:
        return f"/review/{Link(self, self.setup.spectator, 'spectator').review_token}"

    def links(self) -> list[Link]:
        """Every link that leads here."""
        own = self.own_links()
        lasting = [Link(self, link.review_token, "spectator", is_lasting=True) for link in own]
        return lasting if self.rematch else [*own, *lasting]

    def describe(self) -> Json:
        """The table's row in the lobby. It has every link, so it is for the host alone."""
        setup, progress = self.setup, self.progress
        *_, spectator, observer = self.own_links()
        seats = enumerate(zip(progress.names, self.occupants, strict=True))

        def path(link: Link) -> str:
            return f"/t/{link.review_token if self.rematch else link.token}"

        return {
            **{"id": self.id, "game": setup.game, "title": setup.title, "status": progress.status},
            **{"moves": progress.moves, "created": setup.created, "updated": progress.updated},
            "seats": [
                {
                    **{"seat": f"p{n + 1}", "name": name, "bot": occupant.bot},
                    "link": f"/t/{occupant.token}" if occupant.token and not self.rematch else None,
                }
                for n, (name, occupant) in seats
            ],
            **{"spectator": path(spectator), "observer": path(observer)},
            "review": None if progress.status == "playing" else f"/review/{observer.review_token}",
            **{"draft": draft_of(setup.snapshot), "numbers": setup.numbers},
            "connected": [f"p{seat + 1}" for seat in sorted(self.connected)],
            **{"timer": progress.timer, "rematch": self.rematch, "notice": self.notice},
        }


@dataclass(frozen=True)
class Link:
    listing: Listing
    token: str
    role: str  # player, spectator or observer
    seat: int | None = None
    holder: int = 0  # how many have had the seat before
    is_lasting: bool = False  # it is a review token, which stays with its game

    @property
    def name(self) -> str:
        return self.role if self.seat is None else f"p{self.seat + 1}"

    @property
    def is_revoked(self) -> bool:
        """Whether its seat has been given to somebody else."""
        return self.seat is not None and self.listing.occupants[self.seat].token != self.token

    @property
    def review_token(self) -> str:
        """The token for this link's record and review. It gives no seat, so it can be shared."""
        if self.is_lasting:
            return self.token
        game = self.listing.setup.rematches or ""
        return hashlib.sha256(f"review{game} {self.token}".encode()).hexdigest()[:32]
