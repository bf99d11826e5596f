"""Each seat's chance of winning, as the game's own agent judges it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from kibitz import seats
from kibitz.agents.agent import what_changed
from kibitz.errors import KibitzError
from kibitz.plurals import many
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.agent import AgentSeat
from kibitz.server.refusals import Json, log

KnownChances = list[tuple[State, list[float]]]


class WinChances:
    def __init__(self, game: Game, spec: str) -> None:
        self._game, self._spec = game, spec

    @cached_property
    def seat(self) -> AgentSeat | None:
        try:
            seat = seats.seat(self._spec, self._game)
            assert isinstance(seat, AgentSeat)
            if not seat.agent.description.covers(self._game.players):
                raise KibitzError("its agent judges the chances of another number of players")
            _chances(seat, self._game.start(0))  # a Python game may have no way to sample
        except KibitzError as error:
            log.info("no win chances for %s: %s", self._game.name, error)
            return None
        return seat

    @cached_property
    def _caution(self) -> str | None:
        """What to tell of an agent that learned other rules."""
        assert self.seat is not None
        description = self.seat.agent.description
        if description.learned(self._game):
            return None
        changes = "; ".join(what_changed(description, self._game))
        detail = f" ({changes})" * bool(changes)
        return f"The agent was trained under other rules{detail}, so it may judge these badly."

    def panel(self, states: Sequence[State], known_chances: KnownChances) -> Json:
        """The chances in each state. It updates `known_chances`, so only new states cost time."""
        if (seat := self.seat) is None:
            players = many(self._game.players, "player")
            fix = "`kibitz learn` makes one, and `kibitz serve --agent` takes it"
            why = f"No trained agent fits these rules with {players}; {fix}."
            return {"series": None, "unavailable": why, "caution": None}
        earlier = list(known_chances)  # held, so that no other state can take one of these ids
        known = {id(state): chances for state, chances in earlier}
        series = [known.get(id(state)) or _chances(seat, state) for state in states]
        known_chances[:] = zip(states, series, strict=True)
        return {"series": series, "unavailable": None, "caution": self._caution}


def _chances(seat: AgentSeat, state: State) -> list[float]:
    """Each seat's chance of winning, without `evaluate`'s cost of weighing every move.

    With secrets, one seat's opinion would lurch with every turn, so this is the mean of all.
    """
    game, asked = state.game, state.seat
    if asked is None:
        return [(result + 1) / 2 for result in state.returns]
    if game.has_secrets:
        if game.players > 1:
            game.need_search()
        views = [state.view(n) for n in range(game.players)]
        chances = seat.chances.of_seats([view.block for view in views])
    else:
        chances = seat.chances.of_view(state.view(asked).block, asked)
    return [round(chance, 4) for chance in chances]
