"""Playing a batch of deals, each from every side."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kibitz.errors import KibitzError
from kibitz.playtest.resigning import final_returns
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
    keeps_moves: bool = False


class GameMoves(NamedTuple):
    """All that is needed to play a game again, and so to write its record."""

    seed: int
    opening: int  # how many of the first moves were random
    answers: list[int]
    notes: dict[int, tuple[str, ...]]  # by the move's number


class GameResult(NamedTuple):
    returns: Sequence[float]  # by seat
    cut_off: bool
    moves: int
    transcript: int  # a hash of the answers given, the opening's included
    resigned: int | None = None  # the seat that did
    kept: GameMoves | None = None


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
        seeds = [mix(batch.seed, deal) for deal in deals]
        starts = [(seed, *self._opened(seed, batch.opening)) for seed in seeds]
        games = [_GameInPlay(*start, lineup) for start in starts for lineup in lineups]
        playing = games
        while playing := [game for game in playing if game.asked is not None]:
            for index, each in enumerate(seats):
                if due := [game for game in playing if game.waits_for(index)]:
                    views = [game.state.view(game.asked) for game in due]
                    for game, decision in zip(due, each.choose_many(views), strict=True):
                        game.play(decision, each)
        outcomes = [game.outcome(batch.keeps_moves) for game in games]
        return [outcomes[at : at + len(lineups)] for at in range(0, len(games), len(lineups))]

    def _opened(self, seed: int, opening: RandomOpening) -> tuple[State, tuple[int, ...]]:
        """The state after the opening, and its answers."""
        state, ways, given = self._game.start(seed), 1, tuple[int, ...]()
        opened = state, given
        while not state.over:
            if not state.mid_move:
                opened = state, given
                is_varied = ways >= _OPENINGS and not opening.is_exact
                if is_varied or state.move_count >= opening.moves:
                    return opened
            legal = state.answers()
            answer, ways = legal[mix(seed, len(given) + 1) % len(legal)], ways * len(legal)
            state, given = state.answer(answer), (*given, answer)
        return (state, given) if opening.is_exact else opened


class _GameInPlay:
    __slots__ = ("asked", "lineup", "moves", "state")

    def __init__(
        self, seed: int, state: State, opening: Sequence[int], lineup: Sequence[int]
    ) -> None:
        self.state, self.lineup, self.asked = state, lineup, state.seat
        self.moves = GameMoves(seed, state.move_count, list(opening), {})

    def waits_for(self, spec: int) -> bool:
        return self.asked is not None and self.lineup[self.asked] == spec

    def play(self, decision: Decision, player: Seat) -> None:
        if decision.notes:
            self.moves.notes[self.state.move_count + 1] = decision.notes
        if decision.resigns:
            self.asked = None
            return
        self.state = player.played(self.state, decision)
        self.asked = self.state.seat
        self.moves.answers.extend(decision.answers)

    def outcome(self, keeps_moves: bool) -> GameResult:
        state, resigned = self.state, self.state.seat  # a seat that is still asked has given up
        returns = final_returns(state, [] if resigned is None else [resigned])
        transcript, kept = hash(tuple(self.moves.answers)), self.moves if keeps_moves else None
        return GameResult(returns, state.cut_off, state.move_count, transcript, resigned, kept)
