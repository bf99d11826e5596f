import json

import pytest


def test_it_reports_rates_that_fit_together(run):
    done = run("bench", "tic_tac_toe", "--seconds", "0.2", "--workers", "2", "--json")
    (speed,) = json.loads(done.out)["games"]
    assert not done.code and (speed["game"], speed["threads"]) == ("tic_tac_toe", 2)
    assert 5 <= speed["mean_moves"] <= 9
    assert speed["moves"] == pytest.approx(speed["games"] * speed["mean_moves"])
    assert speed["simulations"] > 0 and speed["speed_up"] > 0


def test_it_prints_a_row_for_each_game(run):
    games = ["tic_tac_toe", "connect_four"]
    done = run("bench", *games, "--seconds", "0.1")
    assert not done.code and [line.split()[0] for line in done.out.splitlines()[-2:]] == games


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "1e9"])
def test_a_time_out_of_range_is_refused(run, seconds):
    done = run("bench", "tic_tac_toe", "--seconds", seconds)
    assert done.code and "--seconds should be above 0" in done.err
