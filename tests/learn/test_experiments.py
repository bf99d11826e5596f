"""Budgets in decisions, settings and metrics."""

import csv
import dataclasses
import itertools
import json
import re

import pytest

import kibitz
from kibitz.learn import folder as runs
from kibitz.learn import methods, metrics
from kibitz.learn.learner import RoundStats
from kibitz.learn.learners import alphazero, ppo, sb3
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.settings import read_changes, spelled, tuned
from kibitz.learn.training import train

pytestmark = pytest.mark.usefixtures("small_ppo")

SEARCH = {"games": "16", "simulations": "4", "minibatch": "32", "primer": "0.2"}


@pytest.fixture
def sit(hardware, tmp_path):
    def sit(name="run", *, tick=1.0, report=lambda *_: None, **plan):
        clock, game = itertools.count(0, tick).__next__, kibitz.load("tic_tac_toe")
        plan = TrainingPlan(**plan)
        return train(game, tmp_path / name, plan, hardware, clock=clock, report=report)

    return sit


def rows_of(folder):
    with (folder / metrics.METRICS).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "plan",
    [
        {"learner": "ppo", "decisions": 5000},
        {"learner": "alphazero", "decisions": 500, "size": (16, 1), "settings": SEARCH},
    ],
)
def test_a_budget_in_decisions_gives_the_same_files_at_any_speed(sit, tmp_path, plan):
    def weights(name, **more):
        ledger, folder = sit(name, **plan, **more), tmp_path / name
        assert plan["decisions"] <= ledger.decisions < 1.3 * plan["decisions"]
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("weights.*")}

    fast = weights("fast", tick=0.001, seed=3)
    assert len(fast) >= 4
    assert weights("slow", tick=1000, seed=3) == fast
    assert not set(weights("other", seed=4).values()) & set(fast.values())


def test_decisions_choose_the_network_whatever_the_workers(hardware):
    def kind(decisions, threads):
        machine, plan = (
            dataclasses.replace(hardware, threads=threads),
            TrainingPlan(decisions=decisions),
        )
        plan = dataclasses.replace(plan, learner="alphazero")
        return methods.choose_method(kibitz.load("go"), plan, machine).body.kind

    assert kind(100_000, 1) == kind(100_000, 4) == "residual"
    assert kind(1_000_000, 1) == kind(1_000_000, 4) == "conv"


def test_a_resumed_run_may_change_its_kind_of_budget(sit):
    first = sit(learner="ppo", minutes=2 / 60)
    second = sit(resume=True, decisions=3000)
    assert (second.planned_seconds, second.planned_decisions) == (None, first.decisions + 3000)
    assert sit(resume=True).decisions == second.decisions >= second.planned_decisions
    third = sit(resume=True, minutes=1 / 60)
    assert (third.seconds, third.planned_decisions) == (second.seconds + 1, None)


def test_a_learner_that_makes_no_decisions_is_stopped(sit, monkeypatch):
    monkeypatch.setattr(ppo.PPO, "improve", lambda *_: RoundStats(0, 0, 0, {}))
    with pytest.raises(kibitz.KibitzError, match="would never end"):
        sit(learner="ppo", decisions=1, tick=0)


@pytest.mark.parametrize("defaults", [ppo.PPOSettings(), alphazero.DEFAULTS, sb3.StockSettings()])
def test_every_setting_takes_its_own_default(defaults):
    changes = {name: spelled(value) for name, value in dataclasses.asdict(defaults).items()}
    assert tuned(defaults, changes) == defaults


def test_values_are_read_by_the_type_of_the_field():
    changes = read_changes(["positions=1e5", "rate = 1e-3, 0", "puct=true", "reuse=2"])
    found = tuned(alphazero.DEFAULTS, changes)
    assert (found.positions, found.rate, found.puct, found.reuse) == (100_000, (1e-3, 0), True, 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("games=0", "games=0: it should be greater than or equal to 1; by default it is 512"),
        ("games=1.5", "should be of the type integer"),
        ("games=1,2", "should be of the type integer"),
        ("trace=1.1", "less than or equal to 1"),
        ("betas=0.9,1", "less than 1"),
        ("rate=0.1", "should be 2 values"),
        ("rate=-1,0", "should not be negative"),
        ("value_scale=nan", "finite"),
        ("reuse=inf", "finite"),
        ("puct=perhaps", "boolean"),
        ("gmaes=4", '"games"'),
        ("games=", "takes NAME=VALUE"),
        ("games=1 games=2", "two values"),
    ],
)
def test_a_bad_setting_is_refused_with_the_cause(words, message):
    with pytest.raises(kibitz.KibitzError, match=re.escape(message)):
        tuned(alphazero.DEFAULTS, read_changes(words.split()))


def test_settings_are_used_recorded_and_kept_on_resuming(sit, tmp_path):
    changes = {**SEARCH, "primer": "0", "puct": "true", "leaves": "2"}
    small = {"learner": "alphazero", "size": (8, 1), "unsafe_parallel_puct": True}
    first = sit(decisions=1, settings=changes, **small)
    assert first.decisions == 16 * alphazero.DEFAULTS.steps
    assert first.settings.keys() == dataclasses.asdict(alphazero.DEFAULTS).keys()
    assert "--setting puct=true --setting leaves=2" in first.commands[0]
    second = sit(decisions=1, resume=True, settings={"steps": "3"})
    assert second.decisions == first.decisions + 16 * 3
    assert (second.learner, second.settings) == ("alphazero", first.settings | {"steps": 3})
    assert sit(decisions=1, resume=True, leaves=1).settings["leaves"] == 1
    assert json.loads((tmp_path / "run" / runs.SUMMARY).read_text())["settings"]["steps"] == 3


def test_metrics_drop_the_work_that_a_kill_lost_and_go_on(sit, tmp_path):
    def die(ledger, stats):
        if ledger.seconds == 18:
            raise SystemExit

    with pytest.raises(SystemExit):
        sit(learner="ppo", minutes=20 / 60, report=die)
    before = rows_of(tmp_path / "run")
    assert len(before) == 18
    with (tmp_path / "run" / metrics.METRICS).open("a") as file:
        file.write("12")
    ledger = sit(resume=True)
    rows = rows_of(tmp_path / "run")
    assert rows[:15] == before[:15]
    assert [float(row["seconds"]) for row in rows] == list(range(1, 21))
    assert int(rows[-1]["decisions"]) == ledger.decisions
    assert sum(float(row["decisions_per_second"]) for row in rows) == ledger.decisions
    assert all(float(row["value_error"]) > 0 for row in rows)


def test_figures_join_their_row_and_reach_tensorboard(tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    with metrics.MetricsLog(tmp_path, 0) as log:
        for step in (10, 20, 30):
            log.record(step, {"policy loss": step / 4})
    with metrics.MetricsLog(tmp_path, 20) as log:
        log.record(10, {"rating": 5.0})
    assert rows_of(tmp_path) == [
        {"decisions": "10", "policy_loss": "2.5", "rating": "5"},
        {"decisions": "20", "policy_loss": "5", "rating": ""},
    ]
    read = events.EventAccumulator(str(tmp_path / metrics.EVENTS)).Reload()
    assert [(each.step, each.value) for each in read.Scalars("policy_loss")] == [(10, 2.5), (20, 5)]
    assert [(each.step, each.value) for each in read.Scalars("rating")] == [(10, 5)]


def test_a_metrics_file_that_is_damaged_or_locked_stops_nothing(tmp_path, monkeypatch):
    def locked(path, content):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(metrics.importlib.util, "find_spec", lambda name: None)
    (tmp_path / metrics.METRICS).write_text("decisions;rating\n1;2\n")
    with pytest.warns(UserWarning, match="kept as metrics.damaged.csv"):
        log = metrics.MetricsLog(tmp_path, 5)
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="Permission denied"):
        patch.setattr(metrics, "write_atomically", locked)
        log.record(6, {"games": 1})
    log.record(7, {"games": 2})
    assert [row["games"] for row in rows_of(tmp_path)] == ["1", "2"]
    assert {path.name for path in tmp_path.iterdir()} == {metrics.METRICS, "metrics.damaged.csv"}
