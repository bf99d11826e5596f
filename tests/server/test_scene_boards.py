"""Boards of every sort in the scene: where their places are drawn, and what is clicked."""

import functools
import itertools
import math
from pathlib import Path

import pytest
from PIL import Image

import kibitz
from kibitz.runtime.files import files_of
from kibitz.server.scene import kit, scene
from kibitz.server.snapshots import Snapshots
from support import after, shelf, written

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


def with_board(board, more=""):
    return written(
        f"components: {{cart: {{per: player}}}}\ncontainers: {{b: {board}}}\nflow: [tie]\n{more}"
    )


@pytest.mark.parametrize(
    ("sort", "count"), [("track", 9), ("track", 101), ("ring", 8), ("ring", 40), ("ring", 27)]
)
def test_a_track_folds_and_each_cell_stays_beside_the_next(sort, count):
    game = with_board(f"{{type: {sort}, cells: {count}}}")
    cells = list(places(game, "b").values())
    assert all(apart(a, b) < 1.35 for a, b in itertools.pairwise(cells))
    assert all(apart(a, b) > 0.99 for a, b in itertools.combinations(cells, 2))
    assert kit(game)["boards"]["b"]["width"] <= 21
    assert sort == "track" or apart(cells[0], cells[-1]) <= 2


def test_points_face_one_another_and_each_player_has_their_home_near():
    game = shelf("backgammon")
    at = places(game, "board")
    assert all(at[str(n)]["x"] == at[str(25 - n)]["x"] for n in range(1, 13))
    assert at["1"]["x"] > at["12"]["x"] and at["1"]["y"] > at["24"]["y"]
    assert kit(game)["boards"]["board"]["turned_for"] == ["p2"]


def test_links_have_their_length_and_colour_and_run_side_by_side(tmp_path):
    (tmp_path / "links.csv").write_text("From,To,Length,Colour\nA,B,3,red\nA,B,3,blue\nB,C,40,\n")
    (tmp_path / "map.grim").write_text(MAP % "links: links.csv")
    at = places(kibitz.load(tmp_path / "map.grim"), "land")
    assert [(at[n]["segments"], at[n]["colour"]) for n in ("A-B", "A-B-2")] == [
        (3, "red"),
        (3, "blue"),
    ]
    assert apart(at["A-B"], at["A-B-2"]) == pytest.approx(0.5, abs=0.01)
    assert "segments" not in at["B-C"] and at["B-C"]["marks"][0]["value"] == "40"


MAP = """
grim: 1
game: {name: Map, players: 2}
components: {cart: {per: player}}
containers:
  land: {type: graph, cells: {A: {x: 50, y: 25}, B: {x: 150, y: 75}, C: {x: 150, y: 25}}, %s}
flow: [tie]
"""


def test_a_map_lies_on_its_picture_which_is_kept_with_the_table(tmp_path):
    rules = tmp_path / "draft/map.grim"
    rules.parent.mkdir()
    Image.new("RGB", (200, 100)).save(rules.parent / "land.png")
    rules.write_text(MAP % "links: {A: [B]}, picture: land.png")
    copy = Snapshots(tmp_path / "kept").take(rules, files_of(rules))
    (rules.parent / "land.png").unlink()
    game = kibitz.load(tmp_path / "kept" / copy)
    plan, at = kit(game)["boards"]["land"], places(game, "land")
    assert kit(game)["pictures"][plan["picture"]].startswith("data:image/png;base64,")
    shares = (at["B"]["x"] / plan["width"], at["B"]["y"] / plan["height"])
    assert shares == pytest.approx((0.75, 0.75), abs=0.001)


def test_a_picture_that_is_none_leaves_the_map_as_it_would_be(tmp_path):
    (tmp_path / "land.png").write_text("not a picture")
    (tmp_path / "map.grim").write_text(MAP % "links: {A: [B]}, picture: land.png")
    at = places(kibitz.load(tmp_path / "map.grim"), "land")
    assert apart(at["B"], at["C"]) > 1


def test_what_is_printed_on_a_cell_tints_or_labels_it():
    printed = "{land: forest blue swamp_hut, toll: 0 2 3, odd: x . .}"
    game = with_board(
        f"{{type: track, cells: 3, properties: {printed}}}",
        "table: {names: {odd: {show: nothing}}}",
    )
    first, second, _ = places(game, "b").values()
    assert [mark.get("icon") for mark in first["marks"]] == ["tree"]
    assert second["colour"] == "blue" and second["marks"][-1] == {"label": "Toll", "value": "2"}


def test_no_two_kinds_or_goods_have_one_abbreviation():
    game = written(
        """
        goods: {store: {of: [silk, silt, salt]}}
        components: {coin: {kinds: [bandit, banker, baron, big_bet, bad_bet]}}
        containers: {purse: {type: row, start: coin}}
        flow: [tie]
        """
    )
    assert len({face["short"].lower() for face in kit(game)["faces"].values()}) == 5
    assert len({good["glyph"] for good in kit(game)["goods"].values()}) == 3


def test_the_kinds_of_a_component_share_a_style():
    faces = kit(shelf("azul"))["faces"]
    tiles = [faces[name] for name in ("red", "blue", "yellow", "black", "white")]
    assert {(face["shape"], face["corner"]) for face in tiles} == {("tile", "")}
    assert len({face["icon"] for face in tiles}) == len({face["colour"] for face in tiles}) == 5


def test_a_half_made_move_shows_what_it_has_moved():
    view = shelf("catan").start(seed=1).view(0)
    site = next(iter(scene(view)["ask"]["things"]))
    (moved,) = scene(view, [site])["ask"]["moved"]
    assert (f"cell:{moved['to']}", moved["piece"]["kind"]) == (site, "settlement")
    assert "moved" not in scene(view)["ask"]


def test_a_half_laid_tile_is_shown_as_it_is_turned_with_its_segments():
    view = shelf("carcassonne").start(seed=3).view(0)
    way = next(each for each in scene(view)["ask"]["laying"]["places"] if each["way"])
    drawn = scene(view, way["picks"])
    (moved,) = drawn["ask"]["moved"]
    assert ([f"cell:{moved['to']}"], moved["piece"]["turned"]) == (way["cells"], way["way"])
    (plan,) = (item["plan"] for row in drawn["rows"] for item in row if "plan" in item)
    assert plan["closeup"] == moved["to"]
    assert drawn["ask"]["things"].keys() <= {f"cell:{cell['id']}" for cell in plan["cells"]}


def test_a_container_that_is_kept_for_each_cell_is_drawn_and_chosen_there():
    game = written(
        """
        components: {relic: {copies: 2}}
        containers:
          road: {type: track, cells: 3}
          pot: {type: row, start: relic}
          hoard: {type: row, per: road}
        variables: {trap: {per: road, max: 3, seen_by: nobody}}
        actions: {bury: [choose: h from hoard, deal: 1 from pot to h]}
        flow: ["road[1].trap = roll(3)", turns: {actions: [bury], once: true}]
        """
    )
    state = game.start(seed=1)
    drawn = scene(state.play(scene(state.view(0), ["cell:road 2"])["ask"]["move"]).view(1))
    assert {label: list(each) for label, each in drawn["cells"].items()} == {"road 2": ["zones"]}
    assert [item["label"] for row in drawn["rows"] for item in row] == ["Road", "Pot"]
