"""Follows docs/design-loop.md in a new project, with Kibitz installed from a wheel."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from editing import add, edit
from scripted import serving

server = pytest.fixture(serving, name="server")

ROOT = Path(__file__).parents[2]
# One process for all the commands, since starting each would take longer than running it.
DRIVER = """
import contextlib, io, json, sys
from kibitz import cli

print(json.dumps(cli.__file__), flush=True)
for line in sys.stdin:
    words, typed = json.loads(line)
    sys.stdin, out = io.StringIO(typed), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(out):
        try:
            cli.main(words)
        except SystemExit as ending:
            print(json.dumps([ending.code, out.getvalue()]), file=sys.__stdout__, flush=True)
"""


def install(tmp_path):
    source, ignored = tmp_path / "source", shutil.ignore_patterns("__pycache__", "*.egg-info")
    for folder in ("src", "docs/language", "examples"):
        shutil.copytree(ROOT / folder, source / folder, ignore=ignored)
    for file in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
    words = ["--no-build-isolation", "--target", tmp_path / "site", source]
    subprocess.run([*pip, *words], check=True, capture_output=True)
    shipped = {path.relative_to(tmp_path / "site") for path in (tmp_path / "site").rglob("*.*")}
    assert {
        path.relative_to(source / "src") for path in source.glob("src/kibitz/**/*.*")
    } <= shipped
    shutil.rmtree(source)
    return tmp_path / "site"


@pytest.fixture
def kibitz(server, run, tmp_path, monkeypatch):
    site = install(tmp_path)
    (tmp_path / "town").mkdir()
    monkeypatch.chdir(tmp_path / "town")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = {**os.environ, "PYTHONPATH": str(site)}
    with subprocess.Popen([sys.executable, "-c", DRIVER], env=environment, **pipes) as driver:
        assert Path(json.loads(driver.stdout.readline())).is_relative_to(site)

        def command(line, typed=""):
            print(json.dumps([shlex.split(line)[1:], typed]), file=driver.stdin, flush=True)
            code, out = json.loads(driver.stdout.readline())
            assert code == 0, out
            return out

        yield command


def make_it_ours():
    for page in (*Path("mechanics").glob("*.md"), *Path("rulings").glob("*.md")):
        add(page, "\nAnd we agree.\n")


def test_the_nine_stages(kibitz, server, run):
    page = (ROOT / "docs/design-loop.md").read_text(encoding="utf-8")
    commands = re.findall(r"(?m)^kibitz .*", page)
    server.script = ["MOVE: fish", *["MOVE: rest"] * 12]
    add(sheet := "../cards.csv", "Name,Qty\nWall,2\n")
    assert "1 kind, 2 pieces" in kibitz(f"kibitz init ../blank --cards {sheet}")
    kibitz("kibitz init")
    assert "done " not in kibitz("kibitz gates --stages")
    make_it_ours()
    edit("town.grim", "Never nothing and never the best.", "A consolation.")
    kibitz("kibitz rulebook")
    assert "NEXT     6. simulate" in kibitz("kibitz gates --stages")
    for command in commands[:-1]:
        if command.split()[1] in ("sweep", "analyze"):  # the wheel would compile every kernel anew
            assert run(*command.split()[1:], "--games", 8, "--workers", 1).code == 0
        elif command != commands[-1]:
            kibitz(command, typed="note May I rest twice?\n" + "rest\n" * 12)
    left = kibitz(commands[-1])
    assert "done     7. rulebook test\ndone     8. human table" in left
    assert '"playtests: friday.jsonl:1"' in left

    about = ", ".join(["rest", *re.findall(r'"about: (\w+)"', left)])
    head = f"title: Resting twice\ndate: 2031-04-25\nabout: {about}\nplaytests: friday.jsonl:1"
    add("rulings/2031-04-25-resting.md", f"---\n{head}\n---\nYes.\n")
    assert kibitz("kibitz gates --stages").count("done ") == 9
    assert Path("reports/first/checks.csv").read_text().count("stalling") == 0
    assert "# Steps" in kibitz("kibitz transcribe rulebook/rulebook.md --prompt-only")


def test_a_change_to_the_rules_reopens_the_stages_that_rested_on_them(enter, run, server):
    enter(python=True)
    make_it_ours()
    add("config.py", "# We chose these.\n")

    def open_stages():
        stages = json.loads(run("gates", "--stages", "--json").out)["stages"]
        return {n: " ".join(each["to_do"]) for n, each in enumerate(stages, 1) if not each["done"]}

    model = "p1=llm:tiny,rulebook=rulebook/rulebook.md,tries=1,otherwise=random"
    server.script = ["MOVE: fish", *["MOVE: rest"] * 23]
    play = ("play", "--seat", "p2=random", "--out")
    run(*play, "playtests/helped.jsonl", "--seat", model)
    assert list(open_stages()) == [6, 7, 8, 9]
    run(*play, "playtests/model.jsonl", "--seat", model)
    run(*play, "playtests/friday.jsonl", typed="note Good fun.\n" + "rest\n" * 12)
    assert list(open_stages()) == [6]

    edit("config.py", "CAMP_YIELD = 1", "CAMP_YIELD = 2")
    edit("mechanics/pitch.md", "minutes: 15", "questions: [May I pass?]")
    edit("mechanics/sites.md", "    room: half the table, rounded up\n", "")
    add("mechanics/core_loop.md", "TODO")
    left = open_stages()
    assert list(left) == list(range(1, 10))
    assert "its room" in left[2]
    assert "friday.jsonl" in left[8]
