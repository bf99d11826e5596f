"""What one observer may know of a position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from kibitz.engine import history, moves
from kibitz.engine.contents import Contents
from kibitz.engine.history import History, Origin, Told
from kibitz.engine.native import Entries
from kibitz.errors import IllegalMove, KibitzError, RulesError

if TYPE_CHECKING:
    from kibitz.engine.game import Game
    from kibitz.engine.state import State


def checked_seed(seed: int) -> int:
    if isinstance(seed, bool) or not hasattr(seed, "__index__"):
        raise KibitzError(f"a seed is a whole number, not {seed!r}")
    return int(seed) % 2**64


class Position:
    """What a state and a view have in common."""

    __slots__ = ("_answers", "_block", "_entries", "game")

    def __init__(self, game: Game, block: bytes, entries: Entries) -> None:
        self.game, self._block = game, block
        self._entries = entries  # the log of the move that is under way
        self._answers: list[int] | None = None

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # nothing in it ever changes

    def _number(self, name: str) -> int:
        return self.game._native.number(self._block, name)

    @property
    def seat(self) -> int | None:
        """Who is asked; None once the game is over."""
        asked = self._number("asked")
        return None if asked < 0 else asked

    @property
    def over(self) -> bool:
        return self.seat is None

    @property
    def cut_off(self) -> bool:
        """Whether the move cap ended the game."""
        return bool(self._number("cut_off"))

    @property
    def mid_move(self) -> bool:
        """Whether a move has been begun and needs more answers."""
        return bool(self._number("unsettled"))

    @property
    def move_count(self) -> int:
        return self._number("moves")

    @property
    def returns(self) -> list[float]:
        """By seat, from -1 to 1; all 0 until the game is over."""
        native = self.game._native
        stored = native.read(self._block, self.game._cx.layout.returns)
        return [value / native.win_value for value in stored]

    def _may_answer(self) -> bool:
        return not self.over

    def _failure(self, code: int) -> RulesError:
        return self.game._native.error(code)

    def _legal(self) -> list[int]:
        if self._answers is None:
            found, code = self.game._native.listed(self._block) if self._may_answer() else ([], 0)
            if code < 0:
                raise self._failure(code)
            self._answers = found
        return self._answers

    def answers(self) -> list[int]:
        """The legal answers to the pending question, ascending."""
        return list(self._legal())

    def moves(self) -> list[str]:
        """Each whole move once, in the order of its answers; an error past `moves.MAX_MOVES`."""
        return list(self._moves())

    def _moves(self) -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {}
        for line in moves.every(self.game, self._block, self._entries) if self._legal() else ():
            found.setdefault(line.spelling.text, line.answers)
        return found

    def _read(self, text: str) -> tuple[str, tuple[int, ...]]:
        """The move that was typed, in its one spelling, and its answers."""
        line = moves.find(self.game, self._block, self._entries, text)
        if line is None:
            why = moves.why_not(self.game, self._block, self._entries, text)
            raise IllegalMove(f'"{text}" is not legal. {why[0].upper()}{why[1:].rstrip(".")}.')
        return line.spelling.text, line.answers

    def _checked(self, answer: int) -> int:
        if isinstance(answer, bool) or not hasattr(answer, "__index__"):
            raise IllegalMove(f"an answer is a whole number, not {answer!r}")
        if answer not in self._legal():
            why = "the game is over" if self.over else f"the legal answers are {self.answers()}"
            raise IllegalMove(f"answer {answer}{self._answer_name(answer)} is not legal: {why}")
        return int(answer)

    def _answer_name(self, answer: int) -> str:
        names = self.game.answer_names
        return f" ({names[answer]})" if 0 <= answer < len(names) else ""


class View(Position):
    """Its block is a sample with a fixed seed, so it holds nothing of the real secrets."""

    __slots__ = ("_observer", "_settled", "_told")

    def __init__(
        self,
        game: Game,
        block: bytes,
        observer: int,
        told: Sequence[Told | None],
        settled: bytes,
        entries: Entries = (),
    ) -> None:
        super().__init__(game, block, entries)
        self._observer, self._settled = observer, settled
        self._told = told  # to the observer, and to the public

    def __repr__(self) -> str:
        whose = "public" if self.observer is None else f"p{self.observer + 1}'s"
        return f"<{whose} View of {self.game.name} after {self.move_count} moves>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, View) or self.game.fingerprint != other.game.fingerprint:
            return False
        mine, theirs = ((v._observer, v._block, v.events) for v in (self, other))
        return mine == theirs

    def __hash__(self) -> int:
        return hash(self._block)

    @property
    def observer(self) -> int | None:
        """Whose view this is; None for a spectator."""
        return None if self._observer == self.game.players else self._observer

    @property
    def scores(self) -> list[float]:
        """By seat, as far as this observer can count them."""
        return self.game._native.scores(self._block, self._observer)

    @property
    def events(self) -> list[dict[str, Any]]:
        """The set-up and then each move: its seat, its text, and what was seen to happen."""
        return history.events(self._told[0])

    def _may_answer(self) -> bool:
        return self.seat == self._observer

    @property
    def question(self) -> dict[str, Any] | None:
        """For the seat being asked: what about, the move so far, and each answer's name."""
        if not self._may_answer():
            return None
        game = self.game
        question = game._cx.questions.all[self._number("question") - 1]
        return {
            "name": question.name,
            "prompt": question.prompt,
            "so_far": game._notation.spell(self._entries, partial=True).text,
            "answers": [{"answer": n, "name": game.answer_names[n]} for n in self._legal()],
        }

    def to_json(self) -> dict[str, Any]:
        """All that this observer may know, and nothing else."""
        return {**self._standing(), "question": self.question, "events": self.events}

    def _standing(self) -> dict[str, Any]:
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
            **self._contents(),
        }

    def _contents(self) -> dict[str, Any]:
        contents = Contents(self.game, self._block, self._observer)
        return {"containers": contents.containers(), "variables": contents.variables()}

    @property
    def _rendered(self) -> str | None:
        """The table as text, if the game draws its own."""
        return None

    def _examples(self, most: int) -> list[str]:
        """Some legal moves, for when there are too many to list."""
        return moves.examples(self.game, self._block, self._entries, most)

    def _prompt(self, block: bytes) -> str:
        """Of the question in a block that was reached from this view's."""
        return self.game._cx.questions.all[self.game._native.number(block, "question") - 1].prompt

    def _spell(self, entries: Entries, *, partial: bool = False) -> str:
        """The text of a move that was begun from this view."""
        return self.game._notation.spell(entries, partial=partial).text

    def sample(self, seed: int = 0) -> State:
        """A state that gives this observer this very view, with the secrets and dice drawn anew."""
        from kibitz.engine.state import State

        game, blocks = self.game, []
        for block in (self._block, self._settled):
            block, code = game._native.changed("sample", block, self._observer, checked_seed(seed))
            game._native.checked(code)
            blocks.append(block)
        own, public = self._told
        told = {each: own if each == self._observer else public for each in range(game.players + 1)}
        past = History(None, None, (), told)
        return State(game, blocks[0], past, Origin(None), blocks[1], self._entries)
