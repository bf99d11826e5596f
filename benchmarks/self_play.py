"""The network's share of the time on one thread: `python benchmarks/self_play.py [GAME...]`.

Each game gets the learner and network that `kibitz learn` would give it.
"""

import collections
import functools
import sys
import tempfile
import time
from pathlib import Path

import kibitz
from kibitz.learn.hardware import choose_hardware
from kibitz.learn.learners import alphazero, ppo
from kibitz.learn.plan import TrainingPlan
from kibitz.learn.playing import evaluator, selfplay, sparse
from kibitz.learn.training import train

SECONDS = 12
spent = collections.Counter()


def count(owner, name, under):
    function = getattr(owner, name)

    @functools.wraps(function)
    def timed(*arguments, **options):
        began = time.perf_counter()
        try:
            return function(*arguments, **options)
        finally:
            spent[under] += time.perf_counter() - began

    setattr(owner, name, timed)


def measure(name):
    rounds, methods = [], []
    spent.clear()

    def report(ledger, stats):
        if not rounds or not stats.decisions:  # compiling, or no self-play yet
            spent.clear()
        rounds.extend([stats] * bool(stats.decisions))

    with tempfile.TemporaryDirectory() as folder:
        hardware, plan = choose_hardware("cpu", 1), TrainingPlan(3)
        options = {"report": report, "announce": methods.append}
        train(
            kibitz.load(name),
            Path(folder),
            plan,
            hardware,
            stopped=lambda: spent["all"] > SECONDS,
            **options,
        )
    network, decisions = spent["network"] - spent["encoding"], sum(r.decisions for r in rounds[1:])
    playing, whole = network / spent["play"], 1 - (spent["play"] - network) / spent["all"]
    print(f"{name}, {methods[0].learner}: {playing:.0%} of playing, {whole:.0%} with the updates")
    print(f"  {decisions / spent['all']:,.0f} decisions a second", flush=True)


if __name__ == "__main__":
    count(alphazero.AlphaZero, "improve", "all")
    count(alphazero.AlphaZero, "_play", "play")
    count(evaluator.TorchEvaluator, "__call__", "network")
    count(ppo.PPO, "improve", "all")
    count(selfplay.SelfPlay, "play", "play")
    for kind, encoding in ((selfplay.SelfPlay,) * 2, (sparse.SparseSelfPlay, sparse)):
        count(kind, "_think", "network")
        count(encoding, "_observe", "encoding")
    for name in sys.argv[1:] or ["connect_four", "go", "jaipur"]:
        measure(name)
