"""CPU seconds from a rules file to a result, from a cold cache, beside another copy of Kibitz.

    python benchmarks/compiling.py --beside OTHER_CHECKOUT [RULES_FILE ...]

It always runs two games of its own: cards whose effects run one another's, and many plain cards.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import scale
from first_move import FIRST_MOVE

PATIENCE = 120  # CPU seconds
CHAIN = """\
grim: 1
game: {name: Chain, players: 2}
components:
  card: {table: cards.csv, effects: [on_play, on_discard]}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
  gone: {type: row}
variables:
  points: {per: player}
actions:
  play:
    - choose: played from hand
    - move: played to gone
    - run: {effect: played.on_play, max_depth: 3}
procedures:
  toss(n):
    - points += n
    - if hand:
        - choose: lost from hand
        - move: lost to gone
        - run: {effect: lost.on_discard, max_depth: 3}
flow:
  - shuffle: deck
  - deal: 2 from deck to hand
  - turns: {actions: [play], until: not hand}
scoring: {score: points}
"""


def write_chain(folder: Path, kinds: int) -> Path:
    rows = (f"Card {n},toss({n}),toss({kinds + n})" for n in range(kinds))
    folder.mkdir()
    (folder / "game.grim").write_text(CHAIN)
    (folder / "cards.csv").write_text("\n".join(["name,on_play,on_discard", *rows]))
    return folder


def cpu_seconds(arguments: list[str], checkout: Path) -> str:
    """Python's and Numba's own caches are left warm, as they are for a designer who edits."""
    with tempfile.TemporaryDirectory() as cache:
        child = subprocess.Popen(
            [sys.executable, *arguments],
            env={**os.environ, "KIBITZ_CACHE": cache, "PYTHONPATH": str(checkout / "src")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE)),
        )
        _, status, usage = os.wait4(child.pid, 0)
    seconds = usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f}" if status == 0 else f"unfinished at {seconds:.0f}"


def simulation(game: Path) -> list[str]:
    return ["-m", "kibitz", "sim", str(game), "--games", "20", "--seed", "1"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--beside", type=Path, help="another checkout, such as the last release's")
    given = parser.parse_args()
    checkouts = [Path(__file__).parents[1], *filter(None, [given.beside])]
    for checkout in checkouts:
        cpu_seconds(simulation(Path("kuhn_poker")), checkout)
    with tempfile.TemporaryDirectory() as scratch:
        work = {
            f"{kinds} chained cards, to the first move": [
                *("-c", FIRST_MOVE, str(write_chain(Path(scratch, str(kinds)), kinds)))
            ]
            for kinds in (20, 200)
        }
        work["500 plain cards, 20 games"] = simulation(scale.write(Path(scratch), 500))
        for file in given.files:
            work[f"{file.stem}, to the first move"] = ["-c", FIRST_MOVE, str(file)]
            work[f"{file.stem}, 20 games"] = simulation(file)
        for name, arguments in work.items():
            figures = (cpu_seconds(arguments, checkout) for checkout in checkouts)
            print(f"{name:<40}", *(f"{figure:>20}" for figure in figures), flush=True)
