"""A batch of games in which the network takes one side, and a fixed opponent the others."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from kibitz import seats
from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Floats
from kibitz.agents.name_map import NameMap
from kibitz.errors import KibitzError
from kibitz.learn.hardware import Hardware
from kibitz.learn.playing.selfplay import SelfPlay
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats.base import Seat

MOST_GAMES = 64  # against an opponent that runs in Python, so that a round stays short

_LONGEST_GAME = 1 << 20  # answers; pages of the trails that are never reached cost no memory
_CERTAIN = 1e4  # a logit


def make_opponent(spec: str, game: Game, seed: int) -> Seat:
    if game.players == 1:
        raise KibitzError(f"{game.name} has one player, so there is no seat for an opponent")
    if len(game.sides) == 1:
        raise KibitzError(f"{game.name} is co-operative, so there is no seat for an opponent")
    if spec.partition(":")[0].strip() in ("human", "llm", *seats.PROGRAMS):
        raise KibitzError(f'an opponent is random, mcts:N, a policy or an agent, not "{spec}"')
    return seats.seat(spec, game, seed)


@dataclass
class _MirroredGame:
    """One of the batch's games as a `State`, so that the opponent's view has its history."""

    seed: int
    state: State
    answers: int = 0
    planned: dict[int, int] = field(default_factory=dict)  # the opponent's answers, by their turn


class FixedOpponentPlay(SelfPlay):
    """Games against a fixed seat. Each deal's seed picks the side that is learned."""

    def __init__(
        self,
        encoder: Encoder,
        hardware: Hardware,
        opponent: str,
        *,
        games: int,
        steps: int,
        seed: int,
        names: NameMap | None = None,
    ) -> None:
        super().__init__(encoder, hardware, games=games, steps=steps, seed=seed, names=names)
        self._opponent = make_opponent(opponent, self.game, seed)
        self._side_of = np.array(self.game.side_of)
        self._mirrors: dict[int, _MirroredGame] = {}
        self._own = np.ones(self.window.seat.shape, np.bool_)
        if self._opponent.spec != "random":
            self.games = self.games._replace(trails=np.zeros((games, _LONGEST_GAME), np.uint16))

    def _steer(self, outputs: Floats, slot: int) -> None:
        self._own[slot] = self._side_of[self.asked()] == self.games.seeds % len(self.game.sides)
        theirs = np.flatnonzero(~self._own[slot])
        outputs[theirs] = 0
        if self._opponent.spec != "random":
            outputs[theirs, self._choices(theirs.tolist())] = _CERTAIN

    def _choices(self, games: list[int]) -> list[int]:
        mirrors = [self._caught_up(game) for game in games]
        undecided = [each for each in mirrors if each.answers not in each.planned]
        views = [each.state.view(each.state.seat) for each in undecided]
        for each, decision in zip(undecided, self._opponent.choose_many(views), strict=True):
            each.planned = dict(enumerate(decision.answers, each.answers))
        return [self._native.rows(s.state.block, [s.planned[s.answers]])[0] for s in mirrors]

    def _caught_up(self, game: int) -> _MirroredGame:
        seed, length = int(self.games.seeds[game]), int(self.games.lengths[game])
        if length > _LONGEST_GAME:
            raise KibitzError(f"a game of over {_LONGEST_GAME:,} answers is too long to train on")
        mirror = self._mirrors.get(game)
        if mirror is None or mirror.seed != seed:
            mirror = self._mirrors[game] = _MirroredGame(seed, self.game.start(seed))
        for row in self.games.trails[game, mirror.answers : length].tolist():
            legal = mirror.state.answers()
            rows = self._native.rows(mirror.state.block, legal)
            mirror.state = mirror.state.answer(legal[rows.index(row)])
        mirror.answers = length
        return mirror

    def _carry_over(self) -> None:
        players, games = self._waiting.shape
        self._own[:players] = self._own[np.maximum(self._waiting, 0), np.arange(games)]
        super()._carry_over()

    def _learnable(self) -> NDArray[np.bool_]:
        return super()._learnable() & self._own
