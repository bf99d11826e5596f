"""A rule that fails only in a world that was made up costs that world, and nothing else."""

import numpy as np
import pytest

import kibitz
from kibitz import seats
from kibitz.agents.encoders import make_encoder
from kibitz.lab.study import cursors, forks
from kibitz.search.determinised import DeterminisedSearch
from kibitz.search.rollouts import RolloutSearch
from kibitz.search.stepping import as_states
from kibitz.server import odds
from support import written

# p1 always hides a five, but nobody else can reason from that.
RULES = """
components:
  card: {per: player, kinds: {zero: {n: 0, copies: ZEROS}, five: {n: 5, copies: FIVES}}}
containers:
  kit: {type: hand, start: card}
  spot: hand
variables: {points: {per: player, max: 99}, wanted: HIDDEN}
actions:
  small: [if 5 / sum(p1.spot.n) + roll(2) > 0: points = 1]
  large: [if 5 / sum(p1.spot.n) + roll(2) > 0: points = 9]
flow:
  - as p1: [points = 5, move: first(kit where it.n == wanted) to spot]
  - turns: {actions: [small, large], first: p2, limit: 1}
scoring: {score: points}
strategies: {greedy: points}
"""
SPECS = "random", "mcts:40", "policy:greedy"


def opening(zeros, fives=1, hidden=5):
    text = RULES.replace("ZEROS", str(zeros)).replace("FIVES", str(fives))
    return written(text.replace("HIDDEN", str(hidden))).start(0)


@pytest.fixture(scope="module")
def often():
    return opening(zeros=2, fives=2)


@pytest.fixture(scope="module")
def always():
    return opening(zeros=100)


def fails(world):
    try:
        world.play("large")
    except kibitz.RulesError:
        return True
    return False


def test_these_games_have_such_worlds(often, always):
    assert not fails(often) and not fails(always)
    assert 10 < sum(fails(often.view(1).sample(n)) for n in range(40)) < 30
    assert all(fails(always.view(1).sample(n)) for n in range(10))


def test_a_search_goes_by_the_worlds_that_are_left(often):
    found = RolloutSearch(often.game, 200).run(often.view(1).block, seed=1)
    assert [(often.answer_name(f.answer), f.value) for f in found] == [("large", 1), ("small", -1)]
    assert 60 < sum(each.visits for each in found) < 140
    greedy = [seats.seat("policy:greedy", often.game).decide(often, n).move for n in range(20)]
    assert greedy.count("large") >= 18


@pytest.mark.parametrize("spec", SPECS)
def test_a_bot_moves_though_every_world_fails(always, spec):
    seat = seats.seat(spec, always.game)
    decisions = [seat.decide(always, seed) for seed in range(8)]
    assert {each.move for each in decisions} == {"small", "large"}
    assert seat.played(always, decisions[0]).over


@pytest.mark.parametrize("spec", SPECS)
def test_an_error_that_the_real_move_meets_is_reported(spec):
    state = opening(zeros=2, fives=2, hidden=0)
    seat = seats.seat(spec, state.game)
    with pytest.raises(kibitz.RulesError, match="divides by zero"):
        seat.played(state, seat.decide(state, 0))


def test_an_agents_search_drops_them(often, always):
    def worth(state):
        encoder = make_encoder("rules", state.game)
        search = DeterminisedSearch(state.game, encoder.address, len(encoder.features))
        root, seeds = as_states([state.view(1).block])[0], np.arange(12, dtype=np.uint64)
        values = search.by_world(root, np.array(state.answers()), seeds, None)
        return {tuple(row) for row in values[~np.isnan(values).any(axis=1)].tolist()}

    assert (worth(often), worth(always)) == ({(-1, 1)}, set())


def test_the_lab_drops_them(often, always):
    for make in (cursors.NativeCursor, cursors.StateCursor):
        lines = forks.results(make(often.game, 0), often.answers(), 40, seed=0)
        assert 10 < len(lines) < 30 and lines[:, :, 1].mean(axis=0).tolist() == [0, 1]
        assert forks.results(make(always.game, 0), always.answers(), 4, seed=0).shape == (0, 2, 2)


def test_the_odds_drop_them():
    state = odds.with_loadable_dice(opening(zeros=4, fives=2).game).start(0)
    assert {fails(state.view(1).sample(n)) for n in range(4)} == {False, True}
    found = odds.of_move(state.view(1), "large")
    assert [each["sides"] for each in found["dice"]] == [2] and found["outcomes"]
