"""Two threads against one, and a search as its tree grows: `python benchmarks/trees.py`."""

import resource
import statistics
import sys
import time

import kibitz
from kibitz.lab import bench
from kibitz.search import tree
from kibitz.search.rollouts import RolloutSearch

SMALL, LARGE = 10_000, 1_000_000


def megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def microseconds(search, block, repeats):
    began = time.process_time()
    for seed in range(repeats):
        search.run(block, seed)
    return 1e6 * (time.process_time() - began) / (repeats * search.simulations)


def growth(name):
    game = kibitz.load(name)
    block, searches = game.start(0).view(0).block, [RolloutSearch(game, n) for n in (SMALL, LARGE)]
    searches[0].run(block, 0)
    runs = [[microseconds(s, block, LARGE // s.simulations) for s in searches] for _ in range(3)]
    small, large = map(statistics.median, zip(*runs, strict=True))
    head = searches[1]._tree.head[0]
    print(f"{name}: {small:.2f} us a simulation in {SMALL:,}, and {large:.2f} in {LARGE:,}")
    print(f"  {large / small:.2f} times; {head['nodes']:,} nodes, {head['edges']:,} edges")
    print(f"  the whole process has peaked at {megabytes():.0f} MB")


def threads(name):
    game = kibitz.load(name)
    jobs = {"playouts": [game.playouts] * 2, "search": [bench.searching(game, 0) for _ in range(2)]}
    for what, workers in jobs.items():
        gain = bench.speed_up(workers, bench.batch_for(workers[0], 0.4), runs=7)
        print(f"{name} {what}, two threads against one: {gain:.2f} times")


if __name__ == "__main__":
    print(f"a node has {tree.NODE.itemsize} bytes, and an edge {tree.EDGE.itemsize}")
    growth("connect_four")
    threads("connect_four")
    threads("jaipur")
