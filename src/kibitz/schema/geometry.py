"""What each feature of an encoder, and each answer, is about: a cell, a kind of piece or a word.

Names are for people, and for matching an agent to changed rules. Structure is read from here.

>>> pawn = Meaning.of("board").then(".me").about_kind("pawn").on_cell("[", "a1", "board", "]")
>>> pawn.name, pawn.plane, pawn.kind, pawn.cell
('board.me.pawn[a1]', 'board.me.pawn[', 'pawn', 'a1')
"""

from __future__ import annotations

from typing import NamedTuple

from kibitz.language.boards import Board
from kibitz.schema import Schema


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

    @staticmethod
    def of(subject: str) -> Meaning:
        return Meaning(subject, subject, subject)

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
        if board and word in board.cells:
            return self.on_cell(before, word, board.name, after)
        return self.labelled(before, word, after)


def on_each_cell(stem: Meaning, board: Board) -> list[Meaning]:
    """One feature for each cell of the board."""
    return [stem.on_cell("[", cell, board.name, "]") for cell in board.cells]


def answer_meanings(schema: Schema) -> list[Meaning]:
    """What each answer is about. One is spelt CHOICE[#USE][:LABEL], as the compiler numbers them.

    A piece's label is KIND[#VARIANT][@SOURCE], or its cell if it is on the board.
    """
    found, kinds = [], schema.rules.catalog.by_name
    for name in schema.answers:
        title, _, label = name.partition(":")
        choice = Meaning(title, title.partition("#")[0], title)
        unplaced = label.rpartition("@")[0] or label
        kind = next((n for n in (label, unplaced, unplaced.rpartition("#")[0]) if n in kinds), "")
        labelled = choice.with_word(":", label, schema.rules.board) if label else choice
        found.append(labelled._replace(kind=kind))
    return found
