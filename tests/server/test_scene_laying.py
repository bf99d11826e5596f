"""Shapes, the piece in hand and hidden boards, as the page is told of them."""

from pathlib import Path

import kibitz
from kibitz.seats.board_drawing import draw_board
from kibitz.server.scene import scene
from kibitz.text.looks.faces import faces
from support import after, written

EXAMPLES = Path(__file__).parents[2] / "examples/games"


def example(name):
    return kibitz.load(EXAMPLES / name / f"{name}.grim")


def test_the_places_of_the_piece_in_hand_are_its_legal_moves():
    state = example("patchwork").start(seed=1)
    view, made = state.view(state.seat), set()
    patch = next(each for each in scene(view)["ask"]["things"] if each.startswith("piece:"))
    places = scene(view, [patch])["ask"]["laying"]["places"]
    for place in places[:: len(places) // 12]:
        made.add(move := scene(view, [patch, *place["picks"]])["ask"]["move"])
        (laid,) = state.play(move).to_json()["containers"]["quilt[p1]"]["cells"].values()
        assert [f"cell:quilt[p1] {cell}" for cell in laid["covers"]] == place["cells"]
    (name,) = {move.split(",")[0] for move in made}
    assert len(places) == sum(move.startswith(f"{name},") for move in state.moves())


def test_a_ship_is_drawn_for_its_owner_only():
    state = example("battleship").start().play("launch destroyer, at b2, turned 90")
    own = scene(state.view(0))["cells"]
    assert own["sea[p1] b2"]["pieces"][0]["outline"] == {"squares": [[0, 0, 0], [0, -1, 0]]}
    assert own["sea[p1] b3"] == {"under": {"kind": "destroyer", "owner": "p1"}}
    assert scene(state.view(1))["cells"] == scene(state.view(None))["cells"] == {}


def test_a_face_down_piece_shows_its_owner_and_what_is_known_of_it():
    state = example("stratego").start()
    state = after(state, "deploy miner, at a2")
    while state.move_count < 20:
        state = state.play(state.moves()[0])
    (piece,) = scene(state.play("a2-a3").view(1))["cells"]["a3"]["pieces"]
    assert (piece["kind"], piece["owner"]) == (None, "p1")
    assert [(clue["label"], clue["out"]) for clue in piece["clues"]] == [("fixed", True)]


def test_the_halves_of_a_domino_show_what_is_printed_on_them():
    game = written("""
        components:
          domino: {turns: true, shape: "12", kinds: {one: {left: lake, right: mine, crowns: 2}}}
        containers:
          supply: {type: row, start: domino}
          realm: {type: grid, columns: 2, rows: 2}
        actions: {put: [lay: supply on realm]}
        flow: [turns: {actions: [put], limit: 1}]
        table: {pieces: {domino: {squares: "{left} / {right} {crowns}"}, mine: {colour: black}}}
    """)
    lake, mine = faces(game)["one"]["squares"]
    assert lake["lines"] == ["Lake"] and mine == {"lines": ["Mine", "2"], "colour": "black"}
    seen = game.start().play("put a1, turned 90").to_json()
    drawn = draw_board(game.schema, seen, game.schema.boards[0], 80)
    assert [line.split()[-2] for line in drawn[1:3]] == ["lake", "mine,2"]
