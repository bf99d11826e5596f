"""The lab's speed, scaling and memory: `python benchmarks/lab.py [rate] [workers] [memory]`."""

import os
import statistics
import subprocess
import sys
import time

import kibitz
from kibitz.lab.pool import LabPool
from kibitz.lab.sim import Trial, simulate

RUNS = 3
GAMES = {  # about half a second of each
    "tic_tac_toe": 2_000_000,
    "connect_four": 600_000,
    "go": 12_800,
    "chess": 4000,
    "jaipur": 8000,
}


def sim(game, games, workers=1, spec="random"):
    with LabPool(workers) as pool:
        simulate(pool, game, Trial.of([game], [spec] * game.players, games=games))


def seconds(clock, work, *arguments):
    began = clock()
    work(*arguments)
    return clock() - began


def rate():
    print("sim with random seats against raw playouts, in games a second of CPU time")
    for name, games in GAMES.items():
        game = kibitz.load(name)
        sim(game, 1)  # compiles
        runs = [
            (
                seconds(time.process_time, game.playouts, games),
                seconds(time.process_time, sim, game, games),
            )
            for _ in range(RUNS)
        ]
        raw, ours = (games / statistics.median(each) for each in zip(*runs, strict=True))
        print(f"  {name:<14}{ours:12,.0f} against {raw:12,.0f}: {ours / raw:.2f}")


def workers():
    print("two workers against one, by the clock, with the starting of helpers included")
    game = kibitz.load("connect_four")
    for spec, games, runs in (("random", 2_000_000, RUNS), ("mcts:200", 3000, 1)):
        sim(game, 1, 1, spec)
        times = [
            [seconds(time.perf_counter, sim, game, games, count, spec) for count in (1, 2)]
            for _ in range(runs)
        ]
        one, two = map(statistics.median, zip(*times, strict=True))
        print(f"  {games:,} games of {spec}: {one:.1f} s and {two:.1f} s: {one / two:.2f} times")


def peak_megabytes(games):
    command = [sys.executable, "-m", "kibitz", "sim", "connect_four", "--games", str(games)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_maxrss / 1024


def memory():
    print("the peak memory of kibitz sim connect_four")
    peak_megabytes(1)  # compiling takes more than playing
    for games in (100_000, 1_000_000):
        print(f"  {games:>9,} games: {peak_megabytes(games):.1f} MB")


if __name__ == "__main__":
    # Memory goes first: a child's peak starts at its parent's size.
    for part in (memory, rate, workers):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
