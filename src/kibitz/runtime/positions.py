"""What every state and view can be asked. All of them are immutable."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from kibitz.errors import IllegalMove, KibitzError, RulesError
from kibitz.runtime.entry_points import Sealing
from kibitz.runtime.events import Events
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.passages import Passage, Score

if TYPE_CHECKING:
    from kibitz.runtime.game import Game

MAX_MOVES = 50_000


class TooManyMoves(KibitzError):
    def __init__(self) -> None:
        super().__init__(
            f"there are more than {MAX_MOVES:,} legal moves here, too many to list; "
            "go question by question, with answers()"
        )


class Move(NamedTuple):
    text: str  # in its one spelling
    answers: tuple[int, ...]


class Disclosure(StrEnum):
    """Why a move can never be taken back."""

    CHANCE = "used chance"
    SECRET = "showed something hidden"
    PERHAPS = "may have shown a secret"


def checked_seed(seed: int) -> int:
    if isinstance(seed, bool) or not hasattr(seed, "__index__"):
        raise KibitzError(f"a seed is a whole number, not {seed!r}")
    return int(seed) % 2**64


def route(seed: int | None, moves: Sequence[str], position: str | None = None) -> str:
    """The way to a failure. A sample has no seed."""
    start = "a sampled position" if seed is None else f"seed {seed}"
    start += f' and position "{position}"' if position else ""
    return f"reached from {start} by " + (f"the moves {'; '.join(moves)}" if moves else "no moves")


class Position(ABC):
    """What a state and a view have in common."""

    __slots__ = ("_answers", "block", "game")

    game: Game
    block: bytes  # to be handed to entry points and encoders, and never read
    _answers: list[int] | None

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    @property
    def seat(self) -> int | None:
        """Who is asked; None once the game is over."""
        return self.game.entry_points.seat(self.block)

    @property
    def over(self) -> bool:
        return self.game.entry_points.seat(self.block) is None

    @property
    def cut_off(self) -> bool:
        """Whether the move cap ended the game."""
        return self.game.entry_points.cut_off(self.block)

    @property
    def mid_move(self) -> bool:
        """Whether a move has been begun and needs more answers."""
        return self.game.entry_points.mid_move(self.block)

    @property
    def move_count(self) -> int:
        return self.game.entry_points.move_count(self.block)

    @property
    def returns(self) -> list[float]:
        """Each seat's return, from -1 to 1; all 0 until the game is over."""
        return self.game.entry_points.returns(self.block)

    @property
    def sealing(self) -> Sealing:
        return self.game.entry_points.sealing(self.block)

    @property
    @abstractmethod
    def scores(self) -> list[float]:
        """Each seat's score. A view has only what its observer can count."""

    @property
    def score_parts(self) -> list[dict[str, float]]:
        """What each seat's score is made of, by name, where the rules say."""
        return [{} for _ in range(self.game.players)]

    @property
    def score_sheet(self) -> list[Score]:
        """Each seat's score with its parts, and which of them a view cannot count in full."""
        return [Score(total, {}) for total in self.scores]

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """All that it holds, by name."""

    def failure(self, code: int) -> RulesError:
        """The error for an entry point that failed on this block."""
        return self.game.entry_points.error(code)

    def _may_answer(self) -> bool:
        return not self.over

    @abstractmethod
    def _list_answers(self) -> list[int]: ...

    def _legal(self) -> list[int]:
        if self._answers is None:
            self._answers = self._list_answers() if self._may_answer() else []
        return self._answers

    def answers(self) -> list[int]:
        """The legal answers to the pending question, ascending."""
        return list(self._legal())

    @abstractmethod
    def answer_name(self, answer: int) -> str:
        """The name of a legal answer."""

    def checked_answer(self, answer: int) -> int:
        """The answer as an int, or IllegalMove."""
        if isinstance(answer, bool) or not hasattr(answer, "__index__"):
            raise IllegalMove(f"an answer is a whole number, not {answer!r}")
        if answer not in self._legal():
            why = "the game is over" if self.over else f"the legal answers are {self.answers()}"
            is_known = 0 <= answer < len(self.game.answer_names)
            named = "".join(f" ({n})" for n in self.game.lasting_names([answer] * is_known))
            raise IllegalMove(f"answer {answer}{named} is not legal: {why}")
        return int(answer)

    @abstractmethod
    def begin_move(self) -> PartialMove:
        """The move under way, to be tried out answer by answer."""

    def moves(self) -> list[str]:
        """Each whole move once, in the order of its answers; an error past `MAX_MOVES`."""
        return list(self.answers_by_move())

    def answers_by_move(self) -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {}
        for text, answers in self.each_move():
            found.setdefault(text, answers)
        return found

    @abstractmethod
    def each_move(self) -> Iterator[Move]:
        """Yield the moves lazily and without a limit, so the caller bounds how many it takes."""

    def count_moves(self, most: int) -> int:
        """How many moves there are, or `most + 1` if there are more than that."""
        return min(len(self._legal()), most + 1)

    def example_moves(self, most: int) -> list[str]:
        """Some legal moves, for when there are too many to list."""
        return self.moves()[:most]

    @abstractmethod
    def read_move(self, text: str) -> Move:
        """The move that was typed, or IllegalMove with the reason."""

    def read_move_quickly(self, text: str, most_tried: int) -> Move | None:
        """Like `read_move`, but None where it would take long, or try over `most_tried` answers."""
        return self.read_move(text)


class State(Position):
    """A position with all its secrets. Seats are given a `view` of it, never the state itself."""

    __slots__ = ()

    def __repr__(self) -> str:
        turn = "over" if self.seat is None else f"p{self.seat + 1} to play"
        return f"<State of {self.game.name} after {self.move_count} moves, {turn}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State) or self.game.fingerprint != other.game.fingerprint:
            return False
        return self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    @abstractmethod
    def key(self) -> bytes:
        """Bytes that are the same for two states of a game just where they are equal."""

    @property
    @abstractmethod
    def history(self) -> list[str]:
        """The full text of each move so far."""

    @property
    @abstractmethod
    def last_move(self) -> str | None: ...

    @property
    def last_events(self) -> Events:
        """The events of the last whole move, or of the set-up."""
        return ()

    def passages(self, seat: int | None) -> list[Passage]:
        """The last whole move, or the set-up, as a seat or a spectator saw it happen."""
        return []

    def answer(self, answer: int) -> Self:
        """The state after one answer to the pending question."""
        return self.after(self.checked_answer(answer))

    def after_all(self, answers: Iterable[int]) -> Self:
        """The state after these answers in turn, each of which is checked."""
        return functools.reduce(lambda state, answer: state.answer(answer), answers, self)

    @abstractmethod
    def after(self, answer: int) -> Self:
        """Like `answer`, for an answer that is known to be legal."""

    def play(self, move: str) -> Self:
        """The state after a whole move."""
        if not isinstance(move, str):
            raise IllegalMove(f"a move is text, not {move!r}; for a number, use `answer`")
        if not self._legal():
            raise IllegalMove(f'"{move}" is not legal: the game is over')
        state = self
        for answer in self.read_move(move).answers:
            state = state.after(answer)
        if state.mid_move:
            state.answers()  # only a rule that fails leaves a whole move unfinished
        return state

    @abstractmethod
    def playout(self, seed: int) -> list[float]:
        """The returns after uniformly random answers to the end of the game."""

    @abstractmethod
    def view(self, seat: int | None) -> View:
        """What one seat may know; None is a spectator."""

    def _observer_index(self, seat: int | None) -> int:
        players = self.game.players
        if seat is not None and (isinstance(seat, bool) or seat not in range(players)):
            raise KibitzError(f"there is no seat {seat!r}; the seats are 0 to {players - 1}")
        return players if seat is None else int(seat)

    @abstractmethod
    def disclosed(self, answers: Sequence[int], after: Self) -> Disclosure | None:
        """What the move that leads to `after` gave away, judged only by what everybody saw."""


class View(Position):
    """What one observer may know of a position. Even its block holds none of the real secrets."""

    __slots__ = ("observer_index",)

    observer_index: int  # as entry points take it: a seat, or for a spectator the number of players

    def __repr__(self) -> str:
        whose = "public" if self.observer is None else f"p{self.observer + 1}'s"
        return f"<{whose} View of {self.game.name} after {self.move_count} moves>"

    @property
    def observer(self) -> int | None:
        """Whose view this is; None for a spectator."""
        return None if self.observer_index == self.game.players else self.observer_index

    def _may_answer(self) -> bool:
        return self.seat == self.observer_index

    @property
    @abstractmethod
    def events(self) -> list[dict[str, Any]]:
        """The set-up and then each move: its seat, its text, and what was seen to happen."""

    @property
    def question(self) -> dict[str, Any] | None:
        """For the seat being asked: what about, the move so far, and each answer's name."""
        if not self._may_answer():
            return None
        move = self.begin_move()
        asked, so_far = move.question, move.so_far
        answers = [{"answer": n, "name": self.answer_name(n)} for n in self._legal()]
        return {"name": asked.name, "prompt": asked.prompt, "so_far": so_far, "answers": answers}

    def to_json(self) -> dict[str, Any]:
        """All that this observer may know, and nothing else."""
        return {**self.standing(), "question": self.question, "events": self.events}

    def standing(self) -> dict[str, Any]:
        """Like `to_json`, without the question and the events."""
        return {
            "game": self.game.name,
            "title": self.game.title,
            "players": [f"p{seat + 1}" for seat in range(self.game.players)],
            "observer": None if self.observer is None else f"p{self.observer + 1}",
            "to_move": None if self.seat is None else f"p{self.seat + 1}",
            "move_count": self.move_count,
            "over": self.over,
            "cut_off": self.cut_off,
            "returns": self.returns if self.over else None,
            "scores": self.scores,
            **self._table(),
        }

    @abstractmethod
    def _table(self) -> dict[str, Any]: ...

    @property
    def rendered(self) -> str | None:
        """The table as text, if the game draws its own."""
        return None

    @abstractmethod
    def sample(self, seed: int = 0) -> State:
        """A state that gives this observer this very view, with the secrets and dice drawn anew."""
