"""Fixed opponents, other encoders, the stock learner, and exported games."""

import itertools
import sys

import numpy as np
import pytest
import torch

import kibitz
from kibitz.agents.agent import load_agent
from kibitz.agents.encoders import make_encoder
from kibitz.agents.files import save_agent
from kibitz.agents.network import make_network
from kibitz.cli import main
from kibitz.envs import aec_env
from kibitz.learn.export import export_self_play
from kibitz.learn.folder import read_training
from kibitz.learn.learners import ppo
from kibitz.learn.learners.sb3 import StockPPO
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing.fixed_opponent import FixedOpponentPlay
from kibitz.learn.training import train
from learning import method_for
from support import random_states, shelf

# Rock, paper, scissors: self-play has no favourite, but a rival that always shows 1 loses to 2.
HANDS = """
game: {name: Hands, players: 2}
variables:
  shown: {per: player, max: 3}
flow:
  - simultaneous:
      - choose: hand from 1..3
      - shown = hand
scoring: {score: (shown + 3 - opponent.shown) % 3 == 1}
"""


def trained(game, folder, hardware, rounds, **plan):
    plan = TrainingPlan(rounds / 60, seed=1, **plan)
    return train(game, folder, plan, hardware, clock=itertools.count().__next__)


def test_it_learns_the_reply_to_a_fixed_opponent_from_both_seats(
    load_text, tmp_path, hardware, small_ppo
):
    game, folder = load_text(HANDS), tmp_path / "run"
    trained(game, folder, hardware, 40, opponent="policy:first")
    assert trained(game, folder, hardware, 20, resume=True).opponent == "policy:first"
    agent, start = kibitz.seat(f"agent:{folder}", game), game.start(seed=0)
    for state in (start, start.answer(0)):
        assert agent.evaluate(state.view(state.seat)).policy[state.moves()[1]] > 0.8


@pytest.mark.parametrize("opponent", ["random", "policy:first"])
def test_only_the_networks_own_decisions_are_learned_from(opponent, hardware):
    game = shelf("jaipur")
    network = make_network(
        ppo.PPO(method_for(game), hardware, None, 0, ppo.PPOSettings(games=2)).description
    )
    share = FixedOpponentPlay(
        make_encoder("rules", game), hardware, opponent, games=8, steps=12, seed=0
    )
    for seed, games in enumerate(share.games.states):
        share.games.seeds[seed] = seed
        games[:] = np.frombuffer(game.start(seed).block, np.uint8)
        legal = game.start(seed).answers()
        share.games.legal[seed, : len(legal)], share.games.options[seed] = legal, len(legal)
    for _ in range(2):
        share.play(network, 0.9)
        assert len(share.judged) > 8
        assert (share.window.seat.ravel()[share.judged] == share.judged % 2).all()
    theirs = share.window.seat == 1 - np.arange(8) % 2
    assert share.window.chosen[theirs].any() == (opponent == "random")


def test_the_stock_learners_agent_is_its_own_network_and_resumes(tmp_path, hardware):
    game = shelf("jaipur")
    method = method_for(game, encoder=make_encoder("counts", game))
    learner, resumed = (StockPPO(method, hardware, n) for n in (0, 1))
    learner.model.n_epochs = 1
    stats = learner.improve(0)
    assert (stats.decisions, stats.cut_off) == (2048, 0) and stats.games > 0
    save_agent(tmp_path, learner.description, learner.weights())
    agent, policy = load_agent(tmp_path, game), learner.model.policy
    states = [state for state in random_states(game, 0, limit=40) if state.seat == 0]
    blocks, seats = [state.block for state in states], [0] * len(states)
    logits, values = agent.evaluate(blocks, seats)
    with torch.no_grad():
        inputs = torch.tensor(agent.encoder.encode(blocks, seats), dtype=torch.float32)
        chances = policy.get_distribution(inputs).distribution.probs.numpy()
        value = policy.predict_values(inputs).numpy()
    assert torch.tensor(logits).softmax(1).numpy() == pytest.approx(chances, abs=1e-5)
    assert values == pytest.approx(value * [1, -1], abs=1e-4)
    resumed.begin(learner.state())
    before, after = learner.state(), resumed.state()
    assert before.keys() == after.keys() and any(name.startswith("exp_avg") for name in after)
    assert all((before[name] == after[name]).all() for name in before)


def test_exported_games_replay_in_an_environment(tmp_path, hardware, small_ppo):
    game = shelf("tic_tac_toe")
    trained(game, tmp_path / "run", hardware, 1, learner="ppo", encoder="planes")
    trained(game, tmp_path / "run", hardware, 1, resume=True)
    assert read_training(tmp_path / "run")[0].encoder == "planes"
    written = export_self_play(load_agent(tmp_path / "run", game), tmp_path / "games.npz", 5, 0)
    data, env = dict(np.load(tmp_path / "games.npz")), aec_env(game, encoder="planes")
    assert data["observation"].shape == (written, 27)
    assert (data["policy"] * data["action_mask"]).sum(1) == pytest.approx(1)
    for number, seed in enumerate(data["seed"]):
        env.reset(seed=seed)
        for row in np.flatnonzero(data["game"] == number):
            seen = env.observe(f"p{data['seat'][row] + 1}")
            assert all((seen[key] == data[key][row]).all() for key in seen)
            env.step(data["action"][row])
        assert env.view().over and env.view().returns == data["returns"][number].tolist()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tic_tac_toe", "--opponent", "mtcs:4"], "there is no seat"),
        (["tic_tac_toe", "--opponent", "human"], "an opponent is random"),
        (["tic_tac_toe", "--encoder", "plane"], 'did you mean "planes"'),
        (["chess", "--encoder", "planes"], "whole moves"),
        (["tic_tac_toe", "--export", "games.csv"], "ends in .npz"),
        (["tic_tac_toe", "--games", "3"], "needs --export"),
        (["tic_tac_toe", "--learner", "sb3"], "pip install sb3-contrib"),
    ],
)
def test_bad_options_are_refused_before_any_training(
    arguments, message, tmp_path, capsys, monkeypatch
):
    monkeypatch.setitem(sys.modules, "sb3_contrib", None)
    with pytest.raises(SystemExit) as done:
        main(["learn", *arguments, "--out", str(tmp_path / "run")])
    assert done.value.code == 2 and message in " ".join(capsys.readouterr().err.split())
    assert not (tmp_path / "run").exists()
