"""What a rematch takes over from the game before it: the seats, and the rules."""

from __future__ import annotations

from dataclasses import replace

from kibitz.server.database import TableSetup
from kibitz.server.game_workers import GameWorkers
from kibitz.server.links import Listing, unnamed
from kibitz.server.lobby import Lobby
from kibitz.server.refusals import Refusal
from kibitz.server.snapshots import draft_of


def reseated(listing: Listing, *, rotate: bool) -> TableSetup:
    """A table's set-up, with those who sat there at the end. `rotate` puts p2 first."""
    seats, names = range(len(listing.occupants)), listing.progress.names
    order = [(seat + rotate) % len(seats) for seat in seats]  # where each seat's occupant was
    occupants = [listing.occupants[was] for was in order]
    return replace(
        listing.setup,
        names=[
            unnamed(n) if names[was] == unnamed(was) else names[was] for n, was in enumerate(order)
        ],
        bots=[each.bot for each in occupants],
        tokens=[each.token for each in occupants],
        agents=[each.agent for each in occupants],
        previous=listing.id,
        rematches=listing.setup.rematches + 1,
    )


async def draft_for(
    setup: TableSetup, workers: GameWorkers, lobby: Lobby
) -> tuple[str, GameWorkers, str | None]:
    """The latest draft if it will do, or else the same; its workers; and what to say of it."""
    offered, same = lobby.games.get(setup.game), (setup.snapshot, workers)
    if offered is None or str(offered.path) != setup.file:
        return *same, None
    try:
        if (snapshot := await offered.current()) == setup.snapshot:
            return *same, None
        workers = await offered.workers(snapshot, len(setup.names), setup.numbers)
        await workers.refuse_mistakes()
    except Refusal:  # whose reason may quote the rules, and is for the host
        return *same, "The rules are as before, since their latest draft cannot be played here."
    return snapshot, workers, f"This game is played by a new draft, {draft_of(snapshot)}."
