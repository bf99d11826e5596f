"""Small tools that many tests share."""

import functools
import random
import tempfile
import textwrap
from pathlib import Path

import pytest

import kibitz
from kibitz.runtime.checks import checking
from kibitz.runtime.game import Source
from kibitz.runtime.loading import build

# The shelf's games that ship with an agent and a ladder.
TRAINED = [
    name for name in kibitz.games() if name not in ("carcassonne", "catan", "hanabi", "hearts")
]


@functools.cache
def shelf(name, players=None, **numbers):
    return kibitz.load(name, players=players, numbers=numbers)


@functools.cache
def plain_twin(name):
    """A shelf game with every fast path switched off."""
    return build(shelf(name).source, fast=False)


def written(text, players=2, *, fast=True, stored=False, numbers=None):
    """A game from the sections that follow `game:`."""
    header = f"grim: 1\ngame: {{name: Test, players: {players}}}\n"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "test.grim"
        path.write_text(header + textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        overrides = {name: str(value) for name, value in (numbers or {}).items()}
        return build(Source(path, None, overrides, stored), fast=fast)


def refusal(text, **options):
    with pytest.raises(kibitz.RulesError) as caught:
        written(text, **options)
    return caught.value


def check_failures(game):
    """What a short run of the general checks finds."""
    return list(checking.check([game], 0, checking.Effort(games=10, positions=10)).failures)


def after(state, *moves):
    for move in moves:
        state = state.play(move)
    return state


def random_states(game, seed, limit=10_000):
    """Each state of a game of random answers, the last included."""
    rng, state = random.Random(seed), game.start(seed=seed)
    for _ in range(limit):
        yield state
        if state.over:
            return
        state = state.answer(rng.choice(state.answers()))


def kinds(holder, container):
    """What a state or a view shows in a container; None for a piece that is not known."""
    return [piece["kind"] for piece in holder.to_json()["containers"][container]["pieces"]]


def variables(holder):
    return holder.to_json()["variables"]
