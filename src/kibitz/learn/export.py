"""An agent's games against itself, as arrays in an .npz file."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import numpy as np

from kibitz.agents.agent import Agent
from kibitz.errors import KibitzError
from kibitz.runtime.positions import State
from kibitz.writing import write_atomically

DEFAULT_GAMES = 100


def check_destination(path: Path) -> None:
    """Refuse a bad file name before training, so that a slip does not cost the run."""
    if path.suffix != ".npz" or path.is_dir():
        raise KibitzError(f"--export needs a file name that ends in .npz, not {path}")


def export_self_play(agent: Agent, path: Path, games: int, seed: int) -> int:
    """Write an agent's games against itself to a file. Gives the number of decisions."""
    content, arrays = io.BytesIO(), self_play(agent, games, seed)
    np.savez_compressed(content, **arrays)
    try:
        write_atomically(path, content.getvalue())
    except OSError as error:
        raise KibitzError(f"cannot write {path}: {error.strerror}") from None
    return len(arrays["action"])


def self_play(agent: Agent, games: int, seed: int) -> dict[str, Any]:
    """Play games, with a row for each question, even a forced one, so that they replay."""
    game, generator = agent.game, np.random.default_rng(seed % 2**64)
    seeds = generator.integers(2**63, size=games)
    states = [game.start(each) for each in seeds.tolist()]
    rounds = []
    while live := [number for number, state in enumerate(states) if not state.over]:
        rounds.append(_one_answer_each(agent, states, live, generator))
    if not rounds:
        raise KibitzError(f"there is nothing to export: nobody is ever asked in {game.name}")
    rows = {name: np.concatenate([each[name] for each in rounds]) for name in rounds[0]}
    order = np.argsort(rows["game"], kind="stable")
    return {
        **{name: column[order] for name, column in rows.items()},
        "returns": np.array([state.returns for state in states], np.float32),
        "cut_off": np.array([state.cut_off for state in states]),
        "seed": seeds,
        "feature_names": np.array(agent.inputs.features),
        "action_names": np.array(game.answer_names),
    }


def _one_answer_each(
    agent: Agent, states: list[State], live: list[int], generator: np.random.Generator
) -> dict[str, Any]:
    native = agent.game.entry_points
    blocks, seats = [states[n].block for n in live], [states[n].seat or 0 for n in live]
    logits, _ = agent.evaluate(blocks, seats)
    features = agent.inputs.encode(blocks, seats).astype(np.float32) / agent.inputs.unit
    masks, policy, actions = np.zeros(logits.shape, np.int8), np.zeros_like(logits), []
    for row, number in enumerate(live):
        answers = states[number].answers()
        legal = native.rows(blocks[row], answers)
        weights = np.exp(logits[row, legal].astype(np.float64) - logits[row, legal].max())
        masks[row, legal], policy[row, legal] = 1, weights / weights.sum()
        chosen = int(generator.choice(len(legal), p=weights / weights.sum()))
        actions.append(legal[chosen])
        states[number] = states[number].answer(answers[chosen])
    return {
        "observation": features,
        "action_mask": masks,
        "policy": policy,
        "action": np.array(actions),
        "seat": np.array(seats),
        "game": np.array(live),
    }
