"""Starting a new run from an agent that learned slightly different rules."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np

from kibitz.agents.agent import Agent, ChangedRulesWarning, load_agent
from kibitz.agents.refitting import refitted
from kibitz.errors import KibitzError
from kibitz.learn.learner import PRIMED, Learner
from kibitz.runtime.game import Game


def load_teacher(folder: Path, game: Game) -> Agent:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ChangedRulesWarning)  # the change is why it is wanted
        return load_agent(folder, game)


def warm_start(learner: Learner, teacher: Agent) -> None:
    """Copy the teacher's weights into a fresh learner, so that it plays as the teacher does."""
    ours, theirs = learner.description, teacher.description
    if (ours.network, ours.hidden, ours.encoder) != (theirs.network, theirs.hidden, theirs.encoder):
        raise KibitzError(
            "--from keeps the agent's own --size, --body and --encoder, so leave them out"
        )
    weights = refitted(theirs, teacher.weights, ours, learner.weights())
    learner.begin({**learner.state(), **weights, PRIMED: np.ones(1, np.float32)})
