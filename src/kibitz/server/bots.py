"""A game's bots: who is on offer, and getting a move from one in time."""

from __future__ import annotations

import functools
import itertools
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from kibitz import seats
from kibitz.engine.game import Game
from kibitz.engine.state import State
from kibitz.engine.view import View
from kibitz.errors import KibitzError, suggest_or_list
from kibitz.seats.base import Decision, Seat
from kibitz.seats.personalities import Personality, PersonalitySeat, from_agent, personalities
from kibitz.server.journal import move_entry
from kibitz.server.play import answered
from kibitz.server.refusals import Json, Refusal, log
from kibitz.server.workers import Crew

_TO_PREPARE = 300  # seconds, since nothing may have been compiled yet
_MOST_CONSIDERED, _LONGEST_NAME = 8, 30
_INSTANT = "random"


class Bots:
    def __init__(self, game: Game, agents: Sequence[Path] = ()) -> None:
        self._game, self.offered = game, list(personalities(game))
        hosts = list(_hosts_own(game, agents))
        self.best_agent = hosts[0].plays if hosts else "agent:shelf"
        for own in hosts:
            name, taken = own.name[:_LONGEST_NAME], {each.name for each in self.offered}
            names = itertools.chain([name], (f"{name} {n}" for n in itertools.count(2)))
            self.offered.append(replace(own, name=next(n for n in names if n not in taken)))
        self._specs = {each.name: each.spec for each in self.offered}
        self._idle: defaultdict[str, list[Seat]] = defaultdict(list)  # a seat owns its arrays
        self._rehearsed: set[str] = set()

    def check(self, name: str) -> None:
        if name not in self._specs:
            hint = suggest_or_list(name, self._specs)
            raise Refusal("not_found", f'There is no bot "{name}" for this game{hint}')

    def spec(self, name: str) -> str:
        """A bot that is no longer on offer, as after its agent was removed, gives way."""
        return self._specs.get(name, self.offered[-1].spec)

    def weaker(self, spec: str) -> str:
        below = [_INSTANT, *(each.spec for each in self.offered)]
        return below[max(0, below.index(spec) - 1)]

    async def move(self, crew: Crew, spec: str, state: State, seed: int, seconds: float) -> Json:
        """An entry for the journal. Raises TimeoutError."""
        seat = state.seat
        assert seat is not None

        def think() -> Json:
            view = state.view(seat)
            bot.reseed(seed)
            began = time.perf_counter()
            decision = bot.choose(view)
            thought = {"seconds": round(time.perf_counter() - began, 3)}
            self._idle[spec].append(bot)
            entry = move_entry(seat, decision.answers, answered(state, decision.answers))
            return {**entry, "thought": {**thought, "considered": _considered(view, decision)}}

        limited, idle = spec != _INSTANT, self._idle[spec]
        preparing = functools.partial(self._prepared, spec)
        bot = idle.pop() if idle else await crew.run(preparing, _TO_PREPARE if limited else None)
        return await crew.run(think, seconds if limited else None)

    def _prepared(self, spec: str) -> Seat:
        """Compiling is not thinking, so a first search is run here, with a tiny budget."""
        who = next((each for each in self.offered if each.spec == spec), None)
        plays = who.plays if who else spec
        if plays not in self._rehearsed:
            state = self._game.start(0)
            if state.seat is not None:
                brief = re.sub(r"(mcts:|sims=)[0-9]+", r"\g<1>2", plays)
                seats.seat(brief, self._game).choose(state.view(state.seat))
            self._rehearsed.add(plays)
        return PersonalitySeat(who, self._game, 0) if who else seats.seat(spec, self._game)


def _hosts_own(game: Game, agents: Sequence[Path]) -> Iterator[Personality]:
    """They were sound when the server started. One that has since gone holds up no table."""
    for folder in agents:
        try:
            yield from filter(None, [from_agent(folder, game)])
        except KibitzError as error:
            log.warning("an agent is no longer offered: %s", error)


def _considered(view: View, decision: Decision) -> list[Json]:
    if not decision.considered:
        return []
    # A Python game's answers have names only within their question.
    question = view.question if view._rendered is not None else None
    names = [each["name"] for each in question["answers"]] if question else view.game.answer_names
    return [
        {
            **{"name": names[each.answer], "share": round(float(each.share), 4)},
            "value": None if each.value is None else round(float(each.value), 4),
            "visits": None if each.visits is None else int(each.visits),
        }
        for each in decision.considered[:_MOST_CONSIDERED]
    ]
