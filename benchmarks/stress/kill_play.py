"""kill -9 during `play --out`. Every move shown is kept, and going on gives the same record."""

import random
import re
import tempfile
from collections import Counter
from pathlib import Path

from children import forked, options, timed

import kibitz.seats.uniform  # noqa: F401  (so that no child has to)
from kibitz.playtest import live_games  # noqa: F401
from kibitz.playtest.record import read_record

PLAY = ("play", "crazy_eights", "--seat", "p1=random", "--seat", "p2=random")
SEEDS = range(1, 5)
IN_PLAY = 0.04  # of the command's time; the rest is loading


def main(folder):
    arguments, outcomes, path = options(__doc__, 50), Counter(), folder / "game.jsonl"
    rng, whole = random.Random(arguments.seed), {}
    for seed in (SEEDS[0], *SEEDS):  # the first fills the cache
        _, seconds = timed(*PLAY, "--seed", seed, "--out", path)
        whole[seed] = path.read_bytes(), seconds
        path.unlink()
    while outcomes.total() < arguments.rounds:
        record, seconds = whole[seed := rng.choice(SEEDS)]
        command = *PLAY, "--seed", seed, "--out", path
        if rng.random() < 0.1:
            ending = forked(*command, kill_at=(folder, rng.randrange(3)))
        else:
            ending = forked(*command, kill_after=seconds * rng.uniform(0, IN_PLAY), since=path)
        if not path.exists():
            outcome = "before the record was begun"
            forked(*command).must_be(0)
        elif (kept := read_record(path)).end:
            outcome = "after the game's end"
        else:
            outcome = "in the game"
            assert len(kept.moves) >= len(re.findall(r"(?m)^ *\d+\. p", ending.said))
            forked("play", "--resume", path).must_be(0)
        assert path.read_bytes() == record
        path.unlink()
        outcomes[outcome] += ending.was_killed
    print(f"{outcomes.total()} kills, and no fault: {dict(outcomes)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
