"""A move that is being tried out, one answer at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import TYPE_CHECKING

from kibitz.errors import Problem
from kibitz.runtime.events import Events
from kibitz.schema import Question

if TYPE_CHECKING:
    from kibitz.runtime.game import Game


class PartialMove(ABC):
    """A move that is being tried out. It is immutable, so moves that begin alike share a start.

    One that was begun from a view knows nothing of the real secrets.
    """

    __slots__ = ("answers", "block", "code", "events", "finished", "game")

    def __init__(
        self,
        game: Game,
        block: bytes,
        events: Events = (),
        answers: tuple[int, ...] = (),
        code: int = 0,
        finished: bool = False,
    ) -> None:
        self.game, self.block, self.events = game, block, events
        self.answers = answers  # given since it was begun
        self.code = code  # the last answer's result
        self.finished = finished  # it is whole, or a rule has stopped it

    def legal(self, *, lenient: bool = False) -> list[int]:
        """The answers that can come next. Where a rule fails, a `lenient` list is just empty."""
        found, code = self.game.entry_points.listed(self.block)
        if code < 0 and not lenient:
            raise self.game.entry_points.error(code)
        return found

    def candidates(self) -> list[int]:
        """The legal answers, and those that only a later rule refuses."""
        return self.game.entry_points.listed(self.block, "candidates")[0]

    @abstractmethod
    def after(self, answer: int) -> PartialMove:
        """The move with one more answer. A rule that fails finishes it, and raises nothing."""

    def outcome(self, answer: int) -> Hashable:
        """A key for where an answer leads, which is the same for answers that count as one move."""
        return *self.answers, answer

    @property
    def failure(self) -> Problem | None:
        """The rule that stopped it."""
        return self.game.entry_points.error(self.code).problems[0] if self.code < 0 else None

    @property
    def is_refused(self) -> bool:
        """Whether its failure says only that it is not legal."""
        return False

    @property
    @abstractmethod
    def question(self) -> Question:
        """The question that is pending."""

    @property
    @abstractmethod
    def text(self) -> str: ...

    @property
    def so_far(self) -> str:
        """Its choices alone, for a move that is not finished."""
        return self.text
