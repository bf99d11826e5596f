"""Azul against its plain twin: the same moves, scores and winners."""

import random
from collections import Counter

import pytest

from support import kinds, shelf
from twins.azul import Azul


def spelt(source, colour, row):
    line = "none" if row is None else row + 1
    taking = "gather" if source is None else f"take factory[{source + 1}], sample"
    return f"{taking} {colour}, line {line}"


def choose(twin, rng, care):
    """With some care a player fills lines exactly, which leads to columns and colours."""
    lines = twin.players[twin.seat].lines

    def misfit(move):
        source, colour, row = move
        count = (twin.centre if source is None else twin.factories[source]).count(colour)
        return 9 if row is None else abs(row + 1 - len(lines[row]) - count) - row / 2

    return min(twin.moves(), key=lambda move: care * misfit(move) + rng.random())


@pytest.mark.parametrize("players", [2, 3, 4])
def test_azul_matches_its_twin(players):
    game, seen = shelf("azul", players), Counter()
    for seed in range(12 // players):
        rng, state, twin = random.Random(seed), game.start(seed=seed), Azul(players)
        while not twin.is_over:
            if not twin.is_drafting:
                factories = range(1, 2 * players + 2)
                twin.begin_round([kinds(state, f"factory[{n}]") for n in factories])
            assert state.seat == twin.seat
            assert sorted(state.moves()) == sorted(spelt(*move) for move in twin.moves())
            move = choose(twin, rng, care=seed)
            state = state.play(spelt(*move))
            twin.play(*move)
            assert state.scores == [player.score for player in twin.players]
            seen["a full floor"] += any(player.dropped > 7 for player in twin.players)
        assert state.over
        best = [seat for seat, result in enumerate(state.returns) if result == max(state.returns)]
        assert best == twin.winners()
        seen["a bonus"] += any(p.score > p.points + 2 * p.full_rows for p in twin.players)
    assert seen["a bonus"]
    assert seen["a full floor"]
