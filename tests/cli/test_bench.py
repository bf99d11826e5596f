import json

import pytest

from kibitz.cli import main


def bench(capsys, *arguments):
    with pytest.raises(SystemExit) as ending:
        main(["bench", *arguments])
    return ending.value.code, *capsys.readouterr()


def test_it_reports_rates_that_fit_together(capsys):
    code, out, _ = bench(capsys, "tic_tac_toe", "--seconds", "0.2", "--workers", "2", "--json")
    (speed,) = json.loads(out)["games"]
    assert not code and (speed["game"], speed["threads"]) == ("tic_tac_toe", 2)
    assert 5 <= speed["mean_moves"] <= 9
    assert speed["moves"] == pytest.approx(speed["games"] * speed["mean_moves"])
    assert speed["simulations"] > 0 and speed["speed_up"] > 0


def test_it_prints_a_row_for_each_game(capsys):
    code, out, _ = bench(capsys, "tic_tac_toe", "connect_four", "--seconds", "0.1")
    assert not code
    assert [line.split()[0] for line in out.splitlines()[-2:]] == ["tic_tac_toe", "connect_four"]


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "1e9"])
def test_a_time_out_of_range_is_refused(capsys, seconds):
    code, _, err = bench(capsys, "tic_tac_toe", "--seconds", seconds)
    assert code and "--seconds should be above 0" in err
