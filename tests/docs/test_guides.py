"""The guides to working on Kibitz are followed to the letter."""

import doctest
import json
import re
import subprocess
import sys
from pathlib import Path

from kibitz.learn import learners

GUIDE = Path(__file__).parents[2] / "docs/internals.md"
TRACE = GUIDE.with_name("architecture.md")


def test_one_new_file_is_a_new_learner(run, tmp_path, monkeypatch):
    section = GUIDE.read_text("utf-8").partition("## Adding a learner")[2]
    (tmp_path / "brisk.py").write_text(re.search(r"(?s)```python\n(.*?)```", section)[1], "utf-8")
    monkeypatch.setattr(learners, "__path__", [*learners.__path__, str(tmp_path)])
    command = "learn tic_tac_toe --learner brisk --size 4x1 --minutes 0.001 --no-rate --out run"
    assert "brisk takes no --priorities" in run(*command.split(), "--priorities").err
    for more in ([], ["--resume"]):
        done = json.loads(run(*command.split(), *more, "--json").out)
        assert done["learner"] == "brisk" and done["decisions"] > 0


def block(text, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", text)[1]


def test_the_game_that_is_traced_through_the_compiler(tmp_path, monkeypatch):
    (tmp_path / "dare.grim").write_text(block(TRACE.read_text("utf-8"), "yaml"), "utf-8")
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testfile(str(TRACE), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


def test_one_new_file_is_a_new_step(tmp_path):
    part = block(GUIDE.read_text("utf-8").partition("## Adding a part")[2], "python")
    rules = block(TRACE.read_text("utf-8"), "yaml").replace(
        "  - turns", "  - burn: deck\n  - turns"
    )
    (tmp_path / "dare.grim").write_text(rules, "utf-8")
    count = "kibitz.load('dare.grim').start().to_json()['containers']['deck']['count']"
    # In a process of its own, since a part cannot be unregistered.
    command = [sys.executable, "-c", f"{part}\nimport kibitz\nprint({count})"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == "0"
