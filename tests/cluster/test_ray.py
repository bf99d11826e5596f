"""One test, since a cluster is dear to start and each test may go to another process."""

import contextlib
import csv
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest

import kibitz
import loopback
from kibitz.agents.files import read_agent
from kibitz.learn.playing.actors import ThreadActor
from kibitz.learn.playing.selfplay import SelfPlay
from kibitz.runtime.shelf import SHELF
from kibitz.workers.cluster import connection, version

# Every process of the nodes runs this first.
BLINDFOLD = """
import os, sys

def check(event, arguments):
    if event in ("open", "os.listdir", "os.scandir") and not isinstance(arguments[0], int | None):
        if os.path.abspath(os.fsdecode(arguments[0])).startswith(os.environ["HIDDEN"]):
            raise FileNotFoundError(f"{arguments[0]} is on another machine")
    if event == "import" and arguments[0].startswith("kibitz"):
        if os.path.exists(os.environ["MARKS"] + "/uninstalled"):
            raise ModuleNotFoundError("No module named 'kibitz'")

sys.addaudithook(check)
"""
POLICIES = """
import itertools, os, pathlib, signal, time

MARKS = os.environ.get("MARKS")  # only on a node

def is_first(name):
    try:
        os.symlink(str(os.getpid()), f"{MARKS}/{name}")
    except FileExistsError:
        return False
    return True

def anything(view, rng):
    return rng.choice(view.moves())

def dying(view, rng):
    move = anything(view, rng)
    if MARKS and rng.random() < 0.05 and is_first("died"):
        os.kill(os.getpid(), signal.SIGKILL)
    return move

def stranded(view, rng):
    import ray
    if MARKS and ray.get_runtime_context().get_node_id() == os.readlink(f"{MARKS}/doomed"):
        is_first("stranded")
        time.sleep(600)
    deadline = time.monotonic() + 120
    while MARKS and not os.path.islink(f"{MARKS}/stranded"):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return anything(view, rng)

asked = itertools.count()

def stuck(view, rng):
    if next(asked) > 40:
        is_first("stuck")
        time.sleep(600)
    return anything(view, rng)

def peeking(view):
    pathlib.Path(os.environ["HIDDEN"], "home", "policies.py").read_text()
    return view.moves()[0]

def broken(view):
    return 1 / 0
"""
COUNTING = """
import config

def initial_state(rng, setup): return [0, rng.below(2)]
def to_move(state): return f"p{state[1] + 1}"
def legal_actions(state): return [1, 2]
def apply(state, action, rng): return [state[0] + action + 0 // config.DIVISOR, 1 - state[1]]
def is_terminal(state): return state[0] >= config.GOAL
def scores(state): return {"p1": state[1], "p2": 1 - state[1]}
def observation(state, seat): return state
def serialize(state): return str(state)
def render(state, seat): return str(state)
"""


def write_games(home):
    shutil.copytree(SHELF / "kuhn_poker", home)
    shutil.copytree(home / "agent", home.parent / "an,agent")
    (home / "policies.py").write_text(POLICIES)
    (home / "counting.py").write_text(COUNTING)
    (home / "config.py").write_text("GOAL = 9\nDIVISOR = 1\n")
    rules = (SHELF / "quarry/quarry.grim").read_text()
    (home / "quarry.grim").write_text(rules.replace("buildings.csv", "tables/buildings.xlsx"))
    book = openpyxl.Workbook()
    for row in csv.reader((SHELF / "quarry/buildings.csv").read_text().splitlines()):
        book.active.append(row)
    (home / "tables").mkdir()
    book.save(home / "tables/buildings.xlsx")


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def site(tmp_path, monkeypatch, run):
    hidden, marks = tmp_path / "driver", tmp_path / "marks"
    marks.mkdir()
    (marks / "sitecustomize.py").write_text(BLINDFOLD)
    write_games(hidden / "home")
    monkeypatch.chdir(hidden)
    monkeypatch.setenv("HIDDEN", str(hidden))
    path = os.pathsep.join([str(marks), str(Path(kibitz.__file__).parent.parent)])
    with loopback.cluster(2, {"MARKS": str(marks), "PYTHONPATH": path}) as nodes:
        site = SimpleNamespace(nodes=nodes, home=hidden / "home", marks=marks)

        def document(*words, code=0):
            result = run(*words, "--json")
            assert result.code == code, result.err
            # The connection outlasts the command here, so Ray's news may come before or after.
            return json.JSONDecoder().raw_decode(result.out, result.out.index("{\n"))[0]

        site.here = lambda *words, **how: document(*words, "--workers", 1, **how)
        site.there = lambda *words, **how: document(*words, "--cluster", nodes.address, **how)
        yield site


def test_a_cluster_of_two_nodes(site, subtests, monkeypatch):
    printing = contextlib.redirect_stdout(sys.stdout)
    # Ray starts new workers for each connection, so the commands share one.
    with connection.joined(site.nodes.address) as cluster, printing:
        assert cluster.size() == "2 cores on 2 nodes"
        monkeypatch.setattr(connection, "joined", lambda _: contextlib.nullcontext(cluster))
        for check in (
            workers_need_this_very_kibitz,
            figures_are_those_of_one_machine,
            failures_are_told_as_on_one_machine,
            a_killed_worker_loses_and_repeats_nothing,
            a_killed_node_loses_and_repeats_nothing,
            learners_train_from_remote_games,
        ):
            with subtests.test(check.__name__):
                check(site)
    with subtests.test("ctrl_c"):
        ctrl_c_leaves_nothing_running(site)


def workers_need_this_very_kibitz(site):
    sim = functools.partial(site.there, "sim", "kuhn_poker", "--games", 1, code=2)
    (site.marks / "uninstalled").touch()
    try:
        assert "has no Kibitz that it can use (No module named 'kibitz')" in sim()["error"]
    finally:
        (site.marks / "uninstalled").unlink()
    with pytest.MonkeyPatch.context() as patch:
        theirs = version.exact_version()
        patch.setattr(version, "exact_version", lambda: "9.9")
        assert f"has Kibitz {theirs}, and this is Kibitz 9.9; install the same" in sim()["error"]


def figures_are_those_of_one_machine(site):
    kuhn, policy = "home/kuhn_poker.grim", f"policy:{site.home}/policies.py:anything"
    agent = f"agent:{site.home.parent}/an,agent,temperature=2"
    for words in (
        ("sim", site.home / "quarry.grim", "--games", 2000, "--seed", 3),
        ("sim", "home/counting.py", "--set", "GOAL=12", "--seat", f"p1={policy}", "--games", 60),
        ("match", kuhn, agent, "policy:anything", "--games", 60),
        ("compare", f"../driver/{kuhn}", "kuhn_poker", "--bots", "agent:shelf", "--games", 20),
        ("analyze", kuhn, "--only", "seat_advantage", "--games", 20, "--bots", "mcts:2"),
    ):
        there, here = site.there(*words), site.here(*words)
        for finding in (*there.get("findings", ()), *here.get("findings", ())):
            del finding["example"]  # each run has a folder of its own
        assert there == here


def failures_are_told_as_on_one_machine(site):
    words = "sweep", site.home / "counting.py", "DIVISOR=1,0,2", "--games", 12, "--out", "plot.svg"
    there = site.there(*words, code=1)
    os.remove("plot.svg")
    assert there == site.here(*words, code=1)
    assert there["points"][1]["error"].startswith(f"{site.home}/counting.py:7")
    assert [point.get("games") for point in there["points"]] == [12, None, 12]

    words = "match", "home/kuhn_poker.grim", "--games", 2, "random"
    error = site.there(*words, "policy:broken", code=2)["error"]
    assert error.startswith("policy:broken failed at line 46: ZeroDivisionError")
    error = site.there(*words, "policy:peeking", code=2)["error"]
    assert "failed at what works here" in error and "is on another machine" in error


def same_figures(site, policy):
    words = "sim", "home/kuhn_poker.grim", "--bots", f"policy:{policy}", "--games", 200
    there = site.there(*words)
    assert there["games"] == 200 and there == site.here(*words)


def a_killed_worker_loses_and_repeats_nothing(site):
    same_figures(site, "dying")
    assert (site.marks / "died").is_symlink()


def a_killed_node_loses_and_repeats_nothing(site):
    doomed = site.nodes.started[1]
    (site.marks / "doomed").symlink_to(doomed.node_id)

    def kill_it_at_work():
        until((site.marks / "stranded").is_symlink)
        site.nodes.kill(doomed)

    killing = threading.Thread(target=kill_it_at_work)
    killing.start()
    same_figures(site, "stranded")
    killing.join()
    assert not doomed.any_processes_alive()


def learners_train_from_remote_games(site):
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(SelfPlay, "_think")  # so that no network can play in this process
        patch.delattr(ThreadActor, "play")
        for game, learner in (("home/kuhn_poker.grim", "ppo"), ("tic_tac_toe", "alphazero")):
            words = "learn", game, "--learner", learner, "--size", "16x1", "--out", learner
            words += "--no-rate", "--device", "cpu", "--minutes", 0.002
            first = site.there(*words)
            before = read_agent(Path(learner))[1]
            second = site.there(*words, "--resume")
            after = read_agent(Path(learner))[1]
            assert second["decisions"] > first["decisions"] > 0 and second["games"] > 0
            assert not np.array_equal(before["layers.0.weight"], after["layers.0.weight"])


def ctrl_c_leaves_nothing_running(site):
    import psutil  # Ray carries it

    words = ["sim", "home/kuhn_poker.grim", "--bots", "policy:stuck", "--json"]
    words += ["--workers", "1"]  # so that the earlier deals are in by the time that it sticks
    command = [sys.executable, "-m", "kibitz", *words, "--cluster", site.nodes.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as driver:
        try:
            until(lambda: (site.marks / "stuck").is_symlink() or driver.poll())
            worker = int(os.readlink(site.marks / "stuck"))
            driver.send_signal(signal.SIGINT)
            document = json.loads(driver.communicate(timeout=60)[0])
            assert driver.returncode == 130 and document["interrupted"]
        finally:
            driver.kill()
    games = ["--games", document["games"]]
    alone = site.here("sim", "home/kuhn_poker.grim", "--bots", "policy:anything", *games)
    assert 0 < document["games"] < 200 and document["wins"] == alone["wins"]
    until(lambda: not psutil.pid_exists(worker), 30)
    head = site.nodes.started[0]
    until(lambda: not any("kibitz" in each.name() for each in site.nodes.processes(head)), 30)
