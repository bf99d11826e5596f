"""Stores one file of each format, as a user of this version would have it.

`python tests/released/store.py` is run once for a release that changes a format. It makes a new
folder, and those of earlier releases are never written again.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

import kibitz
from kibitz.engine.shelf import SHELF
from server.clients import serving

AGENTS = {
    "ppo": "stones.grim --learner ppo --size 4x1",
    "sb3": "lines.grim --learner sb3",
    "residual": "lines.grim --learner alphazero --size 4x1",
    "conv": "lines.grim --learner alphazero --body conv --size 2x1",
    "muzero": "lines.grim --learner muzero --size 4x1",
    "efficientzero": "lines.grim --learner efficientzero --size 4x1",
}
RESUMABLE = ("ppo", "muzero")


def command(words):
    line = [sys.executable, "-m", "kibitz", *words.split(), "--json"]
    return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)


def opinion(folder, rules):
    """What an agent thinks after the first moves."""
    game = kibitz.load(folder.parent.parent / rules)
    state = game.start(1)
    for _ in range(2):
        state = state.play(min(state.moves()))
    found = kibitz.seat(f"agent:{folder}", game).evaluate(state.view(state.seat))
    return {"rules": rules, "win_chances": found.win_chances, "policy": found.policy}


def a_table():
    """One that is unfinished, with a note."""
    with serving("stones.grim", "--data", "tables") as (_, host):
        table = host.table("stones", None, None, seed=1)
        players = host.seat_all(table, "moves=1")
        for count in range(5):
            mover = next(each for each in players if each.at(count)["request"])
            mover.move(min(mover.table["request"]["moves"]))
        seen = players[0].do("note", text="Stone feels scarce.")
    with serving("stones.grim", "--data", "tables") as (process, _):
        process.terminate()  # a clean stop folds SQLite's log into the one file
        process.wait()
    return {"link": players[0].link, **{key: seen[key] for key in ("view", "notes", "move_count")}}


def store():
    command("init stones")
    for name in ("stones.grim", "buildings.csv", "kibitz.toml", ".kibitz/owned.json"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copyfile(Path("stones") / name, name)
    shutil.rmtree("stones")
    rules = (SHELF / "tic_tac_toe/tic_tac_toe.grim").read_text("utf-8")
    Path("lines.grim").write_text(rules.replace("columns: 3", "columns: 4"), "utf-8")
    command("play stones.grim --seat p1=random --seat p2=mcts:8 --seed 1 --out game.jsonl")
    expected = {"agents": {}, "table": a_table()}
    for name, words in AGENTS.items():
        folder = Path("agents") / name
        command(f"learn {words} --minutes 0.03 --workers 1 --no-rate --out {folder}")
        shutil.rmtree(folder / "checkpoints")
        if name not in RESUMABLE:
            (folder / "training.safetensors").unlink()
        expected["agents"][name] = opinion(folder, words.split()[0])
    command("rate lines.grim random --games 2")
    shutil.copytree(Path(os.environ["KIBITZ_CACHE"]) / "ladders", "ladders")
    rungs = json.loads(next(Path("ladders").rglob("ladder.json")).read_bytes())["rungs"]
    expected["ladder"] = [[rung["spec"], rung["rating"]] for rung in rungs]
    Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    home = Path(__file__).with_name(metadata.version("kibitz")).resolve()
    if home.exists():
        sys.exit(f"{home} is a promise to that release's users, so it is never written again")
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as cache:
        os.environ["KIBITZ_CACHE"] = cache
        os.chdir(work)
        store()
        shutil.copytree(work, home)
