"""What a release's user docs show stays, and nothing else is promised."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kibitz
from kibitz.agents.encoders import ENCODERS
from kibitz.cli import welcome
from kibitz.learn import learners
from kibitz.learn.bodies import SIZES
from kibitz.learn.hardware import DEVICES
from released import documents
from released.shown import PLACES, is_shown
from released.surface import commands, listed, public_names

DOCS = "".join(page.read_text("utf-8") for page in Path(__file__).parents[2].glob("docs/**/*.md"))
COMMANDS = {name: each for name, each in commands() if not hasattr(each, "commands")}


def test_every_released_name_is_kept_and_every_new_one_is_listed():
    now = public_names()
    assert listed() - now == set(), "these have been released, so they must stay"
    assert now - listed() == set(), "the docs show these, so run tests/released/surface.py"


def test_every_released_key_is_still_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(documents.LIST.read_text("utf-8").splitlines()) - documents.public_keys() == set()


def test_only_what_the_docs_show_is_promised():
    members = [line for line in listed() if line.partition(".")[0] in PLACES]
    keys = documents.LIST.read_text("utf-8").splitlines()
    assert [line for line in (*members, *keys) if not is_shown(line)] == []
    assert not any(map(is_shown, ["Game.entry_points", "State.block", "kibitz sim.no_such_key"]))


@pytest.mark.parametrize("words", ["sim go --games 0", "sim go --gmaes 1", "smi"])
def test_a_misused_command_still_gives_its_one_document(words, run):
    done = run(*words.split(), "--json")
    assert done.code == 2 and json.loads(done.out)["error"] in done.err


def test_every_public_name_is_in_the_docs():
    """Routes are written in another way there."""
    lines = (line for line in listed() if not re.search(r":|/", line))
    words = {re.split(r"[ .]", line)[-1].replace("--no-", "--") for line in lines}
    docs = DOCS.replace("--no-", "--")
    assert {word for word in words if not re.search(rf"(?<![\w-]){word}\b", docs)} == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_follows_the_pattern(name):
    command = COMMANDS[name]
    assert re.fullmatch(r"[A-Z][^\n]*\.", command.help)
    flags = {flag: each for each in command.params for flag in each.opts}
    assert "--json" in flags
    assert ("--players" in flags) <= ("--set" in flags)
    assert ("--cluster" in flags) <= ("--workers" in flags) <= ("--seed" in flags)
    for each in command.params:
        assert each.help.endswith("."), each.name
    for flag in {"--players", "--seed", "--games", "--workers"} & set(flags):
        assert flags[flag].metavar == "N"


@pytest.mark.parametrize(
    "words",
    ["rules", "ir", "check --games 1", "play --seat p1=random --seat p2=random", "sim --games 2",
     "match random random --games 2", "search --nodes 9", "rulebook",
     "compare --set-a to_win=2 --games 2 --workers 1"],
)  # fmt: skip
def test_every_document_on_a_game_says_which(words, run):
    command, *rest = words.split()
    document = json.loads(run(command, "tic_tac_toe", *rest, "--json").out)
    about = [document[key] for key in ("game", "players", "fingerprint")]
    assert about == ["tic_tac_toe", 2, kibitz.load("tic_tac_toe").fingerprint]


def test_alone_it_says_what_to_try_and_its_help_lists_every_command(run):
    alone, (_, top) = run(), next(commands())
    suggested = re.findall(r"(?m)^  kibitz (\w+)", alone.out)
    assert alone.code == 0 and len(suggested) > 3 and set(suggested) <= set(top.commands)
    assert sorted(sum(welcome.SECTIONS.values(), ())) == sorted(top.commands)
    assert "..." not in run("--help").out.partition("\n")[2]
    assert re.fullmatch(r"kibitz \d+\.\d+\.\d+\n", run("--version").out)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", ["replay", "report"]),
        ("sim --b", ["--bots"]),
        ("play q", ["quarry", "quest.grim", "queue" + os.sep]),
        ("match go random bot:m", ["bot:master"]),
        ("learn go --learner ", learners.names()),
        ("learn go --body ", SIZES),
        ("learn go --encoder ", ENCODERS),
        ("learn go --device ", DEVICES),
    ],
)
def test_the_shell_completes(typed, offered, run, monkeypatch):
    Path("quest.grim").touch()
    Path("queue").mkdir()
    monkeypatch.setenv("_KIBITZ_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"kibitz {typed}")
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ") + 1))
    assert run().out.split() == list(offered)


def test_help_and_completion_wait_for_nothing_heavy():
    script = "import sys, kibitz.cli as c; c.completion.games(''); print(*sys.modules)"
    found = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "llvmlite", "torch", "numba", "fastapi"} & set(found.stdout.split())
