"""Pieces that are chosen from a board with stacks are named by their owner and their cell."""

import pytest

from support import after, check_failures, written

GAME = """
components:
  king: {per: player, copies: 1}
  pawn: {per: player, copies: 3}
  cube: {copies: 4}
containers:
  road:
    type: track
    cells: %s
    stack: true
    ordered: %s
    start: {p1: {pawn: "1, 1, 3", king: 2}, p2: {pawn: 3, king: 2}, cube: "1, 1, 2"}
actions:
  push: [choose: p from %s, "move(p, road[4])"]
  rest: {pass: true}
flow:
  - turns: {actions: [push, rest], limit: 6}
"""


def offered(state):
    return sorted(move.removeprefix("push ") for move in state.moves() if move != "rest")


@pytest.mark.parametrize(
    ("source", "ordered", "expected"),
    [
        ("road.pieces where pawn", "false", "p2.pawn@3 pawn@1 pawn@3"),
        ("road.pieces where pawn", "true", "p2.pawn@3 pawn#2@1 pawn@1 pawn@3"),
        ("road.pieces where king", "true", "king p2.king"),
        ("road.pieces where cube", "false", "cube@1 cube@2"),
        ("me.king.cell.pieces", "false", "cube king p2.king"),
        ("me.pawn", "false", "pawn@1 pawn@3"),
    ],
)
@pytest.mark.parametrize("fast", [True, False])
def test_a_piece_is_named_by_what_tells_it_apart(source, ordered, expected, fast):
    state = written(GAME % (4, ordered, source), fast=fast).start()
    assert offered(state) == expected.split()
    assert [state.play(move).history[-1] for move in state.moves()] == state.moves()


def test_the_piece_that_is_named_is_the_one_that_moves_and_all_can_read_which():
    state = after(written(GAME % (4, "false", "road.pieces")).start(), "push p2.pawn@3")
    cells = state.to_json()["containers"]["road"]["cells"]
    assert (cells["3"], cells["4"]) == tuple([{"kind": "pawn", "owner": p}] for p in ("p1", "p2"))
    assert state.view(1).events[-1]["move"] == "push p2.pawn@3"


def test_answers_are_by_cell_and_counted_from_the_chooser():
    game = written(GAME % (4, "false", "road.pieces where pawn"))
    state = after(game.start(), "rest")
    names = {game.answer_names[answer] for answer in state.answers()}
    assert names == {"push:pawn@3", "push:me+1.pawn@1", "push:me+1.pawn@3", "rest"}
    assert offered(state) == ["p1.pawn@1", "p1.pawn@3", "pawn@3"]


def test_a_board_with_too_many_options_still_has_the_same_moves():
    small, large = (written(GAME % (n, "true", "road.pieces")) for n in (4, 600))
    assert len(large.answer_names) < 20
    assert offered(large.start()) == offered(small.start())


def test_several_are_chosen_at_once():
    text = GAME % (4, "false", "road.pieces where pawn")
    game = written(text.replace("choose: p from", "choose: 2 p from"))
    pairs = ["pawn@1 p2.pawn@3", "pawn@1 pawn@1", "pawn@1 pawn@3", "pawn@3 p2.pawn@3"]
    assert offered(game.start()) == pairs
    assert after(game.start(), "push p2.pawn@3 pawn@1").history == ["push pawn@1 p2.pawn@3"]
    assert check_failures(game) == []


def test_alike_pieces_are_numbered_from_the_top_whatever_state_they_carry():
    game = written("""
        components: {chip: {copies: 5, state: {a: 0, b: 0, c: 0, depth: 0}}}
        containers: {road: {type: track, cells: 2, stack: true}}
        actions: {push: [choose: p from road.pieces, "move(p, road[2])"]}
        flow:
          - for n in [5, 4, 3, 2, 1]: ["place(chip, road[1])", "road[1].top.depth = n"]
          - turns: {actions: push, limit: 2}
    """)
    for depth in range(2, 6):
        state = game.start().play(f"push chip#{depth}@1")
        assert state.to_json()["containers"]["road"]["cells"]["2"][0]["state"]["depth"] == depth
