"""Samples of Go Fish keep who has asked for what, and who had none."""

import random
from collections import Counter
from pathlib import Path

import pytest

import kibitz
from support import kinds

RULES = Path(__file__).parents[2] / "examples/games/go_fish/go_fish.grim"


def ranks(state, seat):
    return Counter(kind.partition("_")[0] for kind in kinds(state, f"hand[p{seat + 1}]"))


def games_with_bounds(game, seed):
    """Each state of a random game, with the fewest and the most of each rank in each hand."""
    rng, state = random.Random(seed), game.start(seed)
    fewest, most = Counter(), {}
    while not state.over:
        yield state, fewest, most
        before, me = state, state.seat
        state = state.play(move := rng.choice(state.moves()))
        action, *words = move.split()
        has_drawn_unseen = action == "draw"
        if action == "lay":
            fewest[me, words[0]] = most[me, words[0]] = 0
        elif action == "ask":
            target, rank = int(words[0][1:]) - 1, words[1]
            gained = ranks(state, me)[rank] - ranks(before, me)[rank]
            fewest[me, rank] = max(fewest[me, rank], 1) + gained
            fewest[target, rank] = most[target, rank] = 0
            if (me, rank) in most:
                most[me, rank] += gained
            if not gained and kinds(before, "pond"):
                most.update({k: n + 1 for k, n in most.items() if k[0] == me and k[1] != rank})
        if has_drawn_unseen:
            most.update({key: n + 1 for key, n in most.items() if key[0] == me})


@pytest.mark.parametrize("players", [2, 3, 5])
def test_samples_keep_every_question_and_answer(players):
    game, checked, broken = kibitz.load(RULES, players=players), 0, Counter()
    for seed in range(3):
        for state, fewest, most in games_with_bounds(game, seed):
            for observer in (state.seat, None):
                sample = state.view(observer).sample(state.move_count)
                held = [ranks(sample, seat) for seat in range(players)]
                broken["fewest"] += any(held[s][rank] < n for (s, rank), n in fewest.items())
                broken["most"] += any(held[s][rank] > n for (s, rank), n in most.items())
                checked += 1
    assert checked > 300
    assert +broken == {}, checked
