"""A bot's side of a move, in a worker process."""

from __future__ import annotations

import itertools
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kibitz import seats
from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View
from kibitz.seats.base import Decision, Seat
from kibitz.seats.personalities import Personality, PersonalitySeat, from_agent, personalities
from kibitz.server.jobs import WorkerState
from kibitz.server.refusals import Json, log

LEVELS = "rookie", "scholar", "natural", "master"  # every game has these
RANDOM = Personality("random play", "Plays at random.", "random")
_MOST_CONSIDERED, _LONGEST_NAME, _MOST_SEATS = 8, 30, 8


@dataclass(frozen=True)
class OwnAgent:
    personality: Personality
    folder: Path


class BotSeats:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._seats: dict[Personality, Seat] = {}  # the latest to be used comes last

    def prepare(self, who: Personality) -> Seat:
        """Compiling is not thinking, so a first search is run here, with a tiny budget."""
        seat, game = self._seats.pop(who, None), self._game
        if seat is None and who == RANDOM:
            seat = seats.seat(who.plays, game)
        elif seat is None:
            if (state := game.start(0)).seat is not None:
                brief = re.sub(r"(mcts:|sims=)[0-9]+", r"\g<1>2", who.plays)
                seats.seat(brief, game).choose(state.view(state.seat))
            seat = PersonalitySeat(who, game, 0)
        self._seats = dict([*self._seats.items(), (who, seat)][-_MOST_SEATS:])
        return seat

    def think(self, who: Personality, state: State, seed: int) -> tuple[Sequence[int], Json]:
        """The answers of its move, and what it weighed."""
        assert state.seat is not None
        bot, view = self.prepare(who), state.view(state.seat)
        bot.reseed(seed)
        began = time.perf_counter()
        decision = bot.choose(view)
        thought = {"bot": who.name, "seconds": round(time.perf_counter() - began, 3)}
        return decision.answers, {**thought, "considered": _considered(view, decision)}


def levels(memory: WorkerState) -> list[Personality]:
    return personalities(memory.loaded.game)


def own_agents(memory: WorkerState) -> list[OwnAgent]:
    return hosts_own(memory.loaded.game, memory.loaded.agents)


def hosts_own(game: Game, agents: Sequence[Path]) -> list[OwnAgent]:
    """Those that play this game, each under a name of its own. One that has gone is left out."""
    found, taken = [], set(LEVELS)
    for folder in agents:
        try:
            own = from_agent(folder, game)
        except KibitzError as error:
            log.warning("an agent is no longer offered: %s", error)
            continue
        if own:
            stem = own.name[:_LONGEST_NAME]
            names = itertools.chain([stem], (f"{stem} {n}" for n in itertools.count(2)))
            taken.add(name := next(each for each in names if each not in taken))
            found.append(OwnAgent(replace(own, name=name), folder))
    return found


def kept_agent(folder: Path, name: str, memory: WorkerState) -> Personality:
    own = from_agent(folder, memory.loaded.game)
    if own is None:
        raise KibitzError(f"the agent in {folder} does not play this game")
    return replace(own, name=name)


def _considered(view: View, decision: Decision) -> list[Json]:
    if not decision.considered:
        return []
    # A Python game's answers have names only within their question.
    question = view.question if view.rendered is not None else None
    names = [each["name"] for each in question["answers"]] if question else view.game.answer_names
    return [
        {
            **{"name": names[each.answer], "share": round(float(each.share), 4)},
            "value": None if each.value is None else round(float(each.value), 4),
            "visits": None if each.visits is None else int(each.visits),
        }
        for each in decision.considered[:_MOST_CONSIDERED]
    ]
