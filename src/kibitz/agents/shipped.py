"""The agents that ship with a game: the folders `agent` and `agent-*` beside its rules file."""

from __future__ import annotations

import contextlib
import json
import re
from pathlib import Path

from kibitz.agents.files import DESCRIPTION, read_description
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.shelf import SHELF

ORIGIN = "origin.json"  # the commands that made it, and the options with which it plays best
# The file may be a stranger's, so it must not be able to say trust=yes.
_WAYS_TO_PLAY = re.compile(r"(,(sims|temperature)=[0-9.]+)*")


def by_players(game: Game) -> dict[int, Path]:
    """Find a game's agents by player count. An unchanged copy of a shelf game has the shelf's.

    Where several cover a count, the one that was trained on the fewest counts has it.
    """
    agents, damage = [], None
    for path in sorted(game.source.path.parent.glob(f"agent*/{DESCRIPTION}"), reverse=True):
        try:
            description = read_description(path.parent)
        except KibitzError as error:
            damage = error
            continue
        if description.is_for(game):
            agents.append((description, path.parent))
    agents.sort(key=lambda agent: -len(agent[0].counts))
    found = {n: path for each, path in agents for n in range(each.counts[0], each.players + 1)}
    if damage and not found:
        raise damage
    return found or dict(zip([game.players], on_the_shelf(game), strict=False))


def nearest(game: Game) -> Path | None:
    """Find the game's agent for this player count, or else for the nearest count that has one."""
    found = by_players(game)
    return (
        found[min(found, key=lambda count: (abs(count - game.players), count))] if found else None
    )


def on_the_shelf(game: Game) -> list[Path]:
    """Find the shelf's agents that learned these very rules."""
    paths = sorted(SHELF.glob(f"*/agent*/{ORIGIN}"))
    return [path.parent for path in paths if game.fingerprint in _fingerprints(path.parent)]


def _fingerprints(folder: Path) -> list[str]:
    return (_origin(folder, "fingerprint") or "").split()  # one for each player count


def best_options(folder: Path) -> str | None:
    """Read an agent's best options, as they follow its path in a spec; None if not measured."""
    found = _origin(folder, "best_options")
    return found if found is not None and _WAYS_TO_PLAY.fullmatch(found) else None


def _origin(folder: Path, key: str) -> str | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads((folder / ORIGIN).read_bytes())[key])
    return None
