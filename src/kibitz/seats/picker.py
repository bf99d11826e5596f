"""Making a move one answer at a time, with a way back."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kibitz.engine.native import Entries
from kibitz.engine.typed_moves import folded
from kibitz.engine.view import View
from kibitz.seats.base import Decision


@dataclass(frozen=True)
class _Point:
    block: bytes
    entries: Entries
    answers: tuple[int, ...]
    finished: bool


@dataclass(frozen=True)
class Option:
    label: str
    point: _Point


class Picker:
    """It works on the view's own block, and shows nothing from beyond the end of the move."""

    def __init__(self, view: View) -> None:
        self._view, self._game = view, view.game
        self._path = [_Point(view._block, view._entries, (), finished=False)]
        self.options = self._options()

    @property
    def begun(self) -> bool:
        return len(self._path) > 1

    @property
    def so_far(self) -> str:
        return self._view._spell(self._path[-1].entries, partial=True)

    @property
    def prompt(self) -> str:
        return self._view._prompt(self._path[-1].block)

    @property
    def numbered(self) -> bool:
        """Where an option is itself a number, numbering them would make "3" mean two things."""
        return not any(option.label.split(" ...")[0].isdecimal() for option in self.options)

    def find(self, text: str) -> Option | None:
        if self.numbered and re.fullmatch(r"[0-9]{1,6}", text):
            return self.options[int(text) - 1] if 0 < int(text) <= len(self.options) else None
        for plain in (str.casefold, folded):  # an accent may be all that tells two apart
            found = [o for o in self.options if plain(_stem(o.label)) == plain(_stem(text))]
            if len(found) == 1:
                return found[0]
        return None

    def pick(self, option: Option) -> Decision | None:
        """The move, once it is whole."""
        point = option.point
        if point.finished:
            return Decision(self._view._spell(point.entries), point.answers)
        self._path.append(point)
        self.options = self._options()
        return None

    def back(self) -> None:
        if self.begun:
            self._path.pop()
            self.options = self._options()

    def _legal(self, point: _Point) -> list[int]:
        found, code = self._game._native.listed(point.block)
        self._game._native.checked(code)
        return found

    def _after(self, point: _Point, answer: int) -> _Point:
        native = self._game._native
        block, code, entries = native.answered(point.block, answer)
        finished = code < 0 or not native.number(block, "unsettled")
        return _Point(block, point.entries + entries, (*point.answers, answer), finished)

    def _options(self) -> list[Option]:
        found = []
        for answer in self._legal(self._path[-1]):
            point = self._after(self._path[-1], answer)
            while not point.finished and len(forced := self._legal(point)) == 1:
                point = self._after(point, forced[0])
            found.append(Option(self._label(answer, point), point))
        return found

    def _label(self, answer: int, point: _Point) -> str:
        if not self.begun:
            text = self._view._spell(point.entries, partial=not point.finished)
            return text if point.finished else f"{text} ..."
        label = self._game.answer_names[answer].split(":", 1)[-1]
        if seat := re.fullmatch(r"me(?:\+([0-9]))?", label):
            return f"p{(self._view._observer + int(seat[1] or 0)) % self._game.players + 1}"
        return label.replace("@", " from ")


def _stem(text: str) -> str:
    return " ".join(text.removesuffix("...").replace("_", " ").split())
