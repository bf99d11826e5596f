"""A move as one observer saw it happen: its events, and the table at moments between them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kibitz.lowering.moments import Cause
from kibitz.runtime.contents import Contents
from kibitz.runtime.events import Events

__all__ = ["Cause", "Passage", "Score", "Standing"]


@dataclass(frozen=True)
class Score:
    """One seat's score, as far as an observer can count it."""

    total: float
    parts: Mapping[str, float]
    is_partial: bool = False  # it also rests on something that the observer does not know
    partial_parts: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Standing:
    contents: Contents
    scores: Sequence[Score]  # by seat; only where a turn, a round or the move ends


@dataclass(frozen=True)
class Passage:
    """The part of a move between two moments. `Moved` events still hold secrets."""

    events: Events
    before: Standing
    after: Standing
    next: Cause | None  # None where the move ends
    ended_round: tuple[str, int] | None = None  # its name, and its number from 1
