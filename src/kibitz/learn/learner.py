"""What a run needs of a learner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from kibitz.agents.description import Description
from kibitz.agents.files import Tensors


@dataclass(frozen=True)
class Lesson:
    """One round of playing and learning."""

    decisions: int
    games: int
    cut_off: int  # games that the move cap ended
    gauges: dict[str, float]  # for the progress display


class Learner(Protocol):
    description: Description

    def begin(self, saved: Tensors | None) -> None:
        """Gets ready to learn: afresh, or from an earlier `state`."""

    def improve(self, progress: float) -> Lesson:
        """`progress` runs from 0 to 1 over the whole budget."""

    def weights(self) -> Tensors:
        """Those of the agent file."""

    def state(self) -> Tensors:
        """All that is needed to go on later."""
