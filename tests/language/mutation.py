"""Damaging the shelf's files at random. Run this file to fuzz: `mutation.py SECONDS [SEED]`."""

import random
import re
import shutil
import sys
import tempfile
import time
import traceback
from pathlib import Path

import kibitz
from kibitz.lowering import registry
from kibitz.runtime.shelf import locate

ODDITIES = ["0", "-1", "1.5", "999999999", "1..0", "none", "true", "me", "it", "box", "a1", "é"]
ODDITIES += ["[]", "()", "{}", '""', *":,.;-#\n\t"]


def mutated(text, rng):
    head = text.partition("\nscenarios:")[0]
    tokens, lines = re.findall(r"\w+|\s+|.", head), head.splitlines(keepends=True)
    words = [n for n, token in enumerate(tokens) if token[0].isalnum()]
    at, line = rng.choice(words), rng.randrange(len(lines))
    match rng.randrange(10):
        case 0:
            del lines[line]
        case 1:
            lines.insert(rng.randrange(len(lines)), lines[line])
        case 2:
            lines[line : line + 2] = lines[line : line + 2][::-1]
        case 3:
            del tokens[rng.randrange(len(tokens))]
        case 4 | 5:
            tokens[at] = rng.choice(ODDITIES)
        case 6:
            tokens[at] = rng.choice([*registry.STEPS, *registry.FUNCTIONS, *registry.NAMES])
        case _:
            tokens[at] = tokens[rng.choice(words)]
    return "".join(lines) if "".join(lines) != head else "".join(tokens)


def without_prose(text):
    """So that mutations land on rules."""
    return re.sub(r"(?m)^( *)(text|credit): .*\n(\1 +.*\n)*|, (why|text): [^}]*", "", text)


def try_mutant(name, seed, folder, play=True):
    """Returns whether it ran. Anything but a RulesError with a position is raised."""
    rng, source = random.Random(f"{name} {seed}"), locate(name)
    shutil.copytree(
        source.parent, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.json")
    )
    target = rng.choice([source] * 3 + sorted(source.parent.glob("*.csv")))
    text = without_prose(target.read_text(encoding="utf-8"))
    (folder / target.name).write_text(mutated(text, rng), encoding="utf-8")
    try:
        game = kibitz.load(folder / source.name)
        state = game.start(seed=seed) if play else None
        while state and not state.over and state.move_count < 60:
            state = state.answer(rng.choice(state.answers()))
            if rng.random() < 0.1:
                view = state.view(rng.randrange(game.players))
                assert view.sample(1).view(view.observer).to_json() == view.to_json()
    except kibitz.RulesError as error:
        assert error.problems[0].span is not None
        return False
    return True


def fuzz(seconds, seed, play):
    deadline, tried, ran = time.monotonic() + seconds, 0, 0
    with tempfile.TemporaryDirectory() as folder:
        while time.monotonic() < deadline:
            name = kibitz.games()[tried % len(kibitz.games())]
            try:
                ran += try_mutant(name, seed + tried, Path(folder), play(tried))
            except Exception:
                print(name, seed + tried, traceback.format_exc(limit=-4), flush=True)
            tried += 1
    print(f"{tried} mutants: {ran} ran and the rest were refused")


if __name__ == "__main__":
    fuzz(float(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0, lambda n: n % 3 == 0)
