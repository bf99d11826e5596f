"""Running the lab's commands."""

import json
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from kibitz.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def kibitz(capsys, tmp_path, monkeypatch):
    """Runs a command line on one worker, in a folder that holds `race.py`."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(Path(__file__).with_name("race.py"), tmp_path)

    def run(line):
        words = shlex.split(line.removeprefix("kibitz "))
        alone = ["--workers", "1"] * (
            "--workers" not in words and words[0] not in ("play", "replay")
        )
        with pytest.raises(SystemExit) as stopped:
            main([*words, *alone])
        return Ran(stopped.value.code, *capsys.readouterr())

    def document(line):
        ran = run(f"{line} --json")
        assert ran.code == 0, ran.err
        return json.loads(ran.out)

    run.json = document
    return run


@pytest.fixture
def solo(kibitz):
    """The race as a Python game for one, which lasts three turns."""
    Path("solo.py").write_text(
        Path("race.py").read_text()
        + """
def initial_state(rng, setup):
    return {"at": {"p1": HEAD_START}, "turn": "p1", "left": 3}

def apply(state, action, rng):
    at = state["at"]["p1"] + (1 if action == "walk on" else 2)
    return {"at": {"p1": at}, "turn": "p1", "left": state["left"] - 1}

def is_terminal(state):
    return not state["left"]
"""
    )
    return "solo.py --players 1"
