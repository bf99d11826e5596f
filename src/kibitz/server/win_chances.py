"""Each seat's chance of winning, as the game's own agent judges it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kibitz import seats
from kibitz.errors import KibitzError
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.agent import AgentSeat
from kibitz.server.refusals import Json, log

MOST_SWINGS = 5
_WORLDS = 8  # in which a seat that is not asked imagines the hand of the one that is
_WORTH_A_MENTION = 0.005

KnownChances = list[tuple[State, list[float]]]


class WinChances:
    def __init__(self, game: Game, spec: str) -> None:
        self._game, self._spec = game, spec

    @cached_property
    def _seat(self) -> AgentSeat | None:
        try:
            seat = seats.seat(self._spec, self._game)
            assert isinstance(seat, AgentSeat)
            _chances(seat, self._game.start(0))  # a Python game may have no way to sample
        except KibitzError as error:
            log.info("no win chances for %s: %s", self._game.name, error)
            return None
        return seat

    def panel(self, states: Sequence[State], known_chances: KnownChances) -> Json:
        """The chances in each state. It updates `known_chances`, so only new states cost time."""
        if (seat := self._seat) is None:
            players = many(self._game.players, "player")
            fix = "`kibitz learn` makes one, and `kibitz serve --agent` takes it"
            why = f"No trained agent fits these rules with {players}; {fix}."
            return {"series": None, "unavailable": why}
        earlier = list(known_chances)  # held, so that no other state can take one of these ids
        known = {id(state): chances for state, chances in earlier}
        series = [known.get(id(state)) or _chances(seat, state) for state in states]
        known_chances[:] = zip(states, series, strict=True)
        return {"series": series, "unavailable": None}


def _chances(seat: AgentSeat, state: State) -> list[float]:
    """Each seat's chance of winning, without `evaluate`'s cost of weighing every move.

    With secrets, one seat's opinion would lurch with every turn, so this is the mean of all.
    """
    game, asked = state.game, state.seat
    if asked is None:
        return [(result + 1) / 2 for result in state.returns]
    values = [seat.agent.evaluate([state.view(asked).block], [asked])[1]]
    for other in (n for n in range(game.players) if n != asked and game.has_secrets):
        view = state.view(other)
        values.append(seat.values_in([view.sample(n).block for n in range(_WORLDS)], asked))
    mean = np.mean([each.clip(-1, 1).mean(0) for each in values], axis=0)
    return [round((float(value) + 1) / 2, 4) for value in mean]


def swings(series: Sequence[Sequence[float]], events: Sequence[Json]) -> list[Json]:
    found = []
    for event, before, after in zip(events[1:], series, series[1:], strict=False):
        mover = int(event["seat"][1:]) - 1
        # Two seats swing equally, and the mover's own is the one that tells.
        changes = [abs(after[n] - before[n]) + 1e-3 * (n == mover) for n in range(len(after))]
        to = changes.index(max(changes))
        if abs(after[to] - before[to]) >= _WORTH_A_MENTION:
            swing = {"to": f"p{to + 1}", "before": before[to], "after": after[to]}
            found.append({**{key: event[key] for key in ("number", "seat", "move")}, **swing})
    return sorted(found, key=lambda each: -abs(each["after"] - each["before"]))[:MOST_SWINGS]
