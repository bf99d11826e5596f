import dataclasses
import functools

import pytest
import torch

import kibitz
from kibitz.learn import ppo, training
from kibitz.learn.hardware import Hardware, crew_of

SMALL = ppo.Settings(hidden=(32, 32), games=64, steps=16, minibatch=256)


@pytest.fixture
def hardware():
    return Hardware(torch.device("cpu"), torch.float32, threads=2)


@pytest.fixture
def learner_for(hardware):
    """Builds a small learner that is ready to play."""

    def build(game, *, seed=0, dtype=torch.float32, **changes):
        settings = dataclasses.replace(SMALL, **changes)
        learner = ppo.PPO(game, dataclasses.replace(hardware, dtype=dtype), crew, seed, settings)
        learner.begin(None)
        return learner

    with crew_of(hardware) as crew:
        yield build


@pytest.fixture
def small_ppo(monkeypatch):
    small = functools.partial(ppo.PPO, settings=SMALL)
    monkeypatch.setitem(training.LEARNERS, "ppo", small)


@pytest.fixture
def load_text(tmp_path):
    def load(text):
        (tmp_path / "tiny.grim").write_text("grim: 1\n" + text)
        return kibitz.load(tmp_path / "tiny.grim")

    return load
