from collections import Counter

import pytest

import kibitz


@pytest.fixture(scope="module")
def game():
    return kibitz.load("jaipur")


@pytest.fixture
def spec(game, agent_for):
    return f"agent:{agent_for(game, 'a folder, with=commas')}"


def test_it_plays_a_whole_game_and_a_batch_decides_as_one_at_a_time_would(game, spec):
    seat, state, views, decisions = kibitz.seat(spec, game, 5), game.start(1), [], []
    while not state.over:
        views.append(state.view(state.seat))
        decisions.append(seat.choose(views[-1]))
        state = state.play(decisions[-1].move)
    assert kibitz.seat(spec, game, 5).choose_many(views) == decisions
    assert kibitz.seat(spec, game, 6).choose_many(views) != decisions
    assert seat.evaluate(state.view(None)).win_chances == [(r + 1) / 2 for r in state.returns]


def test_moves_are_drawn_as_often_as_its_policy_says(game, spec):
    seat, state = kibitz.seat(f"{spec},sims=0", game), game.start(2)
    view = state.view(state.seat)
    policy = seat.evaluate(view).policy
    assert kibitz.seat(f"{spec},sims=0,temperature=0", game).evaluate(view).policy == policy
    drawn = Counter(each.move for each in seat.choose_many([view] * 2000))
    assert list(policy) == view.moves()
    assert sum(policy.values()) == pytest.approx(1)
    assert {move: drawn[move] / 2000 for move in policy} == pytest.approx(policy, abs=0.035)


def test_at_temperature_zero_it_always_makes_one_move(game, spec):
    state = game.start(2)
    views = [state.view(state.seat)] * 20
    moves = {
        each.move
        for seed, temperature in enumerate(["0", "0.0", "1e-320"])
        for each in kibitz.seat(f"{spec},temperature={temperature}", game, seed).choose_many(views)
    }
    assert len(moves) == 1


def test_a_spectator_gets_chances_that_do_not_depend_on_the_secrets(game, spec):
    seat, view = kibitz.seat(spec, game), game.start(3).view(None)
    found = seat.evaluate(view)
    assert found == seat.evaluate(view.sample(9).view(None))
    assert found.policy == {}
    assert len(found.win_chances) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (",sims=100001", "100,000 at most"),
        (",sims=-1", "whole number"),
        (",temperature=hot", "0 or more"),
        (",temperature=-1", "0 or more"),
        (",temperature=nan", "0 or more"),
        (",temprature=1", 'did you mean "temperature"'),
        (",sims=0,sims=0", "twice"),
        ("/missing", "no such folder"),
    ],
)
def test_a_bad_spec_is_refused(game, spec, options, message):
    with pytest.raises(kibitz.KibitzError, match=message):
        kibitz.seat(spec + options, game)
