import itertools
import warnings
from dataclasses import replace

import numpy as np
import pytest

import kibitz
from kibitz.agents.agent import ChangedRulesWarning
from kibitz.agents.files import read_agent, read_description
from kibitz.learn.folder import read_training, save_training
from kibitz.learn.learners import alphazero, ppo
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.training import train

SHOP = """
game: {{name: Shop, players: 2}}
components:
  card:
    each: {{value: {cards}}}
containers:
  market: {{type: row, start: card}}
  bought: {{type: row, per: player}}
actions:
  buy:
    steps:
      - choose: item from market
      - move: item to bought
flow:
  - turns: {{actions: [buy], limit: 4}}
scoring: {{score: sum(bought.value)}}
"""


@pytest.fixture
def sit(hardware, tmp_path, small_ppo):
    def sit(game, folder, rounds, **plan):
        (tmp_path / folder).mkdir(exist_ok=True)
        plan, clock = TrainingPlan(max(rounds, 1) / 60, **plan), itertools.count().__next__
        train(game, tmp_path / folder, plan, hardware, stopped=lambda: not rounds, clock=clock)
        return tmp_path / folder

    return sit


@pytest.mark.parametrize("learner", ["ppo", "alphazero"])
def test_it_begins_as_the_old_agent_after_a_card_is_swapped(learner, sit, load_text):
    old = sit(load_text(SHOP.format(cards="1..6")), "old", 2, learner=learner, size=(16, 1))
    game = load_text(SHOP.format(cards="2..7"))
    new = sit(game, "new", 0, start=old)
    assert read_description(new).features != read_description(old).features
    with pytest.warns(ChangedRulesWarning, match="added: card_7; removed: card_1"):
        teacher = kibitz.seat(f"agent:{old}", game)
    with warnings.catch_warnings(action="error"):
        pupil = kibitz.seat(f"agent:{new}", game)
    start = game.start(0)
    view = start.answer(start.answers()[-1]).view(1)
    assert pupil.evaluate(view).policy == pytest.approx(teacher.evaluate(view).policy, abs=1e-5)
    assert pupil.evaluate(view).win_chances == pytest.approx(teacher.evaluate(view).win_chances)

    later = kibitz.seat(f"agent:{sit(game, 'new', 1, resume=True)}", game)
    assert later.evaluate(view).policy != pupil.evaluate(view).policy


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"body": "residual"}, "own --size, --body"),
        ({"size": (8, 1)}, "own --size"),
        ({"resume": True}, "does not go with --resume"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(plan, message, sit, load_text):
    game = load_text(SHOP.format(cards="1..6"))
    old = sit(game, "old", 0, learner="ppo")
    with pytest.raises(kibitz.KibitzError, match=message):
        sit(game, "new", 0, start=old, **plan)


def test_a_changed_card_is_named(sit, load_text):
    text = SHOP.replace(
        "each: {{value: {cards}}}",
        "kinds: {{hat: {{value: {cards}}}, cap: {{value: 1, copies: 4}}}}",
    )
    old = sit(load_text(text.format(cards=2)), "old", 0, learner="ppo")
    with pytest.warns(ChangedRulesWarning, match=r"\(changed: hat\)"):
        kibitz.seat(f"agent:{old}", load_text(text.format(cards=3)))


def test_a_warm_start_skips_the_primer_and_a_resumed_run_keeps_its_leaves(
    sit, load_text, monkeypatch
):
    monkeypatch.setattr(alphazero, "DEFAULTS", replace(alphazero.DEFAULTS, primer=0.9, games=16))
    game = load_text(SHOP.format(cards="1..6"))
    old = sit(game, "old", 1, learner="alphazero", size=(16, 1), leaves=2)
    assert not read_training(old)[2]["primed"].any()
    assert read_training(sit(game, "new", 1, start=old))[2]["primed"].all()
    assert read_training(sit(game, "old", 1, resume=True))[1].leaves == 2


def test_a_stored_run_starts_no_code_and_is_not_saved_over_once_it_diverges(
    sit, load_text, monkeypatch
):
    game = load_text(SHOP.format(cards="1..6"))
    folder = sit(game, "old", 0, learner="ppo")
    description, ledger, state = read_training(folder)
    save_training(folder, description, replace(ledger, opponent="policy:theirs.py:play"), state)
    with pytest.raises(kibitz.KibitzError, match="never starts code"):
        sit(game, "old", 1, resume=True)
    weights = ppo.PPO.weights
    monkeypatch.setattr(
        ppo.PPO, "weights", lambda it: weights(it) | {"mean": state["mean"] * np.nan}
    )
    with pytest.raises(kibitz.KibitzError, match="diverged"):
        sit(game, "old", 1, resume=True, opponent="random")
    assert read_agent(folder)[0] == description
