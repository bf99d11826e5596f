"""AlphaZero, MuZero and EfficientZero side by side, at equal time or at equal games played.

python benchmarks/models.py tic_tac_toe --minutes 5
python benchmarks/models.py connect_four --minutes 20
python benchmarks/models.py connect_four --games 8000
"""

import argparse
import tempfile
import time
from pathlib import Path

import kibitz
from kibitz import arena
from kibitz.learn.hardware import choose_hardware
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.training import train

LEARNERS = ("alphazero", "muzero", "efficientzero")
OPPONENTS = {"tic_tac_toe": "mcts:4096", "connect_four": "mcts:256"}
MATCH = 200


def trained(game, learner, folder, given):
    """With `--games`, the budget's clock counts games, so that the schedules still run out."""
    played, hardware = [0], choose_hardware("cpu", given.workers)
    clock = (lambda: 60 * played[0] / given.games) if given.games else time.monotonic
    size = (192, 2) if learner == "alphazero" else None  # its MLP, however long the budget
    body = "residual" if size else None
    plan = TrainingPlan(
        1 if given.games else given.minutes, learner, given.seed, size=size, body=body
    )

    def count(ledger, stats):
        played[0] = ledger.games

    began = time.process_time()
    train(game, folder, plan, hardware, report=count, clock=clock)
    print(f"{learner}: {played[0]:,} games in {time.process_time() - began:.0f} CPU seconds")


def measure(game, folder, given):
    opponent = OPPONENTS[game.name]
    for sims in given.sims:
        specs = [f"agent:{folder},sims={sims},temperature=0", opponent]
        result = arena.match(
            game, specs, games=MATCH, opening=None, seed=given.seed, workers=given.workers
        )
        score, (low, high) = result.score[0], result.intervals[0]
        lost = round((1 - score) * result.games - result.draws / 2)
        print(
            f"  {sims:>3} simulations against {opponent}: {score:.1%} ({low:.1%} to {high:.1%}); "
            f"{result.draws} drawn and {lost} lost of {result.games}"
            + ", from random openings"
            * result.random_openings,
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=OPPONENTS)
    parser.add_argument("learners", nargs="*", default=LEARNERS)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--games", type=int, help="train for so many games instead")
    parser.add_argument("--sims", type=int, nargs="+", default=[0, 50, 400], help="in play")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder to leave the agents in")
    given = parser.parse_args()
    game = kibitz.load(given.game)
    with tempfile.TemporaryDirectory() as scratch:
        for learner in given.learners:
            folder = (given.keep or Path(scratch)) / learner
            trained(game, learner, folder, given)
            measure(game, folder, given)


if __name__ == "__main__":
    main()
