"""Boards of every sort in the scene: where their places are drawn, and what is clicked."""

import functools
import math
from pathlib import Path

import pytest

import kibitz
from kibitz.server.scene import kit, scene
from support import after

BOARDS = Path(__file__).parents[1] / "browser/boards.grim"


@functools.cache
def boards():
    return kibitz.load(BOARDS)


def places(game, board):
    return {place["name"]: place for place in kit(game)["boards"][board]["cells"]}


def apart(one, other):
    return math.dist((one["x"], one["y"]), (other["x"], other["y"]))


@pytest.mark.parametrize(
    ("clicks", "move"),
    [
        (["cell:b2_e"], "enclose b2_e"),
        (["cell:b2_n"], "build b2_n"),
        (["cell:Ash-Birch"], "drive Ash-Birch"),
        (["cell:wall[p1] b2"], "lay 2"),
        (["piece:path 0:1", "cell:path 1"], "run runner, c 1"),
    ],
)
def test_each_sort_of_place_is_clicked(clicks, move):
    assert scene(boards().start(seed=1).view(0), clicks)["ask"]["move"] == move


def test_a_player_clicks_their_own_board_which_lies_in_their_seat():
    drawn = scene(after(boards().start(seed=1), "lay 1").view(1))
    assert [seat["areas"][0]["board"] for seat in drawn["seats"]] == ["wall[p1]", "wall[p2]"]
    assert {each.split()[0] for each in drawn["ask"]["things"] if "wall" in each} == {
        "cell:wall[p2]"
    }
    assert [label for label in drawn["cells"] if "wall" in label] == ["wall[p1] a1"]


def test_a_variable_that_is_kept_for_each_cell_is_drawn_there_alone():
    drawn = scene(after(boards().start(seed=1), "run runner, c 1").view(1))
    assert [value["count"] for value in drawn["cells"]["path 1"]["values"]] == [1]
    assert drawn["values"] == [] and "values" not in drawn["cells"]["path 0"]


def test_an_edge_lies_between_its_corners_and_its_cells():
    at = places(boards(), "island")
    assert apart(at["b2"], at["b2_e"]) == pytest.approx(0.5, abs=0.01)
    assert apart(at["c2"], at["b2_e"]) == pytest.approx(0.5, abs=0.01)
    assert apart(at["b2"], at["b2_n"]) == pytest.approx(3**-0.5, abs=0.01)
    assert (abs(at["b2_e"]["angle"]), at["b2_nne"]["angle"]) == pytest.approx((90, 30), abs=0.2)
