import itertools
from pathlib import Path

import pytest

from kibitz.cli.learn_summary import advice, describe_result
from kibitz.learn.folder import RunLedger
from kibitz.learn.versus_random import VersusRandom, against_random

RACE = """
game: {{name: Race, players: {players}}}
{sides}
variables:
  points: {{per: player, max: 99}}
actions:
  bad: {{steps: [points += 1]}}
  good: {{steps: [points += 2]}}
flow:
  - turns: {{actions: [bad, good], limit: 12}}
scoring: {{score: points{scoring}}}
"""
# Random play all but never makes thirty good moves in a row.
CLIMB = """
game: {name: Climb, players: 1, move_cap: 40}
variables:
  height: {max: 99}
actions:
  bad: {steps: [height = 0], pass: true}
  good:
    steps:
      - height += 1
      - if height == 30: win(me)
flow:
  - turns: {actions: [bad, good]}
"""


@pytest.fixture
def measure(load_text, tmp_path):
    """Measures a policy that always plays one move, by a clock on which a batch takes a second."""

    def measure(text, move, seconds=6):
        (tmp_path / "seats.py").write_text(
            "def good(view):\n    return 'good'\ndef bad(view):\n    return 'bad'\n"
        )
        spec = "random" if move == "random" else f"policy:{tmp_path / 'seats.py'}:{move}"
        game = load_text(text)
        found = against_random(game, spec, seconds, 0, itertools.count().__next__)
        assert found.interval[0] - 1e-9 <= found.score <= found.interval[1]
        return game, found

    return measure


@pytest.mark.parametrize(
    ("players", "sides", "scoring", "kind", "even"),
    [
        (3, "", "", "wins", 1 / 3),
        (4, "sides: 2", "", "wins", 1 / 2),
        (2, "", ", range: [6, 12]", "stakes", 1 / 2),
        (2, "sides: 1", ", range: [0, 24]", "result", pytest.approx(0.75, abs=0.03)),
    ],
)
def test_good_bad_and_random_play_are_told_apart(measure, players, sides, scoring, kind, even):
    text = RACE.format(players=players, sides=sides, scoring=scoring)
    for move, verdict in (("good", "better"), ("bad", "worse"), ("random", "no_better")):
        _, found = measure(text, move)
        assert (found.verdict, found.measure, found.even) == (verdict, kind, even)


def test_a_solo_game_that_is_cut_off_counts_as_the_worst_result(measure):
    game, won = measure(CLIMB, "good")
    assert (won.verdict, won.score, won.even, won.cut_off) == ("better", 1, 0, 0)
    _, stalled = measure(CLIMB, "bad")
    assert (stalled.verdict, stalled.score, stalled.cut_off) == ("no_better", 0, stalled.games)
    words = describe_result(game, stalled)
    assert "random reached 0.0%" in words and "cut off" in words and "learned nothing" in words
    tips = advice(game, Path("run"), RunLedger(0, 1, games=8, cut_off=8), stalled, "go on")
    assert all(any(part in tip for tip in tips) for part in ("end sooner", "easier version"))


def test_a_game_too_slow_to_judge_plays_one_deal_and_says_so(measure):
    game, found = measure(RACE.format(players=2, sides="", scoring=""), "good", 0.1)
    assert (found.verdict, found.games) == ("too_few_games", 2)
    assert "learned nothing" not in describe_result(game, found)
    tips = advice(game, Path("my run"), RunLedger(0, 1), found, "go on")
    assert tips[0].endswith("'agent:my run' random")


def test_the_words_give_the_figures_and_the_games_that_nobody_won(load_text):
    game = load_text(RACE.format(players="2..4", sides="", scoring=""))
    found = VersusRandom("barely_better", "wins", 0.52, (0.51, 0.53), 0.5, 2000, 100, 1800)
    assert describe_result(game, found) == (
        "Against random it took 52.0% of the wins in 2,000 games of 2 players (95% interval 51.0% "
        "to 53.0%); an even share is 50.0%. Some were shared out evenly: 100 drawn, 1,800 cut off."
        "\nIt learned very little: it plays barely better than random."
    )
