"""Othello against OpenSpiel."""

import random
from pathlib import Path

import pyspiel
import pytest

import kibitz
from kibitz.runtime.loading import build

RULES = Path(__file__).parents[2] / "examples/games/othello/othello.grim"


@pytest.mark.parametrize("fast", [True, False])
def test_its_moves_and_results_are_openspiels(fast):
    game, rng, passes = build(kibitz.load(RULES).source, fast=fast), random.Random(0), 0
    for _ in range(8):
        ours, theirs = game.start(seed=0), pyspiel.load_game("othello").new_initial_state()
        while not theirs.is_terminal():
            legal = {theirs.action_to_string(a): a for a in theirs.legal_actions()}
            assert (ours.seat, sorted(ours.moves())) == (theirs.current_player(), sorted(legal))
            move = rng.choice(sorted(legal))
            theirs.apply_action(legal[move])
            ours, passes = ours.play(move), passes + (move == "pass")
        assert ours.over
        assert ours.returns == theirs.returns()
    assert passes
