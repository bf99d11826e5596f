"""CPU seconds from a rules file to its first move in a new process, with and without a cache."""

import os
import statistics
import subprocess
import sys
import tempfile

import kibitz

RUNS = 3
FIRST_MOVE = """
import sys, kibitz
game = kibitz.load(sys.argv[1])
state = game.start(seed=1)
state.play(kibitz.seat("random", game).choose(state.view(state.seat)).move)
"""


def seconds(arguments, cache, **more):
    before = os.times()
    environment = {**os.environ, "KIBITZ_CACHE": cache, **more}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # pip compiles an installed package
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


if __name__ == "__main__":
    for name in sys.argv[1:] or kibitz.games():
        runs, arguments = [], ["-c", FIRST_MOVE, name]
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as cache:
                runs.append((seconds(arguments, cache), seconds(arguments, cache)))
        edited, cached = (statistics.median(times) for times in zip(*runs, strict=True))
        print(f"{name:<12} {edited:4.1f} s after an edit, {cached:4.1f} s from the cache")
    with tempfile.TemporaryDirectory() as cache:
        words = ["-m", "kibitz", "play", "connect_four", "--seat", "p1=mcts:1000", "--seed", "1"]
        first = seconds(words, cache, NUMBA_CACHE_DIR=cache)
    print(f"a game between searches, with every cache empty: {first:.1f} s")
