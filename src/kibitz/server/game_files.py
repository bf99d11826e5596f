"""Reading a game's files, in a worker process: what the lobby says of them, and a copy to play."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Sequence
from pathlib import Path

from kibitz.agents.files import read_agent
from kibitz.errors import KibitzError, RulesError
from kibitz.language.reader import read_rules
from kibitz.runtime import loading, shelf
from kibitz.runtime.files import files_of
from kibitz.runtime.game import Source
from kibitz.seats import seat
from kibitz.server.hosted_game import without_folders
from kibitz.server.refusals import Json, Refusal
from kibitz.server.scene import cover
from kibitz.server.snapshots import Snapshots

Stamps = dict[Path, tuple[int, ...] | None]


def stamp(path: Path) -> tuple[int, ...] | None:
    with contextlib.suppress(OSError):
        found = path.stat()
        return found.st_mtime_ns, found.st_size, found.st_ino
    return None


def stamps(rules: Path) -> Stamps:
    return {path: stamp(path) for path in files_of(rules)}


def is_on_shelf(rules: Path) -> bool:
    return rules.is_relative_to(shelf.SHELF.resolve())


def read(rules: Path, files: Collection[Path], kept: Snapshots) -> tuple[str, Json]:
    """Checks and copies a game's files. Gives the snapshot, and the game's entry in the lobby."""
    try:
        found = _examine(rules)
        return kept.take(rules, files), found
    except KibitzError as error:
        raise Refusal("rules", without_folders(error, rules)) from None
    except OSError as error:
        why = f"cannot keep a copy of {rules.name} with the tables: {error.strerror}"
        raise Refusal("not_now", why) from None


def _examine(path: Path) -> Json:
    if is_on_shelf(path):  # sound, so not worth compiling yet
        rules, drawn = loading.rules_of(read_rules(path), Source(path, None, {})), {}
    else:
        game = loading.build(Source(path, None, {}))
        drawn = {"cover": cover(game)}
        if game.module:
            about = str(game.module.namespace.get("__doc__") or "").strip()
            text = " ".join(about.partition("\n\n")[0].split())
            return {"title": game.title, "players": list(game.player_counts), "text": text, **drawn}
        rules = game.rules
    text = rules.fill(rules.text)
    return {"title": rules.name, "players": list(rules.player_counts), "text": text, **drawn}


def check_agent(folder: Path, games: Sequence[tuple[str, Path]]) -> bool:
    """Whether the agent plays one of these games, given by title and file. A bad one is refused."""
    about = read_agent(folder)[0]
    for _title, path in sorted(games, key=lambda game: game[0] != about.title):
        if about.is_for(loading.load(path)):
            try:
                game = loading.load(path, players=about.players)
            except RulesError as error:
                raise Refusal("rules", without_folders(error, path)) from None
            # Seating it says what is wrong with it, and warns of rules that have changed.
            seat(f"agent:{folder}", game).close()
            return True
    return False
