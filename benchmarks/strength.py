"""How strong agents are, beside their targets, with 95% intervals.

python benchmarks/strength.py                          every agent on the shelf
python benchmarks/strength.py backgammon --agent DIR --games 400 --against pubeval
python benchmarks/strength.py hanabi --seat policy:careful
python benchmarks/strength.py jaipur --train           first runs the command that made its agent
python benchmarks/strength.py examples --minutes 2     trains on each example, and meets `random`
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from strength_rows import ROWS, against_random
from trial import GREEDY, Trial

import kibitz
from kibitz.agents import shipped

MOST_BYTES = 4e9
EXAMPLES = Path(__file__).resolve().parents[1] / "examples" / "games"


def trained(commands, folder, workers):
    """Run them in processes of their own, and say whether they kept within the memory allowed."""
    for command in commands:
        words = [sys.executable, "-m", *shlex.split(command), "--out", str(folder), "--no-rate"]
        words += ["--device", "cpu", "--workers", str(workers)]
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=subprocess.DEVNULL).pid, 0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"  {usage.ru_utime + usage.ru_stime:.0f} CPU s, and {peak / 1e9:.2f} GB at the peak")
        if status or peak > MOST_BYTES:
            return False
    return True


def game_names(words):
    """What to load: `examples` stands for all of them, and each can be named by itself."""
    examples = {path.parent.name: str(path) for path in sorted(EXAMPLES.glob("*/*.grim"))}
    if not words:
        return [name for name in kibitz.games() if shipped.by_players(kibitz.load(name))]
    named = (examples if word == "examples" else [word] for word in words)
    return [examples.get(name, name) for names in named for name in names]


def agent_of(name, game, given):
    """The agent's folder, if there is one yet, and the commands that make it."""
    folder = given.agent
    if folder and (folder / game.name).is_dir():
        folder /= game.name
    if given.minutes:
        words = ["kibitz", "learn", name, "--minutes", f"{given.minutes:g}"]
        words += ["--players", str(game.players)] * bool(given.players)
        return folder and given.agent / game.name, [shlex.join(words)]
    if folder or given.seat:
        return folder, []
    if not (folder := shipped.by_players(game).get(game.players)):
        raise SystemExit(f"{game.name} ships with no agent: give --agent, --seat or --minutes")
    commands = json.loads((folder / shipped.ORIGIN).read_bytes())["commands"]
    return None if given.train else folder, commands


def measure(name, given):
    """Print one game's row, and say whether it meets every target."""
    game = kibitz.load(name, players=given.players)
    folder, commands = agent_of(name, game, given)
    print(f"{game.name}: {'; '.join(commands) or given.seat or folder}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or Path(scratch)
        if (given.train or given.minutes) and not trained(commands, folder, given.workers):
            print("  MISSED: training failed, or took too much memory")
            return False
        if (usual := shipped.best_options(folder)) is None:
            usual = GREEDY
        trial = Trial(game, f"agent:{folder}", usual, given)
        row = ROWS.get(game.name, against_random)
        (against_random if given.random else row)(trial)
    return trial.met


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", help="games of the shelf, examples or files; default: the shelf")
    add("--agent", type=Path, help="an agent's folder, or a folder with one for each game by name")
    add("--options", help="how it plays in every match, such as sims=32,temperature=0")
    add("--seat", help="measure this seat instead of an agent")
    add("--train", action="store_true", help="make the shelf's agent again, and measure that")
    add("--minutes", type=float, help="first train for so long; kept in AGENT/GAME with --agent")
    add("--players", type=int)
    add("--positions", type=Path, help="Pascal Pons's Connect Four test sets")
    add("--against", default="", help="play only the opponents with this in their name")
    add("--random", action="store_true", help="play only against random, whatever the game")
    add("--games", type=int, help="in each match")
    add("--effort", type=float, default=1, help="scales the usual games in each match")
    add("--workers", type=int, default=2)
    add("--seed", type=int, default=7, help="of the matches")
    given = parser.parse_args()
    if given.options:
        given.options = "," + given.options.lstrip(",")
    met = [measure(name, given) for name in game_names(given.names)]
    print("Every target is met." if all(met) else "A target is missed.")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
