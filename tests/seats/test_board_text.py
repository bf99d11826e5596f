"""Boards of every sort at the terminal, and in the rules as words."""

from pathlib import Path

import pytest

import kibitz
from board_games import GAMES, board_game
from kibitz.seats import text_table
from kibitz.text.rules_text import rules_text
from support import after, random_states, written


def drawn(name, *moves, width=100):
    return text_table.draw(after(board_game(name).start(seed=0), *moves).view(0), width)


@pytest.mark.parametrize("name", GAMES)
def test_every_position_is_drawn_and_differs_from_the_last(name):
    states = [s for s in random_states(board_game(name), 0) if not s.mid_move]
    screens = ["\n".join(text_table.draw(state.view(0), 60)) for state in states]
    assert all(map(str.__ne__, screens, screens[1:]))
    assert max(len(line) for screen in screens for line in screen.splitlines()) <= 60


def test_an_own_board_is_under_its_player_with_what_is_printed_on_it():
    assert drawn("walls", "lay red, c a2")[-7:] == [
        "p1, you, score 2",
        "  wall",
        "     pieces       shade",
        "   2 r .        2 red  blue",
        "   1 . .        1 blue red",
        "     a b          a    b",
        "  r red",
    ]


def test_a_stack_is_read_from_the_top():
    assert drawn("towers", "put a1", "put a1", "put c3", "put a1")[2] == "   1 2O,X .    ."


def test_a_long_stack_is_listed_in_full():
    game = written(
        "components: {chip: {kinds: [a, b, c, d, e]}}\n"
        "containers:\n"
        "  row: {type: track, cells: 2, stack: true, start: {a: 1, b: 1, c: 1, d: 1, e: 1}}\n"
        "actions: {wait: {pass: true}}\nflow: [turns: {actions: [wait], once: true}]"
    )
    lines = text_table.draw(game.start().view(0))
    assert (lines[1].split(), lines[-1]) == (["e,..", "."], "  1: e, d, c, b, a")


def test_a_track_is_cut_into_stretches_that_fit():
    assert [line.split() for line in drawn("race", width=30)[:7]] == [
        ["1", "2", "3", "4"],
        ["3X,O", ".", ".", "."],
        ["prize", ".", ".", ".", "2"],
        [],
        ["5", "6", "7", "8"],
        ["2O", ".", ".", "."],
        ["prize", ".", ".", ".", "3"],
    ]


def test_a_map_lists_its_cells_and_links():
    lines = [" ".join(line.split()) for line in drawn("routes", "claim Rome-Oslo-2")]
    assert lines[:3] == ["colour visits", "Paris blue", "Rome red 1"]
    assert {"Rome-Oslo 4 red .", "Rome-Oslo-2 4 blue p1's train"} <= set(lines)


def test_pieces_stand_on_edges_and_corners():
    assert drawn("boxes", "draw a1_n", "draw b1_e")[2:4] == ["    +---+   +", "  1         |"]
    lines = drawn("island", "settle c3_n, e c3_nne")
    assert [line.split() for line in lines[:2]] == [[".", "T"], ["/", "\\", "/", "R"]]
    assert {"  p1's town: c3_n", "  p1's road: c3_nne", "  harbour wool: b3_n"} <= set(lines)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("walls", "Each player has one. Printed shade: blue on a1 b2; red on b1 a2."),
        ("walls", "It starts with each player's pawn on 0."),
        ("walls", "move your pawn to the cell 2 steps up from your pawn"),
        ("towers", "where the number of pieces on it is less than 3"),
        ("race", "After 8 comes 1 again. A cell holds any number of pieces, side by side."),
        ("race", "It starts with p1's runner on 1 (x3); p2's runner on 5 (x2), 1."),
        ("routes", "Rome-Oslo-2 (length 4, colour blue)"),
        ("routes", "visits: a number; one for each cell of the world."),
        ("routes", "routes: the world's links that are yours."),
        ("routes", "Rome is connected to New York by way of routes"),
        ("island", "the number of c's cells with a forest"),
        ("island", "It has only these 7 cells: b1 c1; a2 b2 c2; b3 c3."),
    ],
)
def test_a_board_in_words(name, said):
    assert said in " ".join(rules_text(board_game(name)).split())


def test_a_shape_is_drawn_on_every_cell_that_it_covers():
    game = written(
        """
        components:
          patch: {turns: true, kinds: {ell: {shape: "#./##"}, bar: {shape: "##", copies: 2}}}
        containers:
          quilt: {type: grid, columns: 4, rows: 2, start: {ell: a1, bar: "c1, c2"}}
        actions: {wait: {pass: true}}
        flow: [turns: {actions: [wait], once: true}]
        """
    )
    assert text_table.draw(game.start().view(0))[:6] == [
        "   2 e . b b",
        "   1 e e b b",
        "     a b c d",
        "  e ell, b bar",
        "  c1 d1: bar",
        "  c2 d2: bar",
    ]


def example_lines(name, answers):
    game = kibitz.load(Path(__file__).parents[2] / "examples/games" / name)
    *_, state = random_states(game, 1, answers)
    return state, text_table.draw(state.view(0), 200)


def test_what_is_known_of_face_down_pieces_follows_the_board():
    state, lines = example_lines("stratego", 120)
    (board,) = (each for each in state.view(0).to_json()["containers"].values() if "cells" in each)
    known = [cell for cell, piece in board["cells"].items() if not piece.get("face_down")]
    assert known and f"  Known to all: {', '.join(known)}" in lines
    clues = [line for line in lines if line.startswith("  May be ")]
    assert any("flag" not in line and "bomb" not in line for line in clues)


def test_pieces_out_of_sight_are_listed_and_not_drawn():
    _, lines = example_lines("battleship", 40)
    assert sum("Somewhere out of your sight" in line for line in lines) == 1
