"""Learning through the score, with the result as the objective."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import kibitz
from kibitz.agents.agent import Agent
from kibitz.learn.bodies import Body
from kibitz.learn.learners import ppo
from kibitz.learn.playing import leads
from kibitz.seats.agent import AgentSeat
from learning import method_for
from support import shelf

RACE = """
game: {name: Race, players: 2}
variables:
  points: {per: player, max: 999}
actions:
  small: {steps: [points += 1]}
  large: {steps: [points += 2]}
flow:
  - repeat 200:
      - turns: {actions: [small, large], once: true}
scoring: {score: points, wins: lowest}
"""
# Whoever is greedy scores, and then loses.
BAIT = """
game: {name: Bait, players: 2}
variables:
  points: {per: player, max: 9}
  waits: {max: 2}
actions:
  greedy: {steps: [points += 5]}
  modest: {steps: [points += 1]}
  wait: {steps: [waits += 1]}
  linger: {steps: [waits += 2]}
flow:
  - turns: {actions: [greedy, modest], among: p1, once: true}
  - turns: {actions: [wait, linger], among: p1, once: true}
  - win(p2 if p1.points > 1 else p1)
scoring: {score: points}
"""
SHAPED = {
    "forecast_weight": 0.5,
    "shaping": 0.5,
    "undecided_shaping": 0.8,
    "undecided_entropy": 0.3,
}


def opening_policy(learner):
    encoder = learner.shares[0].encoder
    seat = AgentSeat("agent", Agent(learner.description, learner.weights(), encoder))
    return seat.evaluate(encoder.game.start(0).view(0)).policy


def test_the_score_teaches_a_long_game_before_the_result_can(load_text, learner_for):
    game, found = load_text(RACE), []
    for settings in (SHAPED, {}):
        learner = learner_for(game, **settings)
        for _ in range(8):
            learner.improve(0)
        found.append(opening_policy(learner)["small"])
    assert found[0] > 0.9 > found[1]


def test_the_result_overrules_a_misleading_score(load_text, learner_for):
    learner = learner_for(load_text(BAIT), **SHAPED)
    for done in range(40):
        learner.improve(done / 40)
    assert opening_policy(learner)["modest"] > 0.9


def test_targets_are_discounted_changes_in_each_lead_from_the_actor(load_text, learner_for):
    learner = learner_for(load_text(RACE), discount=0.5, lead_trace=1.0, **SHAPED)
    share = learner.shares[0]
    share.play(learner.network, 1.0)
    window, track = share.window, share.leads
    games = np.flatnonzero(~window.ended.any(0))
    for slot, game in itertools.product((2, 3), games):
        gained = 1 + window.chosen[slot:, game]  # the lowest score wins
        expected = gained[1] - gained[0] + 0.5 * track.targets[slot + 2, game, 0]
        assert track.targets[slot, game, 0] == pytest.approx(expected, abs=1e-4)
        assert track.targets[slot, game, 1] == pytest.approx(-expected, abs=0.05)
    assert len(games) > 10


def test_partners_share_a_lead(load_text):
    teams = load_text(RACE.replace("players: 2}", "players: 4}\nsides: 2"))
    scores = np.array([1, 10, 3, 20])
    assert (scores @ leads.lead_matrix(teams)).tolist() == [13, -13, 13, -13]


@pytest.mark.parametrize("kind", ["mlp", "residual"])
def test_what_is_saved_has_no_forecasts(load_text, learner_for, kind):
    game, body = load_text(RACE), Body(kind, (16, 1))
    shaped, plain = learner_for(game, body=body, **SHAPED), learner_for(game, body=body)
    for source, resumed in ((shaped, plain), (plain, shaped)):
        source.improve(0)
        resumed.begin(saved := source.state())
        assert all(np.array_equal(each, saved[name]) for name, each in resumed.state().items())
    shapes = {name: each.shape for name, each in shaped.weights().items()}
    assert shapes == shaped.description.shapes()


def test_the_rules_decide_whether_the_score_is_followed(load_text, hardware, learner_for):
    long = method_for(load_text(RACE))
    assert ppo.settings_for(long, hardware).shaping > 0
    assert ppo.settings_for(method_for(shelf("kuhn_poker")), hardware) == ppo.DEFAULTS
    assert ppo.settings_for(long, replace(hardware, games_on_gpu=True)) == ppo.DEFAULTS
    with pytest.raises(kibitz.KibitzError, match="needs a rules file with a score"):
        learner_for(shelf("tic_tac_toe"), **SHAPED)
