"""Beliefs, calibration and the trial of search, on small games whose true odds are known."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import kibitz
from kibitz.agents.description import Description
from kibitz.agents.files import save_agent
from kibitz.agents.finishing import FINISHING, Finishing, read_finishing, save_finishing
from kibitz.learn import finishing
from kibitz.learn.finishing import finish, finish_run, try_search
from kibitz.learn.fitting.calibration import Opinions, fit_calibration
from kibitz.learn.plan import play_command
from kibitz.seats.personalities import from_agent
from support import after, written
from tiny_games import TAKING, TWO_AGAINST_ONE

# p1 holds one of three cards and says something. p2 wins by guessing whether it is the 3.
TELLING = """
components:
  card: {each: {value: 1..3}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: hand}
variables:
  guess: {max: 2}
actions:
  boast: {pass: true}
  shrug: {pass: true}
  high: {steps: [guess = 2]}
  low: {steps: [guess = 1]}
flow:
  - shuffle: deck
  - deal: 1 from deck to p1.hand
  - turns: {first: p1, limit: 1, actions: [boast, shrug]}
  - turns: {first: p2, limit: 1, actions: [high, low]}
  - reveal: p1.hand
  - if (sum(p1.hand.value) == 3) == (guess == 2): win(p2)
  - else: win(p1)
"""


def save_linear(folder, game, links=()):
    """An agent with no hidden layer. A link is a feature or None, an output, and a weight."""
    features = list(game.entry_points.for_learning().features())
    shape = {"learner": "ppo", "encoder": "rules", "network": "mlp", "hidden": []}
    description = Description.of(game, **shape, features=features)
    weights = {name: np.zeros(size, np.float32) for name, size in description.shapes().items()}
    weights["scale"] += 1
    for feature, output, weight in links:
        row = game.answer_names.index(output) if isinstance(output, str) else output
        if feature:
            weights["layers.0.weight"][row, features.index(feature)] = weight
        else:
            weights["layers.0.bias"][row] = weight
    save_agent(folder, description, weights)
    return folder


HONEST = [("hand[me].card_3", "boast", 8), (None, "shrug", 4)]  # it boasts just with the 3


@pytest.fixture(scope="module")
def telling():
    return written(TELLING)


@pytest.fixture(scope="module")
def finished(telling, tmp_path_factory):
    folder = save_linear(tmp_path_factory.mktemp("honest"), telling, HONEST)
    finish(folder, telling, games=700, seed=1)
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_search_reads_what_the_rival_said_and_not_the_true_card(telling, finished, tmp_path):
    def guesses(folder):
        seat = kibitz.seat(f"agent:{folder},sims=64,temperature=0", telling)
        return {
            said: {seat.choose(telling.start(n).play(said).view(1)).move for n in range(8)}
            for said in ("boast", "shrug")
        }

    assert guesses(finished) == {"boast": {"high"}, "shrug": {"low"}}
    assert "low" in guesses(save_linear(tmp_path, telling, HONEST))["boast"]  # with no beliefs


def test_a_waiting_seat_judges_by_its_own_cards(telling, tmp_path):
    seat = kibitz.seat(f"agent:{save_linear(tmp_path, telling, [(None, 'low', 30)])}", telling)
    states = [telling.start(n).play("shrug") for n in range(8)]
    found = [seat.evaluate(state.view(0)).win_chances for state in states]
    assert found == [[(r + 1) / 2 for r in state.play("low").returns] for state in states]
    assert {chances[0] for chances in found} == {0, 1}


def test_play_that_tells_nothing_leaves_no_beliefs(telling, tmp_path):
    found = finish(save_linear(tmp_path, telling), telling, games=600)
    assert found.calibration and not found.belief_weights


def test_a_seed_and_a_count_of_games_give_one_result(telling, finished, copy):
    finish(copy, telling, games=700, seed=1)
    first, second = (read_finishing(each, telling) for each in (finished, copy))
    assert first.belief_gain > 0.3
    np.testing.assert_equal(first.belief_weights, second.belief_weights)
    np.testing.assert_equal(first.calibration.maps, second.calibration.maps)


def test_an_overconfident_agent_is_brought_back_to_the_true_odds(telling, tmp_path):
    save_linear(tmp_path, telling, [(None, -2, 3), (None, -1, -0.6)])  # the asked seat must win
    view = telling.start(0).view(0)
    assert kibitz.seat(f"agent:{tmp_path}", telling).evaluate(view).win_chances[0] == 1
    finish(tmp_path, telling, games=600)
    found = kibitz.seat(f"agent:{tmp_path}", telling).evaluate(view).win_chances
    assert found == pytest.approx([0.5, 0.5], abs=0.06) and sum(found) == pytest.approx(1)


def test_the_file_counts_only_with_its_weights_and_rules(telling, copy):
    assert read_finishing(copy, written(TELLING.replace("== 3)", "== 2)"))) == Finishing()
    save_linear(copy, telling)
    assert read_finishing(copy, telling) == Finishing()


def test_a_damaged_file_is_named_and_the_agent_still_plays(telling, copy):
    (copy / FINISHING).write_bytes(b"cut short")
    with pytest.warns(UserWarning, match=f"{FINISHING} is damaged"):
        seat = kibitz.seat(f"agent:{copy}", telling)
    assert seat.evaluate(telling.start(0).view(0)).win_chances == [0.5, 0.5]


def test_each_player_count_has_its_own_part(telling, copy):
    three = written(TELLING, players=3)
    save_finishing(copy, three, Finishing(games=7))
    assert [read_finishing(copy, each).games for each in (telling, three)] == [700, 7]
    assert read_finishing(copy, telling).beliefs(telling)


def test_search_is_picked_only_where_it_was_measured_to_gain(telling, copy, tmp_path):
    def picks_search(folder):
        return {
            "sims=" in from_agent(folder, telling).plays,
            "sims=" in play_command(telling, folder),
        }

    assert picks_search(copy) == {False}
    assert try_search(copy, telling, 100).trial.gain > 0.15
    assert picks_search(copy) == {True}
    perfect = save_linear(tmp_path / "perfect", telling, [(None, "low", 90)])
    assert not try_search(perfect, telling, 100).trial.shows_a_gain
    assert picks_search(perfect) == {False}


def test_a_run_is_finished_only_if_its_share_of_time_allows(telling, tmp_path, monkeypatch):
    save_linear(tmp_path, telling)
    assert list(finish_run(tmp_path, telling, 10)) == [] and finish(tmp_path, telling, 0).games == 0
    assert not (tmp_path / FINISHING).exists()
    monkeypatch.setitem(finishing.finish.__kwdefaults__, "games", 30)
    assert list(finish_run(tmp_path, telling, 1e6)) == [
        "Its win chances are calibrated on 30 games"
    ]


def test_a_forced_win_is_seen_although_the_network_never_learned_such_positions(tmp_path):
    game = written(TAKING.format(heap=3, last=TWO_AGAINST_ONE, turns="{actions: [take]}"), 3)
    seat = kibitz.seat(f"agent:{save_linear(tmp_path, game)}", game)
    assert seat.evaluate(after(game.start(0), "take 2").view(None)).win_chances == [0, 1, 0]
    assert finish(tmp_path, game, games=60).calibration.total is None  # one or two may win


def test_a_python_game_is_finished_too(tmp_path):
    game = kibitz.load(Path(__file__).parents[2] / "examples" / "quarry.py")
    assert finish(save_linear(tmp_path, game), game, games=24).games == 24
    seat, state = kibitz.seat(f"agent:{tmp_path}", game), game.start(0)
    assert [sum(seat.evaluate(state.view(n)).win_chances) for n in (0, 1)] == pytest.approx(
        [1, 1], abs=0.1
    )


@pytest.mark.parametrize(
    ("players", "sides", "outcomes", "odds"),
    [
        (3, "", [[1, -1, -1], [-1, 1, -1], [-1, -1, 1]], [0.6, 0.3, 0.1]),
        (4, "sides: 2", [[1, -1, 1, -1], [-1, 1, -1, 1]], [0.7, 0.3]),
        (2, "", [[1, -1], [0, 0], [-1, 1]], [0.3, 0.6, 0.1]),
        (1, "", [[1], [-1]], [0.2, 0.8]),
        (2, "", [[1, 1], [-1, -1]], [0.2, 0.8]),
    ],
    ids=["three seats", "teams", "draws", "solo", "co-operative"],
)
def test_chances_mean_the_right_thing_in_each_sort_of_game(players, sides, outcomes, odds):
    game = written(
        sides + TAKING.format(heap=3, last="win(me)", turns="{actions: [take]}"), players
    )
    returns = np.repeat(outcomes, np.rint(np.multiply(odds, 3000)).astype(int), axis=0)
    truth, moves = returns.mean(0), np.zeros(len(returns), int)
    said = np.tile(1.5 * truth + 0.1 + 0.02 * np.arange(players), (len(returns), 1))
    opinions = {"asked": Opinions(said, moves, np.arange(len(returns)))}
    (found,) = fit_calibration(game, opinions, returns, 10).chances("asked", said[:1], moves[:1])
    assert found == pytest.approx((truth + 1) / 2, abs=0.03)
    assert len(set(found.round(9))) == len(set(truth))  # partners have one chance
    if len(set(returns.sum(1))) == 1:
        assert found.sum() == pytest.approx((truth + 1).sum() / 2)
