"""kill -9 at every step of filling each cache, and at random. The next run plays the same game."""

import itertools
import os
import random
import shutil
import tempfile
from pathlib import Path

from children import FILE_EVENTS, forked, options, timed

import kibitz.runtime.loading  # noqa: F401  (so that no child has to; Numba must wait for them)

PLAY = ("play", "leduc_poker", "--seed", 1, "--seat", "p1=policy:first", "--json", "--seat")


def game_of(ending):
    return ending.must_be(0).said.partition("{")[2]


def drill(variable, cache, seat, moments, rng, events=FILE_EVENTS):
    """Gives the counts of kills at a step and by the clock."""
    os.environ[variable], command = str(cache), (*PLAY, f"p2={seat}")
    ending, seconds = timed(*command)

    def survived(**kill):
        shutil.rmtree(cache, ignore_errors=True)
        was_killed = forked(*command, **kill).was_killed
        assert game_of(forked(*command)) == game_of(ending)
        return was_killed

    steps = next(n for n in itertools.count() if not survived(kill_at=(cache, n, events)))
    return steps, sum(survived(kill_after=rng.uniform(0, seconds)) for _ in range(moments))


def main(folder):
    arguments = options(__doc__, 20)
    rng, report = random.Random(arguments.seed), "{}: {} kills at a step and {} by the clock"
    kills = drill("KIBITZ_CACHE", folder / "own", "random", arguments.rounds, rng)
    print(report.format("Kibitz's cache", *kills))
    # Each of these costs two long compiles, and only a rename changes what a reader finds.
    kills = drill("NUMBA_CACHE_DIR", folder / "numba", "mcts:16", 0, rng, ["os.rename"])
    print(report.format("Numba's cache", *kills))
    print("no fault")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
