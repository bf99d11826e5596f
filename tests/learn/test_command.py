import csv
import json
import shlex
import signal
import subprocess
import sys

import pytest

import kibitz
from kibitz import arena
from kibitz.arena import rungs
from kibitz.arena.fitting import ANCHOR, strategy_rungs
from kibitz.arena.rungs import RungResult
from kibitz.cli import main
from kibitz.learn import rating, versus_random
from kibitz.learn.folder import read_training
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.rating import deserves_a_rung
from kibitz.learn.training import train

# Whoever knows to add two wins, so any learner is soon far above random play.
RACE = """
game: {name: Race, players: 2}
numbers:
  length: {value: 6, why: Long enough for skill to tell.}
variables:
  points: {per: player, max: 99}
actions:
  one: {steps: [points += 1]}
  two: {steps: [points += 2]}
flow:
  - turns: {actions: [one, two], limit: length}
scoring: {score: points}
"""


@pytest.fixture
def game(load_text, tmp_path, monkeypatch, small_ppo):
    """It has a ladder of its own, on which random play is the only rung."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(rating, "_MOST_GAMES", 200)
    game = load_text(RACE)
    assert not strategy_rungs(game)
    rungs.write(arena.ladder.folder(game) / "ladder.json", game, [ANCHOR])
    return game


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as done:
            main([str(each) for each in arguments])
        return done.value.code, *capsys.readouterr()

    return run


def test_learn_trains_rates_plots_and_says_how_to_play(game, run, tmp_path):
    briefly = ("--minutes", 0.005, "--workers", 1, "--size", "32x1")
    code, out, err = run("learn", "tiny.grim", *briefly, "--json")
    result = json.loads(out)
    assert code == 0
    assert "decisions a second" in err
    assert "It is alphazero because nothing is hidden" in err
    assert result["agent"] == "runs/tiny-1"
    assert result["interval"][0] <= result["rating"] <= result["interval"][1]
    assert result["history"][-1]["decisions"] == result["decisions"] > 0
    assert result["versus_random"]["even"] == 0.5
    with (tmp_path / "runs/tiny-1/metrics.csv").open() as file:
        last = list(csv.DictReader(file))[-1]
    assert float(last["rating"]) == result["rating"]
    assert float(last["versus_random"]) == pytest.approx(result["versus_random"]["score"], 1e-5)
    assert (tmp_path / result["plot"]).read_bytes().startswith(b"\x89PNG")
    assert result["play"] == (
        "kibitz play tiny.grim --seat p1=human --seat p2=agent:runs/tiny-1,sims=400"
    )
    assert run(*shlex.split(result["play"].replace("human", "random"))[1:])[0] == 0

    code, out, _ = run("learn", "tiny.grim", "--minutes", 0.001, "--workers", 1, "--resume")
    points = json.loads((tmp_path / "runs/tiny-1" / rating.RATINGS).read_text())["points"]
    assert code == 0
    assert "It is rated" in out
    assert points[:-1][: len(result["history"])] == result["history"]
    assert points[-1]["decisions"] > result["decisions"]


@pytest.mark.parametrize("path", ["my games/jaipur.grim", "./-odd.grim"])
def test_the_commands_that_a_run_records_make_it_again(game, run, tmp_path, path):
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text("grim: 1\n" + RACE.replace("players: 2", "players: 2..3"))
    rules = [path, "--players", "3", "--set", "length=9"]
    first = ["--minutes", "0.0001234567", "--size", "8x1", "--seed", "5", "--workers", "1"]
    second = ["--decisions", "9", "--resume", "--setting", "rate=1e-3,0", "--workers", "1"]
    for words in (first, second):
        code, out, _ = run("learn", *rules, *words, "--out", "a run", "--no-rate")
    assert code == 0 and 'choose 3 players and length=9 under "Change the numbers"' in out
    assert shlex.join(["kibitz", "serve", path, "--agent", "a run"]) in out
    description, ledger, _ = read_training(tmp_path / "a run")
    assert ledger.commands == [shlex.join(["kibitz", "learn", *rules, *w]) for w in (first, second)]
    for command in ledger.commands:
        again = json.loads(run(*shlex.split(command)[1:], "--no-rate", "--json")[1])
    assert (again["seed"], again["commands"]) == (5, ledger.commands)
    assert read_training(tmp_path / again["agent"])[0] == description


def test_the_command_to_go_on_keeps_all_that_the_run_was_asked(game, run, tmp_path):
    (tmp_path / "policies.py").write_text(
        "import pathlib, signal\n"
        "def rude(view):\n"
        "    if not pathlib.Path('done').exists():\n"
        "        pathlib.Path('done').touch()\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "    return 'one'\n"
    )
    words = "--opponent policy:rude --workers 1 --no-rate --export 'my games.npz' --games 2"
    code, out, _ = run("learn", "tiny.grim", "--minutes", 0.001, *shlex.split(words))
    go_on = f"kibitz learn tiny.grim {words} --out runs/tiny-1 --resume"
    assert code == 130 and go_on in out
    assert run(*shlex.split(go_on)[1:])[0] == 0 and (tmp_path / "my games.npz").exists()


def test_a_run_says_whether_it_learned_and_what_to_try_if_not(game, run, tmp_path, monkeypatch):
    monkeypatch.setattr(versus_random, "_LEAST_SECONDS", 1e9)  # so that only games are counted
    monkeypatch.setattr(versus_random, "_MOST_BRIEF_SECONDS", 1e9)
    monkeypatch.setattr(versus_random, "_MOST_GAMES", 500)
    words = ["learn", "tiny.grim", "--learner", "ppo", "--workers", 1, "--seed", 1, "--no-rate"]
    code, out, _ = run(*words, "--decisions", 1, "--setting", "rate=0,0", "--out", "idle")
    assert code == 0
    assert "an even share is 50.0%" in out and "It learned nothing" in out
    assert "Start again without --setting, which changed rate" in out
    (longer,) = (line.partition(": ")[2] for line in out.splitlines() if "for longer" in line)
    assert run(*shlex.split(longer)[1:])[0] == 0

    document = json.loads(run(*words, "--decisions", 20_000, "--out", "taught", "--json")[1])
    kept = json.loads((tmp_path / "taught/versus_random.json").read_text())
    assert (kept["verdict"], document["advice"]) == ("better", [])
    assert kept == {"decisions": document["decisions"], **document["versus_random"]}


def test_a_snapshot_well_above_the_ladder_becomes_a_rung(game, hardware, tmp_path, monkeypatch):
    monkeypatch.setattr(rating, "_LEAST_SECONDS", 1000.0)
    folder, rounds = tmp_path / "run", iter(range(99))
    ledger = train(game, folder, TrainingPlan(27 / 60, "ppo"), hardware, clock=rounds.__next__)
    found = rating.rate_run(game, folder, ledger, workers=1)
    frozen = [point.rating for point in found.points if point.frozen]
    assert frozen
    assert [rung.rating for rung in arena.ladder.load(game)] == [0, *frozen]
    assert found.points[-1].rating > found.points[0].rating + 100
    assert rating.rate_run(game, folder, ledger, workers=1).points[-1].games > 0
    assert len(arena.ladder.load(game)) == 1 + len(frozen)


def test_a_run_that_lists_no_snapshot_is_rated_as_it_stands(game, hardware, tmp_path):
    folder, rounds = tmp_path / "run", iter(range(99))
    ledger = train(game, folder, TrainingPlan(1 / 60, "ppo"), hardware, clock=rounds.__next__)
    ledger.snapshots.clear()
    (point,) = rating.rate_run(game, folder, ledger, workers=1).points
    assert point.decisions == ledger.decisions > 0


@pytest.mark.parametrize(
    ("rating", "margin", "is_lower_bound", "deserves"),
    [
        (650, 50, False, True),
        (550, 50, False, False),
        (900, 150, False, False),
        (900, 50, True, False),
    ],
)
def test_only_a_well_measured_gain_is_frozen(rating, margin, is_lower_bound, deserves):
    interval, top = (rating - margin, rating + margin), RungResult("mcts:4", 500, 100, 0.7)
    found = arena.Rating(rating, interval, is_lower_bound, False, "agent:x", 100, (top,))
    assert deserves_a_rung(found) == deserves


def test_ctrl_c_keeps_the_work_and_says_how_to_go_on(game, tmp_path):
    command = [sys.executable, "-m", "kibitz", "learn", "tiny.grim", "--out", "my run"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--set", "length=8"], **pipes) as process:
        assert any("decisions" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert process.returncode == 130
    assert "Traceback" not in err and "random" not in out
    assert "kibitz learn tiny.grim --set length=8 --out 'my run' --resume" in out
    assert f"{read_training(tmp_path / 'my run')[1].decisions:,} decisions" in out
    longer = kibitz.load("tiny.grim", numbers={"length": 8})
    assert kibitz.seat("agent:my run", longer).choose(longer.start(0).view(0)).move in (
        "one",
        "two",
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--minutes", "0"], "above 0"),
        (["--decisions", "0"], "--decisions should be from 1"),
        (["--decisions", "9", "--minutes", "1"], "give one of them"),
        (["--setting", "games"], "takes NAME=VALUE"),
        (["--setting", "simulation=4"], 'no setting "simulation"'),
        (["--setting", "leaves=2", "--leaves", "4"], "leaves=2 would have no effect"),
        (["--learner", "mu0"], 'no learner "mu0"'),
        (["--size", "192"], "a width and a depth"),
        (["--size", "4096x1"], "a width and a depth"),
        (["--size", "8x1", "--learner", "sb3"], "takes no --size"),
        (["--learner", "alphazero", "--opponent", "random"], "takes no --opponent"),
        (["--device", "abacus"], 'no device "abacus"'),
        (["--players", "5"], "5"),
        (["--resume"], "no run of tiny to resume"),
        (["--out", "."], "not empty"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(game, run, tmp_path, arguments, message):
    code, out, err = run("learn", "tiny.grim", *arguments)
    assert (code, out) == (2, "")
    assert message in err
    assert not (tmp_path / "runs").exists()


def test_a_rule_that_fails_in_self_play_exits_1_and_leaves_no_folder(
    game, load_text, run, tmp_path
):
    load_text(RACE.replace("max: 99", "max: 4"))
    code, _, err = run("learn", "tiny.grim", "--out", "run")
    assert code == 1
    assert "above its max" in err
    assert not (tmp_path / "run").exists()
