"""Boards of every sort: for each player, with stacks, with edges and corners, and as tracks."""

import pytest

import kibitz
from kibitz.agents.encoders import make_encoder
from kibitz.language.fixes import Fix
from support import after, check_failures, random_states, refusal, variables, written


def value_of(expression, containers, *, more="", setup="[]", fast=True, kind="number"):
    """An expression's value for p1, after some steps."""
    game = written(
        "components: {disc: {per: player, copies: 30}, gem: {kinds: [ruby, jade], copies: 9}}\n"
        f"containers: {containers}\n{more}\n"
        f"variables: {{found: {{type: {kind}}}}}\n"
        f"procedures: {{begin: {setup}}}\n"
        "actions: {wait: {pass: true}}\n"
        f"flow:\n  - as: {{player: p1, steps: [begin, 'found = {expression}']}}\n"
        "  - turns: {actions: [wait], once: true}\n",
        fast=fast,
    )
    return variables(game.start())["found"]


def cells(state, board):
    return state.to_json()["containers"][board]["cells"]


ISLAND = "{island: {type: hex, radius: 2, places: [cells, edges, corners]}}"
SQUARE = "{board: {type: grid, columns: 4, rows: 3, places: [edges, corners]}}"
TRACK = "{road: {type: track, cells: 10, stack: true, start: {p1: {disc: '3 * 2, 5'}, ruby: 2}}}"
RING = "{road: {type: ring, cells: 0..7}}"
STREETS = "{road: {type: ring, cells: [Go, Chance, Jail, Chance]}}"
DOWNWARDS = (
    "{board: {type: grid, columns: 2, rows: 3, rows_from: top, places: [cells, edges], "
    "start: r1/2/2, properties: {bonus: 1 2 / 3 4 / 5 6}}}"
)
RHOMBUS = (
    "{board: {type: hex, columns: 4, rows: 4, slant: true, rows_from: %s, "
    "start: 1r2/4/4/4, zones: {hill: b2..c3}}}"
)
PAINTED = (
    "{wall: {type: grid, columns: 3, rows: 2, per: player, properties: "
    "{shade: red blue . / . red blue, bonus: {2: a1, 5: c2}}}}"
)


@pytest.mark.parametrize(
    ("containers", "expression", "expected"),
    [
        (ISLAND, "count(island where empty(it))", 19),
        (ISLAND, "count(island.edges where empty(it))", 72),
        (ISLAND, "count(island.corners where empty(it))", 54),
        (ISLAND, "count(island.corners where it.cells.count == 3)", 24),
        (ISLAND, "count(island.edges where it.cells.count == 1)", 30),
        (ISLAND, "c3.corners.count * 100 + c3.corners.edges.count", 612),
        (ISLAND, "(c3_e == d3_w) + (c3_n in c3_nne.ends) + count(neighbours(c3_n))", 5),
        (ISLAND, "longest_trail(c3.edges)", 6),
        (ISLAND, "longest_trail(c3.edges + d3.edges)", 11),
        (ISLAND, "longest_trail(c3.edges, [c3_n, c3_s])", 3),
        (ISLAND, "shortest_path(c3_n, c3_s, island.edges).count", 3),
        (SQUARE, "count(board.edges where empty(it)) * 100 + neighbours(b2_ne).count", 3104),
        (SQUARE, "connected(a1, d1, board.edges - [b1_e, b2_e])", 1),
        (SQUARE, "connected(a1, d1, board.edges - [b1_e, b2_e, b3_e])", 0),
        (SQUARE, "connected(board.rows[1], board.rows[3], [a1, a2, b2, b3])", 1),
        (SQUARE, "connected(a1, b3, [a1, b2, b3])", 0),
        (SQUARE, "shortest_path(a1, c1, board - b1).count", 4),
        (SQUARE, "steps([a1, c1, d3], diagonal).count", 3),
        (SQUARE, "steps(board.rows[1], north).count + steps(board, east).count", 13),
        (SQUARE, "sum(c.column for c in board where it.row == 1)", 10),
        (SQUARE, "count(board where any(c.column == 1 for c in board where it.row == 3))", 12),
        (SQUARE, "count(board where any(c == a2 for c in board where c.row == it.row))", 4),
        (STREETS, "count(road where it is Chance) * 10 + Chance_2.number", 24),
        (
            SQUARE,
            "shortest_path(a1, c1, board, 9 if it.column == 2 and it.row < 3 else 1).count",
            6,
        ),
        (SQUARE, "max(g.count for g in groups([a1, a2, b2, d1, d3]))", 3),
        (SQUARE, "count(groups([a1, a2, b2, d1, d3]))", 3),
        (SQUARE, "between(a1, d1).count * 10 + between(a1, c3).count + between(a1, b3).count", 21),
        (SQUARE, "run(a1, all_directions, board - d1 - a3).count", 5),
        (SQUARE, "run(a1, all_directions, board - d1 - a3, d1).count", 2),
        (SQUARE, "step(a1, east, 3).column + step(d1, east, -2).column * 10", 24),
        (SQUARE, "(board[2, 3] == b3) + (board[5, 1] == none)", 2),
        (TRACK, "road[2].count * 10 + road[5].count", 41),
        (TRACK, "(road[2].top is ruby) + (road[2].bottom.owner == me) + (road[2].owner == me)", 3),
        (TRACK, "count(road[2].pieces where disc) + count(road where ruby) * 10", 13),
        (TRACK, "step(road[5], forward, 5).number + (step(road[5], up, 6) == none)", 11),
        (TRACK, "sum(rank(d) for d in me.disc)", 11),
        (RING, "step(road[6], up, 3).number * 10 + road[0].previous.number", 17),
        (RING, "between(road[6], road[1]).count + rays(road[3], up).count * 10", 72),
        (
            DOWNWARDS,
            "(a1.south == a2) + (board[2, 1] == b1) + (a3 in board.rows[3]) + a3.row * 10",
            33,
        ),
        (DOWNWARDS, "b1.bonus * 10 + count(board.rows[1] where occupied(it)) + (a1_s == a2_n)", 22),
        (
            RHOMBUS % "top",
            "neighbours(a1).count * 10 + neighbours(d1).count + (b2.south_east == b3)",
            24,
        ),
        (
            RHOMBUS % "bottom",
            "neighbours(a1).count * 10 + (b2.north_east == b3) + (b2.north_west == a3)",
            22,
        ),
        (RHOMBUS % "top", "count(board.columns) * 100 + board[4, 3].column * 10 + hill.count", 444),
        (RHOMBUS % "bottom", "(d4 in board.columns[4]) + (board[5, 1] == none) + occupied(b4)", 3),
        (RHOMBUS % "top", "occupied(b1) + (d4 in board.columns[4]) + (board[1, 4] == a4)", 3),
        (SQUARE, "(b2_n.east == c2_n) + (b2_ne.south == b1_ne) + (step(a1_w, east, 4) == d1_e)", 3),
        (ISLAND, "(c3_n.east == d3_n) + (c3_e.north_east == c4_e) + (e3_e.east == none)", 3),
        (TRACK, "first(road[5].pieces).number * 10 + first(road[5].pieces).next.number", 56),
        (SQUARE, "count(board.rows[1] + board.columns[1]) * 10 + count(board.rows[1] - a1)", 63),
        (SQUARE, "sum(neighbours(a1).column) * 10 + count(neighbours(a1).north where it)", 32),
        (TRACK, "sum(me.disc.number) * 10 + max(road.pieces.number)", 115),
        (
            PAINTED,
            "max(count(wall where it.shade == s) for s in every(shade)) + count(every(shade))",
            4,
        ),
        (SQUARE, "[a1, b1].edges.count", 7),
        (SQUARE, "sum(c.column for c in ([a1, b1] if occupied(a1) else [c1, d1, d2]))", 11),
        (SQUARE, "count([a1, b1] if empty(a1) else []) + count(c1 if empty(a1) else [a1, b1])", 3),
        (PAINTED, "sum(wall.bonus) * 10 + count(wall where red)", 72),
        (PAINTED, "(a2.shade == b1.shade) + (c2.shade == none) + (b2 is blue)", 3),
    ],
)
@pytest.mark.parametrize("fast", [True, False])
def test_a_board_expression(containers, expression, expected, fast):
    assert value_of(expression, containers, fast=fast) == expected


def test_a_piece_has_what_its_cell_has_and_one_is_placed_on_each_of_several_cells():
    board = "{board: {type: grid, columns: 3, rows: 2, properties: {bonus: 1 2 3 / 4 5 6}}}"
    setup = "['place(disc, [a1, c2])', 'place(ruby, board.columns[2])']"
    expression = "sum(d.bonus * d.row for d in me.disc) * 10 + count(board where ruby)"
    assert value_of(expression, board, setup=setup) == 102


def test_what_is_kept_for_a_cell_can_be_set_through_a_piece_on_it():
    game = written(WALLS.replace("me.pawn.cell.coins", "me.pawn.coins"))
    assert variables(after(game.start(), "lay p2, c b1, yes"))["coins[1]"] == 1


WALLS = """
components:
  tile: {kinds: [red, blue], copies: 6}
  pawn: {per: player, copies: 1}
containers:
  path: {type: track, cells: 0..9, stack: true, start: {pawn: 0}}
  wall: {type: grid, columns: 2, rows: 2, per: player, holds: tile}
  bag: {type: pile, start: tile}
variables:
  marked: {type: cells, per: player, on: wall}
  coins: {per: path, max: 9}
procedures:
  mark(c):
    - marked += c
    - may: [me.pawn.cell.coins += 1]
actions:
  lay:
    - choose: p from players
    - choose: c from p.wall where empty(it)
    - var near = []
    - near += neighbours(c)
    - move: me.pawn to step(me.pawn, up, 1 + count(near where occupied(it)) / 2)
    - mark(c)
    - deal: 1 from bag to c
  shift:
    - choose: t from opponent.wall.pieces where empty(wall[it])
    - move: t to wall[t]
flow:
  - turns:
      actions: [lay, shift]
      while: not any(full(p.wall) or p.pawn.cell.number > 7 for p in players)
scoring: {score: count(wall where red) + sum(path.coins)}
"""


def test_each_player_has_a_board_of_their_own():
    state = after(written(WALLS).start(), "lay p2, c b1, yes", "lay p2, c a1, no", "shift b1")
    assert (list(cells(state, "wall[p1]")), list(cells(state, "wall[p2]"))) == (["b1"], ["a1"])
    assert cells(state, "path") == {"1": [{"kind": "pawn", "owner": f"p{n}"} for n in (2, 1)]}
    assert variables(state)["marked[p1]"] == ["b1"]
    assert variables(state)["coins[1]"] == 1
    assert state.view(0).events[-1]["happened"][0].endswith("from wall[p2] b1 to wall[p1] b1")


def test_several_boards_pass_the_general_checks_and_match_their_plain_twin():
    game, twin = written(WALLS), written(WALLS, fast=False)
    assert check_failures(game) == []
    for seed in range(5):
        for a, b in zip(random_states(game, seed), random_states(twin, seed), strict=True):
            assert a.to_json() == b.to_json()


def test_features_of_own_boards_are_counted_from_the_observer():
    game = written(WALLS)
    state, encoder = after(game.start(), "lay p2, c b1, yes"), make_encoder("rules", game)
    for seat, wall in ((0, "wall[me+1]"), (1, "wall[me]")):
        (row,) = encoder.encode([state.block], [seat])
        laid = [name for name, n in zip(encoder.features, row, strict=True) if n]
        assert [name for name in laid if name.startswith("wall")] in (
            [f"{wall}.red[b1]"],
            [f"{wall}.blue[b1]"],
        )


STACKS = """
components: {chip: {kinds: [a, b, c], copies: 2}}
containers:
  row: {type: track, cells: 3, stack: true, %s start: {a: "1, 2", b: "1, 3", c: "1, 1"}}
  cup: hand
actions:
  all: [choose: x from row where occupied(it), choose: y from row - x, move: x to y]
  one: [choose: p from row.pieces, choose: y from row, move: p to y]
  under: [choose: p from row.pieces, {move: {pieces: p, to: "row[3]", bottom: true}}]
  take: [choose: p from row.pieces, move: p to cup]
  put: [choose: p from cup, choose: y from row, move: p to y]
flow: [{repeat: {times: 6, steps: [{turns: {actions: [all, one, under, take, put], once: true}}]}}]
"""


def names_on(state, cell):
    return "".join(piece["kind"] for piece in cells(state, "row").get(cell, []))


def test_a_stack_keeps_its_order():
    state = written(STACKS % "").start()
    assert names_on(state, "1") == "ccba"
    assert names_on(after(state, "all 1, y 2"), "2") == "ccbaa"
    assert names_on(after(state, "under a@2"), "3") == "ba"
    assert names_on(after(state, "under a@2"), "2") == ""


@pytest.mark.parametrize("order", ["", "ordered: false,"])
def test_stacks_pass_the_general_checks(order):
    assert check_failures(written(STACKS % order)) == []


def test_pieces_side_by_side_have_no_order():
    state = written(STACKS % "ordered: false,").start()
    one = after(state, "all 2, y 3", "all 1, y 3")
    other = after(state, "all 1, y 3", "all 2, y 3")
    assert cells(one, "row") == cells(other, "row")


FLIPPING = """
components: {disc: {per: player, state: {age: 0}}}
containers:
  board: {type: %s, columns: 5, rows: 4, without: e4, start: 5/1ox2/1xo2/5}
definitions:
  flips(c): run(c, all_directions, board where enemy(it), board where mine(it))
actions:
  play:
    - choose: c from board where empty(it) and flips(it)
    - flips(c).age += 1
    - flips(c).owner = me
    - place: disc at c
flow: [{turns: {actions: [play], while: can(play)}}]
scoring: {score: count(board where mine(it))}
"""


def test_a_piece_changes_owner_in_place_and_keeps_its_state():
    state = after(written(FLIPPING % "grid").start(), "play d2")
    assert cells(state, "board")["c2"] == {"kind": "disc", "owner": "p1", "state": {"age": 1}}


@pytest.mark.parametrize("shape", ["grid", "hex"])
def test_runs_found_for_all_cells_at_once_are_those_found_one_by_one(shape):
    game, twin = written(FLIPPING % shape), written(FLIPPING % shape, fast=False)
    for seed in range(20):
        for a, b in zip(random_states(game, seed), random_states(twin, seed), strict=True):
            assert a.answers() == b.answers()


@pytest.mark.parametrize(
    ("containers", "expression", "message"),
    [
        (ISLAND, "c3_n in island", "is on island_corners, but island is needed here; for those"),
        (ISLAND, "longest_trail(island)", "a trail runs along edges or links"),
        (SQUARE, "rays(a1_n, east).count", 'for the edges one way, write "step"'),
        (ISLAND, "count(c3.links)", '"island" has no links'),
        (ISLAND, "first(me.disc).cell == c3", "could be on several boards"),
        (PAINTED, "a1.edges.count", 'give it "places: [cells, edges]"'),
        (PAINTED, "a1.shaed == red", 'did you mean "shade"'),
        (PAINTED.replace("red blue . /", "red blue /"), "1", "2 values for 3 cells"),
        ("{b: {type: hex, radius: 13}}", "1", "12"),
        ("{b: {type: grid, rows: 26, columns: 26, places: [edges]}}", "1", "1,404 edges"),
        ("{b: {type: track, cells: 677}}", "1", "676"),
        ("{b: {type: track, cells: 5, ordered: false}}", "1", 'add "stack: true"'),
    ],
)
def test_a_mistake_with_a_board_is_named(containers, expression, message):
    with pytest.raises(Exception, match=r"test\.grim") as caught:
        value_of(expression, containers)
    assert message in str(caught.value)


def test_all_the_boards_together_have_a_limit():
    boards = "containers: {b: {type: grid, rows: 26, columns: 26, per: player}}\nflow: []"
    assert "4,096 cells at most" in str(refusal(boards, players=7))


def test_stack_can_list_the_places_that_take_several_pieces():
    board = "{b: {type: hex, radius: 1, places: [cells, edges], stack: [edges]}}"
    setup = "[place: ruby at b2_e, place: disc at b2_e]"
    assert value_of("b2_e.count", board, setup=setup) == 2
    with pytest.raises(Exception, match="there is already a piece on that cell"):
        value_of("1", board, setup=setup.replace("b2_e", "b2"))
    with pytest.raises(Exception, match=r"a place on this board.*links"):
        value_of("1", board.replace("stack: [edges]", "stack: [links]"))


def test_a_move_may_name_an_edge_after_either_cell():
    start = written(f"""
        components: {{fence: {{copies: 2}}}}
        containers: {SQUARE}
        actions:
          put: [choose: side from board.edges, require: side != a1_n, place: fence at side]
        flow: [turns: {{actions: put, once: true}}]
    """).start()
    assert start.play("put C2_w").history == ["put b2_e"]
    with pytest.raises(Exception, match="side != a1_n"):
        start.play("put a2_s")


def test_lists_of_cells_as_alternatives_change_the_fingerprint():
    text = f"containers: {SQUARE}\nflow: [nothing]\nscoring: {{score: 'count(%s)'}}"
    assert written(text % "[a1, b1] if empty(a1) else [c1]").fixes == (Fix.LISTS_OF_CELLS.value,)
    assert written(text % "[a1, b1]").fixes == ()


@pytest.mark.parametrize(("gap", "fixes"), [("b2", (Fix.RANK_ACROSS_GAPS.value,)), ("c1", ())])
def test_rank_counts_from_the_edge_across_a_gap(gap, fixes):
    board = f"{{board: {{type: grid, columns: 3, rows: 3, without: {gap}}}}}"
    assert value_of("rank(b3) * 10 + rank(b1, p2)", board) == 33
    assert (
        written(f"containers: {board}\nflow: [nothing]\nscoring: {{score: rank(b3)}}").fixes
        == fixes
    )


@pytest.mark.parametrize(
    ("board", "words"),
    [
        ("graph, links: {Oslo: [Rome]}, start: d", 'with its cells, as in "{pawn: Oslo}"'),
        ("grid, columns: 26, rows: 26, stack: true, start: {d: 9999 * a1..z26}", "only 3 of d"),
    ],
)
def test_a_start_that_cannot_be_is_refused(board, words):
    text = (
        f"components: {{d: {{copies: 3}}}}\ncontainers: {{board: {{type: {board}}}}}\nflow: [tie]"
    )
    assert words in str(refusal(text))


def test_a_printed_property_is_a_type_and_an_index():
    game = written(
        f"containers: {PAINTED}\n"
        "variables: {last: {type: shade}, tally: {per: shade}}\n"
        "actions: {go: [choose: c from wall where it.shade, last = c.shade, 'tally[last] += 1']}\n"
        "flow: [turns: {actions: [go], once: true}]\n"
    )
    found = variables(after(game.start(), "go c1"))
    assert found == {"last": "blue", "tally[red]": 0, "tally[blue]": 1}


DEALING = """
components: {gem: {kinds: [ruby, jade], copies: 3}}
containers:
  road: {type: track, cells: [A, B, C], stack: true, start: {ruby: 2 * A, jade: A}}
  bag: {type: row, per: player}
actions: {go: {pass: true, steps: ["deal(%s)"]}, wait: {pass: true}}
flow: [turns: {actions: [go, wait], once: true}]
"""
DEALS = {
    "2, A, B": [1, 2, 0, 0],
    "all, road[1], C": [0, 0, 3, 0],
    "1, A, road - A": [1, 1, 1, 0],
    "2, A, bag": [1, 0, 0, 2],
    "4, A, B": None,
    "2, A, road - A": None,
}


@pytest.mark.parametrize("deal", DEALS)
def test_pieces_are_dealt_from_a_cell(deal):
    state = written(DEALING % deal).start()
    assert ("go" in state.moves()) == bool(DEALS[deal])
    if DEALS[deal]:
        road, bag = cells(state := after(state, "go"), "road"), state.to_json()["containers"]
        found = [*(road.get(name, []) for name in "ABC"), bag["bag[p1]"]["pieces"]]
        assert list(map(len, found)) == DEALS[deal]


def test_coordinates_off_a_ring_give_none():
    text = """
        components: {disc: {}}
        containers: {loop: {type: ring, cells: 4}}
        flow: [place: "disc at loop[9, 9]"]
        """
    with pytest.raises(kibitz.RulesError, match="is none here"):
        written(text).start()


def test_a_choice_from_anothers_board_or_hand_can_be_skipped():
    game = written("""
        components: {card: {copies: 2}}
        containers:
          wall: {type: grid, columns: 2, rows: 1, per: player}
          rack: {type: hand, ordered: true, limit: 2}
        variables: {seen: 0}
        actions:
          go:
            - seen += 1
            - choose: c from me.next.wall where occupied(it), if possible
            - choose: x from me.next.rack, if possible
            - choose: n from 1 to 2
            - seen += n + count(neighbours(c) where empty(it))
            - move: x to box
        flow: [{turns: {actions: [go], once: true}}]
    """)
    game.program.verified()
    assert variables(after(game.start(), "go 2"))["seen"] == 3


def test_a_shape_stands_for_all_the_cells_that_it_covers():
    game = written("""
        components: {bar: {copies: 1, shape: "###"}}
        containers: {board: {type: grid, columns: 4, rows: 3, start: {bar: a2}}}
        flow: [nothing]
        scoring: {score: neighbours(first(board.pieces)).count}
    """)
    assert game.start().scores == [7, 7]
