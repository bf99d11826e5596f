import dataclasses

import pytest
import torch

import kibitz
from kibitz.learn.bodies import Body
from kibitz.learn.hardware import Hardware, learner_pool
from kibitz.learn.learners import ppo
from learning import method_for

BODY = Body("mlp", (32, 2))
SMALL = ppo.PPOSettings(games=64, steps=16, minibatch=256)


@pytest.fixture
def hardware():
    return Hardware(torch.device("cpu"), torch.float32, threads=2)


@pytest.fixture
def learner_for(hardware):
    """Builds a small learner that is ready to play."""

    def build(game, *, seed=0, dtype=torch.float32, body=BODY, encoder=None, **changes):
        settings = dataclasses.replace(SMALL, **changes)
        machine = dataclasses.replace(hardware, dtype=dtype)
        learner = ppo.PPO(method_for(game, body, encoder), machine, pool, seed, settings)
        learner.begin(None)
        return learner

    with learner_pool(hardware) as pool:
        yield build


@pytest.fixture
def small_ppo(monkeypatch):
    monkeypatch.setattr(ppo, "DEFAULTS", SMALL)
    monkeypatch.setattr(ppo, "BODY", BODY)


@pytest.fixture
def load_text(tmp_path):
    def load(text):
        (tmp_path / "tiny.grim").write_text("grim: 1\n" + text)
        return kibitz.load(tmp_path / "tiny.grim")

    return load
