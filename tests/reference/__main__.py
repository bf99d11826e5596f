"""The long run: `python tests/reference SECONDS [FIRST_SEED]`.

It compares generated games with the interpreter and gives them the general checks. Each sort of
fault is printed once, with its file made as small as it will go.
"""

# ruff: noqa: E402

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

sys.path[0] = str(Path(__file__).parent.parent)

from reference import engine
from reference.generator import FEATURED, generate
from reference.interpreter.registry import uses
from reference.shrinking import shrink
from reference.trying import try_file

GAMES_A_FILE = 6


def attempt(text):
    return try_file(text, games=GAMES_A_FILE, general_checks=True)


def show(seed, fault):
    small = shrink(generate(seed), lambda text: attempt(text).fault == fault)
    print(f"\nFile {seed}, shrunk:\n\n{small}\n{attempt(small).detail}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=float, help="of CPU, shrinking aside")
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    arguments = parser.parse_args()
    seed, tally, faults = arguments.first_seed, Counter(), {}
    deadline = time.process_time() + arguments.seconds
    while time.process_time() < deadline:
        outcome = attempt(generate(seed))
        tally += outcome.tally
        if outcome.fault:
            print(f"File {seed}: {outcome.fault}", flush=True)
            faults.setdefault(outcome.fault, []).append(seed)
        seed += 1
    answers, faulty = tally.pop("answers", 0), sum(map(len, faults.values()))
    endings = ", ".join(f"{count:,} {ending}" for ending, count in tally.most_common())
    print(f"{seed - arguments.first_seed:,} files, {faulty:,} of them with a fault")
    print(f"{tally.total():,} games ({endings}), {answers:,} answers")
    every = engine.registered() | FEATURED.keys()
    for sort, name in sorted(each for each in every if not uses[each]):
        print(f'The {sort} "{name}" never ran')
    for fault, seeds in faults.items():
        show(seeds[0], fault)
    sys.exit(bool(faults))


main()
