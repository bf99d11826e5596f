"""Go against its plain twin, and against OpenSpiel up to superko."""

import random

import pyspiel
import pytest

from support import shelf
from twins.go import Go


def a_move(rng, moves):
    stones = [move for move in moves if move != "pass"]
    return rng.choice(stones if stones and rng.random() < 0.97 else moves)


@pytest.mark.parametrize(("size", "games"), [(3, 30), (5, 5), (9, 1)])
def test_agrees_with_the_twin(size, games):
    rng = random.Random(size)
    for _ in range(games):
        twin, state = Go(size), shelf("go", size=size).start(seed=0)
        while not twin.over and state.move_count < 260:
            assert state.seat == twin.seat
            moves = twin.moves()
            assert sorted(state.moves()) == sorted(moves)
            move = a_move(rng, moves)
            twin.play(move)
            state = state.play(move)
            assert state.scores == list(twin.scores())
        assert state.over == twin.over


@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_openspiel_up_to_superko(seed):
    rng, twin, ours = random.Random(seed), Go(9), shelf("go").start(seed=0)
    theirs = pyspiel.load_game("go(board_size=9,komi=7.5)").new_initial_state()
    while not theirs.is_terminal():
        actions = {
            theirs.action_to_string(each)[2:].upper(): each for each in theirs.legal_actions()
        }
        moves = ours.moves()
        assert {move.upper() for move in moves} == actions.keys() - set(twin.repeating_moves())
        move = rng.choice(moves)
        twin.play(move)
        ours = ours.play(move)
        theirs.apply_action(actions[move.upper()])
    if ours.over:
        assert ours.returns == theirs.returns()


def test_the_largest_board_plays_to_the_end():
    game = shelf("go", size=19)
    assert len(game.start(seed=0).moves()) == 19 * 19 + 1
    assert game.playouts(5).cut_off == 0
