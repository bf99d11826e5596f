"""Ctrl-C keeps the finished games. A policy presses it, at a move that the test chooses."""

import csv
import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import CancelledError
from pathlib import Path

import pytest

from kibitz import arena, load
from kibitz.cli import interrupts
from kibitz.lab import random_games
from kibitz.lab.compare import playtests
from kibitz.lab.detectors import stalling
from kibitz.lab.report import contents
from kibitz.lab.tally import Tally
from kibitz.workers import process_pool
from kibitz.workers.executor import growing_batches
from support import shelf

DUEL = """\
grim: 1
game: {name: Duel, players: 2}
numbers:
  bonus: {value: 1, why: For the bold.}
variables:
  points: {per: player, max: 99}
actions:
  safe: {steps: [points += 3]}
  bold: {steps: [points += roll(6) + bonus]}
flow:
  - turns: {actions: [safe, bold], once: true}
scoring: {score: points}
"""
POLICIES = """
import os, signal, sys, time

def pressing(view, rng):
    left = int(os.environ["MOVES_LEFT"])
    os.environ["MOVES_LEFT"] = str(left - 1)
    if left == 0:
        signal.raise_signal(getattr(signal, os.environ["SIGNAL"]))
    return rng.choice(view.moves())

moves = 0

def slow(view, rng):
    global moves
    moves += 1
    if sys.argv[0].endswith("helper_process.py"):
        open(f"helper {os.getpid()}", "w").close()
        while moves > 2:
            time.sleep(1)
    elif not any(name.startswith("helper") for name in os.listdir()):
        time.sleep(0.05)
    elif moves > 20:
        open("stuck", "w").close()
        time.sleep(600)
    return rng.choice(view.moves())
"""
BOTS = "--bots policy:pressing"


@pytest.fixture
def stopped(kibitz, monkeypatch):
    """Runs a command, and interrupts it once the policy has made this many moves."""
    Path("duel.grim").write_text(DUEL)
    Path("policies.py").write_text(POLICIES)
    monkeypatch.setenv("MOVES_LEFT", "-1")
    monkeypatch.setenv("SIGNAL", "SIGINT")

    def run(line, moves):
        monkeypatch.setenv("MOVES_LEFT", str(moves))
        before = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
        ran = kibitz(line)
        assert ran.code == 130, ran.err
        assert [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)] == before
        return json.loads(ran.out) if "--json" in line else ran

    return run


def without_notes(document):
    return {key: each for key, each in document.items() if key not in ("interrupted", "notes")}


def press(*_):
    signal.raise_signal(signal.SIGINT)


def test_batches_grow_to_an_eighth_of_what_came_before():
    found = list(growing_batches(1000, 2, 32))
    assert [deal for batch in found for deal in batch] == list(range(1000))
    assert all(len(batch) == min(max(batch.start // 8, 2), 32) for batch in found[:-1])


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_sim_gives_its_first_games_and_the_command_for_them(stopped, kibitz, monkeypatch, name):
    monkeypatch.setenv("SIGNAL", name)
    part = stopped(f"sim duel.grim {BOTS} --games 1000000000 --csv part.csv --json", 2 * 12 + 1)
    assert (part["games"], part["interrupted"]) == (12, True)
    assert part["notes"] == ["Interrupted: the figures count the first 12 of 1,000,000,000 games."]
    whole = kibitz.json(part["command"])
    assert without_notes(whole) == without_notes(part) and not whole["interrupted"]
    with open("part.csv", encoding="utf-8-sig") as table:
        assert {row["games"] for row in csv.DictReader(table)} == {"12"}


def test_a_match_counts_only_deals_that_were_played_from_every_seat(stopped, kibitz):
    line = "match duel.grim policy:pressing random"
    part = stopped(f"{line} --games 1000000000 --json", 2 * 7 + 1)
    assert (part["deals"], part["games"], part["interrupted"]) == (7, 14, True)
    assert without_notes(part) == without_notes(kibitz.json(f"{line} --games 14"))
    assert "the first 14 of 100 games" in stopped(f"{line} --games 99", 2 * 7 + 1).out


def test_in_python_it_is_still_a_keyboard_interrupt(stopped, monkeypatch):
    monkeypatch.setenv("MOVES_LEFT", "9")
    with pytest.raises(KeyboardInterrupt) as caught:
        arena.match(load("duel.grim"), ["policy:pressing", "random"], workers=1)
    assert isinstance(caught.value, arena.Interrupted) and caught.value.so_far.games == 8


def test_compare_counts_only_deals_that_both_versions_finished(stopped, kibitz):
    line = f"compare duel.grim --set bonus=3 {BOTS} --games 500"
    part = stopped(f"{line} --json", 4 * 9 + 3)
    assert (part["games"], part["interrupted"]) == (9, True)
    assert without_notes(kibitz.json(part["command"])) == without_notes(part)
    assert "the first 9 of 500 games of each" in stopped(line, 4 * 9 + 3).out


def test_compare_keeps_its_figures_if_the_playtests_are_interrupted(stopped, kibitz, monkeypatch):
    kibitz("play duel.grim --seat p1=random --seat p2=random --out playtests/one.jsonl")
    monkeypatch.setattr(playtests, "judge", press)
    part = stopped(f"compare duel.grim --set bonus=3 {BOTS} --games 5 --json", -1)
    assert (part["games"], part["playtests"], part["interrupted"]) == (5, None, True)


@pytest.mark.parametrize(
    ("values", "moves", "games"), [(3, 6 * 5 + 3, 5), (9, 2 * 9 * 16 + 70, 16)]
)
def test_a_sweep_gives_every_value_the_same_deals(stopped, kibitz, values, moves, games):
    line = f"sweep duel.grim bonus=1..{values} {BOTS} --games 1000000000 --target even --out all"
    part = stopped(f"{line} --json", moves)
    assert [point["games"] for point in part["points"]] == [games] * values
    assert part["games"] == games and part["target"]["new_deals"] is None
    assert kibitz.json(part["command"])["points"] == part["points"]
    assert sorted(os.listdir("all")) == ["sweep.csv", "sweep.png"]


def test_a_sweep_names_the_values_that_it_never_reached(stopped):
    out = stopped(f"sweep duel.grim bonus=1..3 {BOTS} --target even --csv part.csv", 5).out
    assert "the first 1 of 200 games at 2 of the 3 values" in out and out.count("not played ") == 1
    assert "may have been lucky" in out
    with open("part.csv", encoding="utf-8-sig") as table:
        assert [row["games"] for row in csv.DictReader(table)] == ["1", "1", "0"]


def test_a_sweep_is_whole_if_only_the_check_of_its_best_is_interrupted(stopped):
    part = stopped(f"sweep duel.grim bonus=1,2 {BOTS} --games 8 --target even --json", 32 + 7)
    assert part["games"] == 8 and "--games 3 --seed 1" in part["target"]["new_deals"]["command"]


@pytest.mark.parametrize(
    "line",
    [
        "match duel.grim policy:pressing random",
        "rate tic_tac_toe policy:policies.py:pressing",
        f"sim duel.grim {BOTS} --csv part.csv",
        f"sweep duel.grim bonus=1,2 {BOTS} --out part",
        f"compare duel.grim --set bonus=3 {BOTS} --csv part.csv",
        f"analyze duel.grim {BOTS} --out part",
        f"report duel.grim {BOTS} --out part.html",
    ],
)
def test_with_nothing_finished_it_says_so_and_writes_nothing(stopped, line):
    document = stopped(f"{line} --json", 1)
    assert document["interrupted"] and "before there was a finished" in document["error"]
    ran = stopped(line, 1)
    assert ran.out == "" and "Interrupted before" in ran.err and not list(Path().glob("part*"))


def test_rate_rates_the_games_that_finished(stopped):
    line = "rate tic_tac_toe policy:policies.py:pressing --games 100000"
    part = stopped(f"{line} --json", 200)
    assert part["interrupted"] and 30 < part["games"] < 80
    assert part["games"] == sum(rung["games"] for rung in part["ladder"])
    assert part["interval"][0] - 100 < 0 < part["interval"][1] + 100  # it plays at random
    assert f"counts the {part['games']} games that finished" in stopped(line, 200).out


@pytest.mark.parametrize("command", ["analyze", "report"])
def test_an_analysis_keeps_the_verdicts_that_were_in(stopped, kibitz, monkeypatch, command):
    monkeypatch.setattr(stalling, "examine", press)
    part = stopped(f"{command} duel.grim --games 20 --bots mcts:2 --json", -1)
    assert "seat_advantage" in part["detectors"] and "stalling" not in part["detectors"]
    assert "not run: stalling" in part["notes"][0] and not list(Path().glob("*.html"))
    assert kibitz.json(part["command"])["detectors"] == part["detectors"]


def test_a_report_does_without_a_ladder_that_was_interrupted(stopped, monkeypatch):
    monkeypatch.setattr(contents, "ladder_rungs", press)
    part = stopped("report duel.grim --games 20 --bots mcts:2 --json", -1)
    assert part["ladder"] == [] and "--no-ladder" in shlex.split(part["command"])
    assert "--no-ladder" in Path(part["report"]).read_text("utf-8")


def test_more_presses_lose_nothing_unless_they_go_on(monkeypatch):
    with interrupts.interruptible():
        assert interrupts.so_far(lambda: "result") == ("result", False)
        press()
        press()
        monkeypatch.setattr(interrupts, "_PATIENCE", -1)
        with pytest.raises(SystemExit, match="130"):
            press()


def test_native_games_come_back_to_be_stopped_and_are_the_same_for_it(monkeypatch):
    game, deals, calls = shelf("connect_four"), range(20_000), []
    whole = random_games.play(game, 0, deals, 9)
    assert (
        whole.row("moves")[-9:].tolist()
        == random_games.play(game, 0, deals[-9:], 9).row("moves").tolist()
    )
    stop, play_all = threading.Event(), random_games._play_all
    monkeypatch.setattr(
        random_games, "_play_all", lambda *given: stop.set() or calls.append(1) or play_all(*given)
    )
    with pytest.raises(CancelledError):
        random_games.play(game, 0, deals, 9, stop)
    assert calls == [1] and Tally.of(whole).games == 20_000


def test_what_helpers_finished_is_kept_up_to_the_first_gap():
    class Busy:
        """While it plays batch 2, a helper hands in 1 and 3."""

        def play(self, batch):
            if batch == 0:
                taken.append(executor._take())
                return batch
            for number, future in (*taken, executor._take()):
                future.set_result((number,))
            raise KeyboardInterrupt

    executor, taken, results = process_pool.ProcessPool(Busy(), None, 1), [], []
    with pytest.raises(KeyboardInterrupt):
        results.extend(executor.share(range(9)))
    assert results == [0, 1]


def test_ctrl_c_to_the_process_group_stops_slow_bots_and_their_helpers(stopped):
    line = "-m kibitz sim duel.grim --bots policy:slow --games 100000 --workers 2 --json"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *line.split()], process_group=0, **pipes) as process:
        try:
            while not Path("stuck").exists() and process.poll() is None:
                time.sleep(0.02)
            os.killpg(process.pid, signal.SIGINT)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130 and "Traceback" not in err
    assert json.loads(out)["interrupted"] and json.loads(out)["games"] > 0
    with pytest.raises(ProcessLookupError):
        os.kill(int(next(Path().glob("helper *")).name.split()[1]), 0)
