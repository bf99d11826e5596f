"""What a learner is given, and what a run needs of it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from kibitz.agents.description import Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Tensors
from kibitz.learn.bodies import Body
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing.remote import RemotePlayers

IMPOSSIBLE = -1e9  # a logit; minus infinity would turn an entropy into NaN
PRIMED = "primed"  # in a state: 1 once there is nothing more to learn from random play


@dataclass(frozen=True)
class Method:
    """A plan, with all that it left open decided."""

    plan: TrainingPlan
    learner: str
    why: str
    encoder: Encoder  # of the first player count
    body: Body
    remote: RemotePlayers | None  # who plays, if this process does not
    other_encoders: tuple[Encoder, ...] = ()  # only if the learner's module sets `EVERY_COUNT`
    model: Description | None = None  # the agent that the run goes on from
    why_one_count: str = ""  # where all were asked for

    @property
    def encoders(self) -> tuple[Encoder, ...]:
        """An encoder for each player count that is trained on, fewest players first."""
        return self.encoder, *self.other_encoders


@dataclass(frozen=True)
class RoundStats:
    """One round of playing and learning."""

    decisions: int  # a budget in decisions runs out only if the rounds count some
    games: int
    cut_off: int  # games that the move cap ended
    metrics: dict[str, float]  # for the progress display and metrics.csv


class Learner(Protocol):
    """A learner that has settings keeps them as `settings`: see `kibitz.learn.settings`."""

    description: Description

    def begin(self, saved: Tensors | None) -> None:
        """Gets ready to learn: afresh, or from an earlier `state`."""

    def improve(self, progress: float) -> RoundStats:
        """Play and learn for one round. `progress` runs from 0 to 1 over the whole budget."""

    def weights(self) -> Tensors:
        """The weights for the agent file."""

    def state(self) -> Tensors:
        """All that is needed to go on later."""
