"""Random games and search on the shelf, beside another copy of Kibitz. It fails if any is slower.

    python benchmarks/beside.py OTHER_CHECKOUT [GAME ...]

Each copy runs in its own process, and they take turns at the same short piece of work. The result
is the median ratio of their CPU times, so a machine whose speed drifts does little harm. Where a
process happens to lie in memory also changes its speed, so both are launched several times.
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import kibitz

LAUNCHES, PAIRS, SECONDS = 3, 9, 0.02
SLOWEST = 1.1  # times the other's time
WORK = ("playouts", "search")


def views_of(game):
    """A few positions with a choice, from the start of a random game."""
    state, seat, views = game.start(seed=1), kibitz.seat("random", game, 1), []
    while not state.over and len(views) < 4:
        view = state.view(state.seat)
        views += [view] * (len(state.answers()) > 1)
        state = state.play(seat.choose(view).move)
    return views


def serve(name):
    """Read a kind of work and its size from each line, and print the CPU seconds that it took."""
    game = kibitz.load(name)
    views = views_of(game)
    for line in sys.stdin:
        work, size, seed = line.split()
        seat = kibitz.seat(f"mcts:{size}", game, int(seed)) if work == "search" else None
        began = time.process_time()
        if seat:
            for view in views:
                seat.choose(view)
        else:
            game.playouts(int(size), int(seed))
        print(time.process_time() - began, flush=True)


@contextlib.contextmanager
def timer(checkout, name):
    with subprocess.Popen(
        [sys.executable, __file__, "--serve", str(checkout), name],
        env={**os.environ, "PYTHONPATH": str(checkout / "src")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as child:

        def seconds(work, size, seed=0):
            print(work, size, seed, file=child.stdin, flush=True)
            if not (reply := child.stdout.readline()):
                sys.exit(f"the copy in {checkout} stopped during {name}")
            return float(reply)

        yield seconds


def time_ratio(ours, theirs, work):
    size = 16
    for seconds in (ours, theirs):
        seconds(work, size)  # compiles
    while theirs(work, size) < SECONDS:
        size *= 2
    ratios = []
    for seed in range(PAIRS):
        order = (ours, theirs) if seed % 2 else (theirs, ours)
        taken = {seconds: seconds(work, size, seed) for seconds in order}
        ratios.append(taken[ours] / taken[theirs])
    return statistics.median(ratios)


def one_launch(name, other):
    with timer(Path(__file__).parents[1], name) as ours, timer(other, name) as theirs:
        return [time_ratio(ours, theirs, work) for work in WORK]


def compare(name, other):
    launches = [one_launch(name, other) for _ in range(LAUNCHES)]
    ratios = [statistics.median(each) for each in zip(*launches, strict=True)]
    print(f"{name:<14}", *(f"{ratio:10.2f}" for ratio in ratios), flush=True)
    return max(ratios) <= SLOWEST


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="another checkout, such as the last release's")
    parser.add_argument("games", nargs="*")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.serve:
        sys.exit(serve(*given.games))
    if not (given.checkout / "src" / "kibitz").is_dir():
        parser.error(f"{given.checkout} is not a checkout of Kibitz")
    if hasattr(os, "sched_setaffinity"):  # cores may differ in speed, so both copies get the same
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"{'time / theirs':<14}", *(f"{work:>10}" for work in WORK))
    met = [compare(name, given.checkout) for name in given.games or kibitz.games()]
    sys.exit(not all(met))
