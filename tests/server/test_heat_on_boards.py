"""The heat map on boards of every sort."""

from board_games import board_game
from kibitz.server.heat_map import HeatMap
from support import after, shelf, written


def heat(game, *moves):
    return HeatMap(game).of(after(game.start(0), *moves))


def test_each_player_reaches_only_their_own_board():
    found = heat(board_game("walls"), "lay red, c a2")
    cells = {cell: n for cell, n in found["cells"].items() if cell.startswith("wall")}
    assert cells == {
        **{f"wall[p1] {cell}": {"p1": 2} for cell in ("a1", "b1", "b2")},
        **{f"wall[p2] {cell}": {"p2": 2} for cell in ("a1", "b1", "a2", "b2")},
    }
    assert (found["cells"]["path 4"], found["contested"]) == ({"p1": 3}, [])


def test_a_stack_is_reached_although_it_has_an_own_piece():
    assert heat(board_game("towers"), "put a1")["cells"]["a1"] == {"p1": 1, "p2": 1}


def test_links_are_reached_like_cells():
    found = heat(board_game("routes"), "claim Paris-Rome")
    assert found["contested"] == ["Paris-New York", "Paris-Oslo", "Rome-Oslo", "Rome-Oslo-2"]


RACE = """
components: {pawn: {per: player, copies: 1}}
containers: {road: {type: ring, cells: 9, stack: true}}
variables: {die: {max: 6, resets: turn}}
actions:
  enter: [choose: c from road where it.number > 1 and empty(it), place: pawn at c]
  run:
    - choose: c from road where mine(it) and die > 0
    - let target = step(c, up, die)
    - if enemy(target): [{move: "target to road[1]"}]
    - move: c to target
flow:
  - turns: {actions: [enter], once: true}
  - turns: {actions: [run], limit: 6, before: [die = 2]}
"""


def test_a_race_uses_the_roll_in_hand_and_forgets_the_set_up():
    found = heat(written(RACE), "enter 3", "enter 5")
    assert found["cells"] == {"road 5": {"p1": 1}, "road 7": {"p2": 1}}


def test_a_board_that_grows_is_reached_by_its_cells_names():
    state = after(shelf("carcassonne").start(3), "lay n1, turned 0, post none")
    sites = {move.split()[1].rstrip(",") for move in state.moves()}
    assert {cell for cell in HeatMap(state.game).of(state)["cells"] if "_" not in cell} == sites
