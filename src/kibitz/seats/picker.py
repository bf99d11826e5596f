"""Making a move one answer at a time, with a way back."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kibitz.runtime.events import Said
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import View
from kibitz.runtime.typed_text import folded
from kibitz.seats.base import Decision
from kibitz.text.looks import naming


@dataclass(frozen=True)
class PickerOption:
    label: str
    move: PartialMove


class Picker:
    """The options at each question of a move. It sees only the view, up to the move's end."""

    def __init__(self, view: View) -> None:
        self._game = view.game
        self._path = [view.begin_move()]
        self.options = self._options()

    @property
    def begun(self) -> bool:
        return len(self._path) > 1

    @property
    def so_far(self) -> str:
        return self._path[-1].so_far

    @property
    def prompt(self) -> str:
        return self._path[-1].question.prompt

    @property
    def numbered(self) -> bool:
        """Whether options get numbers. Not if one is a number, or "3" would mean two things."""
        return not any(option.label.split(" ...")[0].isdecimal() for option in self.options)

    def find(self, text: str) -> PickerOption | None:
        if self.numbered and re.fullmatch(r"[0-9]{1,6}", text):
            return self.options[int(text) - 1] if 0 < int(text) <= len(self.options) else None
        for plain in (str.casefold, folded):  # an accent may be all that tells two apart
            found = [o for o in self.options if plain(_stem(o.label)) == plain(_stem(text))]
            if len(found) == 1:
                return found[0]
        return None

    def pick(self, option: PickerOption) -> Decision | None:
        """Takes an option, and gives the move if that completes it."""
        move = option.move
        if move.finished:
            return Decision(move.text, move.answers)
        self._path.append(move)
        self.options = self._options()
        return None

    def back(self) -> None:
        if self.begun:
            self._path.pop()
            self.options = self._options()

    def _options(self) -> list[PickerOption]:
        found = []
        for answer in self._path[-1].legal():
            move = self._path[-1].after(answer)
            while not move.finished and len(forced := move.legal()) == 1:
                move = move.after(forced[0])
            found.append(PickerOption(self._label(answer, move), move))
        return found

    def _label(self, answer: int, move: PartialMove) -> str:
        if not self.begun:
            return move.text if move.finished else f"{move.so_far} ..."
        before = self._path[-1]
        said = (e for e in before.after(answer).events[len(before.events) :] if isinstance(e, Said))
        chosen = next((each for each in said if each.mention.blank is None), None)
        return naming.option(self._game.schema, answer, chosen)


def _stem(text: str) -> str:
    return " ".join(text.removesuffix("...").replace("_", " ").split())
