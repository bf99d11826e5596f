"""An agent's policy over whole moves."""

import pytest

import kibitz
from support import random_states, shelf


def test_a_move_has_the_probability_of_all_its_orders(agent_for):
    game = shelf("backgammon")
    seat = kibitz.seat(f"agent:{agent_for(game)}", game)
    for state in random_states(game, 0, limit=12):
        policy = seat.evaluate(state.view(state.seat)).policy
        assert list(policy) == state.moves()
        assert sum(policy.values()) == pytest.approx(1)
