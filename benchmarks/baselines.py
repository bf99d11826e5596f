"""On Jaipur: stock MaskablePPO beside our learner, a larger network, and the first seat's share.

`python benchmarks/baselines.py [stock] [size] [mirror]`. The first takes an hour of one core.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import kibitz
from kibitz import arena
from kibitz.agents.files import read_agent
from kibitz.arena import ladder
from kibitz.learn.hardware import choose_hardware
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.training import train

STOCK_DECISIONS = 2_000_000
LARGER = (592, 2)  # ten times the weights of the usual network
SCRATCH = tempfile.TemporaryDirectory()


def trained(game, plan, threads, decisions=float("inf")):
    """Gives the run's ledger, its CPU seconds and its folder."""
    folder, latest, began = Path(tempfile.mkdtemp(dir=SCRATCH.name)), [0], [0.0]

    def report(ledger, stats):
        latest[0] = ledger.decisions

    def stopped():
        began[0] = began[0] or time.process_time()
        return latest[0] >= decisions

    hardware = choose_hardware("cpu", threads)
    ledger = train(game, folder, plan, hardware, report=report, stopped=stopped)
    return ledger, time.process_time() - began[0], folder


def show(name, game, ledger, seconds, folder):
    found = arena.rate(game, f"agent:{folder}", rungs=ladder.shipped(game), games=400)
    weights = sum(each.size for key, each in read_agent(folder)[1].items() if "layers" in key)
    print(
        f"{name}: {ledger.decisions:,} decisions in {seconds:.0f} CPU s, "
        f"{ledger.decisions / seconds:,.0f} a second; {weights:,} weights; "
        "rated {:.0f} ({:.0f} to {:.0f})".format(found.rating, *found.interval),
        flush=True,
    )


def stock(game, given):
    plans = {
        "MaskablePPO, counts, against random": TrainingPlan(600, "sb3", encoder="counts"),
        "ours, counts, against random": TrainingPlan(
            0.3, "ppo", encoder="counts", opponent="random"
        ),
        "ours as it comes": TrainingPlan(0.3),
    }
    for name, plan in plans.items():
        most = STOCK_DECISIONS if plan.learner == "sb3" else float("inf")
        show(name, game, *trained(game, plan, 1, most))


def size(game, given):
    for name, shape in {"the usual network": None, "ten times larger": LARGER}.items():
        show(name, game, *trained(game, TrainingPlan(given.minutes, size=shape), 2))


def mirror(game, given):
    for name, spec in {"sampled": "agent:shelf", "greedy": "agent:shelf,temperature=0"}.items():
        found = arena.match(game, [spec, spec], games=2000, opening=None, seed=1)
        low, high = found.first_seat_interval
        print(
            f"mirror play, {name}: the first seat wins {found.first_seat:.1%} "
            f"({low:.1%} to {high:.1%}) of {found.games}, with {found.cut_off} cut off",
            flush=True,
        )


def main():
    parts = {"stock": stock, "size": size, "mirror": mirror}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"default: {', '.join(parts)}")
    parser.add_argument("--minutes", type=float, default=2, help="for each size of network")
    given, game = parser.parse_args(), kibitz.load("jaipur")
    with SCRATCH:
        for name in given.parts or parts:
            parts[name](game, given)


if __name__ == "__main__":
    sys.exit(main())
