"""Search on top of a policy, where things are hidden."""

import numpy as np
import pytest

import kibitz
from kibitz.agents.searchers import sure_gains
from kibitz.search.determinised import DeterminisedSearch
from kibitz.search.stepping import as_states
from support import random_states, shelf, written
from tiny_games import PENNIES

# A bet wins unless p1 holds the 1.
BETTING = """
components:
  card:
    each: {{value: 1..3}}
containers:
  deck: {{type: draw_pile, start: card}}
  hand: {{type: hand}}
actions:
  bet:
    steps:
      - reveal: p1.hand
      - if sum(p1.hand.value) > 1: win(me)
      - else: lose(me)
  settle:
    steps: [tie]
flow:
  - shuffle: deck
  - deal: 1 from deck to hand
  - turns: {{actions: [bet, settle], first: {bettor}}}
"""


def worth(state, worlds=3000, logits=()):
    """Of each legal answer, with a network that ignores what it sees. It gets the true state."""
    game, native = state.game, state.game.entry_points
    row = np.zeros(len(game.answer_names) + game.players, np.float32)
    row[: len(logits)] = logits
    search = DeterminisedSearch(game, native.address("encode"), len(native.features()))
    root, seeds = as_states([state.block])[0], np.arange(worlds, dtype=np.uint64)
    answers = np.array(state.answers())
    values = search.by_world(root, answers, seeds, lambda rows: np.tile(row, (len(rows), 1)))
    return values.mean(axis=0).tolist()


def test_it_uses_the_cards_that_it_sees_and_averages_over_the_rest():
    game = written(BETTING.format(bettor="p1"))
    for state in map(game.start, range(6)):
        assert worth(state, 10) == [state.play("bet").returns[0], 0]
    game = written(BETTING.format(bettor="p2"))
    values = {round(2 * worth(game.start(seed))[0]) for seed in range(12)}
    assert values == {0, 2}  # by whether the 1 is in its own hand


def test_rivals_play_by_the_policy_and_a_sealed_choice_stays_sealed():
    start = written(PENNIES).start(0)
    assert worth(start, logits=np.log([0.8, 0.2])) == pytest.approx([-0.6, 0.6], abs=0.05)
    assert worth(start.answer(start.answers()[0])) == pytest.approx([0, 0], abs=0.05)


def test_search_overrules_an_untrained_policy(agent_for):
    game = written(BETTING.format(bettor="p1"))
    seat = kibitz.seat(f"agent:{agent_for(game)},sims=4,temperature=0", game)
    for state in map(game.start, range(12)):
        best = "bet" if state.play("bet").returns[0] > 0 else "settle"
        assert seat.choose(state.view(0)).move == best


def test_a_gain_counts_only_beyond_its_standard_error():
    luck = np.array([[0.9], [-0.9], [0.5], [-0.5]])  # shared, so it is no part of the error
    steady, noisy, worse = [0.1] * 4, [1, -1, 1, -0.6], [-0.2, -0.4, -0.2, -0.4]
    values = luck + np.array([[0] * 4, steady, noisy, worse]).T
    assert sure_gains(values) == pytest.approx([0, 0.1, 0, -0.3 + 0.1 / 3**0.5])
    assert sure_gains(values[:1]).tolist() == [0] * 4


def test_its_moves_depend_only_on_the_view_and_not_on_the_batch(agent_for):
    game = shelf("leduc_poker")
    spec = f"agent:{agent_for(game)},sims=4"
    states = [state for seed in range(8) for state in random_states(game, seed) if not state.over]
    views = [state.view(state.seat) for state in states]
    moves, alone = kibitz.seat(spec, game, 1).choose_many(views), kibitz.seat(spec, game, 1)
    assert [alone.choose(view.sample(5).view(view.seat)).answers for view in views] == [
        move.answers for move in moves
    ]
