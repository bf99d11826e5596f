"""From a rules file to its first move in a new process, with and without compiled code to reuse."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

RUNS = 3
FIRST_MOVE = """
import sys, kibitz
game = kibitz.load(sys.argv[1])
state = game.start(seed=1)
state.play(kibitz.seat("random", game).choose(state.view(state.seat)).move)
"""


def seconds(name, cache):
    began = time.perf_counter()
    environment = {**os.environ, "KIBITZ_CACHE": cache}
    subprocess.run([sys.executable, "-c", FIRST_MOVE, name], env=environment, check=True)
    return time.perf_counter() - began


if __name__ == "__main__":
    for name in sys.argv[1:] or ["jaipur", "chess", "star_realms"]:
        runs = []
        for _ in range(RUNS):
            with tempfile.TemporaryDirectory() as cache:
                runs.append((seconds(name, cache), seconds(name, cache)))
        edited, cached = (statistics.median(times) for times in zip(*runs, strict=True))
        print(f"{name:<12} {edited:4.1f} s after an edit, {cached:4.1f} s from the cache")
