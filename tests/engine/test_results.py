"""Results at each player count, with and without a `range`."""

import pytest

from support import after, refusal, written

WORK = """
variables:
  points: {per: player}
  coin: {per: player}
actions:
  work: [points += 1, coin += me.seat]
  rest: {pass: true}
flow:
  - turns: {actions: [work, rest], once: true}
"""
SOLO_ENDING = """\
  - if players.count == 1:
      - if p1.points > 0: win(p1)
      - lose(p1)
"""
SCORING = "scoring:\n  score: points\n  tie_breaks: coin\n"


def returns(text, *moves):
    return after(written(text, players=len(moves)).start(0), *moves).returns


@pytest.mark.parametrize(
    ("moves", "expected"),
    [(["work"], [1]), (["rest"], [-1]), (["work"] * 2, [-1, 1]), (["work"] * 4, [-1, -1, -1, 1])],
)
def test_a_solo_count_needs_no_range(moves, expected):
    assert returns(WORK + SOLO_ENDING + SCORING, *moves) == expected


@pytest.mark.parametrize(("moves", "expected"), [(["work"], [-0.8]), (["work"] * 2, [-1, 1])])
def test_with_tie_breaks_the_range_is_for_one_player(moves, expected):
    assert returns(WORK + SCORING + "  range: [0, 10]", *moves) == expected


def test_without_tie_breaks_the_range_is_for_every_count():
    assert returns(WORK + "scoring: {score: points, range: [0, 10]}", "work", "rest") == [-0.8, -1]


def test_a_solo_game_that_nothing_could_decide_is_refused():
    assert 'needs "win" or "lose"' in str(refusal(WORK + SCORING, players=1))
