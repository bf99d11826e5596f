import dataclasses

import numpy as np
import pytest

from kibitz.agents.agent import Agent
from kibitz.seats.agent import AgentSeat
from support import written

# Matching pennies, but a match on 2 pays treble: each side should show 1 three times in four.
UNEVEN_PENNIES = """
variables:
  shown: {per: player, max: 2}
flow:
  - simultaneous:
      - choose: side from 1 to 2
      - shown = side
scoring:
  score: (2 * p1.shown - 1) * (p1.shown == p2.shown) * (1 if me == p1 else -1)
  range: [-3, 3]
"""


@pytest.fixture
def hardware(hardware):
    return dataclasses.replace(hardware, threads=1)


def test_with_a_magnet_self_play_settles_on_the_equilibrium_instead_of_circling(learner_for):
    game = written(UNEVEN_PENNIES)

    def distances(magnet_after):
        learner = learner_for(game, magnet_after=magnet_after, magnet_memory=24, rate=(1e-2, 1e-2))
        for done in range(150):
            learner.improve(1)
            if done >= 115 and done % 5 == 0:
                agent = Agent(learner.description, learner.weights(), learner.shares[0].encoder)
                policy = AgentSeat("agent", agent).evaluate(game.start(0).view(0)).policy
                yield abs(next(iter(policy.values())) - 0.75)

    assert np.max(list(distances(0))) < 0.05
    assert np.max(list(distances(10**9))) > 0.1
