"""How the rules that a game is reviewed under differ from its rules file as it now stands."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from kibitz.runtime.card_digests import card_changes, cards_of
from kibitz.server.hosted_game import HostedGame
from kibitz.server.jobs import on_game
from kibitz.server.lobby import Lobby
from kibitz.server.refusals import Refusal

_EARLIER = "This game was played by an earlier draft, and is shown and judged by that one."


@dataclass(frozen=True)
class PlayedRules:
    game: str  # its id in the lobby
    snapshot: str
    players: int
    numbers: dict[str, str]  # those that were set


@dataclass(frozen=True)
class _Digest:
    fingerprint: str
    numbers: dict[str, str]
    cards: dict[str, str]


async def describe(lobby: Lobby, played: PlayedRules) -> list[str]:
    """Sentences on the numbers that were set, and on what has been edited since."""
    settings = ", ".join(f"{name} = {value}" for name, value in played.numbers.items())
    found = [f"This game was played with {settings}."] * bool(settings)
    if (offered := lobby.games.get(played.game)) is None:
        return found
    try:
        if (snapshot := await offered.current()) == played.snapshot:
            return found
        then, now = [
            await offered.workers(each, played.players, played.numbers)
            for each in (played.snapshot, snapshot)
        ]
        digest = await then.analysis.call(partial(on_game, _digest), lobby.seconds)
        edits = await now.analysis.call(partial(on_game, partial(_edits, digest)), lobby.seconds)
    except Refusal:  # whose reason is for the host, who has it in the lobby
        return [*found, _EARLIER]
    return found + [f"{_EARLIER} Since then: {'; '.join(edits)}."] * bool(edits)


def _digest(loaded: HostedGame) -> _Digest:
    return _Digest(loaded.game.fingerprint, dict(loaded.game.numbers), cards_of(loaded.game))


def _edits(then: _Digest, loaded: HostedGame) -> list[str]:
    """What has changed. An edit that leaves the fingerprint alone changes no play."""
    game = loaded.game
    if game.fingerprint == then.fingerprint:
        return []
    found = [
        f"{name} was {value} and is now {game.numbers[name]}"
        for name, value in then.numbers.items()
        if game.numbers.get(name, value) != value
    ]
    found += [f"cards {edit}" for edit in card_changes(then.cards, game)]
    return found or ["the rules have changed"]
