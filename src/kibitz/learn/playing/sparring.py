"""A batch of games in which the network takes one seat, and a fixed opponent the others."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kibitz import seats
from kibitz.agents.encoders import Encoder
from kibitz.agents.inference import Floats
from kibitz.errors import KibitzError
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.selfplay import SelfPlay
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import Seat

MOST_GAMES = 64  # against an opponent that runs in Python, so that a round stays short

_LONGEST_GAME = 1 << 20  # answers; pages of the trails that are never reached cost no memory
_CERTAIN = 1e4  # a logit


def rival(spec: str, game: Game, seed: int) -> Seat:
    if game.players == 1:
        raise KibitzError(f"{game.name} has one player, so there is no seat for an opponent")
    if spec.partition(":")[0].strip() in ("human", "cmd", "llm"):
        raise KibitzError(f'an opponent is random, mcts:N, a policy or an agent, not "{spec}"')
    return seats.seat(spec, game, seed)


@dataclass
class _Shadow:
    """One of the batch's games as a `State`, so that the opponent's view has its history."""

    seed: int
    state: State
    answers: int = 0
    planned: dict[int, int] = field(default_factory=dict)  # the opponent's answers, by their turn


class Sparring(SelfPlay):
    """The network's seat follows from each deal's seed. Only its own decisions are learned from."""

    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        opponent: str,
        *,
        games: int,
        steps: int,
        seed: int,
    ) -> None:
        super().__init__(encoder, hardware, games=games, steps=steps, seed=seed)
        self._rival = rival(opponent, self.game, seed)
        self._shadows: dict[int, _Shadow] = {}
        self._own = np.ones(self.window.seat.shape, np.bool_)
        if self._rival.spec != "random":
            self.games = self.games._replace(trails=np.zeros((games, _LONGEST_GAME), np.uint16))

    def _steer(self, outputs: Floats, slot: int) -> None:
        at = self._native.seat_at
        asked = self.games.states[:, at : at + 4].view(np.int32)[:, 0]
        self._own[slot] = asked == self.games.seeds % self.game.players
        theirs = np.flatnonzero(~self._own[slot])
        outputs[theirs] = 0
        if self._rival.spec != "random":
            outputs[theirs, self._choices(theirs.tolist())] = _CERTAIN

    def _choices(self, games: list[int]) -> list[int]:
        shadows = [self._caught_up(game) for game in games]
        undecided = [each for each in shadows if each.answers not in each.planned]
        views = [each.state.view(each.state.seat) for each in undecided]
        for each, decision in zip(undecided, self._rival.choose_many(views), strict=True):
            each.planned = dict(enumerate(decision.answers, each.answers))
        return [self._native.rows(s.state.block, [s.planned[s.answers]])[0] for s in shadows]

    def _caught_up(self, game: int) -> _Shadow:
        seed, length = int(self.games.seeds[game]), int(self.games.lengths[game])
        if length > _LONGEST_GAME:
            raise KibitzError(f"a game of over {_LONGEST_GAME:,} answers is too long to train on")
        shadow = self._shadows.get(game)
        if shadow is None or shadow.seed != seed:
            shadow = self._shadows[game] = _Shadow(seed, self.game.start(seed))
        for row in self.games.trails[game, shadow.answers : length].tolist():
            legal = shadow.state.answers()
            rows = self._native.rows(shadow.state.block, legal)
            shadow.state = shadow.state.answer(legal[rows.index(row)])
        shadow.answers = length
        return shadow

    def _carry_over(self) -> None:
        players, games = self._waiting.shape
        self._own[:players] = self._own[np.maximum(self._waiting, 0), np.arange(games)]
        super()._carry_over()

    def _learnable(self) -> NDArray[np.bool_]:
        return super()._learnable() & self._own
