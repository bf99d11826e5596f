import errno
import itertools
import os
from pathlib import Path

import pytest

import kibitz
from kibitz.agents.files import read_agent
from kibitz.learn import folder as runs
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.training import train

pytestmark = pytest.mark.usefixtures("small_ppo")


@pytest.fixture
def game():
    return kibitz.load("tic_tac_toe")


@pytest.fixture
def sit(game, hardware, tmp_path):
    """Trains by a clock on which every round takes a second."""

    def sit(rounds=None, *, stop_after=None, game=game, report=lambda *_: None, **plan):
        asked = itertools.count()
        return train(
            game,
            tmp_path,
            TrainingPlan(rounds and rounds / 60, "ppo", **plan),
            hardware,
            report=report,
            stopped=lambda: next(asked) == stop_after,
            clock=itertools.count().__next__,
        )

    return sit


def test_a_run_leaves_an_agent_and_snapshots_that_play(sit, game, tmp_path):
    ledger = sit(27)
    assert [each.seconds for each in ledger.snapshots] == [1, 3, 9, 27]
    folders = [tmp_path / runs.CHECKPOINTS / each.name for each in ledger.snapshots]
    weights = [read_agent(each)[1]["layers.0.weight"].tobytes() for each in [*folders, tmp_path]]
    assert len(set(weights)) == 4
    assert weights[-1] == weights[-2]
    view = game.start(0).view(0)
    assert kibitz.seat(f"agent:{folders[0]}", game).choose(view).move in view.moves()
    assert {
        path.suffix
        for path in tmp_path.rglob("*")
        if path.is_file() and "tfevents" not in path.name
    } == {
        ".csv",
        ".json",
        ".safetensors",
    }


def test_a_stopped_run_resumes_with_its_weights_moments_and_budget(sit, tmp_path):
    first = sit(12, stop_after=5, seed=4)
    kept = runs.read_training(tmp_path)[2]
    assert (first.seconds, first.planned_seconds) == (5, 12)

    sit(resume=True, stop_after=0)
    reloaded = runs.read_training(tmp_path)[2]
    assert all((reloaded[name] == kept[name]).all() for name in kept)

    rest = sit(resume=True)
    assert (rest.seconds, rest.seed) == (12, 4)
    assert rest.decisions > 2 * first.decisions
    assert runs.read_training(tmp_path)[2]["adam.steps"] > 2 * kept["adam.steps"]
    assert sit(3, resume=True).seconds == 15


def test_a_run_that_dies_while_saving_keeps_its_last_checkpoint(sit, tmp_path, monkeypatch):
    def fail(*paths):
        raise OSError(errno.ENOSPC, "the disk is full")

    def report(ledger, stats):
        if ledger.seconds == 17:
            monkeypatch.setattr(os, "replace", fail)

    with pytest.raises(OSError, match="full"):
        sit(40, report=report)
    assert runs.read_training(tmp_path)[1].seconds == 15
    assert read_agent(tmp_path)[0].game == "tic_tac_toe"
    assert not list(tmp_path.rglob(".*"))


def test_resuming_under_other_rules_or_from_a_damaged_file_is_refused(sit, tmp_path):
    sit(1)
    with pytest.raises(kibitz.KibitzError, match="is of tic_tac_toe, not connect_four"):
        sit(resume=True, game=kibitz.load("connect_four"))
    with pytest.raises(kibitz.KibitzError, match="to_win was 3 and is now 2"):
        sit(resume=True, game=kibitz.load("tic_tac_toe", numbers={"to_win": 2}))
    path = tmp_path / runs.TRAINING
    path.write_bytes(path.read_bytes().replace(b"planned_seconds", b"planned_minutes"))
    with pytest.raises(kibitz.KibitzError, match="damaged"):
        sit(resume=True)


def test_nothing_in_out_is_overwritten(sit, game, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(kibitz.KibitzError, match="not empty"):
        runs.claim(game, tmp_path)
    with pytest.raises(kibitz.KibitzError, match="is a file"):
        runs.claim(game, tmp_path / "notes.txt")
    with pytest.raises(kibitz.KibitzError, match="cannot use the folder"):
        runs.claim(game, tmp_path / "notes.txt" / "run")
    with pytest.raises(kibitz.KibitzError, match="no run of tic_tac_toe to resume"):
        runs.find(game, tmp_path)
    sit(1)
    with pytest.raises(kibitz.KibitzError, match="add --resume"):
        runs.claim(game, tmp_path)


def test_without_out_each_run_gets_a_fresh_folder_and_the_latest_resumes(
    game, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    folders = [runs.claim(game, None) for _ in range(11)]
    assert folders == [Path(f"runs/tic_tac_toe-{number}") for number in range(1, 12)]
    for folder in folders[:10]:
        (folder / runs.TRAINING).touch()
    assert runs.find(game, None) == folders[9]


@pytest.mark.parametrize("minutes", [0, -1, float("nan"), float("inf")])
def test_the_budget_must_be_a_real_time(minutes):
    with pytest.raises(kibitz.KibitzError, match="--minutes"):
        TrainingPlan(minutes)
