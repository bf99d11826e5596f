"""A game under way, stepped in place one answer at a time."""

from __future__ import annotations

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Sequence

from kibitz.arena.paired_games import GameResult
from kibitz.errors import RulesError
from kibitz.lab.study import options
from kibitz.lab.study.options import ParsedAnswer
from kibitz.runtime.entry_points import Buffer
from kibitz.runtime.game import Game
from kibitz.runtime.positions import State, View


class GameCursor(ABC):
    __slots__ = ("answers", "game", "moves", "seat", "seed")

    seat: int  # -1 once the game is over
    moves: int

    def __init__(self, game: Game, seed: int) -> None:
        self.game, self.seed = game, seed
        self.answers: list[int] = []

    @abstractmethod
    def legal(self) -> list[int]: ...

    @abstractmethod
    def give(self, answer: int) -> None: ...

    @abstractmethod
    def view(self) -> View:
        """The view of the seat that is asked, between moves."""

    @abstractmethod
    def outcome(self) -> GameResult: ...

    def options(self, legal: Sequence[int]) -> list[ParsedAnswer]:
        known = options.of_rules(self.game)
        return [known[answer] for answer in legal]


class StateCursor(GameCursor):
    """A cursor over `State`, for Python games and for seats that may read a view's events."""

    __slots__ = ("state",)

    def __init__(self, game: Game, seed: int) -> None:
        super().__init__(game, seed)
        self._reach(game.start(seed))

    def _reach(self, state: State) -> None:
        self.state, self.moves, seat = state, state.move_count, state.seat
        self.seat = -1 if seat is None else seat

    def legal(self) -> list[int]:
        return self.state.answers()

    def give(self, answer: int) -> None:
        self.answers.append(answer)
        self._reach(self.state.answer(answer))

    def view(self) -> View:
        self.legal()  # a dead end is then reported with the moves that reach it
        return self.state.view(self.seat)

    def outcome(self) -> GameResult:
        return GameResult(
            self.state.returns, self.state.cut_off, self.moves, hash(tuple(self.answers))
        )

    def options(self, legal: Sequence[int]) -> list[ParsedAnswer]:
        if self.game.has_rules:
            return super().options(legal)
        return [options.of_text(self.state.answer_name(answer)) for answer in legal]


class NativeCursor(GameCursor):
    """A cursor over a bare block. It is many times faster, as it keeps no history or text.

    A `quiet` one is faster still, but forgets who knows what, so nobody may look at it.
    """

    __slots__ = ("_answer", "_buffer", "_legal", "_list", "address", "block")

    def __init__(self, game: Game, seed: int, *, quiet: bool = False) -> None:
        super().__init__(game, seed)
        native = game.entry_points
        buffer = self._buffer = Buffer(native)
        self.address, self.block = buffer.address, buffer.block
        native.checked(native.function("setup")(self.address, seed))
        self._answer = native.fast_function("quiet_answer" if quiet else "answer")
        self._list = native.fast_function("quick_legal")
        self._legal = (ctypes.c_uint16 * native.most_legal)()
        if (code := self._answer(self.address, 0, None)) < 0:
            raise self._failure(code)
        self.seat, self.moves = buffer.seat(), 0

    def legal(self) -> list[int]:
        if (count := self._list(self.address, self._legal)) < 0:
            raise self._failure(count)
        return self._legal[:count]

    def give(self, answer: int) -> None:
        self.answers.append(answer)
        if (code := self._answer(self.address, answer, None)) < 0:
            raise self._failure(code)
        self.seat, self.moves = self._buffer.seat(), self._buffer.move_count()

    def view(self) -> View:
        self.legal()
        return self.game.view_of(bytes(self.block), self.seat)

    def outcome(self) -> GameResult:
        native = self.game.entry_points
        returns, cut_off = native.returns(self.block), native.cut_off(self.block)
        return GameResult(returns, cut_off, self.moves, hash(tuple(self.answers)))

    def _failure(self, code: int) -> RulesError:
        """Make the error for a failure, by replaying the slow way, which knows the moves."""
        try:
            replayed(StateCursor(self.game, self.seed), self.answers).legal()
        except RulesError as error:
            return error
        return self.game.entry_points.error(code, f"reached from seed {self.seed}")


def fastest(game: Game, seed: int, *, quiet: bool = False) -> GameCursor:
    return NativeCursor(game, seed, quiet=quiet) if game.is_native else StateCursor(game, seed)


def replayed(cursor: GameCursor, answers: Sequence[int]) -> GameCursor:
    for answer in answers:
        cursor.give(answer)
    return cursor
