"""A game's bots: who is on offer, and getting a move from one in time."""

from __future__ import annotations

import time
from collections import defaultdict

from kibitz import seats
from kibitz.engine.game import Game
from kibitz.engine.state import State
from kibitz.engine.view import View
from kibitz.errors import suggest_or_list
from kibitz.seats.base import Decision, Seat
from kibitz.seats.personalities import personalities
from kibitz.server.journal import move_entry
from kibitz.server.play import answered
from kibitz.server.refusals import Json, Refusal
from kibitz.server.workers import Crew

_TO_COMPILE = 120  # seconds more for a bot's first move, when it may have a search to compile
_MOST_CONSIDERED = 8
_INSTANT = "random"


class Bots:
    def __init__(self, game: Game) -> None:
        self._game, self.offered = game, personalities(game)
        self._specs = {each.name: each.spec for each in self.offered}
        self._idle: defaultdict[str, list[Seat]] = defaultdict(list)  # a seat owns its arrays
        self._warm: set[str] = set()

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
            idle, view = self._idle[spec], state.view(seat)
            try:
                bot = idle.pop()
            except IndexError:
                bot = seats.seat(spec, self._game)
            bot.reseed(seed)
            began = time.perf_counter()
            decision = bot.choose(view)
            thought = {"seconds": round(time.perf_counter() - began, 3)}
            idle.append(bot)
            self._warm.add(spec)
            entry = move_entry(seat, decision.answers, answered(state, decision.answers))
            return {**entry, "thought": {**thought, "considered": _considered(view, decision)}}

        allowed = seconds + _TO_COMPILE * (spec not in self._warm)
        return await crew.run(think, None if spec == _INSTANT else allowed)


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
