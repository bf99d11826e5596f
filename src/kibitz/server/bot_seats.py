"""Preparing bots and getting their moves, in a worker process."""

from __future__ import annotations

import itertools
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kibitz import seats
from kibitz.errors import KibitzError
from kibitz.language.seats import MAX_PLAYERS
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View
from kibitz.seats.base import Decision, Seat
from kibitz.seats.personalities import (
    LEVELS,
    Personality,
    PersonalitySeat,
    from_agent,
)
from kibitz.server.refusals import Json, log

RANDOM = Personality("random play", "Plays at random.", "random")
_MOST_CONSIDERED, _LONGEST_NAME = 8, 30


class BotSeats:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._seats: dict[Personality, Seat] = {}  # the latest to be used comes last

    def prepare(self, who: Personality) -> Seat:
        """The bot's seat. A tiny first search compiles it, so that thinking time is not spent."""
        seat, game = self._seats.pop(who, None), self._game
        if seat is None and who == RANDOM:
            seat = seats.seat(who.plays, game)
        elif seat is None:
            if (state := game.start(0)).seat is not None:
                brief = re.sub(r"(mcts:|sims=)[0-9]+", r"\g<1>2", who.plays)
                seats.seat(brief, game).choose(state.view(state.seat))
            seat = PersonalitySeat(who, game, 0)
        self._seats = dict([*self._seats.items(), (who, seat)][-MAX_PLAYERS:])
        return seat

    def think(self, who: Personality, state: State, seed: int) -> tuple[Sequence[int], Json]:
        """Chooses a move. Gives its answers, and what the bot considered."""
        assert state.seat is not None
        bot, view = self.prepare(who), state.view(state.seat)
        bot.reseed(seed)
        began = time.perf_counter()
        decision = bot.choose(view)
        thought = {"bot": who.name, "seconds": round(time.perf_counter() - began, 3)}
        return decision.answers, {**thought, "considered": _considered(view, decision)}


def own_agents(game: Game, agents: Sequence[Path]) -> dict[Personality, Path]:
    """The host's agents that play this game, with their folders. Each gets a name of its own."""
    found, taken = {}, set(LEVELS)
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
            found[replace(own, name=name)] = folder
    return found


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
