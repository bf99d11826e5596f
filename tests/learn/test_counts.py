"""One agent for all of a game's player counts."""

import itertools
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

import kibitz
from kibitz.agents import shipped
from kibitz.agents.agent import Agent, ChangedRulesWarning, load_agent
from kibitz.agents.files import read_description
from kibitz.learn import counts
from kibitz.learn.hardware import Hardware, learner_pool
from kibitz.learn.learners import ppo
from kibitz.learn.methods import choose_method
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing import sparse
from kibitz.learn.training import train
from kibitz.seats.personalities import from_agent, personalities

CPU = Hardware(torch.device("cpu"), torch.float32, 1)
# The best call is the number of players.
RULES = """
grim: 1
game: {name: Roll call, players: 2..4}
numbers: {prize: 5}
components:
  card: {each: {rank: 1..4}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
variables:
  points: {per: player, max: 9}
actions:
  call:
    - choose: n from 1..players.count
    - points += prize if n == players.count else 1
flow:
  - shuffle: deck
  - deal: 1 from deck to hand
  - turns: {actions: [call], once: true}
scoring: {score: points}
"""


def trained(game, folder, rounds=3, **plan):
    plan = TrainingPlan(rounds / 60, seed=1, **plan)
    train(game, folder, plan, CPU, clock=itertools.count().__next__)
    return folder


@pytest.fixture(scope="module", autouse=True)
def small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ppo, "DEFAULTS", replace(ppo.DEFAULTS, games=96, steps=16, minibatch=128))
        yield


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    path = tmp_path_factory.mktemp("counts") / "roll_call.grim"
    path.write_text(RULES)
    return {count: kibitz.load(path, players=count) for count in (None, 2, 3, 4)}


@pytest.fixture(scope="module")
def run(games):
    return trained(games[None], games[None].source.path.with_name("agent"), rounds=6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("count", [2, 3, 4])
def test_one_agent_plays_each_count_in_its_own_way(games, run, count):
    game = games[count]
    found = kibitz.seat("agent:shelf", game).evaluate(game.start(0).view(0))
    assert found.policy[f"call {count}"] > 0.7
    assert len(found.win_chances) == count
    assert personalities(game)[-1].plays == "agent:shelf" and from_agent(run, game)
    assert json.loads((run / "agent.json").read_text())["format"] == 2


@pytest.mark.parametrize("is_sparse", [False, True])
def test_training_sees_what_the_agent_sees(games, monkeypatch, is_sparse):
    monkeypatch.setattr(sparse, "pays", lambda *_: is_sparse)
    method = choose_method(games[None], TrainingPlan(), CPU)
    with learner_pool(CPU) as pool:
        learner = ppo.make(method, CPU, pool, 0)
        learner.begin(None)
        learner.improve(0)
        for share in learner.shares:
            share.play(learner.network, 0.9)  # or decisions of the network as it was carry over
            blocks, seats = [each.tobytes() for each in share.games.states], share.asked().tolist()
            share.play(learner.network, 0.9)
            agent = Agent(learner.description, learner.weights(), share.encoder)
            values = agent.outputs(share.encoder.encode(blocks, seats))[:, -share.game.players :]
            assert np.allclose(share.window.values[share.game.players], values, atol=1e-4)
            (batch,) = share.minibatches(1)
            again = learner.policy(batch)[0].gather(1, batch.chosen[:, None])[:, 0]
            assert torch.allclose(again, batch.log_chance, atol=1e-4)


def test_an_agent_for_one_count_plays_others_with_a_warning(games, tmp_path):
    alone = trained(games[3], tmp_path / "run")
    assert json.loads((alone / "agent.json").read_text())["format"] == 1
    for count in (2, 4):
        with pytest.warns(ChangedRulesWarning, match=f"with 3 players, not {count}"):
            seat = kibitz.seat(f"agent:{alone},sims=2", games[count])
        view = games[count].start(0).view(0)
        assert len(seat.evaluate(view).win_chances) == count
        assert seat.choose_many([view])[0].answers[0] in view.answers()
    wider = trained(games[None], tmp_path / "wider", start=alone)
    assert read_description(wider).counts == (2, 3, 4)


def test_from_keeps_how_it_plays_at_one_count(games, run, tmp_path):
    game = games[3]
    train(game, tmp_path, TrainingPlan(1, start=run), CPU, stopped=lambda: True)
    before, after = (
        load_agent(f, game).evaluate([game.start(0).block], [0]) for f in (run, tmp_path)
    )
    assert read_description(tmp_path).counts == (3,)
    assert np.allclose(np.hstack(before), np.hstack(after), atol=1e-4)


def test_a_resumed_run_keeps_its_counts(games, run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    assert read_description(trained(games[None], copy, 1, resume=True)).counts == (2, 3, 4)
    with pytest.raises(kibitz.KibitzError, match="needs no --players"):
        trained(games[3], copy, resume=True)
    with pytest.raises(kibitz.KibitzError, match="several player counts, but --opponent"):
        trained(games[None], copy, resume=True, opponent="random")
    alone = trained(games[2], tmp_path / "alone", 1)
    assert read_description(trained(games[None], alone, 1, resume=True)).counts == (2,)


def test_a_change_is_named_at_any_count(games, run):
    game = kibitz.load(games[4].source.path, players=4, numbers={"prize": 6})
    with pytest.warns(ChangedRulesWarning, match=r"\(prize was 5 and is now 6\)"):
        load_agent(run, game)
    assert shipped.by_players(game) == dict.fromkeys((2, 3, 4), run)


def test_a_run_says_which_counts_it_takes(games):
    def said(game, **plan):
        return counts.summary(choose_method(game, TrainingPlan(**plan), CPU))

    assert "for 2, 3 and 4 players" in said(games[None])
    assert "2 players only, because --opponent" in said(games[None], opponent="random")
    assert "2 players only, because alphazero" in said(games[None], learner="alphazero")
    assert said(games[3]) is None
    assert counts.spread(tuple(range(2, 13))) == (2, 4, 6, 8, 10, 12)
