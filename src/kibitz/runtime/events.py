"""What happens during a move. Events hold secrets, so ask each who may know of it."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import dataclass_transform

from kibitz.errors import Span
from kibitz.language.model import Action, Line
from kibitz.language.syntax import Expr
from kibitz.lowering.moments import Cause
from kibitz.schema import Location, Mention, Spot

EVERYONE = -1


@dataclass_transform(frozen_default=True, eq_default=False)
class Event:
    """Something that happened. Every subclass is a frozen dataclass."""

    @property
    def audience(self) -> int:
        """Those who know all of it: a bit for each seat, then one for the public."""
        return getattr(self, "seers", EVERYONE)

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)

    def is_known_to(self, observer: int) -> bool:
        return bool(self.audience >> observer & 1)


class ActionTaken(Event):
    action: Action


class Said(Event):
    """A word of the move. The mention's form says what the value is; below 0 it may be none."""

    mention: Mention
    value: int
    seers: int
    variant: int  # which of a kind's unlike pieces, from 0
    source: int  # a piece's label in the mention, from 1, or 0; the spot of a position or a row


class Sealed(Event):
    """The move is a sealed choice, of which the others learn nothing yet."""


class Unsealed(Event):
    mention: Mention
    value: int
    seers: int
    seat: int


class Committed(Event):
    """The move cannot be taken back from here on. What follows may rest on chance or secrets."""


class Moved(Event):
    """Everyone sees that a piece moves, and its audience knows which."""

    piece: int
    source: Location
    destination: Location
    seers: int


class Shown(Event):
    piece: int
    spot: Spot
    seers: int


class Announced(Event):
    """Something is said of hidden pieces. A set makes one event, and then one for each member."""

    mention: Mention
    value: int
    seers: int
    seat: int | None  # who was acting
    instance: int = 0  # of the mention's variable, if it has one


class Shuffled(Event):
    spot: Spot


class Rolled(Event):
    sides: int
    face: int
    seat: int | None  # who was acting


class Reset(Event):
    """All pieces go back to where they started."""


class TurnBegan(Event):
    """A turn begins, so what follows is not the doing of the move that led to it."""


class RoundBegan(Event):
    name: str


class RoundEnded(Event):
    name: str


class AbilityUsed(Event):
    """A piece's ability begins. Its audience knows which piece that is."""

    piece: int
    holder: int | None
    seers: int
    depth: int  # how many effects and abilities are under way, with this one


class Looked(Event):
    """A rule read pieces that the mover cannot see."""

    seers: int = 0


class StepRan(Event):
    """A step ran. Only a traced move has these."""

    span: Span
    seers: int = 0


class FactLost(Event):
    """A rule told of hidden pieces in a way that samples cannot keep. Only traces have these."""

    span: Span
    seers: int = 0


class Moment(Event):
    """The narrated build has copied the state, so that its audience can be told what changed."""

    cause: Cause
    copy: int  # -1 if there was no room
    seers: int


class LineEnded(Event):
    """A line of the file's story is said. The words for its blanks came since the last moment."""

    line: Line
    seers: int


class LineFailed(Event):
    """A line of the file's story could not be worked out. No player is told."""

    line: Line
    seers: int = 0


class Decided(Event):
    """A condition ends the game. Without one, the seat has no move."""

    condition: Expr | None
    holds: bool
    seat: int | None  # who was acting


class Narrated(Event):
    """In a passage: a line of the file's story, filled in for the observer."""

    text: str
    is_ending: bool


class Stated(Event):
    """In a passage: an announcement or a sealed choice, as a view's events put it."""

    text: str


class Overflowed(Event):
    """One answer made more events than can be kept, and the rest are lost."""


Events = tuple[Event, ...]


def before(kind: type[Event], events: Events) -> Events:
    """The events that come before the first of this kind."""
    return tuple(itertools.takewhile(lambda event: type(event) is not kind, events))


def own_rolls(events: Events) -> tuple[int, ...]:
    """The sides of each die that a move rolls, without those that open the next turn."""
    return tuple(each.sides for each in before(TurnBegan, events) if isinstance(each, Rolled))


def abilities_under_way(events: Events) -> list[AbilityUsed]:
    """The last ability to begin, after those that set it off."""
    chain: list[AbilityUsed] = []
    for event in events:
        if isinstance(event, AbilityUsed):
            chain = [*(each for each in chain if each.depth < event.depth), event]
    return chain
