"""The answers that can follow one another in a move, and which things each belongs to.

It is explored on the view's own block, so nothing in it comes from the real secrets.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from kibitz.language.model import Action
from kibitz.runtime.events import (
    ActionTaken,
    Committed,
    Events,
    Moved,
    Said,
    Sealed,
    before,
    own_rolls,
)
from kibitz.runtime.partial_move import PartialMove
from kibitz.runtime.positions import View
from kibitz.schema import Question
from kibitz.server.scene.things import NOTHING, Target, Things

_MOST_CELLS_NAMED = 2  # a notation that names more is telling of a move's effects


class AnswerTree:
    def __init__(self, view: View, things: Things) -> None:
        self.view, self.things, self.game = view, things, view.game
        self.sets = {question.continues for question in self.game.schema.questions}
        self.root = AnswerNode(self, view.begin_move())


@dataclass(eq=False)
class AnswerNode:
    tree: AnswerTree
    tried: PartialMove
    came_by: AnswerEdge | None = None

    @property
    def finished(self) -> bool:
        return self.tried.finished

    @cached_property
    def edges(self) -> list[AnswerEdge]:
        legal = [] if self.finished else self.tried.legal(lenient=True)
        return [AnswerEdge(self, n) for n in legal]

    def route(self) -> list[AnswerEdge]:
        """The answers that lead here."""
        return [*self.came_by.parent.route(), self.came_by] if self.came_by else []

    def candidates(self) -> list[AnswerEdge]:
        return [AnswerEdge(self, n) for n in self.tried.candidates()]

    @property
    def question(self) -> Question:
        return self.tried.question

    @property
    def picks_more(self) -> bool:
        """Whether a set has been begun and not ended."""
        return not self.finished and self.question.continues is not None

    @cached_property
    def action(self) -> Action | None:
        taken = (each for each in reversed(self.tried.events) if isinstance(each, ActionTaken))
        return next((each.action for each in taken), None)

    @property
    def move(self) -> str:
        return self.tried.text

    @property
    def rolls(self) -> bool:
        return bool(own_rolls(self.tried.events))

    @property
    def is_sealed(self) -> bool:
        return any(isinstance(event, Sealed) for event in self.tried.events)


@dataclass(eq=False)
class AnswerEdge:
    parent: AnswerNode
    answer: int
    group: str = field(init=False)  # the action or the choice
    label: str = field(init=False)  # the option; the same throughout the picking of a set

    def __post_init__(self) -> None:
        meaning = self.parent.tree.game.schema.answers[self.answer]
        self.group, self.label = meaning.subject, meaning.option

    @cached_property
    def child(self) -> AnswerNode:
        return AnswerNode(self.parent.tree, self.parent.tried.after(self.answer), self)

    @cached_property
    def _certain(self) -> Events:
        """Its events before the end of the move. The rest comes of a made-up deal."""
        return before(Committed, self.child.tried.events[len(self.parent.tried.events) :])

    @cached_property
    def chosen(self) -> Said | None:
        """The choice that it settles, and the value chosen."""
        said = (each for each in self._certain if isinstance(each, Said)) if self.label else ()
        return next((each for each in said if each.mention.blank is None), None)

    @property
    def form(self) -> str:
        return self.chosen.mention.form if self.chosen else ""

    @property
    def is_position(self) -> bool:
        return bool(self.chosen and self.chosen.mention.is_position)

    @property
    def good(self) -> str:
        """The good that it chooses, if it does."""
        game = self.parent.tree.game
        is_word = self.chosen and self.form == "word" and self.chosen.value >= 0
        return self.label if is_word and self.label in game.rules.goods else ""

    @property
    def begins_set(self) -> bool:
        if not self.chosen or self.chosen.value < 0:
            return False
        is_member = self.form in ("piece", "cell", "player") or bool(self.good)
        return is_member and self.chosen.mention.name in self.parent.tree.sets

    @cached_property
    def target(self) -> Target:
        if not self.chosen or self.chosen.value < 0:
            return NOTHING
        things, n = self.parent.tree.things, self.chosen.value
        match self.form:
            case "piece":
                moves = (e for e in reversed(self.parent.tried.events) if isinstance(e, Moved))
                now = next((each.destination for each in moves if each.piece == n), None)
                return things.place(now) if now and now.spot.board else things.piece(n)
            case "number" if self.is_position:
                return things.position(self.chosen.source, n)
            case "cell":
                return things.cells([n])
            case "columns" | "rows":
                return things.lane(self.chosen.source, self.form, n)
            case "place":
                return things.place(things.game.schema.locations[n])
            case "player":
                return things.seat(n)
            case "word" if self.good:
                asked = self.parent.question, self.child.action, self.chosen.mention.name
                return things.good(things.good_sources.holding(*asked, self.good), self.good)
        return NOTHING

    @property
    def clicks(self) -> tuple[Target, ...]:
        """The things to click: what was chosen, and any other cell that the notation names.

        So a move that the rules word as "choose a side" is made by its two squares.
        """
        own = (self.target,) if self.target else ()
        if self.form in ("columns", "rows", "number"):
            return own
        earlier = {said.value for said in _cells_said(self.parent.tried.events)}
        named = sorted(
            (said.mention.blank, said.value)
            for said in _cells_said(self._certain)
            if said.mention.blank is not None and said.value >= 0 and said.value not in earlier
        )
        cells = tuple(dict.fromkeys(self.parent.tree.things.cells([n]) for _, n in named))
        if len(cells) > _MOST_CELLS_NAMED or (self.form == "piece" and not own):
            return own
        return cells if self.target in cells else (*own, *cells)

    @property
    def handled(self) -> Target:
        """For an action that chooses nothing: what a person would reach for to take it."""
        things, moved = self.parent.tree.things, [e for e in self._certain if isinstance(e, Moved)]
        if self.label or not moved:
            return NOTHING
        source, destination = moved[0].source, moved[0].destination
        spot = source.spot
        if source.cell is not None or spot.container.ordered:
            return things.place(source)
        if not spot.is_box and spot.owner is None:
            if spot.secret_bit:
                return things.place(source)
            return NOTHING.union(*(things.piece(e.piece) for e in moved if e.source is source))
        return things.place(destination) if destination.spot.owner is None else NOTHING


def _cells_said(events: Events) -> list[Said]:
    return [each for each in events if isinstance(each, Said) and each.mention.form == "cell"]
