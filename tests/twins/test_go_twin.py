"""The Go twin against OpenSpiel, which has only the simple ko rule, and hand-worked cases."""

import random

import pyspiel
import pytest

from twins.go import Go


def played(moves, size):
    game = Go(size)
    for move in moves.split():
        game.play(move)
    return game


def openspiel_actions(state):
    """OpenSpiel's legal actions by GTP name; it spells them `B d4` and `W PASS`."""
    return {
        state.action_to_string(action).split()[1].upper().replace("PASS", "pass"): action
        for action in state.legal_actions()
    }


@pytest.mark.parametrize(("size", "games"), [(3, 40), (4, 20), (5, 10), (9, 2)])
def test_random_games_agree_with_openspiel_up_to_superko(size, games):
    rng = random.Random(size)
    rules = pyspiel.load_game("go", {"board_size": size, "komi": 7.5, "max_game_length": 1000})
    for _ in range(games):
        twin, reference = Go(size), rules.new_initial_state()
        while not twin.over:
            actions, moves = openspiel_actions(reference), twin.moves()
            assert set(actions) - set(twin.repeating_moves()) == set(moves)
            move = rng.choice(moves)
            twin.play(move)
            reference.apply_action(actions[move])
        black, white = twin.scores()
        assert reference.is_terminal()
        assert reference.returns() == ([1, -1] if black > white else [-1, 1])


def test_the_largest_board_has_openspiels_point_names():
    reference = pyspiel.load_game("go", {"board_size": 19}).new_initial_state()
    assert Go(19).moves() == list(openspiel_actions(reference))


def test_suicide_is_refused_but_not_as_a_repetition():
    game = played("A2 C3 B1", size=3)
    assert game.moves() == ["C1", "B2", "C2", "A3", "B3", "pass"]
    assert game.repeating_moves() == []
    with pytest.raises(ValueError, match="illegal move: A1"):
        game.play("A1")


def test_a_ko_may_be_retaken_only_once_the_board_has_changed():
    game = played("A1 B1 B2 C2 pass D1 C1", size=5)
    assert game.repeating_moves() == ["B1"]
    game.play("E5")
    game.play("A5")
    assert "B1" in game.moves()


def test_sending_two_and_returning_one_is_refused_by_superko():
    # Black's A1 and B1 are taken by C1; retaking C1 would restore the board of three moves ago.
    game = played("B1 A2 C2 B2 D1 E5 A1 C1", size=5)
    assert game.repeating_moves() == ["B1"]
    with pytest.raises(ValueError, match="illegal move: B1"):
        game.play("B1")


def test_area_counts_stones_and_points_that_reach_only_one_colour():
    assert Go(5).scores() == (0, 7.5)
    game = played("B1 D1 B2 D2 B3 D3 B4 D4 B5 D5 E3 pass pass", size=5)
    assert game.over
    assert game.moves() == []
    assert game.scores() == (11, 12.5)
