"""Pieces that turn, flip and cover several cells, and the step that lays them."""

import pytest

import kibitz
from support import after, check_failures, random_states, refusal, variables, written

PENTOMINOES = {
    **{"F": ".##/##./.#.", "I": "#####", "L": "####/#...", "N": "##../.###", "P": "###/##."},
    **{"T": "###/.#./.#.", "U": "#.#/###", "V": "#../#../###", "W": "#../##./.##"},
    **{"X": ".#./###/.#.", "Y": "####/.#..", "Z": "##./.#./.##"},
}
GRID = "{type: grid, columns: 4, rows: 3}"


def rules(shapes, board=GRID, lay="bit on board", keys="turns: true, flips: true", more=""):
    kinds = ", ".join(f'{name}: {{shape: "{shape}"}}' for name, shape in shapes.items())
    return f"""
        components:
          patch: {{kinds: {{{kinds}}}, {keys}}}
        containers:
          supply: {{type: row, start: patch}}
          board: {board}
        actions:
          sew:
            - choose: bit from supply
            - lay: {lay}
          lift:
            - choose: bit from board.pieces
            - move: bit to supply
        flow:
          - turns: {{actions: [sew, lift], limit: 12}}
        {more}
        """


def cells(state, board="board"):
    return state.to_json()["containers"][board]["cells"]


def test_the_pentominoes_have_their_published_number_of_places():
    """Knuth's "Dancing links" counts 2,056 places on 6 by 10, of 63 fixed shapes."""
    game = written(rules(PENTOMINOES, "{type: grid, columns: 10, rows: 6}"))
    moves = game.start().moves()
    assert len(moves) == len(set(moves)) == 2056
    assert len({(move.split(",")[0], move.split("turned")[1]) for move in moves}) == 63


def test_shapes_on_hexes_turn_by_sixths():
    """The three shapes of three hexagons have 11 fixed forms (OEIS A001207)."""
    shapes = {"bar": "###", "wedge": "#./##", "arc": ".#/##"}
    moves = written(rules(shapes, "{type: hex, radius: 1}")).start().moves()
    assert len({(move.split(",")[0], move.split("turned")[1]) for move in moves}) == 11
    assert [sum(name in move for move in moves) for name in shapes] == [3, 6, 12]


def test_a_shape_covers_its_cells_until_it_is_lifted():
    game = written(rules({"ell": "#./#./##", "dot": "#"}))
    laid = game.start().play("sew ell, at b1, turned 90")
    state = {"turned": 1, "flipped": False}
    assert cells(laid) == {
        "b1": {"kind": "ell", "state": state, "covers": ["b1", "b2", "c2", "d2"]}
    }
    assert sum("dot" in move for move in laid.moves()) == 8
    lifted = laid.play("lift b1")
    assert lifted.to_json()["containers"] == game.start().to_json()["containers"]
    assert lifted.moves() == game.start().moves()


@pytest.mark.parametrize(
    "board",
    [
        "{type: grid, columns: 13, rows: 11, per: player}",
        "{type: grid, columns: 5, rows: 5, without: c3}",
        "{type: hex, radius: 2}",
    ],
)
def test_the_fast_path_agrees_with_the_plain_one(board):
    shapes = {"bar": "#/#/#/#/#/#/#", "ell": "##/#.", "hook": "..#/###", "dot": "#"}
    text = rules(shapes, board, "bit on board where it.count != 3 or turned > 0")
    games = [written(text, fast=fast) for fast in (True, False)]
    for fast, plain in zip(*(random_states(game, 3) for game in games), strict=True):
        assert fast.answers() == plain.answers()
    assert check_failures(games[0]) == []


def test_a_condition_sees_the_covered_cells_and_the_way_round():
    game = written(rules({"two": "##"}, lay="bit on board where d3 in it"))
    assert game.start().moves() == ["sew two, at d2, turned 90", "sew two, at c3, turned 0"]


def test_only_questions_that_could_have_several_options_are_asked():
    def questions(*args, **keys):
        return [each.name for each in written(rules(*args, **keys)).schema.questions]

    assert questions({"two": "##"}) == ["action", "at", "turned"]
    assert questions({"square": "##/##"}) == ["action", "at"]
    assert questions({"two": "##"}, lay="bit on b2") == ["action", "turned"]
    assert questions({"two": "##"}, lay="bit on b2", keys="turns: false") == ["action"]


def test_a_piece_without_a_shape_turns_and_can_be_named_in_the_move():
    game = written("""
        components: {arrow: {turns: true, copies: 2}}
        containers: {board: {type: grid, columns: 2, rows: 1}}
        variables: {facing: 0, room: 0}
        actions:
          point:
            notation: "{spot}"
            steps:
              - lay: arrow on board as spot
              - facing = spot.turned
              - room = placements(arrow, board).count
        flow: [{turns: {actions: [point], limit: 2}}]
        """)
    assert game.start().moves()[:2] == ["a1, turned 0", "a1, turned 90"]
    assert variables(after(game.start(), "b1, turned 270")) == {"facing": 3, "room": 1}
    assert check_failures(game) == []


def test_a_piece_that_fits_nowhere_is_not_offered_unless_it_is_laid_if_possible():
    shapes = {"long": "#####", "dot": "#"}
    assert not any("long" in move for move in written(rules(shapes)).start().moves())
    text = rules(shapes, lay="bit on board as spot, if possible\n            - count += 1")
    text = text.replace("count", "tries") + "variables: {tries: 0}"
    assert "sew long" in written(text).start().moves()


def test_shapes_can_start_on_a_board_and_be_stated():
    board = "{type: grid, columns: 4, rows: 3, start: {ell: a1 turned 180 flipped}}"
    scenario = """scenarios:
          stated:
            given: {board: {ell: c2 turned 90, dot: a1}}
            expect: [c2.piece.cells.count == 3, c3.piece == d3.piece, empty(d2), c3.turned == 1]"""
    game = written(rules({"ell": "#./##", "dot": "#"}, board, more=scenario))
    assert cells(game.start())["a1"]["covers"] == ["a1", "a2", "b2"]
    assert check_failures(game) == []


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("##/#", "row 2 of this shape is 1 long"),
        ("../..", "this shape is empty"),
        ("", "bad has no shape"),
        ("#./.#", "do not all touch"),
        ("###########", "10 rows and columns at most"),
        ("#o", 'cannot have "o"'),
    ],
)
def test_a_bad_shape_is_reported_at_its_cell(tmp_path, shape, words):
    (tmp_path / "patches.csv").write_text(f"Name,Shape,Cost\ngood,##/#.,1\nbad,{shape},2\n")
    text = rules({}).replace("kinds: {}", "table: patches.csv").replace("\n        ", "\n")
    (tmp_path / "g.grim").write_text("grim: 1\ngame: {name: G, players: 2}" + text)
    with pytest.raises(kibitz.RulesError) as caught:
        kibitz.load(tmp_path / "g.grim")
    (problem,) = caught.value.problems
    assert words in problem.message
    assert "B3" in str(problem.span)


def test_a_shape_is_not_turned_where_it_lies():
    text = rules({"two": "##"}, lay="bit on board\n            - bit.turned = 1")
    assert 'turned only by "lay"' in str(refusal(text))


def test_a_shape_that_is_only_a_word_stays_one():
    game = written(rules({"ruby": "diamond", "pearl": "oval"}, keys="turns: true"))
    assert "covers" not in cells(game.start().play("sew ruby, at a1, turned 90"))["a1"]


def test_numbered_squares_tell_the_halves_of_a_domino_apart():
    more = "scoring: {score: 10 * b1.square + b2.square}"
    start = written(rules({"domino": "12"}, lay="bit on b1", keys="turns: true", more=more)).start()
    assert len(start.moves()) == 4
    assert [start.play(f"sew domino, turned {n}").scores[0] for n in (0, 90, 180, 270)] == [
        *(10, 21, 20, 12)
    ]


def test_a_piece_that_the_player_cannot_see_is_not_laid():
    text = rules({"two": "##"}, lay="supply.top on board").replace("type: row", "type: draw_pile")
    assert "first move it to a row or to their hand" in str(refusal(text))


def test_a_shape_that_changes_owner_stays_where_it_lay():
    game = written("""
        components: {ell: {per: player, copies: 2, turns: true, shape: "#./##"}}
        containers: {board: {type: grid, columns: 3, rows: 3, start: {p2: {ell: b2 turned 90}}}}
        actions: {seize: [c3.owner = me]}
        flow: [turns: {actions: seize, limit: 2}]
        """)
    before = cells(game.start())["b2"]
    assert cells(game.start().play("seize")) == {"b2": {**before, "owner": "p1"}}


PLAIN_BESIDE_SHAPES = """
    components: {patch: {turns: true, shape: "##", copies: 1}, tile: {copies: 2}}
    containers:
      land: {type: grid, %s}
      stock: {type: row, start: tile}
      shop: {type: row, start: patch}
    actions: {go: [choose: c from land where empty(it), %s]}
    flow: [turns: {actions: go, limit: 1}]
    """


@pytest.mark.parametrize("board", ["grows: true", "columns: 1, rows: 1, stack: true"])
def test_a_board_that_bars_shapes_takes_only_the_other_pieces(board):
    def play(step, more=""):
        return list(random_states(written(PLAIN_BESIDE_SHAPES % (board + more, step)), 0))[-1]

    assert len(cells(play("choose: t from stock, lay: t on c"), "land")) == 1
    for step in ("lay: shop on c", "move: shop to c", "deal: 1 from shop to c"):
        with pytest.raises(kibitz.KibitzError, match="a shape cannot lie on a board"):
            play(step)
    start = ", start: {patch: centre}" if "grows" in board else ", start: {patch: a1}"
    with pytest.raises(kibitz.RulesError, match="a shape cannot lie on a board"):
        play("lay: tile on c", start)


@pytest.mark.parametrize(("is_ordered", "ways"), [("false", 3), ("true", 4)])
def test_a_piece_in_a_stack_can_be_laid_again_on_its_own_cell(is_ordered, ways):
    """It must turn, unless that brings it to the top."""
    game = written(f"""
        components: {{robot: {{turns: true}}, crate: {{}}}}
        containers:
          board: {{type: track, cells: 1, stack: true, ordered: {is_ordered},
                  start: {{robot: 1, crate: 1}}}}
        actions: {{go: [choose: r from board.pieces where robot, lay: r on board]}}
        flow: [turns: {{actions: go, limit: 2}}]
        """)
    assert len(game.start().moves()) == ways


def test_a_plain_piece_is_turned_where_it_lies_in_a_game_with_shapes():
    game = written("""
        components: {patch: {turns: true, shape: "##"}, robot: {turns: true}}
        containers:
          quilt: {type: grid, columns: 2, rows: 2, start: {patch: a1}}
          yard: {type: grid, columns: 2, rows: 2, start: {robot: a1}}
        actions: {spin: [choose: r from yard.pieces, r.turned += 1]}
        flow: [turns: {actions: spin, limit: 2}]
        """)
    assert cells(game.start().answer(0), "yard")["a1"]["state"] == {"turned": 1}


def test_a_shape_can_start_beside_tiles_with_segments():
    game = written("""
        components:
          barn: {turns: true, shape: "##", copies: 1}
          tile: {segments: parts, kinds: {pond: {parts: water}}}
        containers:
          board: {type: grid, columns: 2, rows: 2, places: [cells, segments],
                  start: {barn: a1 turned 90, pond: b1}}
        actions: {clear: [move: a2 to box]}
        flow: [turns: {actions: clear, limit: 1}]
        scoring: {score: count(board where occupied(it))}
        """)
    assert cells(game.start())["a1"]["covers"] == ["a1", "a2"]
    assert (game.start().scores[0], game.start().play("clear").scores[0]) == (3, 1)
