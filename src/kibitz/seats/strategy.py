"""One of the rules file's strategies: try each whole move, and score the position after it."""

from __future__ import annotations

import ctypes
import itertools
import re
from collections.abc import Iterator

from kibitz.errors import RulesError
from kibitz.language.model import Preference
from kibitz.runtime.entry_points import Buffer, Sealing
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.base import Decision, MoveBuilder, Seat, mix

SAMPLES = 4  # worlds in which every move is tried, where there are secrets or chance
MOST_MOVES = 2000  # where there are more, this many are drawn at random

_ABOVE_ANY_SCORE = 1 << 80

Move = tuple[int, ...]


class _WorldFailed(Exception):
    """A rule failed in a world that was made up."""


def worlds(game: Game) -> int:
    """In how many worlds each move is tried."""
    return SAMPLES if game.has_secrets or game.has_chance else 1


def _answers_for(game: Game, preference: Preference) -> set[int]:
    option = f":{re.escape(preference.option.value)}([@#].*)?" if preference.option else "(:.*)?"
    fits = re.compile(rf"(more )?{preference.name.value}(#\d+)?{option}").fullmatch
    return {answer for answer, name in enumerate(game.answer_names) if fits(name)}


class StrategySeat(Seat):
    def __init__(self, game: Game, name: str, seed: int) -> None:
        super().__init__(f"policy:{name}", game, seed)
        native = self._native = game.entry_points
        self._which, self._sealing = game.strategies.index(name), game.schema.has_sealed_choices
        self._samples = worlds(game)
        is_knowing = self._sealing or game.schema.reads_knowledge
        self._answer = native.fast_function("answer" if is_knowing else "quiet_answer")
        self._list, self._evaluate = map(native.fast_function, ("quick_legal", "evaluate"))
        self._legal, self._score = (ctypes.c_uint16 * native.most_legal)(), ctypes.c_int64()
        self._score_address = ctypes.addressof(self._score)
        self._boards = [Buffer(native)]  # one for each answer into the move
        values = game.rules.strategy_values
        self._preferences = [
            (_answers_for(game, each), values.index(each.condition) if each.condition else None)
            for each in game.rules.strategies[name].preferences
        ]

    def __deepcopy__(self, memo: object) -> StrategySeat:
        return StrategySeat(self.game, self.game.strategies[self._which], 0).with_progress_of(self)

    def choose(self, view: View) -> Decision:
        builder = MoveBuilder(view, self.begin(view))
        moves = self._preferred(self._candidates(builder), builder.seat)
        if len(moves) > 1 and (totals := self._scores_by_world(builder, moves)):
            scores = list(map(sum, zip(*totals, strict=True)))
            highest = max(scores)
            moves = [move for move, score in zip(moves, scores, strict=True) if score == highest]
        builder.answer(*moves[builder.entropy() % len(moves)])
        return builder.decision()

    def _preferred(self, moves: list[Move], seat: int) -> list[Move]:
        """The moves that fit the first preference which any does, or else all."""
        for answers, condition in self._preferences:
            fitting = [move for move in moves if not answers.isdisjoint(move)]
            if fitting and (condition is None or self._value(self._boards[0], condition, seat)):
                return fitting
        return moves

    def _candidates(self, builder: MoveBuilder) -> list[Move]:
        """The moves to try, all or a sample, sorted so that those that begin alike lie together."""
        self._boards[0].block[:] = builder.move.block
        moves = list(itertools.islice(self._every_move(), MOST_MOVES + 1))
        if len(moves) > MOST_MOVES:
            return sorted({self._any_move(mix(builder.seed, n)) for n in range(MOST_MOVES)})
        return moves

    def _step(self, depth: int, answer: int) -> Buffer:
        boards = self._boards
        if depth + 1 == len(boards):
            boards.append(Buffer(self._native))
        board = boards[depth + 1]
        board.block[:] = boards[depth].block
        if (code := self._answer(board.address, answer, None)) < 0:
            if self.game.samples_may_fail:
                raise _WorldFailed
            raise self._native.error(code, f"reached as {self.spec} tried a move")
        return board

    def _going_on(self, move: Move) -> Buffer | None:
        """Give a move's last answer. Gives the position, unless the move ends there."""
        try:
            board = self._step(len(move) - 1, move[-1])
        except _WorldFailed:
            return None
        return board if board.mid_move() else None

    def _every_move(self) -> Iterator[Move]:
        waiting: list[Move] = [(answer,) for answer in self._options(self._boards[0])[::-1]]
        while waiting:
            move = waiting.pop()
            if board := self._going_on(move):
                waiting += [(*move, answer) for answer in self._options(board)[::-1]]
            else:
                yield move

    def _options(self, board: Buffer) -> list[int]:
        return self._legal[: self._native.checked(self._list(board.address, self._legal))]

    def _any_move(self, seed: int) -> Move:
        move: Move = ()
        board: Buffer | None = self._boards[0]
        while board:
            move += (self._drawn(board, mix(seed, len(move))),)
            board = self._going_on(move)
        return move

    def _drawn(self, board: Buffer, seed: int) -> int:
        options = self._options(board)
        return options[seed % len(options)]

    def _scores_by_world(self, builder: MoveBuilder, moves: list[Move]) -> list[list[int]]:
        """Leaves out the worlds that fail. A value that fails in all is the strategy's fault."""
        found, failures = [], []
        for sample in range(self._samples):
            try:
                found.append(self._scores(builder, moves, sample))
            except _WorldFailed:
                continue
            except RulesError as failure:
                if not self.game.samples_may_fail:
                    raise
                failures.append(failure)
        if len(failures) == self._samples:
            raise failures[0]
        return found

    def _scores(self, builder: MoveBuilder, moves: list[Move], sample: int) -> list[int]:
        world, seed = self._boards[0], mix(builder.seed, -1 - sample)
        world.block[:] = builder.move.block
        if self._samples > 1:
            self._native.checked(self._native.function("sample")(world.address, builder.seat, seed))
        scores: list[int] = []
        previous: Move = ()
        for move in moves:
            shared = 0
            while previous and previous[shared] == move[shared]:
                shared += 1
            for depth in range(shared, len(move)):
                board = self._step(depth, move[depth])
            if self._sealing:
                board = self._unsealed(len(move), seed)
            scores.append(self._worth(board, builder.seat))
            previous = move
        return scores

    def _unsealed(self, depth: int, seed: int) -> Buffer:
        """Makes the others' sealed choices at random, since ours changes nothing until then."""
        for drawn in itertools.count():
            board = self._boards[depth + drawn]
            if self._native.sealing(board.block) != Sealing.ANSWERED:
                break
            self._step(depth + drawn, self._drawn(board, mix(seed, drawn)))
        return board

    def _worth(self, board: Buffer, seat: int) -> int:
        # Where stakes count, a small sure win may be worth less than playing on.
        if board.seat() < 0 and not self.game.has_stakes:
            if result := self._native.returns(board.block)[seat]:
                return int(result) * _ABOVE_ANY_SCORE
        return self._value(board, self._which, seat)

    def _value(self, board: Buffer, which: int, seat: int) -> int:
        if (code := self._evaluate(board.address, which, seat, self._score_address)) < 0:
            raise self._native.error(code, f"reached as {self.spec} scored a move")
        return self._score.value
