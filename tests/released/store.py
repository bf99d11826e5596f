"""Stores one file of each format, as a user of this version would have it.

`python tests/released/store.py` is run once for a release that changes a format. It makes a new
folder, and those of earlier releases are never written again. With the word `tables` it stores
only a server's tables, under the number of their schema, as soon as that is raised.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))

import kibitz
from kibitz.arena import ladder, rating
from kibitz.runtime.shelf import SHELF
from kibitz.server import database
from server.clients import serving, token_of

AGENTS = {
    "ppo": "stones/stones.grim --learner ppo --size 4x1",
    "counts": "stones/stones.grim --learner ppo --size 4x1 --encoder counts",
    "sb3": "lines.grim --learner sb3",
    "residual": "lines.grim --learner alphazero --size 4x1",
    "conv": "lines.grim --learner alphazero --body conv --size 2x1",
    "planes": "lines.grim --learner alphazero-puct --size 4x1 --encoder planes",
    "muzero": "lines.grim --learner muzero --size 4x1",
    "efficientzero": "lines.grim --learner efficientzero --size 4x1",
    "own": "lines.grim --learner ppo --body own.py:tower --encoder own.py:clock",
    "python": "race.py --learner ppo --size 4x1",
}
RESUMABLE = ("ppo", "sb3", "residual", "muzero", "efficientzero", "python")
HOSTED = ("stones", "lines.grim", "race.py", "bids.grim")
STANDING = ("status", "move_count", "view", "notes", "sealed")
BIDS = """grim: 1
game: {name: Bids, players: 2}
variables:
  total: {per: player}
flow:
  - simultaneous:
      - choose: bid from 1 to 3
      - total += bid
scoring: {score: total}
"""
OWN = """from torch import nn


def tower(features, outputs):
    return nn.Linear(features, outputs)


def clock(view):
    return [view.move_count, *view.scores]
"""
LEARNING = """

def all_actions():
    return ["walk on", "=run"]


def encode(observation):
    return list(observation["at"].values())
"""


def command(words, typed=""):
    line = [sys.executable, "-m", "kibitz", *shlex.split(words), "--json"]
    done = subprocess.run(line, input=typed.encode(), stdout=subprocess.PIPE)
    assert "error" not in json.loads(done.stdout), done.stdout


def opinion(folder, rules):
    """What an agent thinks after the first moves."""
    game = kibitz.load(rules)
    state = game.start(1)
    for _ in range(2):
        state = state.play(min(state.moves()))
    found = kibitz.seat(f"agent:{folder},trust=yes", game).evaluate(state.view(state.seat))
    return {"rules": rules, "win_chances": found.win_chances, "policy": found.policy}


def games():
    command("init stones")
    for page in Path("stones/.kibitz").rglob("*.md"):  # the reference, which `upgrade` restores
        page.unlink()
    rules = (SHELF / "tic_tac_toe/tic_tac_toe.grim").read_text("utf-8")
    Path("lines.grim").write_text(rules.replace("columns: 3", "columns: 4"), "utf-8")
    race = (Path(__file__).parents[1] / "lab/race.py").read_text("utf-8")
    Path("race.py").write_text(race + LEARNING, "utf-8")
    Path("own.py").write_text(OWN, "utf-8")


def records():
    """With each type of line, a setting and a position. Gives each one's game."""
    bots = "--seat p1=random --seat p2=mcts:8 --seed 1"
    command(f"play stones {bots} --set 'building[Wall].points=1' --out stones.jsonl")
    command(f"play race.py {bots} --set POST=4 --out race.jsonl")
    start = "--position '4/1x2/4 p2' --seat p1=random --seed 1"
    command(f"play lines.grim {start} --seat p2=human --out lines.jsonl", "note Why?\na1\nquit\n")
    command("play --resume lines.jsonl --seat p2=random")
    return {"stones.jsonl": "stones", "race.jsonl": "race.py", "lines.jsonl": "lines.grim"}


def _play(players, moves):
    for _ in range(moves):
        count = max(each.table["move_count"] for each in players)
        mover = next(each for each in players if each.at(count)["request"])
        mover.move(min(mover.table["request"]["moves"]))


def _journals(host):
    """Between them, these tables have every type of entry. Gives a link to each."""
    first, second = players = host.seat_all(host.table("lines", None, None), "moves=1")
    _play(players, 3)
    first.do("name", name="North")
    first.do("undo", move_count=3)
    asked = second.until(lambda table: table["undo"]["proposal"])["undo"]["proposal"]
    second.do("vote", proposal=asked["id"], agree=True)
    first.do("note", text="That was hasty.")
    (racer,) = host.seat_all(host.table("race", None, "rookie", seed=1), "moves=1")
    racer.move("=run")
    racer.at(2)
    closed = host.table("stones", None, None, seed=1)
    _play(host.seat_all(closed, "moves=1"), 3)
    host.http.post(f"/api/tables/{closed['observer'].removeprefix('/t/')}/close")
    sealing = host.seat_all(host.table("bids", None, None, seed=1), "moves=1")[0]
    for _ in range(2):
        if sealing.table["sealed"]:
            sealing.do("undo", move_count=0)
        sealing.move(min(sealing.until(lambda table: table["request"])["request"]["moves"]))
    return [first.link, racer.link, closed["seats"][0]["link"], sealing.link, *_evening(host)]


def _evening(host):
    """A game with a timer, a seat given away, an undo and a resignation; and its rematch."""
    table = host.table("lines", None, None, timer=600)
    first, leaver = players = host.seat_all(table, "moves=1")
    _play(players, 3)
    leaver.do("note", text="I must go.")
    first.do("undo", move_count=3)
    leaver.close()
    first.at(2)
    host.give(table, "p2", name="South")
    host.http.post(f"/api/tables/{token_of(table['observer'])}/timer", json={"seconds": 900})
    first.do("resign")
    first.do("rematch", rotate=True)
    return [f"/t/{token_of(first.table['review'])}", first.link]


def standing(table):
    names = [seat["name"] for seat in table["seats"]]
    return {"names": names, **{key: table[key] for key in STANDING}}


def tables():
    Path("bids.grim").write_text(BIDS, "utf-8")
    with serving(*HOSTED, "--data", "tables", "--pace", 0) as (process, host):
        found = {link: standing(host.join(link).table) for link in _journals(host)}
        process.terminate()  # a clean stop folds SQLite's log into the one file
        process.wait()
    return found


def only_tables():
    """With one against a shelf agent's copy. A table has its own rules, so no others are kept."""
    games()
    found = tables()
    shutil.copytree(SHELF / "kuhn_poker/agent", "own")
    shutil.copy(SHELF / "kuhn_poker/kuhn_poker.grim", ".")
    with serving("kuhn_poker.grim", "--agent", "own", "--data", "tables") as (process, host):
        link = host.table("kuhn_poker", None, "own", seed=1)["seats"][0]["link"]
        found[link] = standing(host.join(link).table)
        process.terminate()
        process.wait()
    Path("tables/expected.json").write_text(json.dumps(found, indent=1) + "\n", "utf-8")


def agents():
    for name, words in AGENTS.items():
        folder = Path("agents") / name
        command(f"learn {words} --minutes 0.01 --workers 1 --no-rate --out {folder}")
        if name != "ppo":
            shutil.rmtree(folder / "checkpoints", ignore_errors=True)
        if name not in RESUMABLE:
            (folder / "training.safetensors").unlink()
        yield name, opinion(folder, words.split()[0])


def a_ladder():
    """With a frozen agent on it."""
    game, spec = kibitz.load("lines.grim"), "agent:agents/conv"
    ladder.add_rung(game, "agents/conv", rating.rate(game, spec, games=2, workers=1))
    shutil.copytree(Path(os.environ["KIBITZ_CACHE"]) / "ladders", "ladders")
    return {rung.name: rung.rating for rung in ladder.load(game, workers=1)}


def store():
    games()
    expected = {"records": records(), "tables": tables(), "agents": dict(agents())}
    expected["ladder"] = a_ladder()
    expected["fingerprints"] = {name: kibitz.load(name).fingerprint for name in HOSTED}
    Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    is_whole = sys.argv[1:] != ["tables"]
    name = metadata.version("kibitz") if is_whole else f"tables/{database.VERSION}"
    if (home := Path(__file__).resolve().parent / name).exists():
        sys.exit(f"{home} is a promise to users, so it is never written again")
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as cache:
        os.environ["KIBITZ_CACHE"] = cache
        os.chdir(work)
        (store if is_whole else only_tables)()
        made = work if is_whole else "tables"
        shutil.copytree(made, home, ignore=shutil.ignore_patterns("__pycache__"))
