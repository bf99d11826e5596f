"""Replaying a folder of Jaipur records, on one core: `python benchmarks/replay.py`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kibitz
from kibitz.playtest.live_games import record_game

TARGET = 0.030  # seconds a record: 1,000 in 30 s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1000)
    parser.add_argument("--seat", default="random", help="who plays both seats")
    arguments = parser.parse_args()
    game, count = kibitz.load("jaipur"), arguments.records
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        moves = sum(
            record_game(game, [arguments.seat] * 2, seed, Path(folder, f"{seed}.jsonl")).move_count
            for seed in range(count)
        )
        playing = time.perf_counter() - began
        began, used = time.perf_counter(), sum(os.times()[2:4])
        command = [sys.executable, "-m", "kibitz", "replay", folder]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        replaying, used = time.perf_counter() - began, sum(os.times()[2:4]) - used
    assert sum(line.startswith("OK ") for line in done.stdout.splitlines()) == count
    print(f"{count:,} records, {moves:,} moves")
    print(f"playing and recording  {playing:6.1f} s")
    print(f"kibitz replay          {replaying:6.1f} s, of which {used:.1f} s of CPU")
    print(f"target                 {TARGET * count:6.1f} s")
    return int(replaying > TARGET * count)


if __name__ == "__main__":
    sys.exit(main())
