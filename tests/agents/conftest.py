import numpy as np
import pytest

from kibitz.agents.description import Description
from kibitz.agents.files import save_agent


@pytest.fixture
def agent_for(tmp_path):
    """Writes an agent with random weights, and gives its folder."""

    def write(game, folder="agent"):
        description = Description.of(
            game,
            learner="ppo",
            encoder="rules",
            network="mlp",
            hidden=[16],
            features=list(game.entry_points.features()),
        )
        generator = np.random.default_rng(0)
        weights = {
            name: generator.normal(0, 0.3, shape).astype(np.float32)
            for name, shape in description.shapes().items()
        }
        save_agent(tmp_path / folder, description, weights)
        return tmp_path / folder

    return write
