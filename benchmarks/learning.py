"""Jaipur after three minutes of self-play, beside an untrained network.

`python benchmarks/learning.py` runs `kibitz learn`, then plays the bare network's matches.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kibitz
from kibitz import arena

# By opponent: the share of wins to reach, and the games to play.
TARGETS = {"random": (0.99, 400), "mcts:1024": (0.95, 60), "policy:trader": (0.60, 600)}
MOST_BYTES = 2e9
CORES = 2


def learn(folder, minutes, seed):
    """In a process of its own, whose ladder is thrown away so that no rung is left behind."""
    command = [sys.executable, "-m", "kibitz", "learn", "jaipur", "--device", "cpu", "--json"]
    command += [f"--minutes={minutes}", f"--out={folder}", f"--seed={seed}", f"--workers={CORES}"]
    environment = {**os.environ, "KIBITZ_CACHE": str(folder.parent / "cache")}
    done = subprocess.run(command, stdout=subprocess.PIPE, env=environment, check=True)
    return json.loads(done.stdout)


def untrained(game, folder):
    from kibitz.learn.hardware import choose_hardware
    from kibitz.learn.plan import TrainingPlan
    from kibitz.learn.training import train

    train(game, folder, TrainingPlan(), choose_hardware("cpu", CORES), stopped=lambda: True)


def share_of_wins(game, agent, opponent, games):
    result = arena.match(
        game, [f"agent:{agent}", opponent], games=games, opening=None, seed=1, workers=CORES
    )
    low, high = result.intervals[0]
    return result.score[0], f"{result.score[0]:6.1%} ({low:.1%} to {high:.1%}) of {result.games}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1, help="scales the games in each match")
    given = parser.parse_args()
    game = kibitz.load("jaipur")
    with tempfile.TemporaryDirectory() as scratch:
        trained, baseline = Path(scratch) / "trained", Path(scratch) / "untrained"
        began = time.monotonic()
        run = learn(trained, given.minutes, given.seed)
        took, usage = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        print(f"{run['decisions']:,} decisions in {run['seconds']:.0f} s of training")
        print(f"The command took {took:.0f} s, and {usage.ru_utime + usage.ru_stime:.0f} CPU s")
        print("Rated {:.0f} ({:.0f} to {:.0f})".format(run["rating"], *run["interval"]))
        print(f"Peak memory {peak / 1e9:.2f} GB; the target is under {MOST_BYTES / 1e9:.0f} GB")
        met = peak < MOST_BYTES
        untrained(game, baseline)
        for opponent, (target, games) in TARGETS.items():
            games = max(2, round(games * given.effort))
            score, after = share_of_wins(game, trained, opponent, games)
            _, before = share_of_wins(game, baseline, opponent, max(2, games // 6))
            print(
                f"{opponent:<14} {after:<34} target {target:.0%}   untrained {before}", flush=True
            )
            met &= score >= target
    print("Every target is met." if met else "A target is missed.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
