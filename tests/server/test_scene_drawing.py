"""What a scene and a kit hold, with hints and without."""

import itertools
import json
import math
import re
from pathlib import Path

import pytest

import kibitz
from kibitz.language.display import COLOURS, ICONS
from kibitz.server.scene import cover, kit, scene
from kibitz.text.looks.faces import faces
from support import random_states, shelf, written

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "src/kibitz/server/static"


@pytest.mark.parametrize("name", [n for n in kibitz.games() if n not in ("chess", "go")])
def test_a_scene_is_the_same_whatever_the_secrets_are(name):
    game = shelf(name)
    states = [state for state in random_states(game, 2, 120) if not state.mid_move]
    for state, seat in itertools.product(states[::12], [None, *range(game.players)]):
        view = state.view(seat)
        drawn = scene(view)
        assert json.dumps(drawn) == json.dumps(scene(view.sample(seed=9).view(seat)))
        assert (drawn["ask"] is not None) == (seat is not None and seat == state.seat)


def test_a_rivals_hand_shows_only_what_was_seen_going_in():
    state = shelf("jaipur").start(seed=1).play("take diamond")
    [hand] = scene(state.view(0))["seats"][1]["areas"][-1]["zones"]
    assert [piece["kind"] for piece in hand["pieces"]] == ["diamond"] + [None] * (hand["count"] - 1)


@pytest.mark.parametrize("hint", ["{}", "{watches: {show: nothing}}", "{suit: {show: nothing}}"])
def test_a_card_has_its_own_suits_look_whatever_other_columns_name(hint):
    game = written(f"""
        components:
          card:
            kinds:
              Toll: {{watches: Ship, suit: Trade}}
              Dock: {{suit: Ship, watches: Trade}}
              Mint: {{suit: Trade}}
        containers: {{market: {{type: row, start: card}}}}
        flow: [tie]
        table:
          pieces:
            Trade: {{colour: gold, icon: coins}}
            Ship: {{colour: teal, icon: waves}}
          names: {hint}
    """)
    looks = {name: (face["colour"], face["icon"]) for name, face in faces(game).items()}
    assert looks == {"Toll": ("gold", "coins"), "Dock": ("teal", "waves"), "Mint": looks["Toll"]}


def test_a_hidden_helper_column_lends_no_colour():
    game = written("""
        components:
          card: {kinds: {Toll: {watches: Mint, paint: red}, Barn: {}, Mint: {}}}
        containers: {market: {type: row, start: card}}
        flow: [tie]
        table:
          pieces: {Mint: {colour: gold}}
          names: {"watches, paint": {show: nothing}}
    """)
    assert faces(game)["Toll"]["colour"] not in ("gold", "red")


def test_no_choices_are_drawn_when_none_are_wanted():
    assert scene(shelf("tic_tac_toe").start(seed=0).view(0), None)["ask"] is None


UNHINTED = """
components:
  card: {each: {rank: [A, 10], suit: [hearts, spades]}}
  spell:
    effects: cast
    kinds:
      red_bolt: {cost: 2, power: 3, cast: hurt(3)}
      calm: {cost: 1, power: 0, text: Nothing happens.}
  chip: {each: {value: [1, 5]}}
containers:
  deck: {type: draw_pile, start: card}
  discard: {type: row, start: spell}
  bank: {type: stack, per: value, start: chip}
  hand: {type: hand}
variables:
  damage: {per: player}
  track: {per: 1..3}
procedures:
  hurt(n): damage += n
actions:
  cast:
    - choose: chosen from discard
    - run: chosen.cast
flow: [{turns: [cast]}]
"""


def test_faces_are_guessed_from_names_and_properties():
    faces = kit(written(UNHINTED))["faces"]

    def look(kind):
        return tuple(faces[kind].get(key) for key in ("shape", "title", "corner", "colour", "icon"))

    assert look("10_hearts") == ("card", "", "10", "red", "heart")
    assert look("A_spades") == ("card", "", "A", "black", "spade")
    assert look("red_bolt") == ("card", "Red bolt", "", "red", "bolt")
    assert look("chip_5")[::2] == ("token", "5", None)
    assert [stat["value"] for stat in faces["red_bolt"]["stats"]] == ["2", "3"]
    assert faces["red_bolt"]["abilities"][0]["phrases"] == [{"text": "Hurt 3"}]
    assert faces["calm"]["text"] == "Nothing happens."


def test_everything_has_a_place_without_a_layout():
    drawn = scene(written(UNHINTED).start(seed=0).view(1))
    [row] = drawn["rows"]
    assert [(area["label"], [zone["show"] for zone in area["zones"]]) for area in row] == [
        ("Deck", ["pile"]),
        ("Discard", ["pile"]),
        ("Bank", ["pile", "pile"]),
    ]
    assert [entry["index"] for entry in drawn["values"][0]["entries"]] == ["1", "2", "3"]
    assert [value["label"] for value in drawn["seats"][1]["values"]] == ["Damage"]


def test_hints_replace_the_guesses(tmp_path):
    (tmp_path / "calm.png").write_bytes(b"picture")
    hints = """
table:
  layout: [bank, "track, discard"]
  pieces:
    spell: {corner: "{cost}", title: "Spell of {power}"}
    calm: {picture: calm.png}
    4..9: {colour: pink}
  names:
    deck, damage: {show: nothing}
    discard: {label: Grimoire, show: fan}
    hurt: {label: "{n} harm", icon: drop}
"""
    path = tmp_path / "test.grim"
    path.write_text("grim: 1\ngame: {name: Test, players: 2}" + UNHINTED + hints)
    game = kibitz.load(path)
    faces, drawn = kit(game)["faces"], scene(game.start(seed=0).view(0))
    assert (faces["red_bolt"]["title"], faces["red_bolt"]["corner"]) == ("Spell of 3", "2")
    phrase = {"text": "3 harm", "icon": "drop", "short": "3"}
    assert faces["red_bolt"]["abilities"][0]["phrases"] == [phrase]
    assert faces["chip_5"]["colour"] == "pink" != faces["chip_1"]["colour"]
    assert kit(game)["pictures"] == {"calm.png": "data:image/png;base64,cGljdHVyZQ=="}
    assert [[item.get("label") for item in row] for row in drawn["rows"]] == [
        ["Bank"],
        [None, "Grimoire"],
    ]
    assert drawn["seats"][0]["values"] == []


def test_a_hint_for_a_kind_is_lent_to_pieces_that_have_it_as_a_property():
    faces = kit(shelf("jaipur"))["faces"]
    assert (faces["spice_5"]["colour"], faces["spice_5"]["icon"]) == ("green", "leaf")
    assert len({face["colour"] for face in cover(shelf("jaipur"))["faces"]}) == 3


def distances(game):
    """Between cells that touch, and between those that do not."""
    board = game.rules.board
    cells = kit(game)["boards"][board.name]["cells"]
    found = {True: [], False: []}
    for (a, one), (b, other) in itertools.combinations(enumerate(cells), 2):
        apart = math.dist((one["x"], one["y"]), (other["x"], other["y"]))
        found[bool(board.neighbours[a] >> b & 1)].append(apart)
    return found[True], found[False]


@pytest.mark.parametrize("name", ["skirmish", "go"])
def test_cells_are_drawn_side_by_side_just_where_they_touch(name):
    touching, apart = distances(shelf(name))
    assert touching == pytest.approx([1] * len(touching), abs=0.01)
    assert min(apart) > 1.4


def test_a_graph_is_spread_out_along_its_links():
    game = written(
        """
        components: {cart: {per: player}}
        containers:
          map: {type: graph, links: {a: [d], b: [e], c: [a], d: [b], e: [], alone: []}}
        flow: [tie]
        """
    )
    touching, apart = distances(game)
    assert min(touching) > 1 and max(touching) < min(apart)


def test_every_icon_and_colour_is_drawn_and_documented():
    drawn = re.findall(r"^  (\w+): \[", (PAGE / "js/common/drawings.js").read_text(), re.MULTILINE)
    mixed = re.findall(r'^  (\w+): "#', (PAGE / "js/common/drawings.js").read_text(), re.MULTILINE)
    documented = re.findall(r"`(\w+)`", (ROOT / "docs/language/file.md").read_text("utf-8"))
    assert set(ICONS) <= set(drawn) and set(COLOURS) == set(mixed)
    assert {*ICONS, *COLOURS} <= set(documented)


def test_the_page_parses_no_markup_and_names_no_other_site():
    sources = [path.read_text("utf-8") for path in PAGE.rglob("*.*")]
    assert len(sources) > 30
    text = "\n".join(sources).replace("http://www.w3.org/2000/svg", "")
    assert re.findall(r"innerHTML|outerHTML|insertAdjacentHTML|\beval\(|https?://", text) == []
