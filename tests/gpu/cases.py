"""Checks that need a process of their own: `python -m gpu.cases simulator`, or `stand-in`."""

import contextlib
import os
import sys
from unittest import mock

import numpy as np
import pytest
import torch

import kibitz
from gpu import recording, stand_in
from gpu.twins import compare_actors, compare_envs, compare_roll_outs
from kibitz.compiler import ptx
from kibitz.envs import vector_env
from kibitz.learn.bodies import Body
from kibitz.learn.hardware import Hardware, choose_hardware, learner_pool
from kibitz.learn.learners import alphazero, ppo
from learning import method_for
from support import shelf, written
from tiny_games import CALL_THE_DIE, MOVES, RUNNERS, taking

# Look-ahead must go through every choice to see whether the move can be made.
NESTED = """
variables:
  total: {max: 8}
actions:
  count:
    steps:
      - total = 0
      - repeat 4:
          - choose: n from 1 to 2
          - total += n
      - require: total >= 7
      - win(me)
flow:
  - turns: [count]
"""
OVERFLOWING = """
variables: {n: {max: 9}}
actions: {add: [n += 1], leap: [n += 2]}
flow: [turns: [add, leap]]
"""


def searches(gpu):
    lines = shelf("tic_tac_toe")
    compare_actors(gpu, lines, games=2, simulations=12, steps=3, primer=True)
    compare_actors(gpu, lines, games=2, simulations=12, steps=2, leaves=4)
    compare_actors(gpu, lines, games=2, simulations=12, steps=2, puct=True, leaves=3)
    compare_actors(gpu, written(CALL_THE_DIE), games=1, simulations=12, steps=3, puct=True)


def roll_outs(gpu):
    compare_roll_outs(gpu, shelf("kuhn_poker"), games=5, steps=6)


def environments(gpu):
    compare_envs(shelf("kuhn_poker"), games=34, steps=6, opponent="random")
    compare_envs(written(RUNNERS + MOVES), games=2, steps=6, encoder="planes")


def refused_actions(gpu):
    env = vector_env(shelf("tic_tac_toe"), 2, device="cuda", strict=True)
    with pytest.raises(kibitz.KibitzError, match="call reset"):
        env.step([0, 0])
    env.reset(seed=0)
    for actions in ([-1, 0], [0, 9], [0.0, 1.0], [0], [True, True]):
        with pytest.raises(kibitz.KibitzError, match="2 whole numbers from 0 to 8"):
            env.step(torch.tensor(actions))
    env.step([0, 1])
    assert env.action_masks().sum(1).tolist() == [8, 8]
    with pytest.raises(kibitz.IllegalMove, match=r"action 1 .* in game 1; .* are 0 \(.*\), 2"):
        env.step(torch.tensor([1, 1], dtype=torch.int32))


def failing_rules(gpu):
    env = vector_env(written(OVERFLOWING), 2, device="cuda")
    env.reset(seed=0)
    with pytest.raises(kibitz.RulesError, match=r"(?s)test\.grim:4.*from seed \d+"):
        for _ in range(5):
            env.step([0, 1])
    with pytest.raises(kibitz.KibitzError, match="call reset"):
        env.step([0, 0])
    unnumbered = MOVES.replace("      - {rays: forward, with: {pace: dash}}\n", "")
    with pytest.raises(kibitz.RulesError, match=r'the move "run a1.* has the same action'):
        vector_env(written(RUNNERS + unnumbered), 2, device="cuda", encoder="planes").reset(seed=0)

    # With little random play beforehand, it is the policy and then the search that meet these.
    with mock.patch("kibitz.learn.playing.batch.longest_scatter", return_value=0):
        with pytest.raises(kibitz.RulesError, match=r"(?s)test\.grim:4.*by the moves (add|leap); "):
            compare_roll_outs(gpu, written(OVERFLOWING), games=2, steps=10)
        with (
            mock.patch("kibitz.learn.playing.gpu_actor.RANDOM_STEPS", 1),
            mock.patch("kibitz.learn.playing.actors.RANDOM_STEPS", 1),
            pytest.raises(kibitz.RulesError, match=r"(?s)divides by zero.*search"),
        ):
            compare_actors(gpu, taking(5, "heap = 1 / heap"), games=2, simulations=8, steps=1)


def deep_look_ahead(gpu):
    compare_envs(written(NESTED), games=2, steps=5)
    with mock.patch.dict(os.environ, {ptx.LOOK_AHEAD: "2"}):
        with pytest.raises(
            kibitz.KibitzError, match=f"more than 2 questions; set {ptx.LOOK_AHEAD}"
        ):
            vector_env(written(NESTED), 2, device="cuda").reset(seed=0)


def _check_graph(gpu, module, build, rounds):
    """Training with a graph must be the training without one."""
    weights = []
    for is_captured in (False, True):
        graphs = contextlib.nullcontext() if gpu.device.type == "cuda" else recording.graphs()
        before = recording.Graph.replays
        with mock.patch.object(module, "can_capture", return_value=is_captured), graphs:
            with learner_pool(gpu) as pool:
                learner = build(pool)
                learner.begin(None)
                first = learner.weights()
                lessons = [learner.improve(done / rounds) for done in range(rounds)]
        assert gpu.device.type == "cuda" or (recording.Graph.replays > before + 2) == is_captured
        assert all(np.isfinite(list(each.metrics.values())).all() for each in lessons)
        weights.append(learner.weights())
    assert any(abs(each - first[name]).max(initial=0) > 1e-3 for name, each in weights[0].items())
    for name, each in weights[0].items():
        np.testing.assert_allclose(weights[1][name], each, atol=2e-4, err_msg=name)


def ppo_in_a_graph(gpu):
    settings = ppo.PPOSettings(gpu_games=4, steps=8, gpu_minibatch=6, magnet_after=20)
    game, body = shelf("kuhn_poker"), Body("mlp", (8, 1))
    _check_graph(gpu, ppo, lambda pool: ppo.PPO(method_for(game, body), gpu, pool, 0, settings), 4)


def alphazero_in_a_graph(gpu):
    settings = alphazero.AlphaZeroSettings(
        gpu_games=2, simulations=2, gpu_minibatch=8, primer=0.1, priorities=True
    )
    game = shelf("tic_tac_toe")
    for body in (Body("residual", (8, 3)), Body("conv", (4, 3))):

        def build(pool, body=body):
            return alphazero.AlphaZero(method_for(game, body), gpu, pool, 0, settings)

        _check_graph(gpu, alphazero, build, 4)


CASES = (
    searches,
    roll_outs,
    environments,
    refused_actions,
    failing_rules,
    deep_look_ahead,
    ppo_in_a_graph,
    alphazero_in_a_graph,
)


def simulator():
    gpu = choose_hardware("cuda")
    assert "simulator" in str(gpu)
    for case in CASES:
        case(gpu)
        print(case.__name__)


def with_a_stand_in():
    """Each kernel once, since compiling them is slow."""
    seen, gpu = stand_in.install(), Hardware(torch.device("cpu"), torch.float32, 1, True)
    compare_actors(gpu, shelf("tic_tac_toe"), games=70, simulations=16, steps=8, primer=True)
    compare_roll_outs(gpu, shelf("tic_tac_toe"), games=70, steps=16)
    assert seen.stack == 1024
    compare_envs(written(NESTED), games=70, steps=10)
    print(f"{seen.kernels} kernels, and a larger stack: {seen.stack > 1024}")


if __name__ == "__main__":
    {"simulator": simulator, "stand-in": with_a_stand_in}[sys.argv[1]]()
