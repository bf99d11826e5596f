import math

import numpy as np
import pytest

from kibitz.arena.statistics import Pairing, fit, interval_of_share


def results(share, deals=4000):
    return (np.arange(deals) < share * deals).astype(float)


def test_intervals_cover_the_truth_about_95_times_in_100():
    generator = np.random.default_rng(1)
    intervals = [interval_of_share(generator.binomial(2, 0.7, 50) / 2) for _ in range(400)]
    assert 0.92 <= np.mean([low <= 0.7 <= high for low, high in intervals]) <= 0.98


def test_deals_that_always_split_give_a_narrower_interval_than_deals_that_are_swept():
    split, swept = interval_of_share(np.full(100, 0.5)), interval_of_share(results(0.5, 100))
    assert 0 < split[1] - split[0] < (swept[1] - swept[0]) / 4


@pytest.mark.parametrize("rivals", [1, 2, 7])
def test_a_win_share_against_copies_gives_the_stated_gap(rivals):
    found = fit([Pairing("new", "old", results(0.4), rivals)], {"old": 3000})
    assert found["new"].rating == pytest.approx(3000 + 400 * math.log10(rivals * 0.4 / 0.6), abs=1)


def test_the_margin_is_about_680_over_the_root_of_the_sample():
    low, high = fit([Pairing("new", "old", results(0.5, 400))], {"old": 0})["new"].interval
    assert (high - low) / 2 == pytest.approx(680 / 20, rel=0.1)


def test_known_ratings_are_recovered_from_a_chain():
    truth = {"a": 0, "b": 300, "c": 250, "d": 700}
    pairings = [
        Pairing(one, other, results(1 / (1 + 10 ** ((truth[other] - truth[one]) / 400))))
        for one, other in ("ba", "bc", "dc", "db")
    ]
    found = {name: each.rating for name, each in fit(pairings, {"a": 0}).items()}
    assert found == pytest.approx({"b": 300, "c": 250, "d": 700}, abs=3)


def test_a_chain_of_sweeps_stays_finite_and_in_order():
    pairings = [Pairing(one, other, results(1, 20)) for one, other in ("ba", "cb", "dc")]
    ratings = [each.rating for each in fit(pairings, {"a": 0}).values()]
    assert np.diff([0, *ratings]) == pytest.approx([400 * math.log10(41)] * 3, abs=1)
