"""A table's bots: who is on offer, who plays a seat, and getting a move in time."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import replace
from functools import partial
from pathlib import Path

from kibitz.agents.files import DESCRIPTION, WEIGHTS, read_agent
from kibitz.agents.finishing import FINISHING
from kibitz.agents.shipped import ORIGIN
from kibitz.errors import KibitzError
from kibitz.seats.base import mix
from kibitz.seats.personalities import LEVELS, Personality, from_agent
from kibitz.server.bot_seats import RANDOM
from kibitz.server.database import TableSetup
from kibitz.server.game_workers import GameWorkers, ReplicaSet
from kibitz.server.history import answered
from kibitz.server.hosted_game import HostedGame
from kibitz.server.jobs import on_game
from kibitz.server.journal import move_entry
from kibitz.server.pools import PooledWorker, QueueKey
from kibitz.server.processes import OutOfTime
from kibitz.server.refusals import Json, Refusal, log
from kibitz.server.replica import Replica
from kibitz.server.snapshots import Snapshots

_TO_DESCRIBE = 2  # seconds that the lobby waits to learn how the usual bots play a game
_FAILED = "failed, so a weaker bot plays for it; the host's terminal says why"


async def offered(workers: GameWorkers) -> list[Json]:
    """The bots that a table can have: the usual ones, weakest first, and then the host's own."""
    about = {name: f"Level {n} of {len(LEVELS)}." for n, name in enumerate(LEVELS, 1)}
    with contextlib.suppress(TimeoutError):
        levels = await asyncio.wait_for(workers.levels(), _TO_DESCRIBE)
        about |= {each.name: each.description for each in levels}
    about |= {own.name: own.description for own in await workers.own_agents()}
    return [{"name": name, "description": text} for name, text in about.items()]


def keep_agent(folder: Path, kept: Snapshots) -> str:
    """Copies an agent for a table, which then has it whatever becomes of the folder."""
    files = [folder / name for name in (DESCRIPTION, WEIGHTS, ORIGIN, FINISHING)]
    try:
        copy = Path(kept.take(files[0], files)).parent
        read_agent(kept.folder / copy)
    except (KibitzError, OSError) as error:
        log.error("cannot keep a copy of the agent in %s: %s", folder, error)
        why = "could not be copied for the table; the host's terminal says why"
        raise Refusal("failed", f'The agent "{folder.name}" {why}.') from None
    return copy.as_posix()


class Bot:
    """The bot of one seat. If it fails or is late, a weaker one takes over, under its own name."""

    def __init__(
        self, table: ReplicaSet, setup: TableSetup, seat: int, name: str, copy: Path | None
    ) -> None:
        """`copy` is the table's copy of the agent, if it is one of the host's own."""
        self._table, self._workers, self._setup, self._seat = table, table.workers, setup, seat
        self._name, self._copy = name, copy
        self._who: Personality | None = None
        self._notice: str | None = None  # for its next move

    async def move(self, turn: int) -> Json:
        """Chooses a move, and gives it as an entry for the journal."""
        while True:
            who = self._who = self._who or await self._first_choice()
            key = QueueKey(self._table.number, f"{self._seat}")
            try:
                entry = await self._workers.bots.run(key, partial(self._thought, who, turn))
            except Refusal as refusal:
                if refusal.code in ("stale", "not_now") or who == RANDOM:
                    raise  # if even random play fails, the rules are at fault
                await self._fall_back(who, refusal)
            else:
                return entry | ({"notice": self._notice} if self._notice else {})

    def has_moved(self) -> None:
        self._notice = None

    async def _thought(self, who: Personality, turn: int, worker: PooledWorker) -> Json:
        limits, call = self._workers.limits, self._table.call
        try:
            await call(worker, partial(_prepare, who), limits.loading)
        except OutOfTime as late:  # which was not thinking
            raise Refusal("failed", str(late)) from None
        seconds = limits.rules if who == RANDOM else limits.thinking
        return await call(worker, partial(_think, who, self._seat, turn), seconds)

    async def _first_choice(self) -> Personality:
        if self._name in LEVELS:
            levels = {each.name: each for each in await self._workers.levels()}
            if self._name not in levels:
                self._tell(_FAILED)
            return levels.get(self._name, RANDOM)
        if self._copy is None:
            return await self._offered_by_name()
        job = partial(on_game, partial(_kept_agent, self._copy, self._name))
        try:
            return await self._workers.bots.call(job, self._workers.limits.rules)
        except Refusal as refusal:
            log.error("%s cannot play: %s", self._name, refusal)
            why = "The table's copy of its agent cannot be read; the host's terminal says why."
            raise Refusal("not_found", why) from None

    async def _offered_by_name(self) -> Personality:
        """Finds the seat's agent by name, which is all that a table from release 0.1.0 has."""
        for own, folder in (await self._workers.own_agents()).items():
            if own.name == self._name:
                if (folder / WEIGHTS).stat().st_mtime < self._setup.created + 1:
                    return own
                self._tell("has been saved again since this game began, so it may be another agent")
                return replace(own, name=f"newer {self._name}")
        fix = "the game goes on once the host starts `kibitz serve` with its --agent"
        raise Refusal("not_found", f"Its agent is not on offer; {fix}.")

    async def _fall_back(self, who: Personality, refusal: Refusal) -> None:
        below = [RANDOM, *await self._workers.levels()]
        self._who = below[below.index(who) - 1] if who in below else below[-1]
        if isinstance(refusal, OutOfTime):
            seconds = self._workers.limits.thinking
            self._tell(f"thought for more than {seconds:g} s, so a quicker bot plays for it")
        else:
            log.error("%s failed: %s", who.spec, refusal)
            self._tell(_FAILED)

    def _tell(self, what: str) -> None:
        self._notice = f"{self._name} {what}."


def _kept_agent(folder: Path, name: str, loaded: HostedGame) -> Personality:
    if own := from_agent(folder, loaded.game):
        return replace(own, name=name)
    raise KibitzError(f"the agent in {folder} does not play this game")


def _prepare(who: Personality, replica: Replica) -> None:
    replica.loaded.bot_seats.prepare(who)


def _think(who: Personality, seat: int, turn: int, replica: Replica) -> Json:
    state = replica.asked(seat, turn)
    seed = mix(replica.setup.seed, state.move_count)  # as at the terminal
    answers, thought = replica.loaded.bot_seats.think(who, state, seed)
    return {**move_entry(seat, answers, answered(state, answers)), "thought": thought}
