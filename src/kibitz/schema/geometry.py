"""What each feature of an encoder, and each answer, is about: a cell, a kind of piece or a word.

Names are for people, and for matching an agent to changed rules. Structure is read from here.

>>> pawn = Meaning.of("board").then(".me").about_kind("pawn").on_cell("[", "a1", "board", "]")
>>> pawn.name, pawn.plane, pawn.kind, pawn.cell
('board.me.pawn[a1]', 'board.me.pawn[', 'pawn', 'a1')
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from kibitz.language.boards import Board
from kibitz.language.model import Axis


class Meaning(NamedTuple):
    """A feature or an answer. Each method gives a longer name, and records what the addition is."""

    name: str
    subject: str  # the container, variable, action or choice that it belongs to
    family: str  # shared by those that differ only in their labels and kind
    labels: tuple[str, ...] = ()  # its cell, words and numbers, in the order of its name
    kind: str = ""  # of the piece that it describes or names
    board: str = ""  # these three are set where it lies on a cell
    cell: str = ""
    plane: str = ""  # shared by those that differ only in their cell
    option: str = ""  # of an answer: its name, less that of its choice

    @staticmethod
    def of(subject: str) -> Meaning:
        return Meaning(subject, subject, subject)

    @staticmethod
    def of_word(word: str, board: Board | None, kind: str = "") -> Meaning:
        """An option of a choice that is one word or number."""
        return Meaning.of("").with_word("", word, board)._replace(kind=kind)

    def then(self, text: str) -> Meaning:
        return Meaning(self.name + text, self.subject, self.family + text, self.labels, self.kind)

    def about_kind(self, kind: str) -> Meaning:
        return Meaning(f"{self.name}.{kind}", self.subject, f"{self.family}.", self.labels, kind)

    def labelled(self, before: str, label: str, after: str = "") -> Meaning:
        name, family = f"{self.name}{before}{label}{after}", f"{self.family}{before}{after}"
        return Meaning(name, self.subject, family, (*self.labels, label), self.kind)

    def on_cell(self, before: str, cell: str, board: str, after: str = "") -> Meaning:
        labelled = self.labelled(before, cell, after)
        return labelled._replace(board=board, cell=cell, plane=self.name + before)

    def with_word(self, before: str, word: str, board: Board | None, after: str = "") -> Meaning:
        """Add one of the file's own words, which puts it on a cell if the word names one."""
        if board and word in board.cells and not (board.is_track and word.isdecimal()):
            return self.on_cell(before, word, board.name, after)
        return self.labelled(before, word, after)

    def indexed(self, axes: Sequence[Axis], words: Sequence[str], board: Board | None) -> Meaning:
        """Add the indexes of a container or a variable. A seat is no label: nothing mirrors it."""
        if axes and axes[-1].board and all(axis.is_player for axis in axes[:-1]):
            before = "[" + "".join(f"{seat}, " for seat in words[:-1])
            return self.on_cell(before, words[-1], axes[-1].board.name, "]")
        if len(axes) == 1 and not axes[0].is_player:
            return self.with_word("[", words[0], board, "]")
        found, before = self, "["
        for axis, word in zip(axes, words, strict=True):
            found = found.then(before + word) if axis.is_player else found.labelled(before, word)
            before = ", "
        return found.then("]") if axes else found

    def as_answer(self, choice: str, title: str) -> Meaning:
        """This option as an answer to a choice. `title` tells that choice's uses apart."""
        if not self.name:
            return Meaning(title, choice, title)
        name, family, plane = (f"{title}:{each}" for each in (self.name, self.family, self.plane))
        plane *= bool(self.cell)
        return self._replace(
            name=name, subject=choice, family=family, plane=plane, option=self.name
        )


def on_each_cell(stem: Meaning, board: Board) -> list[Meaning]:
    """One feature for each cell of the board."""
    return [stem.on_cell("[", cell, board.name, "]") for cell in board.cells]
