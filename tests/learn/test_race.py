import dataclasses
import json

import pytest

from kibitz.agents.agent import load_agent, make_agent
from kibitz.agents.shipped import by_players
from kibitz.learn import methods, race
from kibitz.learn.learners import td
from kibitz.learn.plan import TrainingPlan
from support import shelf


@pytest.mark.parametrize(
    ("name", "plan", "learner", "is_raced"),
    [
        ("backgammon", {}, "td", False),
        ("azul", {}, "td", False),
        ("azul", {"body": "mlp"}, "ppo", False),
        ("backgammon", {"size": (64, 3)}, "alphazero", False),
        ("connect_four", {}, "alphazero", False),
        ("kuhn_poker", {}, "ppo", False),
        ("jaipur", {}, "ppo", True),
        ("jaipur", {"minutes": 0.5}, "ppo", False),
        ("jaipur", {"learner": "ppo"}, "ppo", False),
        ("jaipur", {"settings": {"clip": "0.1"}}, "ppo", False),
    ],
)
def test_the_rules_and_the_options_settle_the_learner_or_else_a_race_does(
    name, plan, learner, is_raced, hardware
):
    game = shelf(name, 2)
    method = methods.choose_method(game, TrainingPlan(**plan), hardware)
    assert (method.learner, bool(methods.challenger(method, hardware))) == (learner, is_raced)


def test_a_trained_agent_has_the_advantage_over_a_blank_one_and_none_over_itself(monkeypatch):
    monkeypatch.setattr(race, "_ANSWERS", 4000)
    game = shelf("jaipur")
    trained = load_agent(by_players(game)[2], game)
    weights = {name: 0 * each for name, each in trained.weights.items()}
    blank = make_agent(trained.description, weights, trained.encoder)
    assert race.advantage(trained, blank, 0) == -race.advantage(blank, trained, 0) > 3
    assert race.advantage(trained, trained, 0) == 0


@pytest.mark.parametrize(("ahead", "winner"), [(0.9, "ppo"), (1.1, "td")])
def test_the_winner_of_a_race_goes_on_and_is_resumed(ahead, winner, run, small_ppo, monkeypatch):
    monkeypatch.setattr(td, "DEFAULTS", dataclasses.replace(td.DEFAULTS, decisions=128))
    monkeypatch.setattr(methods, "_LEAST_SECONDS_FOR_A_RACE", 0)
    monkeypatch.setattr(race, "advantage", lambda one, other, seed: ahead)
    words = "learn", "jaipur", "--workers", 1, "--no-rate", "--json", "--out", "raced"
    first = run(*words, "--decisions", 6000)
    assert "race" in first.err and json.loads(first.out)["learner"] == winner
    assert json.loads(run(*words, "--decisions", 500, "--resume").out)["learner"] == winner
