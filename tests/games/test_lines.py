"""Tic-tac-toe against published counts, and Connect Four against OpenSpiel."""

import random

import pyspiel
import pytest

from games.perft import perft
from support import shelf


def test_tic_tac_toe_has_255168_games():
    _, outcomes = perft(shelf("tic_tac_toe").start(seed=0), 9)
    assert outcomes == [131_184, 77_904, 46_080]


@pytest.mark.parametrize("seed", range(4))
def test_connect_four_agrees_with_openspiel(seed):
    rng = random.Random(seed)
    for _ in range(100):
        ours = shelf("connect_four").start(seed=0)
        theirs = pyspiel.load_game("connect_four").new_initial_state()
        while not theirs.is_terminal():
            assert ours.seat == theirs.current_player()
            assert ours.moves() == [str(action + 1) for action in theirs.legal_actions()]
            action = rng.choice(theirs.legal_actions())
            theirs.apply_action(action)
            ours = ours.play(str(action + 1))
        assert ours.over
        assert ours.returns == theirs.returns()
