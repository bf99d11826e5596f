"""Playing a batch of deals, each from every side."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kibitz.errors import KibitzError
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State
from kibitz.seats import Decision, Seat, seat
from kibitz.seats.base import mix
from kibitz.workers import path_map

_OPENINGS = 256  # an opening that is not exact goes on until it is one of about this many


class RandomOpening(NamedTuple):
    """The random moves that a deal begins with, the same from every seat."""

    moves: int = 0
    is_exact: bool = True  # or else it stops once it is varied enough, and never ends the game


class DealBatch(NamedTuple):
    """Some deals to play. It decides its own result, so it does not matter who plays it."""

    specs: Sequence[str]
    seed: int
    first_deal: int
    deals: int
    opening: RandomOpening = RandomOpening()


class GameResult(NamedTuple):
    returns: Sequence[float]  # by seat
    cut_off: bool
    moves: int
    transcript: int  # a hash of the answers given, the opening's included


Deal = Sequence[GameResult]  # one for each of the line-ups


@dataclass(frozen=True)
class Seating:
    """Which spec sits in each seat, in each game of one deal."""

    lineups: tuple[tuple[int, ...], ...]
    apart: bool  # a solo or co-operative game: each spec plays the deal by itself

    @staticmethod
    def of(game: Game, specs: int) -> Seating:
        """Each spec takes each side in turn, with copies of itself as partners."""
        seats, sides = game.players, len(game.sides)
        if specs and _is_shared(game):
            return Seating(tuple((spec,) * seats for spec in range(specs)), apart=True)
        if specs not in (2, sides):
            needed = f"{sides} seats" + ", one for each side" * game.has_teams
            fewer = ", or 2 for one against copies of the other" * (sides > 2)
            raise KibitzError(
                f"a match of {game.title} for {seats} needs {needed}{fewer}, not {specs}"
            )
        turned = (
            tuple(min((side - by) % sides, specs - 1) for side in game.side_of)
            for by in range(sides)
        )
        return Seating(tuple(turned), apart=False)


@functools.lru_cache(maxsize=4)
def _is_shared(game: Game) -> bool:
    """Whether the seats always get one result between them, judged from random games."""
    if len(game.sides) == 1 or not game.has_stakes:
        return len(game.sides) == 1
    return all(len(set(game.start(seed).playout(seed))) == 1 for seed in range(200))


class DealPlayer:
    """Plays batches of deals. It keeps its seats, since an agent is slow to load."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._seats: dict[tuple[str, int], Seat] = {}

    def seats(self, specs: Sequence[str]) -> list[Seat]:
        keys = [(spec, specs[:index].count(spec)) for index, spec in enumerate(specs)]
        for key in keys:
            if key not in self._seats:
                if str(key[0]).strip() == "human":
                    raise KibitzError('a match is for programs; a person sits down with "play"')
                self._seats[key] = seat(path_map.local_spec(key[0]), self._game)
        return [self._seats[key] for key in keys]

    @property
    def specs(self) -> list[str]:
        """The specs of the seats made so far."""
        return [spec for spec, _ in self._seats]

    def close(self) -> None:
        for each in self._seats.values():
            each.close()

    def play(self, batch: DealBatch) -> list[Deal]:
        seats, lineups = self.seats(batch.specs), Seating.of(self._game, len(batch.specs)).lineups
        for index, each in enumerate(seats):
            each.reseed(mix(batch.seed, batch.first_deal, index))
        deals = range(batch.first_deal, batch.first_deal + batch.deals)
        starts = [self._opened(mix(batch.seed, deal), batch.opening) for deal in deals]
        games = [_GameInPlay(*start, lineup) for start in starts for lineup in lineups]
        playing = games
        while playing := [game for game in playing if game.asked is not None]:
            for index, each in enumerate(seats):
                if due := [game for game in playing if game.waits_for(index)]:
                    views = [game.state.view(game.asked) for game in due]
                    for game, decision in zip(due, each.choose_many(views), strict=True):
                        game.play(decision, each)
        outcomes = [game.outcome() for game in games]
        return [outcomes[at : at + len(lineups)] for at in range(0, len(games), len(lineups))]

    def _opened(self, seed: int, opening: RandomOpening) -> tuple[State, int]:
        """The state after the opening, and a hash of its answers."""
        state, ways, step, transcript = self._game.start(seed), 1, 0, 0
        opened = state, transcript
        while not state.over:
            if not state.mid_move:
                opened = state, transcript
                is_varied = ways >= _OPENINGS and not opening.is_exact
                if is_varied or state.move_count >= opening.moves:
                    return opened
            legal, step = state.answers(), step + 1
            answer, ways = legal[mix(seed, step) % len(legal)], ways * len(legal)
            state, transcript = state.answer(answer), hash((transcript, answer))
        return (state, transcript) if opening.is_exact else opened


class _GameInPlay:
    __slots__ = ("asked", "lineup", "state", "transcript")

    def __init__(self, state: State, transcript: int, lineup: Sequence[int]) -> None:
        self.state, self.lineup, self.asked = state, lineup, state.seat
        self.transcript = transcript

    def waits_for(self, spec: int) -> bool:
        return self.asked is not None and self.lineup[self.asked] == spec

    def play(self, decision: Decision, player: Seat) -> None:
        self.state = player.played(self.state, decision)
        self.asked, self.transcript = self.state.seat, hash((self.transcript, *decision.answers))

    def outcome(self) -> GameResult:
        state = self.state
        return GameResult(state.returns, state.cut_off, state.move_count, self.transcript)
