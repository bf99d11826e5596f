"""A move of a compiled game, tried out on copies of a block."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from kibitz.runtime.compiled.notation import Spelling
from kibitz.runtime.events import ActionTaken
from kibitz.runtime.partial_move import PartialMove
from kibitz.schema import Question

if TYPE_CHECKING:
    from kibitz.runtime.compiled.game import CompiledGame


class CompiledMove(PartialMove):
    __slots__ = ()

    game: CompiledGame

    def after(self, answer: int, entry: str = "answer") -> CompiledMove:
        points = self.game.entry_points
        block, code, events = points.answered(self.block, answer, entry)
        finished = code < 0 or not points.mid_move(block)
        answers = (*self.answers, answer)
        return CompiledMove(self.game, block, self.events + events, answers, code, finished)

    def outcome(self, answer: int) -> Hashable:
        """In an action with a `most` step, a hash of the position that the answer leads to."""
        events = (self.events or self.after(answer).events) if self.game.merges_moves else ()
        taken = next((each for each in events if type(each) is ActionTaken), None)
        if taken and taken.action.most:
            if (key := self.game.entry_points.changed("outcome", self.block, answer)[1]) >= 0:
                return key
        return super().outcome(answer)

    @property
    def is_refused(self) -> bool:
        return self.game.program.is_refusal(self.code)

    @property
    def question(self) -> Question:
        return self.game.schema.questions[self.game.storage.question.of(self.block)[0] - 1]

    def spelling(self) -> Spelling:
        return self.game.notation.spell(self.events)

    @property
    def text(self) -> str:
        return self.game.notation.spell(self.events).text

    @property
    def so_far(self) -> str:
        return self.game.notation.spell(self.events, partial=True).text
