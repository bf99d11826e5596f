"""The Azul twin is an oracle, so its scoring is checked against hand-worked cases."""

import pytest

from twins.azul import ROWS, Player, column_of


@pytest.mark.parametrize(
    ("wall", "expected"),
    [
        (set(), 1),
        ({(1, 1), (3, 3), (2, 0)}, 1),
        ({(2, 1), (2, 3)}, 3),
        ({(0, 2), (1, 2)}, 3),
        ({(2, 0), (2, 1), (2, 3), (1, 2), (3, 2)}, 7),
    ],
)
def test_a_tile_scores_the_lines_that_it_joins(wall, expected):
    assert Player(wall=wall).worth(2, 2) == expected


def test_bonuses_and_penalties():
    wall = (
        {(0, n) for n in ROWS} | {(n, 0) for n in ROWS} | {(n, column_of("red", n)) for n in ROWS}
    )
    player = Player(wall=wall, points=20, dropped=9)
    player.tile_wall()
    assert (player.points, player.score) == (6, 6 + 2 + 7 + 10)
