import dataclasses

import numpy as np
import pytest
import torch

import kibitz
from kibitz.agents.agent import load_agent
from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import save_agent
from kibitz.learn import methods
from kibitz.learn.bodies import Body
from kibitz.learn.fitting.replay import Replay, ReplaySample
from kibitz.learn.fitting.symmetries import Symmetry, find_symmetries
from kibitz.learn.hardware import learner_pool
from kibitz.learn.learners import alphazero
from kibitz.learn.playing.evaluator import TorchEvaluator
from learning import lines_lost, method_for, step_of
from support import random_states, shelf, written
from tiny_games import CALL_THE_DIE, PENNIES

BODY = Body("residual", (64, 1))
SMALL = alphazero.AlphaZeroSettings(
    games=128, simulations=16, minibatch=256, positions=4000, rate=(6e-3, 1e-3)
)

CORNER = """
components:
  mark: {per: player}
containers:
  board: {type: grid, columns: 3, rows: 3}
actions:
  mark:
    steps:
      - choose: spot from board where empty(it)
      - place: mark at spot
      - if spot == a1: win(me)
flow:
  - turns: {actions: [mark], limit: 4}
"""


def taught(game, hardware, folder, rounds, **changes):
    with learner_pool(hardware) as pool:
        settings = dataclasses.replace(SMALL, **changes)
        learner = alphazero.AlphaZero(method_for(game, BODY), hardware, pool, 1, settings)
        learner.begin(None)
        for done in range(rounds):
            learner.improve(done / rounds)
    save_agent(folder, learner.description, learner.weights())
    return learner


def test_a_short_run_learns_tic_tac_toe(hardware, tmp_path):
    game = shelf("tic_tac_toe")

    def losses(sims):
        seat = kibitz.seat(f"agent:{tmp_path},sims={sims},temperature=0", game)
        return lines_lost(seat, 0) + lines_lost(seat, 1)

    taught(game, hardware, tmp_path, 0)
    assert losses(0) > 100 and losses(16) > 0
    taught(game, hardware, tmp_path, 60)
    assert losses(0) < 10 and losses(16) == 0


@pytest.mark.parametrize("puct", [False, True])
def test_the_acting_network_is_the_trained_one(puct, hardware, tmp_path):
    game = shelf("connect_four") if puct else written(CALL_THE_DIE)
    learner = taught(game, hardware, tmp_path, 2, games=8, puct=puct)
    agent = load_agent(tmp_path, game)
    states = [s for seed in range(4) for s in random_states(game, seed, limit=4) if not s.over]
    features = agent.encoder.encode([s.block for s in states], [s.seat for s in states])
    acting = TorchEvaluator(learner.network, hardware)
    assert agent.outputs(features) == pytest.approx(acting(features), abs=1e-4)
    assert agent.outputs(features).std(0).min() > 1e-3

    views, spec = [state.view(state.seat) for state in states], f"agent:{tmp_path},sims=8"
    alone = kibitz.seat(spec, game, 3)
    assert kibitz.seat(spec, game, 3).choose_many(views) == [alone.choose(each) for each in views]


def test_value_targets_stop_at_a_games_end_and_are_counted_from_the_actor():
    replay = Replay(1, 1, [Symmetry([0], [0])])
    for at, (searched, ended) in enumerate([([0.4, 0, 0], False), ([0] * 3, True), ([1] * 3, 0)]):
        replay.add(step_of([at], [1], searched, seat=at, ended=ended, returns=[1, -1, 0]), 0.5)
    drawn = replay.examples(replay.draw(600, np.random.default_rng(0)))
    steps = drawn.features[:, 0].numpy()
    expected = np.array([[0.45, -0.25, 0], [-0.5, 0, 0.5], [1, 1, 1]])
    assert drawn.values.numpy() == pytest.approx(expected[steps])
    assert np.bincount(steps) == pytest.approx([200] * 3, abs=40)


@pytest.mark.parametrize("priorities", [False, True])
def test_priorities_draw_misjudged_positions_more_often_and_weigh_them_less(priorities):
    replay = Replay(1, 1, [Symmetry([0], [0])], priorities=priorities)
    for at in range(2):
        replay.add(step_of([at], [1], [0]), 0.5)
    replay.note_errors(ReplaySample(torch.arange(2), None), torch.tensor([0.99, 0.09]))
    drawn = replay.draw(4000, np.random.default_rng(0))
    odds = 10**0.6 if priorities else 1
    assert (drawn.rows == 0).float().mean() == pytest.approx(odds / (1 + odds), abs=0.03)
    first, second = (drawn.weights[drawn.rows == row][0] for row in range(2))
    assert second / first == pytest.approx(odds**0.4)


@pytest.mark.parametrize(
    ("make", "count"),
    [
        (lambda: shelf("tic_tac_toe"), 8),
        (lambda: shelf("connect_four"), 2),
        (lambda: written(CORNER), 2),  # only the flip that leaves a1 where it is
    ],
)
def test_only_the_symmetries_of_the_rules_are_found(make, count):
    assert len(find_symmetries(make_encoder("rules", make()))) == count


def test_a_turned_position_keeps_its_policy_on_its_empty_cells():
    game = shelf("tic_tac_toe")
    encoder, state = make_encoder("rules", game), game.start(0).play("b1").play("a1")
    replay = Replay(1, 1, find_symmetries(encoder))
    features = encoder.encode([state.block], [0])[0].tolist()
    replay.add(step_of(features, [-1, -1, 1, 0, 0, 0, 0, 0, 0], [0, 0]), 0.5)
    drawn = replay.examples(replay.draw(8, np.random.default_rng(0)))
    assert len(drawn.features.unique(dim=0)) == 8
    assert ((drawn.features[:, :9] + drawn.features[:, 9:18] > 0) == (drawn.policies < 0)).all()


def test_the_learner_follows_the_information(hardware):
    dice, sealed = written(CALL_THE_DIE), written(PENNIES)
    assert [methods.from_the_rules(game)[0] for game in (dice, sealed)] == ["td", "ppo"]
    with pytest.raises(kibitz.KibitzError, match="some things are hidden"):
        alphazero.make(method_for(sealed), hardware, None, 0)
