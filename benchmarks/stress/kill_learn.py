"""kill -9 during `learn`. Its agent still plays, its last save is kept, and `--resume` ends it."""

import contextlib
import io
import json
import os
import random
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from children import forked, options, timed

import kibitz.cli
from kibitz.learn import training
from kibitz.learn.folder import TRAINING, read_training

GAMES = "kuhn_poker", "tic_tac_toe"  # by PPO and by AlphaZero
STEPS = 40  # on files: the first save, and those of the next few rounds


def save_often():
    """After every round, and it says so."""
    save = training.save_training

    def saving(folder, description, ledger, state):
        save(folder, description, ledger, state)
        print(f"saved {ledger.decisions}", flush=True)

    training._SAVE_EVERY, training.save_training = 0, saving


def learn(game, run, *, rate):
    budget = "--minutes", 0.02, "--size", "32x1", "--workers", 1
    return "learn", game, "--out", run, *budget, "--rate" if rate else "--no-rate"


def plays(game, run):
    forked("play", game, "--seat", f"p1=agent:{run}", "--seat", "p2=random").must_be(0)


def main(folder):
    arguments, outcomes, run = options(__doc__, 30), Counter(), folder / "work" / "run"
    rng, seconds = random.Random(arguments.seed), {}
    os.environ["KIBITZ_CACHE"] = str(folder / "cache")  # which holds the ladders too
    save_often()
    for game in GAMES:  # here first, so that children have PyTorch and the kernels ready
        with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
            kibitz.cli.main(list(map(str, learn(game, run, rate=True))))
        for rate in (False, True):
            shutil.rmtree(run)
            seconds[game, rate] = timed(*learn(game, run, rate=rate))[1]
        shutil.rmtree(run)
    while outcomes.total() < arguments.rounds:
        game, by_clock = rng.choice(GAMES), rng.random() < 0.5
        rate = by_clock and rng.random() < 0.3
        command = learn(game, run, rate=rate)
        if by_clock:
            ending = forked(*command, kill_after=rng.uniform(0, seconds[game, rate]))
        else:
            ending = forked(*command, kill_at=(run, rng.randrange(STEPS)))
        saves = list(map(int, re.findall(r"(?m)^saved (\d+)$", ending.said)))
        if (run / TRAINING).exists():
            outcome = "in the rating" if "Rating the" in ending.said else "in training"
            if len(saves) > 1:
                plays(game, run)
            kept = read_training(run)[1].decisions
            assert kept >= max(saves, default=0)
            rest = "--workers", 1, command[-1], "--json"
            said = forked("learn", game, "--out", run, "--resume", *rest).must_be(0).said
            assert json.loads(said[said.index("{\n") :])["decisions"] >= kept
        else:
            outcome = "before the first save"
            assert not saves
            forked(*command).must_be(0)
        plays(game, run)
        assert not list(run.glob(".*")), "a part of a file is left"
        shutil.rmtree(run)
        outcomes[outcome] += ending.was_killed
    print(f"{outcomes.total()} kills, and no fault: {dict(outcomes)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
