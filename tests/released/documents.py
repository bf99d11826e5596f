"""The JSON keys that the user docs show. `python tests/released/documents.py` lists new ones."""

import contextlib
import io
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent))

from kibitz import shell
from kibitz.cli import main
from released.shown import is_shown
from server.conftest import hosting
from server.test_judging import all_judged

LIST = Path(__file__).with_name("documents.txt")
LAB = "kuhn_poker --games 8 --workers 1"
COMMANDS = (
    *("games", "rules kuhn_poker", "ir kuhn_poker", "rulebook kuhn_poker"),
    *("check kuhn_poker --games 1", "check kuhn_poker --trace"),
    "play kuhn_poker --seat p1=random --seat p2=random --seed 1 --out playtests/game.jsonl",
    "replay playtests",
    "learn kuhn_poker --size 4x1 --minutes 0.001 --workers 1 --no-rate --export games.npz",
    *(f"match {LAB} random random", f"rate {LAB} random", f"sim {LAB}"),
    "sweep tic_tac_toe to_win=2,3 --games 8 --workers 1 --target even",
    "compare tic_tac_toe --set to_win=2 --games 8 --workers 1",
    "search tic_tac_toe --nodes 9 --workers 1",
    *(f"analyze {LAB} --bots mcts:2", f"report {LAB} --bots mcts:2 --no-ladder"),
    *("kb list", "kb search auction", "kb show stalling"),
    *("init . --adopt", "gates --only attribution", "upgrade --dry-run", "kb index"),
)
PROGRAM = """
import json, sys
for line in sys.stdin:
    open("request.json", "w").write(line)
    print(json.dumps({"move": json.loads(line)["moves"][0]}), flush=True)
"""
# What lies under these is named by the game or the learner, or serves only the page.
_FREE = {"actions", "cards_by_bot", "lengths", "numbers", "kit", "scene", "cover", "settings"}


def keys(document, path, depth=2):
    if isinstance(document, list):
        for each in document:
            yield from keys(each, f"{path}[]", depth)
    elif isinstance(document, dict) and depth:
        for key, each in document.items():
            yield f"{path}.{key}"
            yield from keys(each, f"{path}.{key}", 0 if key in _FREE else depth - 1)


def _printed(*words):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main([*words, "--json"])
    return json.loads(out.getvalue())


def _command_line():
    for line in COMMANDS:
        words = line.split()
        yield from keys(_printed(*words), " ".join(["kibitz", *words[: 1 + (words[0] == "kb")]]))
    with np.load("games.npz") as arrays:
        yield from (f"export.{name}" for name in arrays)
    program = "cmd:" + shell.join([sys.executable, "-c", PROGRAM])
    _printed("play", "kuhn_poker", "--seat", f"p1={program}", "--seat", "p2=random")
    yield from keys(json.loads(Path("request.json").read_bytes()), "cmd")


def _server():
    with hosting(Path("tables"), ["kuhn_poker"]) as host:
        table = host.table("kuhn_poker", None, "natural", seed=1)
        observer = host.join(table["observer"])
        player = host.join(table["seats"][0]["link"], "moves=1&scene=1")
        player.ask("move", turn=player.turn, move="no such move")
        player.do("note", text="A note.")
        observer.panels_at(player.play_on()["move_count"])
        for frame in map(json.loads, [*player.frames, *observer.frames]):
            yield from keys(frame, f"frame {frame['type']}")
        review = "reviews/" + table["observer"].removeprefix("/t/")
        routes = {"lobby": "lobby", "game": "games/kuhn_poker", "failure": "games/none"}
        routes |= {"step": f"{review}/steps/1", "changes": f"{review}/changes"}
        blunder = host.table("kuhn_poker", None, None, seed=1, moves=["bet", "pass"])  # with a king
        blundered = "reviews/" + blunder["observer"].removeprefix("/t/")
        all_judged(host.http, f"/api/{blundered}")
        routes |= {"judgements": f"{blundered}/judgements"}
        for name, route in [*routes.items(), ("review", review), ("review", blundered)]:
            yield from keys(host.http.get(f"/api/{route}").json(), f"http {name}")


def public_keys():
    """It writes in the working folder."""
    return {*_command_line(), *_server()}


if __name__ == "__main__":
    known = LIST.read_text("utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        found = sorted({*known, *filter(is_shown, public_keys())})
    LIST.write_text("".join(f"{key}\n" for key in found), "utf-8")
