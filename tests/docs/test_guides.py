"""The guide to adding a learner is followed to the letter."""

import json
import re
from pathlib import Path

from kibitz.learn import learners

GUIDE = Path(__file__).parents[2] / "docs/internals.md"


def test_one_new_file_is_a_new_learner(run, tmp_path, monkeypatch):
    section = GUIDE.read_text("utf-8").partition("## Adding a learner")[2]
    (tmp_path / "brisk.py").write_text(re.search(r"(?s)```python\n(.*?)```", section)[1], "utf-8")
    monkeypatch.setattr(learners, "__path__", [*learners.__path__, str(tmp_path)])
    command = "learn tic_tac_toe --learner brisk --size 4x1 --minutes 0.001 --no-rate --out run"
    assert "brisk takes no --priorities" in run(*command.split(), "--priorities").err
    for more in ([], ["--resume"]):
        done = json.loads(run(*command.split(), *more, "--json").out)
        assert done["learner"] == "brisk" and done["decisions"] > 0
