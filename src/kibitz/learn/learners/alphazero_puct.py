"""AlphaZero as first published: it searches by PUCT, and learns the visit counts."""

from __future__ import annotations

from dataclasses import replace

from kibitz.learn.hardware import Hardware, LearnerPool
from kibitz.learn.learner import Method
from kibitz.learn.learners import alphazero

TAKES, default_body = alphazero.TAKES, alphazero.default_body


def make(method: Method, hardware: Hardware, pool: LearnerPool, seed: int) -> alphazero.AlphaZero:
    settings = replace(alphazero.settings_for(method.body), puct=True, simulations=64)
    return alphazero.AlphaZero(method, hardware, pool, seed, settings)
