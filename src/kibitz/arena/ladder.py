"""A game's ladder: fitted once for each rules fingerprint, kept, and only ever added to."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from kibitz.agents import shipped as shipped_agents
from kibitz.agents.files import DESCRIPTION, WEIGHTS
from kibitz.agents.finishing import FINISHING
from kibitz.arena import fitting, rungs
from kibitz.arena.match_runner import MatchRunner
from kibitz.arena.rungs import Rating, Rung
from kibitz.arena.series import Progress
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.shelf import SHELF
from kibitz.seats import seat
from kibitz.user_code import data_folder
from kibitz.workers.cluster import Cluster

RECORD, SHELF_AGENT = "rung.json", "agent:shelf"
_FITTED_SPEC = re.compile(r"random|mcts:[1-9][0-9]{0,4}|policy:[^:]+")
_AGENT_OPTIONS = re.compile(r"(,\w+=[^,]*)*$")


def folder(game: Game) -> Path:
    return data_folder() / "ladders" / game.fingerprint


def load(
    game: Game,
    *,
    workers: int | None = None,
    cluster: Cluster | None = None,
    progress: Progress | None = None,
) -> list[Rung]:
    """Load the ladder, lowest rung first. Rungs that have no rating yet are rated now."""
    with MatchRunner(game, workers, cluster) as runner:
        return load_with(runner, progress or (lambda _: None))


def load_with(runner: MatchRunner, progress: Progress) -> list[Rung]:
    game, path = runner.game, folder(runner.game) / "ladder.json"
    stored = _fitted(path, game)
    if not stored and path.exists():
        progress(f"warning: the ladder {path} is damaged, so it is being made again")
    kept = stored or shipped(game) or fitting.fit_ladder(runner, progress)
    # An edited strategy is a new rung. The old one stays in the file, in case the edit is undone.
    current, new = fitting.current_and_new(game, kept)
    added = fitting.fit_rungs(runner, current, new, progress) if new else []
    if added or not stored:
        try:
            rungs.write(path, game, [*kept, *added])
        except OSError as error:
            progress(f"warning: the ladder could not be kept in {path.parent}: {error.strerror}")
    agents = [*_shipped_agent(game), *_frozen(game, progress)]
    return sorted([*current, *added, *agents], key=lambda rung: rung.rating)


def _fitted(path: Path, game: Game) -> list[Rung]:
    found = rungs.read(path, game)
    return found if fitting.ANCHOR in found and all(map(_could_be_fitted, found)) else []


def _could_be_fitted(rung: Rung) -> bool:
    """Whether Kibitz could have fitted this rung. A strategy has a digest; a function has none."""
    is_strategy = rung.spec.startswith("policy:")
    return bool(_FITTED_SPEC.fullmatch(rung.spec)) and is_strategy == bool(rung.digest)


def shipped(game: Game) -> list[Rung]:
    """Find the shelf's ladder for these rules, which also serves a copy that plays the same."""
    found = (_fitted(path, game) for path in sorted(SHELF.glob("*/ladder*.json")))
    return next(filter(None, found), [])


def _shipped_agent(game: Game) -> list[Rung]:
    """Read the shelf agent's rung, unless an agent beside a copy of the rules has its name."""
    folders = shipped_agents.on_the_shelf(game)[:1]
    if not folders or shipped_agents.by_players(game).get(game.players) != folders[0]:
        return []
    return rungs.read(folders[0] / RECORD, game)


def digest(agent: Path, options: str = "") -> str:
    found = hashlib.sha256(options.encode())
    for path in (agent / DESCRIPTION, agent / WEIGHTS):
        found.update(path.name.encode() + (path.read_bytes() if path.is_file() else b""))
    return found.hexdigest()[:16]


def _frozen(game: Game, progress: Progress) -> list[Rung]:
    """Read the frozen agents' rungs. Each has its own folder, so learners share no file."""
    found = []
    for agent in sorted(folder(game).glob("agent-*")):
        rung = next(iter(rungs.read(agent / RECORD, game)), None)
        options = rung.spec.removeprefix("agent:.") if rung else ""
        if rung and rung.digest == digest(agent, options):
            found.append(replace(rung, spec=f"agent:{agent}{options}"))
        else:
            progress(f"warning: the frozen agent {agent} is damaged, so it is left off the ladder")
    return found


def add_rung(game: Game, agent_folder: str | os.PathLike[str], rating: Rating) -> Rung:
    """Freezes a copy of the agent, to play with the options that it was rated with.

    An agent that is a rung already keeps the rating that it has.
    """
    source, written = Path(agent_folder), _AGENT_OPTIONS.search(rating.spec)
    options = written.group() if written else ""
    seat(f"agent:{source}{options}", game).close()  # refuses what is not an agent for this game
    try:
        folder(game).mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder(game), prefix=".") as scratch:
            copy = Path(scratch) / "agent"
            copy.mkdir()
            for name in (DESCRIPTION, WEIGHTS):
                shutil.copyfile(source / name, copy / name)
            if (source / FINISHING).is_file():  # its search draws worlds by the beliefs there
                shutil.copyfile(source / FINISHING, copy / FINISHING)
            mark = digest(copy, options)
            home = folder(game) / f"agent-{mark}"
            if not (kept := rungs.read(home / RECORD, game)) or digest(home, options) != mark:
                kept = [rungs.rounded(f"agent:.{options}", rating.rating, rating.interval, mark)]
                rungs.write(copy / RECORD, game, kept)
                shutil.rmtree(home, ignore_errors=True)
                copy.rename(home)
    except OSError as error:
        raise KibitzError(f"the agent could not be copied to {folder(game)}: {error}") from None
    return replace(kept[0], spec=f"agent:{home}{options}")
