"""Tiles with sides and segments, in games other than the shelf's."""

import re
import textwrap
from pathlib import Path

import pytest

import kibitz
from kibitz.agents.encoders import make_encoder
from kibitz.seats.text_table import draw
from support import after, check_failures, refusal, variables, written

PAGE = (Path(__file__).parents[2] / "docs/language/tiles.md").read_text(encoding="utf-8")
RIVERS = re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1] + textwrap.dedent("""
    flow: [turns: {actions: flow_on, while: market, limit: 8}]
    scoring: {score: points}
    """)

# Hexagons with three coloured lines each, as in Tantrix. The longest line of your colour counts.
LOOPS = """
    components:
      tile:
        segments: lines
        sides: [a, b, c, d, e, f]
        turns: true
        kinds:
          tight:
            {a: red, b: red, c: blue, d: blue, e: gold, f: gold, copies: 3,
             lines: red ne e; blue se sw; gold w nw}
          wide:
            {a: red, b: blue, c: red, d: gold, e: blue, f: gold, copies: 3,
             lines: red ne se; blue e w; gold sw nw}
    containers:
      mat: {type: hex, grows: true, places: [cells, segments], holds: tile}
      rack: {type: row, start: tile}
    actions:
      add:
        - choose: t from rack
        - lay: t on mat
    flow: [turns: {actions: add, while: "any(placements(t, mat) for t in rack)"}]
    definitions:
      worth(f): f.count * (2 if closed(f) else 1)
      line(hue): max(worth(f) for f in features(mat.segments where it is hue))
    scoring: {score: line(red) if me is p1 else line(blue)}
    """

# Paths that cross half-sides, on a fixed board, as in Tsuro. Nothing has to match.
PATHS = """
    components:
      tile:
        segments: paths
        turns: true
        kinds:
          weave: {copies: 4, paths: path nnw ssw; path nne sse; path ene wnw; path ese wsw}
          hooks: {copies: 4, paths: path nnw nne; path ene sse; path ese wsw; path ssw wnw}
      walker: {copies: 1}
    containers:
      mat: {type: grid, columns: 2, rows: 2, places: {cells: [tile], segments: [walker]}}
      rack: {type: row, start: tile}
    variables: {length: {}, ends: {}, way: {type: cells, on: mat.segments}}
    actions:
      add:
        - choose: t from rack
        - lay: t on mat
      walk:
        - choose: s from mat.segments
        - place: walker at s
        - way = feature(walker)
        - length = way.count
        - ends = open_sides(way)
      lift:
        - choose: t from mat.pieces
        - move: t to rack
    flow: [turns: {actions: [add, walk, lift], limit: 8}]
    """


def test_the_pages_example_plays():
    game = written(RIVERS)
    state = after(
        game.start(),
        "flow_on bend, site n1, turned 90, berth n1_river",
        "flow_on spring, site n1e1, turned 270",
    )
    assert state.scores == [3 + 1, 0]
    assert not check_failures(game)


def test_hexagons_match_and_join():
    game = written(LOOPS)
    first = game.start().play("add tight, at centre, turned 0")
    assert [move for move in first.moves() if "tight, at e1," in move] == [
        "add tight, at e1, turned 180",
        "add tight, at e1, turned 240",
    ]
    state = after(first, "add tight, at e1, turned 240", "add tight, at n1, turned 120")
    assert state.scores == [2 * 3, 1]  # three tight turns round one corner make a loop
    assert not check_failures(game)


def test_paths_join_by_half_sides_on_a_fixed_board():
    game = written(PATHS)
    moves = game.start().moves()
    assert (sum("weave" in move for move in moves), sum("hooks" in move for move in moves)) == (
        4,
        16,
    )
    laid = after(game.start(), "add weave, at a2, turned 0", "add hooks, at a1, turned 0")
    state = laid.play("walk a2_path_nnw")
    way = ["a2_path_nnw", "a2_path_nne", "a1_path_nnw"]
    assert variables(state) == {"length": 3, "ends": 2, "way": way}
    assert state.to_json()["containers"]["mat_segments"]["cells"] == {way[0]: {"kind": "walker"}}
    with pytest.raises(kibitz.RulesError, match="this tile has pieces on it; move those first"):
        state.play("lift a2")
    assert variables(after(laid, "lift a1", "walk a2_path_nnw"))["length"] == 1


def test_a_side_is_read_as_the_tile_lies():
    facts = ["side(valley[0, 0], east) is river", "side(valley[0, 0], north) is grass"]
    text = RIVERS.replace("spring: centre", "spring: centre turned 90")
    assert not check_failures(written(f"{text}\ninvariants: {facts}"))


@pytest.mark.parametrize("name", ["rules", "planes"])
def test_encoders_say_where_each_slot_is(name):
    state = written(RIVERS).start().play("flow_on bend, site n1, turned 90, berth n1_river")
    encoder = make_encoder(name, state.game)
    found = dict(zip(encoder.features, encoder.encode([state.block], [0])[0], strict=True))
    slots = [f"[#{n}]" for n in range(1, 60) if found[f"valley.in_play[#{n}]"]]
    places = {(found[f"valley.column{at}"], found[f"valley.row{at}"]): at for at in slots}
    assert places.keys() == {(0, -1), (0, 2), *((x, y) for x in (-1, 0, 1) for y in (0, 1))}
    assert found[f"valley.bend{places[0, 1]}"] == found[f"valley.turned{places[0, 1]}"] == 1
    assert found["valley_segments.me.boat[bend#1_river]"] == 1


def test_the_terminal_draws_tiles_from_their_segments():
    state = written(RIVERS).start().play("flow_on bend, site n1, turned 90, berth n1_river")
    lines = [line.strip() for line in draw(state.view(0))]
    assert lines[4:11] == [
        *[". . .", "n1   n1w1   . 1 r    n1e1", ". r .", ""],
        *[". r .", "0    w1    . + .     e1", ". . ."],
    ]
    assert "p1's boat: n1_river" in lines


TABLE = [
    "Name,Copies,North,East,South,West,Segments",
    "plain,1,field,field,field,field,field n e s w",
    "gate,1,city,road,field,road,city n with shield; road e w; field ene wnw touches city",
]


def load_table(folder, row):
    (folder / "tiles.csv").write_text("\n".join([*TABLE[:2], row]))
    (folder / "game.grim").write_text(
        textwrap.dedent("""
        grim: 1
        game: {name: Tiles, players: 2}
        components:
          tile: {table: tiles.csv, sides: [north, east, south, west], segments: Segments}
        containers: {land: {type: grid, grows: true, places: [cells, segments]}}
        actions: {add: [lay: plain on land]}
        flow: [turns: {actions: add, limit: 1}]
        """)
    )
    return kibitz.load(folder / "game.grim")


@pytest.mark.parametrize(
    ("old", "new", "cell", "message"),
    [
        ("city,road,field", "city,,field", "D3", 'gate has no "east" side'),
        (
            "touches city",
            "touches city",
            "E3",
            '"south" is field, but no segment reaches that side',
        ),
        ("road e w", "road e s", "E3", '"south" is field, but its segments have road there'),
        ("road e w", "road e x", "G3", 'no side "x"; a square tile has n, e, s, w'),
        ("road e w", "road e n", "G3", '"n" is already part of a segment'),
        ("road e w", "e w", "G3", "a segment begins with what it is"),
        ("touches city", "touches town", "G3", 'no other segment "town" to touch'),
        ("touches city", "touches", "G3", 'something should follow "touches"'),
        ("with shield", "with 2", "G3", 'should read like "with shield" or "with 2 coin"'),
        ("road e w", "road e w" + "; hut" * 15, "G3", "a tile has 16 segments at most"),
    ],
)
def test_a_mistake_is_reported_at_its_cell(tmp_path, old, new, cell, message):
    with pytest.raises(kibitz.RulesError) as caught:
        load_table(tmp_path, TABLE[2].replace(old, new))
    (problem,) = caught.value.problems
    assert message in problem.message
    assert cell in str(problem.span)


def test_segments_are_part_of_the_fingerprint(tmp_path):
    row = f"{TABLE[2]}; field ese s wsw"
    prints = {load_table(tmp_path, each).fingerprint for each in (row, row.replace("shield", "x"))}
    assert len(prints) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[north, east, south, west]", "[north, east, south]", "a tile has 4 sides"),
        ("[north, east, south, west]", "[north, east, south, wets]", 'no column "wets"'),
        ("turns: true", "flips: true", "cannot be flipped"),
        ("type: grid", "type: hex", "the cells of valley have 6 sides, but reach has not"),
        ("    segments: parts\n", "", "no tile that this board holds has segments"),
        ("grows: true", "grows: true\n    stack: true", "tiles with segments cannot be stacked"),
        ("empty(feature(it))", "empty(feature(site))", "for those on cells, add .segments"),
        ("empty(feature(it))", "empty(it.north)", "for its tile's, add .cell"),
        ("{spring: centre}", "{spring: centre turned 45}", "turned by one of 0, 90, 180, 270"),
    ],
)
def test_mistakes_in_the_rules_are_named(old, new, message):
    assert message in str(refusal(RIVERS.replace(old, new)))


def test_tiles_cannot_lie_on_a_board_that_only_its_player_sees():
    hidden = PATHS.replace("rows: 2,", "rows: 2, per: player, seen_by: owner,")
    assert "everyone must see where it lies" in str(refusal(hidden))
