"""The answers that can follow one another in a move, and which things each belongs to.

It is explored on the view's own block, so nothing in it comes from the real secrets.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from functools import cached_property

from kibitz.engine.native import Entries
from kibitz.engine.view import View
from kibitz.language.model import Action
from kibitz.lowering.log import Entry, own_rolls
from kibitz.lowering.mentions import Mention
from kibitz.lowering.places import BOX
from kibitz.lowering.questions import Question
from kibitz.server.scene.things import NOTHING, Target, Things

_MOST_CELLS_NAMED = 2  # a notation that names more is telling of a move's effects


class Tree:
    def __init__(self, view: View, things: Things) -> None:
        self.view, self.things, self.game = view, things, view.game
        self.questions = self.game._cx.questions.all
        self.sets = {q.name[len("more ") :] for q in self.questions if q.name.startswith("more ")}
        self.root = Node(self, view._block, view._entries)


@dataclass(eq=False)
class Node:
    tree: Tree
    block: bytes
    entries: Entries
    finished: bool = False
    code: int = 0

    @cached_property
    def edges(self) -> list[Edge]:
        return [] if self.finished else self.listed("legal")

    def listed(self, listing: str) -> list[Edge]:
        return [Edge(self, n) for n in self.tree.game._native.listed(self.block, listing)[0]]

    @property
    def question(self) -> Question:
        return self.tree.questions[self.tree.game._native.number(self.block, "question") - 1]

    @property
    def picks_more(self) -> bool:
        """Whether a set of pieces has been begun and not ended."""
        return not self.finished and self.question.name.startswith("more ")

    @cached_property
    def action(self) -> Action | None:
        numbers = (entry[1] for entry in self.entries if entry[0] == Entry.ACTION)
        return next((self.tree.game._notation.actions[n] for n in numbers), None)

    @property
    def move(self) -> str:
        return self.tree.view._spell(self.entries)

    @property
    def rolls(self) -> bool:
        return bool(own_rolls(self.entries))

    def logs(self, kind: Entry) -> bool:
        return any(entry[0] == kind for entry in self.entries)


@dataclass(eq=False)
class Edge:
    parent: Node
    answer: int
    group: str = field(init=False)  # the action or the choice
    label: str = field(init=False)  # the option; the same throughout the picking of a set

    def __post_init__(self) -> None:
        self.group, _, self.label = self.parent.tree.game.answer_names[self.answer].partition(":")

    @cached_property
    def child(self) -> Node:
        parent, native = self.parent, self.parent.tree.game._native
        block, code, entries = native.answered(parent.block, self.answer)
        finished = code < 0 or not native.number(block, "unsettled")
        return Node(parent.tree, block, parent.entries + entries, finished, code)

    @cached_property
    def _certain(self) -> Entries:
        """What it logs before the end of the move. The rest comes of a made-up deal."""
        new = self.child.entries[len(self.parent.entries) :]
        return tuple(itertools.takewhile(lambda entry: entry[0] != Entry.STOP, new))

    def _said(self, entries: Entries) -> list[tuple[Mention, int]]:
        mentions = self.parent.tree.game._notation.mentions
        return [(mentions[entry[1]], entry[2]) for entry in entries if entry[0] == Entry.WORD]

    @cached_property
    def chosen(self) -> tuple[Mention, int] | None:
        """The choice that it settles, and the value chosen."""
        said = self._said(self._certain) if self.label else []
        return next((each for each in said if each[0].blank is None), None)

    @property
    def form(self) -> str:
        return self.chosen[0].form if self.chosen else ""

    @property
    def begins_set(self) -> bool:
        if not self.chosen or self.form not in ("piece", "cell") or self.chosen[1] < 0:
            return False
        return self.chosen[0].name in self.parent.tree.sets

    @cached_property
    def target(self) -> Target:
        if not self.chosen or self.chosen[1] < 0:
            return NOTHING
        things, n = self.parent.tree.things, self.chosen[1]
        match self.form:
            case "piece":
                return things.piece(n)
            case "cell":
                return things.cells([n])
            case "columns" | "rows":
                return things.lane(self.form, n)
            case "place":
                return things.place(n)
            case "player":
                return things.seat(n)
        return NOTHING

    @property
    def clicks(self) -> tuple[Target, ...]:
        """What was chosen, and any other cell that the move's notation names.

        So a move that the rules word as "choose a side" is made by its two squares.
        """
        own = (self.target,) if self.target else ()
        if self.form in ("columns", "rows", "number"):
            return own
        before = {n for said, n in self._said(self.parent.entries) if said.form == "cell"}
        named = sorted(
            (said.blank, n)
            for said, n in self._said(self._certain)
            if said.blank is not None and said.form == "cell" and n >= 0 and n not in before
        )
        cells = tuple(dict.fromkeys(self.parent.tree.things.cells([n]) for _, n in named))
        if len(cells) > _MOST_CELLS_NAMED or (self.form == "piece" and not own):
            return own
        return cells if self.target in cells else (*own, *cells)

    @property
    def handled(self) -> Target:
        """For an action that chooses nothing: what a person would reach for to take it."""
        tree = self.parent.tree
        moved = [entry for entry in self._certain if entry[0] == Entry.MOVE]
        if self.label or not moved:
            return NOTHING
        source, destination = moved[0][2:4]
        spots = tree.game._cx.places.spots
        if source < 0:
            return tree.things.place(source)
        if source != BOX and spots[source].container.ordered:
            return tree.things.place(source)
        if source != BOX and spots[source].owner is None:
            if spots[source].secret_bit:
                return tree.things.place(source)
            return NOTHING.union(*(tree.things.piece(e[1]) for e in moved if e[2] == source))
        if destination < 0 or spots[destination].owner is None:
            return tree.things.place(destination)
        return NOTHING
