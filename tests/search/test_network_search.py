"""The network's search, with a network that knows nothing, on games that are solved."""

import itertools

import numpy as np
import pytest

import kibitz
from kibitz.search.forest import halving
from kibitz.search.network_search import NetworkSearch
from kibitz.search.results import ILLEGAL
from kibitz.search.stepping import as_states
from support import after, shelf, written
from tiny_games import CALL_THE_DIE, GAMBLE, SOLVED, decisions, solved, taking


def search(states, simulations=10_000, evaluate=None, **options):
    game, native = states[0].game, states[0].game.entry_points
    width = len(game.answer_names) + game.players
    found = NetworkSearch(
        game,
        native.address("encode"),
        len(native.features()),
        roots=len(states),
        simulations=simulations,
        **options,
    )
    roots = as_states([state.view(state.seat).block for state in states])
    ignorant = evaluate or (lambda rows: np.zeros((len(rows), width), np.float32))
    return found.run(roots, np.arange(len(states), dtype=np.uint64), ignorant)


@pytest.mark.parametrize("make", SOLVED)
def test_every_position_gets_every_seats_exact_value_and_a_best_answer(make):
    states = list(dict.fromkeys(decisions(make().start(0))))
    for puct, leaves in itertools.product((False, True), (1, 4)):
        found = search(states, puct=puct, temperature=0, leaves=leaves)
        for state, answer, values in zip(states, found.answers, found.values, strict=True):
            assert values == pytest.approx(solved(state), abs=0.1)
            assert solved(state.answer(answer)) == solved(state)


@pytest.mark.parametrize("puct", [False, True])
def test_several_leaves_at_once_spend_the_same_simulations_in_fewer_calls(puct):
    def calls(leaves):
        sizes = []

        def evaluate(rows):
            sizes.append(len(rows))
            return np.zeros((len(rows), 9), np.float32)

        search([shelf("connect_four").start(0)], 60, evaluate, puct=puct, leaves=leaves)
        return sizes

    assert calls(1) == [1] * 61
    assert sum(calls(8)) == 61 and len(calls(8)) < 25


def test_under_sequential_halving_several_leaves_find_what_one_does():
    states = [after(shelf("connect_four").start(0), "4", column) for column in "1234567"]
    weights = np.random.default_rng(0).normal(
        0, 0.1, (len(states[0].game.entry_points.features()), 9)
    )
    one, many = (
        search(states, 48, lambda rows: (rows @ weights).astype(np.float32), leaves=leaves)
        for leaves in (1, 16)
    )
    assert many.answers.tolist() == one.answers.tolist()
    assert many.policies == pytest.approx(one.policies, abs=1e-5)


def test_a_lucky_win_is_not_a_certain_one():
    found = search([written(GAMBLE).start(0)] * 8, 4000)
    assert found.values == pytest.approx(np.tile([1 / 3, -1 / 3], (8, 1)), abs=0.07)


def test_a_choice_after_a_roll_is_made_knowing_the_roll():
    assert search([written(CALL_THE_DIE).start(0)]).values[0, 0] > 0.99


def test_a_win_at_once_is_taken_and_blocked_with_a_simulation_for_each_answer():
    threat = after(shelf("connect_four").start(0), "5", "2", "5", "2", "5")
    assert search([threat] * 4, 7).answers.tolist() == [4] * 4
    found = search([threat.play("1")], 1)
    assert found.policies[0].tolist() == [0, 0, 0, 0, 1, 0, 0]
    assert found.values[0].tolist() == [1, -1]


def test_with_one_simulation_it_draws_from_the_networks_policy_over_legal_answers():
    state, chances = shelf("tic_tac_toe").start(0).play("a1"), np.arange(9) / 36
    row = np.array([50, *np.log(chances[1:]), 0, 0], np.float32)
    found = search([state] * 3000, 1, lambda rows: np.tile(row, (len(rows), 1)))
    assert np.bincount(found.answers) / 3000 == pytest.approx(chances, abs=0.025)
    assert found.policies[0] == pytest.approx([ILLEGAL, *chances[1:]], abs=1e-5)


def test_the_networks_values_are_counted_from_the_seat_that_is_asked():
    row = np.array([0, 0, 0.1, 0.2, 0.3], np.float32)
    start = taking(7, players=3).start(0)
    found = search([start], 1, lambda rows: np.tile(row, (len(rows), 1)))
    assert found.values[0] == pytest.approx([0.3, 0.1, 0.2])


def test_sequential_halving_spends_more_on_fewer():
    assert halving(4, 16) == [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]


def test_a_rule_that_fails_in_a_simulation_is_a_rules_error_with_its_line():
    with pytest.raises(kibitz.RulesError, match=r"(?s)test.grim:10.*divides by zero.*search"):
        search([taking(7, last="heap = 1 / heap").start(0)])
